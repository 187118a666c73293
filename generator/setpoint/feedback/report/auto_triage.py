"""What can be told from the evidence alone, and how that is joined with what the user added."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from setpoint.config.constraints import SKILL_NAME
from setpoint.feedback.classifier import classify
from setpoint.feedback.report.evidence import Evidence, Incident, Observation, RunFacts
from setpoint.feedback.report.triage import QUESTIONS, UNKNOWN, Assessment, IncidentTriage, Summary, Triage
from setpoint.text.markdown import one_line

_NOT_INSTALLED = re.compile(r"(?i)command not found|not installed|unsupported version|requires \S+ version")
_MOST_FAILURES = 3


def with_edits(triage: Triage, evidence: Evidence | None) -> Triage:
    """A value that differs from what this evidence gave is the user's, whatever its `source` says."""
    proposed = {each.digest: _sheet(each, evidence.run) for each in evidence.incidents} if evidence else {}
    for sheet in triage.incidents:
        ours = proposed.get(sheet.digest)
        for field, assessment in sheet.assessments.items():
            given = UNKNOWN if assessment.source == "unknown" else ours[field] if ours else assessment.value
            is_edited = assessment.value != given
            if is_edited or assessment.source == "user" or field not in QUESTIONS:
                sheet = sheet.answered(field, assessment.value)
        triage = triage.with_sheet(sheet)
    return triage


def triaged(evidence: Evidence, earlier: Triage) -> Triage:
    """A sheet for each incident. Answers, notes and observations of the user's own are kept."""
    old = {sheet.id: sheet for sheet in earlier.incidents}
    sheets = []
    for incident in evidence.incidents:
        sheet = _sheet(incident, evidence.run)
        if kept := old.pop(sheet.id, None):
            listed = {each.id for each in incident.observations}
            sheet = replace(
                sheet,
                accepted=kept.accepted,
                observations=(*sheet.observations, *(o for o in kept.observations if o.id not in listed)),
                assessments=sheet.assessments | kept.answers,
                notes=kept.notes,
            )
        sheets.append(sheet)
    vanished = [replace(sheet, accepted=None) for sheet in old.values() if sheet.answers or sheet.notes]
    return replace(earlier, incidents=(*vanished, *sheets))


def _sheet(incident: Incident, run: RunFacts | None) -> IncidentTriage:
    telling = {
        *incident.said_by("user"),
        *incident.said_by("skill"),
        *incident.said_by("agent")[-1:],
        *incident.said_by("setpoint")[-1:],
        *incident.failures[-_MOST_FAILURES:],
    }
    summaries = (Summary(o.id, _label(o), _gist(o)) for o in incident.observations if o in telling)
    assessments = dict.fromkeys(QUESTIONS, Assessment()) | dict(_assessments(incident, run))
    return IncidentTriage(
        incident.id, incident.digest, observations=tuple(summaries), assessments=assessments
    )


def _assessments(incident: Incident, run: RunFacts | None) -> Iterator[tuple[str, Assessment]]:
    """Apart from the private `task` and a skill's name, no value repeats a word of the evidence."""
    task, *replies = incident.said_by("user")
    yield "task", Assessment(task.text, "observed", (task.id,))
    skills = [skill for skill in incident.said_by("skill") if SKILL_NAME.fullmatch(skill.text)]
    if skills:  # that it was in use is seen; that it is at fault is not
        confidence = 0.8 if len({skill.text for skill in skills}) == 1 else 0.5
        yield "target_skill", Assessment(skills[-1].text, "inferred", (skills[-1].id,), confidence)
    if kind := _kind(incident, replies, run):
        yield "incident_kind", kind
    if run and run.failed_at:
        ending = tuple(each.id for each in incident.said_by("setpoint")[-1:])
        actual = f"The run's outcome was {run.outcome}, at the {run.failed_at} stage."
        actual += f" Guards that objected: {', '.join(run.guards)}." if run.guards else ""
        yield "actual_behavior", Assessment(actual, "observed", ending)
        yield "stage_hint", Assessment(run.failed_at, "observed", ending)


def _kind(incident: Incident, replies: list[Observation], run: RunFacts | None) -> Assessment | None:
    if lacking := [reply.id for reply in replies if "missing" in classify(reply.text).matched_signals]:
        return Assessment("missing-artifact", "inferred", tuple(lacking), 0.5)
    if absent := [failure.id for failure in incident.failures if _NOT_INSTALLED.search(failure.text)]:
        return Assessment("install-version", "inferred", tuple(absent), 0.6)
    if run:
        is_to_blame = run.outcome == "failed"
    else:  # agents get over most failed commands
        is_to_blame = any(result.failed for result in incident.said_by("result")[-1:])
    if is_to_blame and incident.failures:
        return Assessment("tool-failure", "inferred", (incident.failures[-1].id,), 0.7)
    return None


def _label(observation: Observation) -> str:
    return f"{observation.tool or observation.role} failed" if observation.failed else observation.role


def _gist(observation: Observation) -> str:
    return one_line(observation.text.rpartition("\nOutput:\n")[2] or observation.text, 200)

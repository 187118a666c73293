"""When a scheduled run repairs the skill by itself."""

from collections.abc import Container

from msgspec.structs import replace

from setpoint.config.skill_files import MAIN, SkillFiles
from setpoint.errors import UsageError
from setpoint.heal.diagnosis import Diagnosis, diagnose
from setpoint.heal.evidence import Evidence, is_blocking
from setpoint.heal.failure_patterns import PATTERNS_PATH, library
from setpoint.heal.repair import plain_repair
from setpoint.ledger.state import State
from setpoint.model.job_values import Plan
from setpoint.model.loop import Loop
from setpoint.model.records import Run
from setpoint.system import log
from setpoint.system.git import Repo

_MOST_RECORDS = 10


def due(loop: Loop, repo: Repo, commit: str, state: State) -> str | None:
    """Why this run should be a `heal` run, if it should. Only reads, and runs no code of the repository's."""
    if not (loop.heal.on_failure and loop.heal.auto and (failures := _since_last_attempt(state))):
        return None
    skill, ledger = SkillFiles.at(repo, loop.skill_dir, commit), Evidence(loop.name, state.records)
    evidence = Evidence(loop.name, [*failures, *ledger.corrections()])
    # A repair that cannot be validated, for a fault that the settings leave alone, is not worth a run.
    worst = next(iter(automatic(loop, skill, evidence, _declined(ledger))), None)
    if not worst or (worst.action == "auto" and plain_repair(worst, skill).problem):
        return None
    return f"A run failed, and the skill has a fault: {worst.diagnosis}"


def with_evidence(plan: Plan, state: State) -> Plan:
    """A `heal` plan with what the act job needs from the ledger."""
    ledger = Evidence(state.loop.name, state.records)
    corrections = tuple(ledger.corrections()[-_MOST_RECORDS:])
    failures = tuple(_since_last_attempt(state))
    return replace(plan, failures=failures, corrections=corrections, declined=_declined(ledger))


def automatic(loop: Loop, skill: SkillFiles, evidence: Evidence, declined: Container[str]) -> list[Diagnosis]:
    """The diagnoses that the settings let a run act on, worst first."""
    try:
        patterns = library(skill.repo.read(skill.revision, PATTERNS_PATH))
    except UsageError as error:
        log.warn(f"using only the built-in patterns: {error.message}")
        patterns = library(None)
    # A draft is paid for, so a failure in the surroundings must not bring one.
    is_blamed = any(symptom.at_fault == "skill" for symptom in evidence.symptoms(patterns))
    allowed = [kind for kind in loop.heal.auto if is_blamed or kind != "suggest"]
    return [
        each
        for each in diagnose(skill, patterns, evidence, declined)
        if MAIN in skill.files and (each.pattern if each.action == "auto" else each.action) in allowed
    ]


def _since_last_attempt(state: State) -> list[Run]:
    attempts = [index for index, run in enumerate(state.runs) if run.policy.repairs_skill]
    return list(filter(is_blocking, state.runs[max(attempts, default=0) :]))[-_MOST_RECORDS:]


def _declined(ledger: Evidence) -> tuple[str, ...]:
    repairs = (repair for repair in ledger.unmerged(by_person=True) if repair.result == "applied")
    return tuple(subject for repair in repairs for subject in repair.detail.splitlines())

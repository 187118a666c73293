"""`triage.json`: for each incident, what was observed and, apart from that, what is made of it."""

import re
from typing import Literal

from msgspec.structs import replace

from setpoint.config.typed_yaml import suggestion
from setpoint.errors import UsageError
from setpoint.feedback.report.evidence import PRIVATE
from setpoint.model.value import Value

TRIAGE_VERSION = 1
UNKNOWN = "unknown"

KINDS = {
    "wrong-route": "the wrong skill or path was taken",
    "skipped-gate": "a check or a confirmation was skipped",
    "missing-artifact": "something that was due was not produced",
    "tool-failure": "a tool or a command failed",
    "goal-driver": "it stopped too early, or pursued the wrong goal",
    "unnecessary-detour": "it did work that was not needed",
    "install-version": "installing went wrong, or versions do not match",
    "privacy-reporting": "something was disclosed or reported wrongly",
    "unclear-rule": "the instructions can be read in two ways",
    "unknown": "none of these, or not known",
}
# The most important first. Only the first five are ever asked for.
QUESTIONS = {
    "expected_behavior": "What should have happened?",
    "actual_behavior": "What happened instead?",
    "target_skill": "Which skill is at fault? Give its name, or `setpoint`.",
    "incident_kind": "What kind of fault is it?",
    "impact": "What did it cost you?",
    "stage_hint": "At which step did it go wrong?",
    "proposed_fix": "What would prevent it?",
    "task": "What was the agent asked to do?",
}
_SKILL = re.compile(r"[A-Za-z0-9][\w:-]{0,79}")  # a plugin's skill has a colon
_ASKED = tuple(QUESTIONS)[:5]


class Assessment(Value, frozen=True, forbid_unknown_fields=True):
    value: str = UNKNOWN
    source: Literal["user", "observed", "inferred", "unknown"] = "unknown"
    evidence: tuple[str, ...] = ()
    """The ids of observations."""
    confidence: float | None = None
    """Only of what is inferred."""


class Summary(Value, frozen=True, forbid_unknown_fields=True):
    """An observation in one line."""

    id: str
    role: str
    text: str


class IncidentTriage(Value, frozen=True, forbid_unknown_fields=True):
    """The triage of one incident."""

    id: str
    digest: str
    accepted: str | None = None
    """The digest that the incident had when the user accepted it."""
    observations: tuple[Summary, ...] = ()
    assessments: dict[str, Assessment] = {}
    notes: str = ""
    """The user's own, and never published."""

    def __getitem__(self, field: str) -> str:
        return self.assessments.get(field, Assessment()).value

    @property
    def is_accepted(self) -> bool:
        return self.accepted == self.digest

    @property
    def answers(self) -> dict[str, Assessment]:
        return {field: each for field, each in self.assessments.items() if each.source == "user"}

    @property
    def next_field(self) -> str | None:
        """The most important missing fact. One that the user does not know is not asked for again."""
        return next((f for f in _ASKED if self[f] == UNKNOWN and f not in self.answers), None)

    @property
    def triage_lacks(self) -> list[str]:
        unknown = [field for field in ("expected_behavior", "actual_behavior") if self[field] == UNKNOWN]
        return unknown if self.is_accepted else ["an accepted incident", *unknown]

    @property
    def regression_lacks(self) -> list[str]:
        return self.triage_lacks + [field for field in ("target_skill", "task") if self[field] == UNKNOWN]

    def answered(self, field: str, text: str) -> "IncidentTriage":
        """An empty answer means that the user does not know."""
        if field not in QUESTIONS:
            raise UsageError(f'there is no field "{field}"', suggestion(field, QUESTIONS))
        value = text.strip() if text.strip().lower() not in ("", UNKNOWN) else UNKNOWN
        if field == "incident_kind" and (value := value.lower()) not in KINDS:
            raise UsageError(f'"{value}" is not an incident kind', suggestion(value, KINDS))
        if field == "target_skill" and not _SKILL.fullmatch(value):
            raise UsageError("target_skill must be a skill's name", "write it like `no-print`, or `setpoint`")
        old = self.answers.get(field)
        about = old.evidence if old and old.evidence else tuple(each.id for each in self.observations)
        return replace(self, assessments=self.assessments | {field: Assessment(value, "user", about)})


class Triage(Value, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int = TRIAGE_VERSION
    privacy: str = PRIVATE
    current: str | None = None
    """The incident that the user last accepted."""
    incidents: tuple[IncidentTriage, ...] = ()
    filed: dict[str, str] = {}
    """The address of each issue that was filed, by the hash of its preview."""

    @property
    def sheet(self) -> IncidentTriage:
        """The current incident; before one is accepted, the latest."""
        return next((sheet for sheet in self.incidents if sheet.id == self.current), self.incidents[-1])

    def with_sheet(self, sheet: IncidentTriage) -> "Triage":
        return replace(self, incidents=tuple(sheet if s.id == sheet.id else s for s in self.incidents))

    def accepting(self, digest: str) -> "Triage":
        """By digest, so that nobody accepts an incident that has changed since they saw it."""
        if not (sheet := next((each for each in self.incidents if each.digest == digest), None)):
            known = ", ".join(f"{each.digest} ({each.id})" for each in self.incidents)
            raise UsageError(
                f'no incident has the digest "{digest}"; it may have changed',
                f"read them, then give one of: {known}",
            )
        return replace(self.with_sheet(replace(sheet, accepted=digest)), current=sheet.id)

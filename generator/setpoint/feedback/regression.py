"""`regression-candidate.json`: an incident as a case that `setpoint heal --replay` can run again."""

from pathlib import Path

from setpoint.config.versioned_json import read_stored
from setpoint.model.measurement import Finding
from setpoint.model.records import Outcome
from setpoint.model.value import Value

REGRESSION_VERSION = 1
REGRESSION_FILE = "regression-candidate.json"


class Input(Value, frozen=True):
    """What the skill was given. Only a case from a loop's run has more than the task."""

    task: str
    loop: str | None = None
    commit: str | None = None
    targets: tuple[Finding, ...] = ()


class Expected(Value, frozen=True):
    result: str
    """What should happen, in the user's words."""
    outcome: Outcome | None = None
    """How a replayed run of the loop must end. None where only a person can judge the result."""


class RegressionCandidate(Value, frozen=True, kw_only=True):
    version: int = REGRESSION_VERSION
    skill: str
    incident_kind: str = "unknown"
    input: Input
    expected: Expected
    actual: str = ""
    """What happened instead."""

    @property
    def is_of_a_run(self) -> bool:
        return bool(self.input.loop or self.expected.outcome)


def load_candidate(path: Path) -> RegressionCandidate:
    """A valid candidate, or a UsageError. A newer format is refused."""
    return read_stored(path, RegressionCandidate, REGRESSION_VERSION)

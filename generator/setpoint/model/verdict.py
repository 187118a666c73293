"""What verification says about a change."""

from setpoint.model.design import Number
from setpoint.model.measurement import Uncounted
from setpoint.model.opinion import Opinion
from setpoint.model.value import Value


class Violation(Value, frozen=True):
    guard: str
    path: str | None
    message: str
    line: int | None = None

    def __str__(self) -> str:
        place = f" {self.path}:{self.line}" if self.line else f" {self.path}" if self.path else ""
        return f"[{self.guard}]{place}: {self.message}"


class Attention(Value, frozen=True):
    """A place in an accepted change at which a reviewer should look."""

    kind: str
    path: str | None
    line: int | None
    message: str
    explanation: str = ""
    """What the agent says of it, which nothing has checked."""

    def __str__(self) -> str:
        return str(Violation(self.kind, self.path, self.message, self.line))


class Verdict(Value, frozen=True):
    accepted: bool
    before: Number | None = None
    after: Number | None = None
    violations: tuple[Violation, ...] = ()
    passed: tuple[str, ...] = ()
    """The guards that ran and found nothing."""
    notes: tuple[str, ...] = ()
    """What a reviewer should know about the proof's limits: a relaxed guard, a lagging sensor."""
    fixed: tuple[str, ...] = ()
    """The ids of the findings that the change removes."""
    remaining: dict[str, str] = {}
    """For each target that is still there, its id before the change and its id after."""
    tool: str = ""
    uncounted: Uncounted = Uncounted()
    """What `after` leaves out."""
    attention: tuple[Attention, ...] = ()
    looked_for: tuple[str, ...] = ()
    """What `attention` would list, in words. Empty if nothing was looked for."""
    diff_lines: int | None = None
    """The lines added and removed, in a run's proof; for several increments, in the largest."""
    review: Opinion | None = None
    """Set if a reviewing agent gave its opinion."""

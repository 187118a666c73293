"""What the controller knows besides the measurement."""

from setpoint.model.measurement import Finding
from setpoint.model.memory import Entry, dismisses
from setpoint.model.path_patterns import matches
from setpoint.model.value import Value


class History(Value, frozen=True):
    batch_size: int
    batch_reason: str = ""
    dismissed: tuple[Entry, ...] = ()
    """The memory's excluded paths and false positives."""
    parked: frozenset[str] = frozenset()
    busy: frozenset[str | None] = frozenset()
    """Files that an open pull request of this loop touches; None stands for findings with no file."""
    within: tuple[str, ...] = ()
    """The narrower scope that a person chose after repeated failures."""
    churn: dict[str, int] = {}
    """Recent commits per file. Filled in for the order `hotspot`."""
    protected: frozenset[str] = frozenset()
    """Measured files that a guard lets no change touch."""
    taken: dict[str, int] = {}
    """Files that other people's active pull requests change, each with the number of one."""
    refusals: tuple[str, ...] = ()
    """Why the latest pull requests were closed or reverted."""

    def is_open(self, finding: Finding) -> bool:
        """Whether it may be worked on: not excluded, protected, parked or in an open pull request."""
        if finding.id in self.parked or finding.path in self.busy or finding.path in self.protected:
            return False
        if finding.path in self.taken:
            return False
        if self.within and finding.path and not matches(self.within, finding.path):
            return False
        return not dismisses(self.dismissed, finding)

"""A commit's CI results, and where a pull request stands."""

from typing import Literal

from setpoint.model.value import Value

CheckState = Literal["passed", "skipped", "failed", "stopped", "pending", "approval"]
"""`stopped` is cancelled or unable to start, which no patch can fix. `approval` waits for a person."""


class Check(Value, frozen=True):
    """A check run, a commit status, or a workflow run that has no jobs. Its text is untrusted."""

    name: str
    state: CheckState
    url: str = ""
    run: int | None = None
    """The check run's id, which for GitHub Actions is also the job's."""
    is_job: bool = False
    summary: str = ""
    fails_on_base: bool = False
    details: str = ""
    """Its annotations and the failing step's log. Read only for an agent."""

    @property
    def is_ours_to_fix(self) -> bool:
        return self.state == "failed" and not self.fails_on_base


class Standing(Value, frozen=True):
    """What an open pull request waits for, and from whom."""

    checks: str = "not read yet"
    waits_for: str = "a review"
    waits_on: str = "a maintainer"
    is_stuck: bool = False
    """Whether it needs more than a review."""
    failing: tuple[str, ...] = ()
    """The checks that fail on it and not on its base."""

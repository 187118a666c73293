"""What a run does in each mode. The gate chooses the mode; all other code asks this table."""

from typing import Literal

from setpoint.model.value import Value

Mode = Literal["cycle", "iterate", "fix-ci", "redo", "recheck", "heal", "tend", "none"]


class ModePolicy(Value, frozen=True):
    edits: Literal["code", "skill"] | None = None
    """None for a run that has no patch."""
    delivery: Literal["open", "replace", "append", "verdict"] | None = None
    """A new pull request, new commits for an old one, one more commit on top of it, or only its proof."""
    picks: bool = False
    """The controller chooses its targets, and it must make progress on them."""
    new_work: bool = False
    """It starts on findings that no pull request has taken yet."""
    fixes_checks: bool = False
    """It is one of a pull request's `flow.fix_ci` tries."""
    title: str = ""
    """Its commit's subject, if that is not to name the findings."""

    @property
    def repairs_skill(self) -> bool:
        return self.edits == "skill"

    @property
    def appends(self) -> bool:
        """Whether its base is the pull request's head, and not the default branch."""
        return self.delivery == "append"

    @property
    def replays(self) -> bool:
        """Whether its patch is the pull request's own, so that it has no act job."""
        return self.delivery == "verdict"

    @property
    def follows_up(self) -> bool:
        """Whether it keeps the targets that an earlier run chose."""
        return self.appends or self.replays


POLICIES: dict[Mode, ModePolicy] = {
    "cycle": ModePolicy("code", "open", picks=True, new_work=True),
    "redo": ModePolicy("code", "replace", picks=True),
    "iterate": ModePolicy("code", "append", title="Apply review feedback"),
    "fix-ci": ModePolicy("code", "append", fixes_checks=True, title="Fix the failing checks"),
    "recheck": ModePolicy("code", "verdict"),
    "heal": ModePolicy("skill", "open", title="Repair the skill"),
    "tend": ModePolicy(),
    "none": ModePolicy(),
}


class HasMode:
    """For a value with a `mode`."""

    __slots__ = ()
    mode: Mode

    @property
    def policy(self) -> ModePolicy:
        return POLICIES[self.mode]

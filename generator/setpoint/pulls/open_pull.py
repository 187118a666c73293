"""One of the loop's open pull requests, and the work that it is due."""

from dataclasses import dataclass
from functools import cached_property

from setpoint.forge.values import Pull
from setpoint.ledger.overview import OBSOLETE
from setpoint.ledger.state import BranchHistory, State
from setpoint.model.checks import Check
from setpoint.model.job_values import Remark
from setpoint.model.sensor_kinds import kind_of
from setpoint.pulls.branch import Branch
from setpoint.pulls.comments import Conversation, asks_for_more, asks_for_update, updated_id


@dataclass
class OpenPull:
    """It holds one of the loop's slots."""

    pull: Pull
    state: State
    history: BranchHistory | None
    is_ours: bool
    """Whether this loop opened it: the marker is there, and its author is the loop's."""
    is_moved: bool
    """Whether a person gave it another base. The loop then never touches it."""
    conversation: Conversation
    files: tuple[str | None, ...] = ()
    branch: Branch | None = None
    """None unless the loop looks after it."""
    checks: list[Check] | None = None
    """None if they were not read."""
    must_update: bool = False
    """Whether a rule, or a check that the base has fixed since, demands an up-to-date branch."""

    @cached_property
    def unanswered(self) -> list[Remark]:
        flow = self.state.loop.flow
        return self.conversation.unanswered(self.state.ids, flow) if self.branch and flow.listens else []

    @property
    def update_requests(self) -> list[Remark]:
        """With nothing to rebase, one that also asks for something else is a plain command."""
        is_behind = self.branch and self.branch.is_behind
        return [
            each
            for each in self.unanswered
            if asks_for_update(each.text) and updated_id(each) not in self.state.ids
            if is_behind or not asks_for_more(each.text)
        ]

    @property
    def commands(self) -> list[Remark]:
        """Those for an agent."""
        return [each for each in self.unanswered if asks_for_more(each.text)]

    @cached_property
    def conflicts(self) -> bool:
        return bool(self.branch and self.branch.conflicts)

    @property
    def changes_code(self) -> bool:
        """A repair of the skill is neither measured again nor redone."""
        return bool(self.branch and self.history and not self.history.main_proposal.policy.repairs_skill)

    @property
    def was_withdrawn(self) -> bool:
        """And so a person has reopened it."""
        return withdrawn_id(self.pull.head) in self.state.ids

    @property
    def can_replace(self) -> bool:
        """Whether redoing or closing it would undo nothing of a person's."""
        return self.changes_code and not (self.was_withdrawn or (self.branch and self.branch.by_people))

    @property
    def can_recheck(self) -> bool:
        return self.changes_code and bool(self.branch and self.branch.merged and not self.branch.is_empty)

    @property
    def is_verified(self) -> bool:
        return bool(self.history and self.history.proposals[-1].tip == self.pull.head)

    @property
    def why_recheck(self) -> str | None:
        """Each pair of head and base is tried once."""
        if not (self.history and self.branch and self.can_recheck):
            return None
        is_paid = kind_of(self.state.loop.sensor).runs == "agent"  # so only when a writer asks
        if is_paid or rechecked_id(self.pull.head, self.branch.tip) in self.state.ids:
            return None
        if self.must_update:
            return "must be brought up to date"
        if not self.is_verified:
            return "has a head that is not verified"
        repo = self.branch.remote.repo
        measured_on = next(each.commit for each in self.history.proposals[::-1] if not each.policy.appends)
        moved = set(repo.changed(measured_on, self.branch.tip) if repo.resolve(measured_on) else ())
        is_touched = any(target.path in moved for target in self.history.main_proposal.targets)
        return "is about files that others have changed since" if is_touched else None

    @property
    def fix_tries_left(self) -> int:
        tried = {
            run.acted_at or run.id
            for run in self.state.runs
            if run.pull == self.pull.number and run.policy.fixes_checks
        }
        return max(self.state.loop.flow.fix_ci - len(tried), 0) if self.changes_code else 0

    @property
    def failing(self) -> list[str]:
        """The checks that fail here and not on the base."""
        return list(dict.fromkeys(check.name for check in self.checks or () if check.is_ours_to_fix))


def withdrawn_id(head: str) -> str:
    """The ledger's note that the loop has closed a pull request of its own."""
    return f"{OBSOLETE}{head}"


def rechecked_id(head: str, tip: str) -> str:
    return f"rechecked:{head}:{tip}"

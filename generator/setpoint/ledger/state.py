"""Where a loop stands, derived from its ledger alone."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from setpoint.model.loop import Loop
from setpoint.model.memory import Entry
from setpoint.model.records import (
    AnyRecord,
    Closed,
    Decision,
    Done,
    Opened,
    Parked,
    Proposal,
    Released,
    Remembered,
    Run,
    now,
)
from setpoint.text.markdown import one_line
from setpoint.text.words import count

_STRIKES_TO_PARK = 2
# Failures that the chosen findings may have caused. A bad key says nothing about them.
_BLAMES_THE_WORK = ("rejected", "timeout", "cap", "cut-off")


@dataclass
class BranchHistory:
    """The story of one of the loop's branches."""

    proposals: list[Proposal] = field(default_factory=list)
    opened: Opened | None = None
    closed: Closed | None = None

    @property
    def main_proposal(self) -> Proposal:
        """The proposal that chose the branch's targets; iterations come on top of it."""
        return next((p for p in reversed(self.proposals) if not p.policy.appends), self.proposals[0])

    @property
    def commits(self) -> set[str]:
        return {commit for proposal in self.proposals for commit in proposal.commits}

    @property
    def authors(self) -> set[str]:
        """The accounts under which the loop has worked on it."""
        return {record.author for record in (*self.proposals, self.opened) if record and record.author}

    @property
    def is_local(self) -> bool:
        return not self.main_proposal.author


class State:
    def __init__(self, loop: Loop, records: Iterable[AnyRecord]) -> None:
        self.loop = loop
        self.records: list[AnyRecord] = []
        self.ids: set[str] = set()
        self.runs: list[Run] = []
        self.branches: dict[str, BranchHistory] = {}
        self.parked: dict[str, Parked] = {}
        self.remembered: dict[str, Entry] = {}
        self.failures: list[Run] = []
        """The blocking failures in a row."""
        self.question: Run | None = None
        """The failure that paused the loop, until the loop goes on."""
        self.paused_by: Decision | None = None
        self.within: tuple[str, ...] = ()
        self.dashboard: int | None = None
        self._strikes: Counter[str] = Counter()
        self.add(records)

    def add(self, records: Iterable[AnyRecord]) -> None:
        for record in records:
            if record.id not in self.ids:
                self.ids.add(record.id)
                self.records.append(record)
                self._apply(record)

    @property
    def pause(self) -> str | None:
        """Why the loop may call no agent, if it may not."""
        if decision := self.paused_by:
            return f"Paused by {decision.by or 'a person'}" + (f": {decision.note}" if decision.note else ".")
        if self.question:
            return f"Paused after {count(len(self.failures), 'failure')} in a row."
        cap = self.loop.flow.monthly_usd
        if cap is not None and (spent := self.spent_in_month(now())) >= cap:
            return f"Paused until next month: ${spent:,.2f} is spent, and the cap is ${cap:,.2f}."
        return None

    def spent_in_month(self, moment: datetime) -> float:
        month = (moment.year, moment.month)
        return spent(run for run in self.runs if (run.at.year, run.at.month) == month)

    def _apply(self, record: AnyRecord) -> None:
        match record:
            case Run():
                self._ran(record)
            case Proposal():
                self.branches.setdefault(record.branch, BranchHistory()).proposals.append(record)
            case Opened() if history := self.branches.get(record.branch):
                self._opened(history, record)
            case Closed() if history := self.branches.get(record.branch):
                self._closed(history, record)
            case Parked():
                self.parked[record.finding.id] = record
            case Remembered():
                self.remembered[record.entry.id] = record.entry
            case Released():
                for known in (self.parked, self.remembered, self._strikes):
                    known.pop(record.subject, None)
            case Decision():
                self._decided(record)
            case Done(issue=int()):
                self.dashboard = record.issue or None

    def _ran(self, run: Run) -> None:
        self.runs.append(run)
        if run.outcome in ("rejected", "failed"):
            self.failures.append(run)
            if len(self.failures) >= self.loop.flow.max_failures:
                self.question = self.question or run
            if run.policy.picks and run.failure and run.failure.kind in _BLAMES_THE_WORK:
                self._strike(run)
        elif run.outcome in ("proposed", "at-set-point") and not run.policy.repairs_skill:
            self.failures = []
            if not self.paused_by:  # whoever answered "stop" may still answer "go on"
                self.question = None
            for finding in run.targets:
                self._strikes.pop(finding.id, None)

    def _strike(self, run: Run) -> None:
        for finding in run.targets:
            self._strikes[finding.id] += 1
            if self._strikes[finding.id] >= _STRIKES_TO_PARK:
                reason = f"Failed twice: {one_line(run.reason, 300)}"
                self.parked[finding.id] = Parked(id="strikes", at=run.at, finding=finding, reason=reason)

    def _opened(self, history: BranchHistory, opened: Opened) -> None:
        if history.closed:  # reopening takes the refusal back
            self._unpark(history.closed.id)
        history.opened, history.closed = opened, None

    def _closed(self, history: BranchHistory, closed: Closed) -> None:
        history.closed = closed
        if closed.merged:
            # From here the memory file decides, so that deleting an entry from it is final.
            for entry in (entry for proposal in history.proposals for entry in proposal.remembered):
                self.remembered.pop(entry.id, None)
        elif closed.by_person:
            reason = f"Pull request {closed.pull} was closed" + (
                f": {closed.reason}" if closed.reason else "."
            )
            for finding in history.main_proposal.targets:
                self.parked[finding.id] = Parked(id=closed.id, at=closed.at, finding=finding, reason=reason)

    def _decided(self, decision: Decision) -> None:
        self.failures = []
        if decision.choice == "pause":
            self.paused_by = decision
            return
        self.paused_by, self.question, self.within = None, None, decision.within
        self._unpark("strikes")
        self._strikes.clear()

    def _unpark(self, cause: str) -> None:
        self.parked = {id: parked for id, parked in self.parked.items() if parked.id != cause}


def spent(runs: Iterable[Run]) -> float:
    """A run that failed to publish and was published later has two records and one cost."""
    return sum({(run.id.rpartition(":")[0] or run.id, run.cost): run.cost.usd or 0 for run in runs}.values())

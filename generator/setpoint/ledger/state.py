"""Where a loop stands, derived from its ledger alone."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding
from setpoint.model.memory import Entry
from setpoint.model.records import (
    AnyRecord,
    Closed,
    Correction,
    Decision,
    Done,
    Opened,
    Owed,
    Parked,
    Proposal,
    Released,
    Remembered,
    Reverted,
    Run,
    Seen,
    now,
)
from setpoint.text.markdown import one_line
from setpoint.text.words import count

_STRIKES_TO_PARK = 2
# Failures that the chosen findings may have caused. A bad key says nothing about them.
_BLAMES_THE_WORK = ("rejected", "timeout", "cap", "cut-off")
# Failures that cost nothing, and that a run finds again before it calls an agent.
_FREE_TO_RETRY = ("base-invalid", "broken", "branch-in-the-way")
_RETRY_AFTER = timedelta(hours=20)
LEDGER_LOST = "ledger-lost"


class Question(NamedTuple):
    """Why the loop has stopped to ask a person."""

    id: str
    at: datetime
    cause: Literal["failures", "unmerged", "ledger-lost"]


@dataclass
class BranchHistory:
    """The story of one of the loop's branches."""

    proposals: list[Proposal] = field(default_factory=list)
    opened: Opened | None = None
    closed: Closed | None = None
    seen: Seen | None = None
    """None again once the loop has pushed."""
    reverted: set[str] | None = None
    """The findings whose fix a person took back, if any of the change was."""

    @property
    def main_proposal(self) -> Proposal:
        """The proposal that chose the branch's targets; iterations come on top of it."""
        return next((p for p in reversed(self.proposals) if not p.policy.follows_up), self.proposals[0])

    @property
    def findings_merged(self) -> int:
        """A change to a figure such as coverage counts as one."""
        if not (self.closed and self.closed.merged):
            return 0
        fixed = set(self.proposals[-1].verdict.fixed)
        if not fixed:
            return int(self.reverted is None and not self.main_proposal.verdict.fixed)
        return len(fixed - (self.reverted or set()))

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
        self.unmerged: dict[str, Run | Closed] = {}
        """The paid work in a row that merged nothing."""
        self.clean_merges = 0
        """Pull requests in a row that were merged with no correction."""
        self.owed: dict[str, Owed] = {}
        self.paused_by: Decision | None = None
        self.within: tuple[str, ...] = ()
        self.dashboard: int | None = None
        self._strikes: Counter[str] = Counter()
        self._question: Question | None = None
        self._paid: set[str] = set()
        self.add(records)

    def add(self, records: Iterable[AnyRecord]) -> None:
        for record in records:
            if record.id not in self.ids:
                self.ids.add(record.id)
                self.records.append(record)
                self._apply(record)

    @property
    def question(self) -> Question | None:
        """It stands until a person answers, or its cause has gone."""
        most = self.loop.flow.max_unmerged
        if self._question or len(self.unmerged) < most:
            return self._question
        last = list(self.unmerged.values())[most - 1]
        return Question(last.id, last.at, "unmerged")

    @property
    def pause(self) -> str | None:
        """Why the loop may start no work, if it may not."""
        return self.pause_for(picks=True)

    def pause_for(self, *, picks: bool, commit: str = "") -> str | None:
        """Why a run may call no agent. One that picks no targets only helps an open pull request along.

        Given the default branch's `commit`, failures that may have passed do not stop a run from looking.
        """
        if decision := self.paused_by:
            return f"Paused by {decision.by or 'a person'}" + (f": {decision.note}" if decision.note else ".")
        if self._question and self._question.cause == "ledger-lost":
            return "Paused, since its ledger is gone, and with it any pause, parked findings and spending."
        if self._question and not (commit and self._may_have_passed(commit)):
            return f"Paused after {count(len(self.failures), 'failure')} in a row."
        if picks and len(self.unmerged) >= self.loop.flow.max_unmerged:
            return f"Paused after paying {count(len(self.unmerged), 'time')} in a row with nothing merged."
        cap = self.loop.flow.monthly_usd
        if cap is not None and (spent := self.spent_in_month(now())) >= cap:
            return f"Paused until next month: ${spent:,.2f} is spent, and the cap is ${cap:,.2f}."
        return None

    @property
    def retries_by_itself(self) -> bool:
        """Whether no agent was called in any of the failures, so that looking again is free."""
        return bool(self.failures) and all(map(_is_free_to_retry, self.failures))

    def _may_have_passed(self, commit: str) -> bool:
        last = self.failures[-1] if self.retries_by_itself else None
        return bool(last and (last.commit != commit or now() - last.at >= _RETRY_AFTER))

    def spent_in_month(self, moment: datetime) -> float:
        month = (moment.year, moment.month)
        return spent(run for run in self.runs if (run.at.year, run.at.month) == month)

    def _apply(self, record: AnyRecord) -> None:
        match record:
            case Run():
                self._ran(record)
            case Proposal():
                self._proposed(self.branches.setdefault(record.branch, BranchHistory()), record)
            case Seen() if history := self.branches.get(record.branch):
                history.seen = record
            case Reverted() if history := self.branches.get(record.branch):
                self._reverted(history, record)
            case Correction():
                self.clean_merges = 0
            case Owed():
                self.owed[sent_id(record)] = record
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
            case Done():
                self._done(record)

    def _done(self, done: Done) -> None:
        self.owed.pop(done.id, None)
        if done.issue is not None:
            self.dashboard = done.issue or None
        if done.id == LEDGER_LOST:
            self._question = Question(f"{done.id}:{done.at:%Y%m%dT%H%M%S}", done.at, "ledger-lost")

    def _ran(self, run: Run) -> None:
        self.runs.append(run)
        self._count_payment(run)
        got_further = run.policy.picks and (run.acted_at or run.outcome == "nothing-to-do")
        if got_further and self._question and self.retries_by_itself and not _is_free_to_retry(run):
            self._recover()
        if run.outcome in ("rejected", "failed"):
            self.failures.append(run)
            if len(self.failures) >= self.loop.flow.max_failures:
                self._question = self._question or Question(run.id, run.at, "failures")
            if run.policy.picks and run.failure and run.failure.kind in _BLAMES_THE_WORK:
                self._strike(run)
        elif run.outcome in ("proposed", "at-set-point") and not (
            run.policy.repairs_skill or run.policy.replays
        ):
            self._recover()
            for finding in run.targets:
                self._strikes.pop(finding.id, None)

    def _recover(self) -> None:
        self.failures = []
        if not self.paused_by:  # whoever answered "stop" may still answer "go on"
            self._question = None

    def _count_payment(self, run: Run) -> None:
        """A new pull request counts when it is closed, and failures have a limit of their own."""
        if not (run.acted_at and run.policy.picks) or run.failure:
            return
        key = run.id.rpartition(":")[0] or run.id  # a run that is published again has a second record
        if run.outcome == "proposed" and run.policy.new_work:
            self.unmerged.pop(key, None)
        elif key not in self._paid:
            self.unmerged[key] = run
        self._paid.add(key)

    def _strike(self, run: Run) -> None:
        for finding in run.targets:
            self._strikes[finding.id] += 1
        struck = (each for each in run.targets if self._strikes[each.id] >= _STRIKES_TO_PARK)
        self._park(struck, "strikes", run.at, f"Failed twice: {one_line(run.reason, 300)}")

    def _proposed(self, history: BranchHistory, proposal: Proposal) -> None:
        history.proposals.append(proposal)
        history.seen = None

    def _opened(self, history: BranchHistory, opened: Opened) -> None:
        if history.closed:  # reopening takes the refusal back
            self._unpark(history.closed.id)
            self.unmerged.pop(history.closed.id, None)
        history.opened, history.closed = opened, None

    def _closed(self, history: BranchHistory, closed: Closed) -> None:
        history.closed = closed
        if not (history.is_local or history.main_proposal.policy.repairs_skill or closed.was_moved):
            self._count_ending(history, closed)
        if closed.merged:
            # From here the memory file decides, so that deleting an entry from it is final.
            for entry in (entry for proposal in history.proposals for entry in proposal.remembered):
                self.remembered.pop(entry.id, None)
        elif closed.by_person:
            reason = f"Pull request {closed.pull} was closed" + (
                f": {closed.reason}" if closed.reason else "."
            )
            self._park(history.main_proposal.targets, closed.id, closed.at, reason)

    def _count_ending(self, history: BranchHistory, closed: Closed) -> None:
        if closed.merged:
            self.unmerged.clear()
            is_clean = not closed.corrected and history.reverted is None
            self.clean_merges = self.clean_merges + 1 if is_clean else 0
        else:
            self.unmerged[closed.id] = closed
            self.clean_merges = 0 if closed.by_person else self.clean_merges

    def _reverted(self, history: BranchHistory, reverted: Reverted) -> None:
        history.reverted = {*(history.reverted or ()), *reverted.findings}
        self.clean_merges = 0
        returned = (each for each in history.main_proposal.targets if each.id in reverted.findings)
        where = f"pull request {history.opened.pull}" if history.opened else reverted.branch
        self._park(returned, reverted.id, reverted.at, f"Its fix in {where} was reverted.")

    def _decided(self, decision: Decision) -> None:
        self.failures = []
        if decision.choice == "pause":
            self.paused_by = decision
            return
        self.paused_by, self._question, self.within = None, None, decision.within
        self.unmerged.clear()
        self._unpark("strikes")
        self._strikes.clear()

    def _park(self, findings: Iterable[Finding], cause: str, at: datetime, reason: str) -> None:
        """Never a bare number's one target: the loop would be idle for good, and nobody would be asked."""
        for finding in findings:
            if finding.path or finding.rule != "gap":
                self.parked[finding.id] = Parked(id=cause, at=at, finding=finding, reason=reason)

    def _unpark(self, cause: str) -> None:
        self.parked = {id: parked for id, parked in self.parked.items() if parked.id != cause}


def sent_id(reply: Owed) -> str:
    return f"sent:{reply.id}"


def _is_free_to_retry(run: Run) -> bool:
    is_free = not run.acted_at and not run.cost.usd
    return (
        is_free and run.policy.edits != "skill" and bool(run.failure and run.failure.kind in _FREE_TO_RETRY)
    )


def spent(runs: Iterable[Run]) -> float:
    """A run that failed to publish and was published later has two records and one cost."""
    return sum({(run.id.rpartition(":")[0] or run.id, run.cost): run.cost.usd or 0 for run in runs}.values())

"""A loop's health at a glance: what `status` and the dashboard both show."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Literal

from setpoint.config.load import load_memory
from setpoint.config.schedule import runs_after
from setpoint.ledger.state import BranchHistory, State, spent
from setpoint.model.checks import Standing
from setpoint.model.design import Number
from setpoint.model.measurement import Uncounted
from setpoint.model.records import Correction, Parked, Run, now
from setpoint.model.value import Value
from setpoint.text.markdown import one_line
from setpoint.text.words import count, figure

_STALE_DAYS = 14
OBSOLETE = "obsolete:"
"""Starts the id of a `Closed` that the loop itself caused."""


class Point(Value, frozen=True):
    at: datetime
    value: Number


class Waiting(Value, frozen=True):
    """A change that waits for a person."""

    branch: str
    pull: int | None
    since: datetime
    standing: Standing = Standing()
    seen_at: datetime | None = None
    """When the standing was noted. A run that only waits notes no change, unless it needs a person."""

    @classmethod
    def of(cls, branch: str, history: BranchHistory) -> "Waiting":
        """As the ledger last heard."""
        opened, seen = history.opened, history.seen
        standing = seen.standing if seen else Standing()
        if not opened and not history.is_local:
            standing = Standing(waits_for="the right to open its pull request", is_stuck=True)
        return cls(
            branch,
            opened.pull if opened else None,
            (opened or history.main_proposal).at,
            standing,
            seen.at if seen else None,
        )

    @property
    def name(self) -> str:
        return f"#{self.pull}" if self.pull else self.branch


class Guidance(Value, frozen=True):
    id: str
    text: str
    source: str


class CorrectionRate(Value, frozen=True):
    skill: str
    corrections: int
    uses: int
    rate: float | None


class Overview(Value, frozen=True, kw_only=True):
    name: str
    state: Literal["active", "waiting", "paused", "at-set-point"]
    reason: str
    consecutive_failures: int
    value: Number | None
    gap: Number | None
    ignored: int | None
    uncounted: Uncounted
    set_point: str
    trend: list[Point]
    open_prs: list[Waiting]
    merged: int
    findings_merged: int
    merge_rate: float | None
    cost_per_merged_fix: float | None
    waits_for: str
    waits_on: str
    """Both are empty if the loop waits for nothing."""
    needs_person: bool
    """Whether it will get no further until somebody does more than a timely review."""
    spent_this_month: float
    parked: list[Parked]
    remembered: list[Guidance]
    within: tuple[str, ...]
    corrections: list[CorrectionRate]
    next_run: datetime | None
    runs: list[Run]

    @property
    def caveat(self) -> str:
        """What must follow the state, lest it claim the part that was not counted."""
        return ", in what was counted" if self.state == "at-set-point" and self.uncounted else ""

    def facts(self) -> dict[str, str]:
        """The figures in words."""
        gap = f", gap {figure(self.gap)}" if self.gap else ""
        facts = {
            "Findings merged": f"{self.findings_merged:,}",
            "Pull requests merged": "none has ended yet"
            if self.merge_rate is None
            else f"{self.merge_rate:.0%}, {self.merged} merged",
            "Cost per merged finding": "unknown"
            if self.cost_per_merged_fix is None
            else f"${self.cost_per_merged_fix:,.2f}",
            "Waiting for": f"{self.waits_for}, from {self.waits_on}" if self.waits_for else "nothing",
            "Value": "not measured yet" if self.value is None else figure(self.value) + gap,
            **({"Not in the value": str(self.uncounted)} if self.uncounted else {}),
            "Set point": self.set_point,
            "Spent this month": f"${self.spent_this_month:,.2f}",
            "Failures in a row": str(self.consecutive_failures),
            "Next run": f"{self.next_run:%a %Y-%m-%d %H:%M %Z}" if self.next_run else "by hand only",
        }
        if self.state == "paused":
            facts["Next run"] = "none while it is paused"
        if self.within:
            facts["Narrowed to"] = f"{', '.join(self.within)}, until `setpoint resume {self.name}`"
        for rate in self.corrections:
            share = "" if rate.rate is None else f" ({rate.rate:.0%})"
            facts[f"Corrections to {rate.skill}"] = f"{rate.corrections} in {count(rate.uses, 'use')}{share}"
        return facts


def overview(state: State, waiting: list[Waiting] | None = None) -> Overview:
    """`waiting` is what GitHub shows as open; without it, what the ledger last heard."""
    loop, moment = state.loop, now()
    measured = [run for run in state.runs if run.before is not None and run.policy.picks]
    trend = [Point(run.at, run.before or 0) for run in measured]
    uncounted = measured[-1].uncounted if measured else Uncounted()
    value = trend[-1].value if trend else None
    reached = value is not None and loop.set_point.is_reached(value)
    branches = [
        history for history in state.branches.values() if not history.main_proposal.policy.repairs_skill
    ]
    merged = [history for history in branches if history.closed and history.closed.merged]
    # One that a stale bot closed did not merge either. Only what others made needless is left out.
    ended = sum(
        bool(t.closed and not t.closed.id.startswith(OBSOLETE) and (t.closed.merged or t.closed.pull))
        for t in branches
    )
    fixes = sum(history.findings_merged for history in merged)
    priced = any(run.cost.usd is not None for run in state.runs)
    if waiting is None:
        waiting = [Waiting.of(branch, each) for branch, each in state.branches.items() if not each.closed]
    held, (waits_for, waits_on) = stale_pull(state, waiting), _wait(state, waiting)
    is_stuck = any(each.standing.is_stuck for each in waiting)
    upcoming = runs_after(loop, moment)
    return Overview(
        name=loop.name,
        state="paused" if state.pause else "at-set-point" if reached else "waiting" if held else "active",
        reason=state.pause
        or _why_failing(state)
        or _why_waiting(held)
        or (f"The value leaves something out: {uncounted}." if reached and uncounted else ""),
        consecutive_failures=len(state.failures),
        value=value,
        gap=None if value is None else loop.set_point.gap(value),
        ignored=uncounted.ignored,
        uncounted=uncounted,
        set_point=str(loop.set_point),
        trend=trend,
        open_prs=waiting,
        merged=len(merged),
        findings_merged=fixes,
        merge_rate=len(merged) / ended if ended else None,
        cost_per_merged_fix=spent(state.runs) / fixes if fixes and priced else None,
        waits_for=waits_for,
        waits_on=waits_on,
        needs_person=bool(state.question and not state.paused_by) or bool(held) or is_stuck,
        spent_this_month=state.spent_in_month(moment),
        parked=list(state.parked.values()),
        remembered=[
            Guidance(e.id, e.text, e.source) for e in load_memory(loop).lacking(state.remembered.values())
        ],
        within=state.within,
        corrections=_correction_rates(state),
        next_run=next(upcoming, None) if upcoming else None,
        runs=state.runs,
    )


def stale_pull(state: State, waiting: list[Waiting]) -> Waiting | None:
    """The pull request on which the loop has waited for too long, if it has."""
    flow, pulls = (
        state.loop.flow,
        sorted((each for each in waiting if each.pull), key=lambda each: each.since),
    )
    if len(pulls) < flow.max_open_prs:
        return None
    patience = timedelta(days=min(flow.remind_after_days or _STALE_DAYS, _STALE_DAYS))
    return pulls[0] if now() - pulls[0].since >= patience or waiting_id(pulls[0]) in state.ids else None


def waiting_id(held: Waiting) -> str:
    """The ledger's note that the dashboard has said so."""
    return f"waiting:{held.pull}"


def _wait(state: State, waiting: list[Waiting]) -> tuple[str, str]:
    """What the loop needs most, and from whom."""
    if state.paused_by:
        return f"`setpoint resume {state.loop.name}`", state.paused_by.by or "a maintainer"
    if state.question:
        return "an answer to its question", "a maintainer"
    if state.pause:
        return "next month, or a higher `flow.monthly_usd`", "a maintainer"
    if not (first := min(waiting, key=lambda each: (not each.standing.is_stuck, each.since), default=None)):
        return "", ""
    return f"{first.name}: {first.standing.waits_for}", first.standing.waits_on


def _why_failing(state: State) -> str:
    last = state.failures[-1] if state.failures else None
    return f"The last run failed: {one_line(last.reason, 300)}" if last and last.outcome == "failed" else ""


def _why_waiting(held: Waiting | None) -> str:
    if not held:
        return ""
    return f"The loop waits on #{held.pull}, open since {held.since:%Y-%m-%d}. Merge or close it."


def _correction_rates(state: State) -> list[CorrectionRate]:
    uses = sum(run.acted_at is not None for run in state.runs)
    corrections = Counter(record.skill for record in state.records if isinstance(record, Correction))
    return [CorrectionRate(skill, n, uses, n / uses if uses else None) for skill, n in corrections.items()]

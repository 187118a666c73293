"""A loop's health at a glance: what `status` and the dashboard both show."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Literal

from setpoint.config.load import load_memory
from setpoint.config.schedule import runs_after
from setpoint.ledger.state import State, spent
from setpoint.model.design import Number
from setpoint.model.measurement import Uncounted
from setpoint.model.records import Correction, Parked, Run, now
from setpoint.model.value import Value
from setpoint.text.markdown import one_line
from setpoint.text.words import count, figure

_STALE = timedelta(days=14)


class Point(Value, frozen=True):
    at: datetime
    value: Number


class Waiting(Value, frozen=True):
    """A change that waits for a person."""

    branch: str
    pull: int | None
    since: datetime

    @property
    def is_stale(self) -> bool:
        return now() - self.since >= _STALE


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
    state: Literal["active", "paused", "at-set-point"]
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
    merge_rate: float | None
    cost_per_merged_fix: float | None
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
            "Value": "not measured yet" if self.value is None else figure(self.value) + gap,
            **({"Not in the value": str(self.uncounted)} if self.uncounted else {}),
            "Set point": self.set_point,
            "Merge rate": "no reviews yet"
            if self.merge_rate is None
            else f"{self.merge_rate:.0%}, {self.merged} merged",
            "Cost per merged fix": "unknown"
            if self.cost_per_merged_fix is None
            else f"${self.cost_per_merged_fix:,.2f}",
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
    reviewed = sum(bool(t.closed and (t.closed.merged or t.closed.by_person)) for t in branches)
    fixes = sum(len(history.main_proposal.verdict.fixed) or 1 for history in merged)
    priced = any(run.cost.usd is not None for run in state.runs)
    if waiting is None:
        waiting = [
            Waiting(
                branch,
                history.opened.pull if history.opened else None,
                (history.opened or history.main_proposal).at,
            )
            for branch, history in state.branches.items()
            if not history.closed
        ]
    upcoming = runs_after(loop, moment)
    return Overview(
        name=loop.name,
        state="paused" if state.pause else "at-set-point" if reached else "active",
        reason=state.pause
        or _why_failing(state)
        or _why_waiting(stale_pull(waiting, loop.flow.max_open_prs))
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
        merge_rate=len(merged) / reviewed if reviewed else None,
        cost_per_merged_fix=spent(state.runs) / fixes if fixes and priced else None,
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


def stale_pull(waiting: list[Waiting], bound: int) -> Waiting | None:
    """The pull request on which the loop has waited for too long, if it has."""
    pulls = sorted((each for each in waiting if each.pull), key=lambda each: each.since)
    return pulls[0] if len(pulls) >= bound and pulls[0].is_stale else None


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

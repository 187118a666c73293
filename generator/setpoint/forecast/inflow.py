"""How fast everything but the loop widens the gap."""

from bisect import bisect_left
from collections.abc import Iterable
from datetime import timedelta
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from setpoint.forecast.values import Past
from setpoint.ledger.state import BranchHistory
from setpoint.model.design import SetPoint

WEEK = timedelta(weeks=1)
_EIGHTY_PERCENT = 1.36  # Student's t for the usual thirteen steps
_MERGE_LAG = timedelta(minutes=1)  # GitHub closes a pull request just after it dates the commit


class Inflow(NamedTuple):
    rate: float
    low: float
    high: float
    weeks: float
    """How much history it rests on. Under a week says nothing, and the rate is then zero."""
    own: float = 0
    """The loop's own fixes, which were left out."""


def inflow(point: SetPoint, past: Past, branches: Iterable[BranchHistory] = ()) -> Inflow:
    """The mean over the samples. The range is for the mean of as many weeks again, were steps independent."""
    weeks = (past.samples[-1].at - past.samples[0].at) / WEEK
    if weeks < 1:
        return Inflow(0, 0, 0, weeks)
    own, sign = _own_fixes(point, past, branches), 1 if point.wants_less else -1
    steps = [
        (sign * (b.value - a.value) + fixed, (b.at - a.at) / WEEK)
        for (a, b), fixed in zip(pairwise(past.samples), own, strict=True)
    ]
    rate = sum(rise for rise, _ in steps) / weeks
    variance = sum((rise - rate * span) ** 2 for rise, span in steps) / weeks
    variance *= len(steps) / max(len(steps) - 1, 1)
    margin = _EIGHTY_PERCENT * sqrt(2 * variance / weeks)
    return Inflow(round(rate, 4), round(rate - margin, 4), round(rate + margin, 4), weeks, sum(own))


def gain(point: SetPoint, history: BranchHistory) -> float | None:
    """How far a branch moves the value towards the set point, by its latest proof."""
    verdict = next(
        p.verdict
        for p in reversed(history.proposals)
        if p is history.main_proposal or p.verdict.after is not None
    )
    before = history.main_proposal.verdict.before
    if before is None or verdict.after is None or history.main_proposal.policy.repairs_skill:
        return None
    return before - verdict.after if point.wants_less else verdict.after - before


def _own_fixes(point: SetPoint, past: Past, branches: Iterable[BranchHistory]) -> list[float]:
    """What the loop fixed in each step. A squash or a rebase hides its commit, and then the date decides."""
    steps = {commit: step for step, commits in enumerate(past.arrivals) for commit in commits}
    times = [sample.at for sample in past.samples]
    fixes = [0.0] * (len(times) - 1)
    for history in branches:
        step = steps.get(history.main_proposal.commits[-1], -1)
        if step < 0 and history.closed and history.closed.merged and not history.is_local:
            step = bisect_left(times, history.closed.at - _MERGE_LAG) - 1
        if 0 <= step < len(fixes):
            fixes[step] += gain(point, history) or 0
    return fixes

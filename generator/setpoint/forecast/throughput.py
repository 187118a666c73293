"""How fast a loop can narrow the gap, from its settings and from how its pull requests have fared."""

from collections import deque
from datetime import UTC, datetime, timedelta
from functools import cache
from statistics import fmean
from typing import NamedTuple

from cronsim import CronSim

from setpoint.config.schedule import cron_line
from setpoint.forecast.inflow import WEEK, gain
from setpoint.ledger.state import State
from setpoint.model.design import Design

_RECENT = 20
_TELLING = 3  # one failed first run does not mean that all will fail
_A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
_ENOUGH_RUNS = 2000


class Share(NamedTuple):
    part: float = 0
    whole: float = 0

    @property
    def rate(self) -> float:
        """With nothing to go by, all goes well."""
        return self.part / self.whole if self.whole else 1

    def __str__(self) -> str:
        return f"{self.part:g} of {self.whole:g}"


class TrackRecord(NamedTuple):
    """The ledger's latest figures."""

    proposed: Share = Share()
    """Runs that ended in a verified change, of those that tried."""
    merged: Share = Share()
    gained: Share = Share()
    """The distance gained, and the number of targets that it took."""
    review: timedelta | None = None


def experience(state: State, moment: datetime) -> TrackRecord:
    tried = [r for r in state.runs if r.policy.new_work and r.outcome in ("proposed", "rejected", "failed")]
    proposed = [run.outcome == "proposed" for run in tried[-_RECENT:] if len(tried) >= _TELLING]
    branches = [
        history for history in state.branches.values() if not history.main_proposal.policy.repairs_skill
    ]
    pulls = [(history.opened, history.closed) for history in branches if history.opened]
    reviews = [(c.at - o.at, c.merged) for o, c in pulls if c and (c.merged or c.by_person)][-_RECENT:]
    waits = [max(wait / WEEK, 0) for wait, _ in reviews]
    # One that is still open counts once it has waited longer than the others did.
    usual = fmean(waits) if waits else 1 / 7
    waits += [
        wait for opened, closed in pulls if not closed and (wait := (moment - opened.at) / WEEK) > usual
    ]
    gains = [
        (gain(state.loop.set_point, t), len(t.main_proposal.targets))
        for t in branches[-_RECENT:]
        if t.main_proposal.targets
    ]
    known = [(gained, targets) for gained, targets in gains if gained is not None]
    return TrackRecord(
        proposed=Share(sum(proposed), len(proposed)),
        merged=Share(sum(merged for _, merged in reviews), len(reviews)),
        gained=Share(max(sum(gained for gained, _ in known), 0), sum(targets for _, targets in known)),
        review=fmean(waits) * WEEK if waits else None,
    )


def runs_per_week(design: Design) -> float:
    times, weeks = _timetable(cron_line(design))
    return len(times) / weeks


def merges_per_week(design: Design, known: TrackRecord) -> float:
    """Play the schedule against the WIP bound. A run that may fail opens that part of a pull request."""
    times, weeks = _timetable(cron_line(design))
    bound, review = design.flow.max_open_prs, known.review or timedelta()
    # With `fill` each run starts the next, so a failure ends the chain.
    chain = bound if design.flow.fill else 1
    success = fmean(known.proposed.rate**link for link in range(1, chain + 1))
    waiting: deque[tuple[datetime, float]] = deque()
    room, total = float(bound), 0.0
    for time in times:
        while waiting and waiting[0][0] + review <= time:
            room += waiting.popleft()[1]
        opened = min(room, chain) * success
        waiting.append((time, opened))
        room, total = room - opened, total + opened
    return total / weeks * known.merged.rate


@cache
def _timetable(line: str | None) -> tuple[tuple[datetime, ...], int]:
    """The runs of a whole number of weeks: a year's, unless there are very many."""
    times: list[datetime] = []
    weeks = 52
    for time in CronSim(line, _A_MONDAY - timedelta(seconds=1)) if line else ():
        if (week := (time - _A_MONDAY) // WEEK) >= weeks:
            break
        times.append(time)
        if len(times) == _ENOUGH_RUNS:
            weeks = week + 1
    return tuple(times), weeks

"""When a loop will reach its set point: what it can fix, set against what keeps arriving."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from itertools import product

from msgspec.structs import replace

from setpoint.config.schedule import CADENCES
from setpoint.control.batch import batch_size
from setpoint.forecast import text
from setpoint.forecast.inflow import WEEK, inflow
from setpoint.forecast.past import replay
from setpoint.forecast.throughput import TrackRecord, experience, merges_per_week
from setpoint.forecast.values import Forecast, Outlook, Past, SpeedUp
from setpoint.ledger.state import State
from setpoint.model.design import Number
from setpoint.model.loop import Loop
from setpoint.model.records import AnyRecord, now
from setpoint.system.git import Repo

_YEAR = 52
_MOST = 5  # cycles, or open pull requests, that a remedy may ask for
_LARGEST_PULL = 20  # targets; a larger one would trade the gap for the reviewers' patience


def forecast(loop: Loop, repo: Repo, records: Iterable[AnyRecord] = ()) -> Forecast:
    return predict(loop, replay(loop, repo), records)


def predict(
    loop: Loop, past: Past, records: Iterable[AnyRecord] = (), moment: datetime | None = None
) -> Forecast:
    """Measures nothing, so it can be asked again for another cadence or batch."""
    moment, state = moment or now(), State(loop, records)
    point, value = loop.set_point, past.samples[-1].value
    gap = value if point.direction == "down" and past.is_count else point.gap(value)
    rise, known = inflow(point, past, state.branches.values()), experience(state, moment)
    batch = (
        batch_size(loop.controller, state.records, loop.verify.max_diff_lines)[0] if _has_targets(past) else 1
    )
    worth = _worth(past, gap, known)
    fixes = (
        None if worth is None else _fixes(merges_per_week(loop, known), batch * loop.controller.cycles, worth)
    )
    outlook: Outlook = (
        "at-set-point" if point.is_reached(value)
        else "unknown" if fixes is None
        else "never" if rise.rate >= fixes
        else "no-end" if gap is None
        else "finishes"
    )  # fmt: skip
    result = Forecast(
        name=loop.name,
        made_on=moment.date(),
        outlook=outlook,
        value=value,
        gap=gap,
        set_point=str(point),
        history=past.samples,
        skipped=past.skipped,
        inflow_per_week=rise.rate,
        inflow_range=(rise.low, rise.high),
        fixes_per_week=fixes,
        weeks_to_set_point=0 if outlook == "at-set-point" else None,
    )
    if gap and fixes is not None and worth is not None:
        weeks, soonest, latest = (_weeks(gap, fixes, rate) for rate in rise[:3])
        is_slow = weeks is None or weeks > _YEAR
        result = replace(
            result,
            weeks_to_set_point=weeks,
            finish=_date(moment, weeks),
            earliest=_date(moment, soonest),
            latest=_date(moment, latest),
            remedy=_smallest(_remedies(loop, past, known, batch, worth, gap, rise.rate)) if is_slow else None,
        )
    return replace(
        result,
        answer=text.answer(loop, result),
        assumptions=list(text.assumptions(state, past, rise, known, batch, worth)),
        warnings=list(text.warnings(state, past, rise, moment)),
    )


def _has_targets(past: Past) -> bool:
    """A sensor that gives only a number has one target, whatever the batch."""
    return past.is_count or past.places > 0


def _worth(past: Past, gap: Number | None, known: TrackRecord) -> float | None:
    """How far one target moves the value."""
    if known.gained.whole or past.is_count:
        return known.gained.rate
    return gap / past.places if gap and past.places else None


def _fixes(merges: float, targets: int, worth: float) -> float:
    return round(merges * targets * worth, 4)


def _weeks(gap: float, fixes: float, rise: float) -> float | None:
    return round(gap / (fixes - rise), 4) if fixes > rise else None


def _date(start: datetime, weeks: float | None) -> date | None:
    if weeks is None:
        return None
    return (start + weeks * WEEK).date() if weeks < 1000 * _YEAR else date.max


def _remedies(
    loop: Loop, past: Past, known: TrackRecord, batch: int, worth: float, gap: float, rise: float
) -> Iterator[SpeedUp]:
    """Every modest change of settings with which the loop finishes within a year."""
    flow, cycles = loop.flow, loop.controller.cycles
    is_settable = _has_targets(past) and not loop.controller.batch_range
    batches = _upwards(batch, _LARGEST_PULL if is_settable else batch)
    largest = max(batch * cycles, _LARGEST_PULL)
    keys = ("flow.schedule", "flow.max_open_prs", "flow.fill", "controller.batch", "controller.cycles")
    given = (flow.schedule, flow.max_open_prs, flow.fill, batch, cycles)
    schedules = dict.fromkeys([flow.schedule, *CADENCES])
    for schedule, bound, fill in product(schedules, _upwards(flow.max_open_prs, _MOST), {flow.fill, True}):
        changed = replace(loop, flow=replace(flow, schedule=schedule, max_open_prs=bound, fill=fill))
        merges = merges_per_week(changed, known)
        for size, rounds in product(batches, _upwards(cycles, _MOST)):
            fixes = _fixes(merges, size * rounds, worth)
            if (
                (weeks := _weeks(gap, fixes, rise)) is not None
                and weeks <= _YEAR
                and size * rounds <= largest
            ):
                values: tuple[str | int | bool, ...] = (schedule, bound, fill, size, rounds)
                settings = {key: new for key, old, new in zip(keys, given, values, strict=True) if new != old}
                yield SpeedUp(settings, fixes, weeks)


def _smallest(remedies: Iterable[SpeedUp]) -> SpeedUp | None:
    """The fewest keys, then the least work for reviewers."""
    return min(remedies, key=lambda remedy: (len(remedy.settings), remedy.fixes_per_week), default=None)


def _upwards(start: int, most: int) -> range:
    return range(start, max(start, most) + 1)

"""A forecast in words, and for the terminal."""

import textwrap
from bisect import bisect_right
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from math import ceil

from setpoint.forecast.inflow import WEEK, Inflow
from setpoint.forecast.throughput import TrackRecord, runs_per_week
from setpoint.forecast.values import Forecast, Past, Sample
from setpoint.ledger.state import State
from setpoint.model.loop import Loop
from setpoint.text.chart import bars
from setpoint.text.words import count, figure

_COLUMNS = 60
_IDLE = timedelta(weeks=4)


def describe(forecast: Forecast) -> str:
    """The chart, the answer and the assumptions, within 80 columns."""
    parts = [
        chart(forecast.history),
        _wrapped(forecast.answer),
        "\n".join(_wrapped(text, "warning: ") for text in forecast.warnings),
        "\n".join(["Assumptions", *(_wrapped(text, "  - ") for text in forecast.assumptions)]),
    ]
    return "\n\n".join(filter(None, parts))


def chart(history: list[Sample]) -> str:
    """Each column is the same length of time, however the commits are spread. Empty for a single day."""
    times = [sample.at for sample in history]
    first, last = times[0], times[-1]
    if first.date() == last.date():
        return ""
    moments = (first + (last - first) * column / (_COLUMNS - 1) for column in range(_COLUMNS))
    values = [history[bisect_right(times, moment) - 1].value for moment in moments]
    return bars(values, str(first.date()), str(last.date()), _COLUMNS)


def answer(loop: Loop, forecast: Forecast) -> str:
    rise, fixes = forecast.inflow_per_week, forecast.fixes_per_week
    standing = f"The value is {figure(forecast.value)} and the set point is {forecast.set_point}."
    others = f"Others {'widen' if rise > 0 else 'narrow'} the gap by {_rounded(abs(rise))} a week"
    rates = others if rise else "No inflow was seen"
    if loop.flow.schedule == "manual":
        rates += "; the schedule is manual, so the loop has no cadence and fixes nothing by itself"
    elif fixes is not None:
        rates += f"; the loop can narrow {'it' if rise else 'the gap'} by {_rounded(fixes)} a week"
    return " ".join([standing, f"{rates}.", _verdict(forecast), *_advice(loop, forecast)])


def _verdict(forecast: Forecast) -> str:
    rise, fixes = forecast.inflow_per_week, forecast.fixes_per_week
    match forecast.outlook:
        case "at-set-point":
            loses = fixes is not None and rise > fixes
            return "The set point is reached" + (", but at these rates it will not hold." if loses else ".")
        case "unknown":
            return f"There is no date until `setpoint run {forecast.name}` shows what a change gains."
        case "no-end":
            return f"A direction has no end; the value improves by {_rounded((fixes or 0) - rise)} a week."
        case "never":
            return "At these rates it never " + ("gets there." if forecast.gap else "gains ground.")
    took = _duration(forecast.weeks_to_set_point or 0)
    if forecast.finish == date.max:
        return f"It gets there in {took}."
    latest = "never" if forecast.latest in (None, date.max) else forecast.latest
    span = f" (range: {forecast.earliest} to {latest})" if forecast.earliest != forecast.latest else ""
    return f"It gets there in {took}, around {forecast.finish}{span}."


def _advice(loop: Loop, forecast: Forecast) -> Iterator[str]:
    if remedy := forecast.remedy:
        settings = " and ".join(f"`{key}: {str(value).lower()}`" for key, value in remedy.settings.items())
        took = _duration(remedy.weeks_to_set_point)
        yield f"The smallest change that finishes within a year is {settings} ({took})."
    elif forecast.outlook == "never" and forecast.gap:
        yield "No modest change of batch, cycles or flow finishes within a year."
    is_outrun = forecast.outlook == "never" and forecast.inflow_per_week > 0 and loop.dampener != "blocking"
    if is_outrun and forecast.gap and forecast.fixes_per_week:
        took = _duration(forecast.gap / forecast.fixes_per_week)
        yield f"If `dampener: blocking` stopped the inflow, today's settings would take {took}."


def assumptions(
    state: State, past: Past, rise: Inflow, known: TrackRecord, batch: int, worth: float | None
) -> Iterator[str]:
    loop, flow = state.loop, state.loop.flow
    if rise.weeks >= 1:
        own = f", leaving out the {figure(rise.own)} that the loop fixed" if rise.own else ""
        yield f"Inflow goes on as in {len(past.samples)} commits sampled over {_duration(rise.weeks)}{own}."
        if rise.low != rise.high:
            yield f"The range is the inflow's alone: {_rounded(rise.low)} to {_rounded(rise.high)} a week."
    cycles = f" in each of {loop.controller.cycles} cycles" if loop.controller.cycles > 1 else ""
    adapts = ", the adaptive batch's present size" if loop.controller.batch_range else ""
    yield f"A pull request takes {count(batch, 'target')}{cycles}{adapts}."
    if known.gained.whole:
        yield f"As lately, a target moves the value by {_rounded(known.gained.rate)}."
    elif worth is not None:
        yield "Each target is fixed." if past.is_count else "Each finding closes an equal share of the gap."
    if flow.schedule != "manual":
        opens = "as many as there is room for" if flow.fill else "one"
        yield (
            f"Runs a week: {_rounded(runs_per_week(loop))} ({flow.schedule}). "
            f"Up to {count(flow.max_open_prs, 'pull request')} may wait, and a run opens {opens}."
        )
    if known.review is None:
        yield "With no reviews to go by, each pull request is merged before the next run."
    else:
        merged = f", and {known.merged.rate:.0%} are merged ({known.merged})" if known.merged.whole else ""
        yield f"As lately, review takes {_duration(known.review / WEEK)}{merged}."
    if known.proposed.whole:
        yield f"As lately, {known.proposed.rate:.0%} of runs end in a change ({known.proposed})."
    else:
        yield "With too few runs to go by, none fails."
    if flow.monthly_usd:
        yield f"The cap of ${flow.monthly_usd:,.2f} a month is never met."
    if state.parked:
        yield f"The {count(len(state.parked), 'parked finding')} will be released or fixed by hand."


def warnings(state: State, past: Past, rise: Inflow, moment: datetime) -> Iterator[str]:
    head = past.samples[-1]
    if past.is_shallow and past.is_short:
        yield "This clone is shallow; `git fetch --unshallow` brings the rest of its history."
    if rise.weeks < 1:
        yield "The measured history is too short, under a week, to show any inflow, so none is assumed."
    elif past.is_short:
        yield f"The history is short: the inflow rests on {_duration(rise.weeks)}."
    if past.skipped:
        last = past.skipped[-1]
        yield (
            f"The sensor was broken on {count(len(past.skipped), 'commit')}, which the forecast skips. "
            f"On {last.commit[:8]} ({last.at.date()}): {last.reason.rstrip('.')}."
        )
    if (blind := past.samples[0].unmeasured) != head.unmeasured:
        yield (
            f"The sensor left {count(blind, 'file')} unmeasured in the first sample and {head.unmeasured:,} "
            "in the last, which may bend the inflow."
        )
    if moment - head.at > _IDLE:
        yield f"The last commit is from {head.at.date()}; the dates count from today."
    if state.pause:
        yield "The loop is paused; the dates assume that it goes on today."


def _rounded(rate: float) -> str:
    """No more digits than a forecast deserves."""
    return figure(round(rate, 1) + 0 if abs(rate) >= 1 else float(f"{rate:.2g}") + 0)


def _duration(weeks: float) -> str:
    days = weeks * 7
    if days < 1:
        return count(max(round(days * 24), 1), "hour")
    if days < 14:
        return count(ceil(round(days, 1)), "day")
    return count(round(weeks), "week") if weeks < 156 else count(round(weeks / 52.18), "year")


def _wrapped(text: str, lead: str = "") -> str:
    return textwrap.fill(
        text, 79, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )

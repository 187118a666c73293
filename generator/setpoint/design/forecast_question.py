"""The forecast, offered before the cadence is chosen and kept true to the answers that follow."""

from typing import NamedTuple

from msgspec.structs import replace

from setpoint.design import output, prompts
from setpoint.design.trial_tree import Bench
from setpoint.errors import SetpointError
from setpoint.forecast.past import WEEKS, obstacle, replay
from setpoint.forecast.predict import predict
from setpoint.forecast.text import chart
from setpoint.forecast.values import Past
from setpoint.model.loop import Design
from setpoint.sensors import traits


class Basis(NamedTuple):
    past: Past
    design: Design
    """As it was when the past was measured."""


def offer(bench: Bench, design: Design) -> Basis | None:
    """The measured past, if the user wants it and it can be had."""
    loop, measured = bench.loop(design), bench.measure(design)
    if obstacle(loop) or not measured or not measured.findings:
        return None
    prompt = f"Forecast the finish date from the last {WEEKS} weeks of history?"
    if not prompts.confirm(prompt, default=traits(loop).per_file) or not (past := _replayed(bench, design)):
        return None
    forecast = predict(loop, past)
    if drawn := chart(forecast.history):
        output.plain(drawn)
    output.row("Forecast", forecast.answer)
    for warning in forecast.warnings:
        output.note(warning)
    return Basis(past, design)


def noted(bench: Bench, design: Design, basis: Basis) -> Design:
    """The design with its forecast in the notes. The past is measured again if what counts has changed."""
    past: Past | None = basis.past
    then = basis.design
    if (design.sensor, design.scope, design.set_point) != (then.sensor, then.scope, then.set_point):
        past = _replayed(bench, design) if bench.measure(design) else None
    own = design.notes.partition("Forecast:")[0].strip()
    note = predict(bench.loop(design), past).note if past else ""
    return replace(design, notes=f"{own}\n\n{note}".strip())


def _replayed(bench: Bench, design: Design) -> Past | None:
    try:
        return replay(bench.loop(design), bench.repo, installed=bench.tree(design))
    except SetpointError as error:
        output.warn(f"there is no forecast: {error.message}")
        return None

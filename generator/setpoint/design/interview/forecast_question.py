"""The forecast, offered before the cadence is chosen and kept true to the answers that follow."""

from typing import NamedTuple

from msgspec.structs import replace

from setpoint.design import output, prompts
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import SetpointError
from setpoint.forecast.past import WEEKS, replay, why_no_forecast
from setpoint.forecast.predict import predict
from setpoint.forecast.text import chart
from setpoint.forecast.values import Past
from setpoint.model.design import Design
from setpoint.sensors import traits


class MeasuredPast(NamedTuple):
    past: Past
    design: Design
    """As it was when the past was measured."""


def offer(trial_tree: TrialTree, design: Design) -> MeasuredPast | None:
    """The measured past, if the user wants it and it can be had."""
    loop, measured = trial_tree.loop(design), trial_tree.measure(design)
    if why_no_forecast(loop) or not measured or not measured.findings:
        return None
    prompt = f"Forecast the finish date from the last {WEEKS} weeks of history?"
    if not prompts.confirm(prompt, default=traits(loop).per_file) or not (
        past := _replayed(trial_tree, design)
    ):
        return None
    forecast = predict(loop, past)
    if drawn := chart(forecast.history):
        output.plain(drawn)
    output.row("Forecast", forecast.answer)
    for warning in forecast.warnings:
        output.note(warning)
    return MeasuredPast(past, design)


def noted(trial_tree: TrialTree, design: Design, basis: MeasuredPast) -> Design:
    """The design with its forecast in the notes. The past is measured again if what counts has changed."""
    past: Past | None = basis.past
    then = basis.design
    if (design.sensor, design.scope, design.set_point) != (then.sensor, then.scope, then.set_point):
        past = _replayed(trial_tree, design) if trial_tree.measure(design) else None
    own = design.notes.partition("Forecast:")[0].strip()
    note = predict(trial_tree.loop(design), past).note if past else ""
    return replace(design, notes=f"{own}\n\n{note}".strip())


def _replayed(trial_tree: TrialTree, design: Design) -> Past | None:
    try:
        return replay(trial_tree.loop(design), trial_tree.repo, installed=trial_tree.tree(design))
    except SetpointError as error:
        output.warn(f"there is no forecast: {error.message}")
        return None

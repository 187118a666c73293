"""Ask the controller for the next batch, and say why it chose so."""

from collections import Counter

from msgspec.structs import replace

from setpoint import user_scripts
from setpoint.model.history import History
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement, Selection
from setpoint.text.words import count, figure, some

_CANDIDATES_FOR_AN_AGENT = 200
_ORDERS = {
    "easiest": "files with the least to fix first",
    "worst": "files with the most to fix first",
    "hotspot": "often-changed files first",
    "sensor": "in the sensor's own order",
}


def pick(loop: Loop, measurement: Measurement, known: History) -> Selection:
    """The targets and why. With `chosen_by: agent` they are the candidates from which the agent chooses."""
    if is_at_set_point(loop, measurement):
        return Selection([], f"The value is {figure(measurement.value)}: the set point is reached.")
    total = count(len(measurement.findings), "finding")
    by_agent = loop.controller.chosen_by == "agent"
    asked = replace(known, batch_size=_CANDIDATES_FOR_AN_AGENT) if by_agent else known
    selection = user_scripts.choose(loop, measurement, asked)
    selection = replace(selection, targets=[f for f in selection.targets if f.path not in known.protected])
    why = (
        f"The agent chooses up to {known.batch_size} of {total}."
        if by_agent
        else f"{len(selection.targets)} of {total}, {_ORDERS[loop.controller.order]}."
    )
    if not selection.targets:
        return Selection([], selection.reason or _why_none(measurement, known))
    return Selection(list(selection.targets), f"{selection.reason or why} {known.batch_reason}".strip())


def is_at_set_point(loop: Loop, measurement: Measurement) -> bool:
    return measurement.value is not None and loop.set_point.is_reached(measurement.value)


def _why_none(measurement: Measurement, known: History) -> str:
    if not measurement.findings:
        return "The set point is not reached, but the sensor names nothing to work on."
    unbusy, whole = replace(known, busy=frozenset()), replace(known, busy=frozenset(), within=())
    causes = Counter(
        "passed over by the controller" if known.is_open(finding)
        else "in files that a guard protects" if finding.path in known.protected
        else "parked" if finding.id in known.parked
        else "in files that wait for review" if unbusy.is_open(finding)
        else f"outside {some(known.within)}, to which the loop is narrowed" if whole.is_open(finding)
        else "excluded"
        for finding in measurement.findings
    )  # fmt: skip
    return "No finding is open: " + ", ".join(f"{n:,} {cause}" for cause, n in sorted(causes.items())) + "."

"""Ask the controller for the next batch, and say why it chose so."""

from collections import Counter

from msgspec.structs import replace

from setpoint import user_scripts
from setpoint.control.units import completed
from setpoint.model.history import History
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement, Selection
from setpoint.text.words import count, figure, some

_CANDIDATES_FOR_AN_AGENT = 200
_ORDERS = {
    "easiest": "{} with the least to fix first",
    "worst": "{} with the most to fix first",
    "hotspot": "often-changed {} first",
    "sensor": "in the sensor's own order",
}


def pick(loop: Loop, measurement: Measurement, known: History) -> Selection:
    """The targets and why. With `chosen_by: agent` they are the candidates from which the agent chooses."""
    if is_at_set_point(loop, measurement):
        return Selection([], f"The value is {figure(measurement.value)}: the set point is reached.")
    total = count(len(measurement.findings), "finding")
    controller, by_agent = loop.controller, loop.controller.chosen_by == "agent"
    size = max(_CANDIDATES_FOR_AN_AGENT, 2 * known.batch_size) if by_agent else known.batch_size
    selection = _choose(loop, measurement, replace(known, batch_size=size))
    ranked = "ignore list entries" if loop.sensor.count_ignored else "files"
    order = _ORDERS[controller.order].format("folders" if controller.unit == "folder" else ranked)
    whole = "" if controller.unit == "finding" else f", in whole {controller.unit}s"
    why = (
        f"The agent chooses up to {known.batch_size:,} of {total}{whole}."
        if by_agent
        else f"{len(selection.targets):,} of {total}{whole}, {order}."
    )
    if not selection.targets:
        return Selection([], selection.reason or _why_none(measurement, known))
    reason = f"{selection.reason or why} {known.batch_reason}".strip()
    return Selection(list(selection.targets), reason, measurement.entries_to_remove(selection.targets))


def _choose(loop: Loop, measurement: Measurement, known: History) -> Selection:
    """The script's pick, in whole units. What the script would leave out of any batch stays out."""
    selection = user_scripts.choose(loop, measurement, known)
    targets, unit = selection.targets, loop.controller.unit
    if unit != "finding":
        unbounded = replace(known, batch_size=len(measurement.findings))
        targets = completed(targets, user_scripts.choose(loop, measurement, unbounded).targets, unit)
    return replace(selection, targets=[f for f in targets if f.path not in known.protected])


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
        else f"in files that #{known.taken[finding.path]} changes" if finding.path in known.taken
        else "in files that wait for review" if unbusy.is_open(finding)
        else f"outside {some(known.within)}, to which the loop is narrowed" if whole.is_open(finding)
        else "excluded"
        for finding in measurement.findings
    )  # fmt: skip
    return "No finding is open: " + ", ".join(f"{n:,} {cause}" for cause, n in sorted(causes.items())) + "."

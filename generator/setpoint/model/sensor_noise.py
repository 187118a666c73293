"""A noisy value: the median of `sensor.repeats` readings, and `sensor.min_change`, the least real move."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from setpoint.model.cost import Cost
from setpoint.model.design import Number, Sensor
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement

_AMOUNT = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(%?)\s*")


def median_of(loop: Loop, read: Callable[[], Measurement]) -> Measurement:
    """Of two in the middle, the worse gives the findings. One that is broken breaks them all."""
    taken = [read()]
    while len(taken) < loop.sensor.repeats and taken[-1].status == "measured":
        taken.append(read())
    cost = sum((each.cost for each in taken), Cost())
    if len(taken) == 1 or taken[-1].status == "broken":
        return replace(taken[-1], cost=cost)
    readings = [each.value or 0 for each in taken]
    best_first = sorted(taken, key=lambda each: each.value or 0, reverse=not loop.set_point.wants_less)
    rewrote = sorted({path for each in taken for path in each.rewrote})
    middle = replace(best_first[len(taken) // 2], readings=readings, cost=cost, rewrote=rewrote)
    if len(taken) % 2 or middle.is_count:  # a count must stay that of its findings
        return middle
    value = round(sum(sorted(readings)[len(taken) // 2 - 1 :][:2]) / 2, 9)
    return replace(middle, value=value, gap=loop.set_point.gap(value))


def min_change_problem(given: Number | str) -> str | None:
    if isinstance(given, str) and not _AMOUNT.fullmatch(given):
        return f'"{given}" is neither a number nor a share'
    return None if isinstance(given, str) or 0 <= given < float("inf") else "must be zero or more"


def least_change(sensor: Sensor, start: Number) -> Number:
    """In the value's own unit. A share is of the value that the change starts from."""
    if not isinstance(sensor.min_change, str):
        return sensor.min_change or 0
    amount, is_share = _AMOUNT.findall(sensor.min_change)[0]
    return round(float(amount) * (abs(start) / 100 if is_share else 1), 9)


def is_noise(sensor: Sensor, before: Number, after: Number) -> bool:
    """Whether the move, in either direction, is too small to count."""
    return round(abs(after - before), 9) < least_change(sensor, before)

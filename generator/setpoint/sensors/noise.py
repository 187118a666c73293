"""Find out how much a value differs from run to run, and propose `repeats` and `min_change` for it."""

import math
import time
from collections.abc import Callable, Sequence
from statistics import stdev

from setpoint.model.design import Number
from setpoint.model.measurement import Measurement
from setpoint.model.value import Value

_FEWEST_READINGS, _MOST_READINGS = 5, 13
_PATIENCE_SECONDS = 60
_QUICK_SECONDS = 10


class Noise(Value, frozen=True):
    """What a sensor read on one tree, and the `sensor` keys that follow. A steady one keeps the defaults."""

    readings: tuple[Number, ...]
    repeats: int = 1
    min_change: Number | None = None

    @property
    def is_noisy(self) -> bool:
        return len(set(self.readings)) > 1


def measure_noise(read: Callable[[], Measurement]) -> Noise | None:
    """Take 5 readings of one tree and, if they differ, up to 13 within a minute. None if one is broken."""
    started, readings = time.monotonic(), list[Number]()
    while len(readings) < _FEWEST_READINGS or (
        len(readings) < _MOST_READINGS
        and len(set(readings)) > 1
        and time.monotonic() - started < _PATIENCE_SECONDS
    ):
        if (value := read().value) is None:
            return None
        readings.append(value)
    return propose(readings, (time.monotonic() - started) / len(readings))


def propose(readings: Sequence[Number], seconds_each: float = 0) -> Noise:
    """With these keys, about one in a hundred changes that do nothing passes, if the noise is normal."""
    if len(set(readings)) < 2:
        return Noise(tuple(readings))
    repeats = 5 if seconds_each < _QUICK_SECONDS else 3
    # The first run fills caches. A median sets that aside, so it is no part of the spread.
    warm = readings[1:] if len(readings) > 3 else readings
    # A median of n varies by 1.25 / √n of one reading's spread, and a difference of two by √2 of that.
    spread = stdev(warm) * 1.25 * math.sqrt(2 / repeats)
    student_t = 2.33 + 6 / (len(warm) - 1)  # near its 99th percentile: few readings understate the spread
    return Noise(tuple(readings), repeats, _rounded_up(student_t * spread) if spread else None)


def _rounded_up(amount: float) -> Number:
    """To two significant digits."""
    places = 1 - math.floor(math.log10(amount))
    rounded = round(math.ceil(amount * 10.0**places) / 10.0**places, places)
    return int(rounded) if rounded.is_integer() else rounded

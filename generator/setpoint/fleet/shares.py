"""Each repository's share of the budget, and its own time to run."""

import zlib
from collections.abc import Iterator, Sequence
from decimal import ROUND_DOWN, Decimal

from setpoint.config.schedule import CADENCES
from setpoint.fleet.members import Member
from setpoint.model.design import Flow, Number
from setpoint.model.value import Value

SMALLEST_USD = 0.01
_MINUTES = range(3, 58)  # GitHub drops runs around the full hour


class Share(Value, frozen=True):
    schedule: str
    monthly_usd: Number | None


def shares(flow: Flow, members: Sequence[Member], monthly_usd: Number | None) -> dict[Member, Share]:
    """The caps add up to no more than the budget, and none is above the preset's own."""
    caps = [cap for cap in (flow.monthly_usd, monthly_usd and _divided(monthly_usd, len(members))) if cap]
    return {member: Share(line, min(caps, default=None)) for member, line in _spread(flow.schedule, members)}


def _divided(total: Number, parts: int) -> Number:
    part = (Decimal(str(total)) / parts).quantize(Decimal(str(SMALLEST_USD)), ROUND_DOWN)
    return int(part) if part == int(part) else float(part)


def _spread(schedule: str, members: Sequence[Member]) -> Iterator[tuple[Member, str]]:
    """A time follows from the name, so that a new repository seldom moves another. None is taken twice."""
    lines = _times(schedule)
    taken: set[int] = set()
    for member in sorted(members, key=_key):
        if len(taken) == len(lines):
            taken.clear()
        slot = zlib.crc32(_key(member).encode(errors="replace")) % len(lines)
        while slot in taken:
            slot = (slot + 1) % len(lines)
        taken.add(slot)
        yield member, lines[slot]


def _times(schedule: str) -> list[str]:
    """A cadence is spread over its whole day, and a cron line over the hours that it names."""
    if schedule in CADENCES:
        return [f"{minute} {hour} {CADENCES[schedule]}" for hour in range(24) for minute in _MINUTES]
    minute, _, rest = schedule.partition(" ")
    return [f"{other} {rest}" for other in _MINUTES] if minute.isdecimal() else [schedule]


def _key(member: Member) -> str:
    """The same on every machine."""
    return (member.slug or member.name).lower()

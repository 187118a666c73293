"""A fleet's status as one HTML page, with no script and nothing to fetch."""

from collections.abc import Sequence
from typing import NamedTuple

from setpoint.fleet.status import Day, Status
from setpoint.system import log
from setpoint.system.templates import fill
from setpoint.text.redact import redact
from setpoint.text.words import count


class Chart(NamedTuple):
    """In a box of 100 by 100, whose bottom is zero."""

    top: float
    points: str
    end: float


def page(status: Status) -> bytes:
    chart = _chart(status.trend) if len(status.trend) > 1 else None
    return log.inert(redact(fill("fleet/status.html.j2", status=status, chart=chart, count=count))).encode()


def _chart(trend: Sequence[Day]) -> Chart:
    top, days = max(*(each.total for each in trend), 0) or 1, (trend[-1].day - trend[0].day).days
    places = [
        ((each.day - trend[0].day).days / days * 100, 100 - max(each.total, 0) / top * 100) for each in trend
    ]
    return Chart(top, " ".join(f"{x:.2f},{y:.2f}" for x, y in places), places[-1][1])

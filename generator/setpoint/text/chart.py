"""A series of values as a bar chart for the terminal."""

from collections.abc import Sequence
from typing import TypeVar

from setpoint.text.words import figure

T = TypeVar("T")
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def thinned(items: Sequence[T], most: int) -> list[T]:
    """Evenly spaced items, the first and the last among them."""
    if len(items) <= most:
        return list(items)
    return [items[round(step * (len(items) - 1) / (most - 1))] for step in range(most)]


def bars(values: Sequence[float], first: str, last: str, width: int = 60, height: int = 5) -> str:
    """Bars that rise from zero, with `first` and `last` under the two ends."""
    shown = thinned(values, width)
    top = max(*shown, 0) or 1
    thickness = min(width // len(shown), 6)
    margin = len(figure(top))
    lines = []
    for row in reversed(range(height)):
        levels = (min(max(round(value / top * height * 8) - row * 8, 0), 8) for value in shown)
        label = figure(top) if row == height - 1 else ""
        lines.append(f"{label:>{margin}} │" + "".join(_EIGHTHS[level] * thickness for level in levels))
    span = len(shown) * thickness
    lines.append(f"{0:>{margin}} └" + "─" * span)
    lines.append(" " * (margin + 2) + first + (f" {last}".rjust(span - len(first)) if last != first else ""))
    return "\n".join(line.rstrip() for line in lines)

"""What a repository shows that it wants done. A module per kind of evidence; none runs any of its code."""

from collections.abc import Iterator

from setpoint.presets.evidence import deprecations, history, ignore_lists, lint_rules
from setpoint.presets.evidence.derived import Derived
from setpoint.presets.evidence.search import Search

__all__ = ["Derived", "Search", "derive"]


def derive(search: Search) -> Iterator[Derived]:
    """The presets that this repository calls for. The quickest to find come first."""
    for source in (ignore_lists, lint_rules, deprecations, history):
        yield from source.derive(search)

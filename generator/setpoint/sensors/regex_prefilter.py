"""Read a regular expression for the text that every match must hold.

Searching for plain text is about fifty times faster than running the expression, and rules out most files.
"""

import re
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]  # Python has no public parser for its own syntax
from typing import Any


def required(pattern: re.Pattern[str]) -> list[str]:
    """Lower-case or exact ASCII texts, as the pattern's flags have it, of which each match holds one."""
    texts = _best(_parser.parse(pattern.pattern))
    return [text.lower() for text in texts] if pattern.flags & re.IGNORECASE else texts


def _best(sequence: Any) -> list[str]:
    return max(_choices(sequence), key=lambda texts: min(map(len, texts)), default=[])


def _choices(sequence: Any) -> Iterator[list[str]]:
    run = ""
    parts: list[tuple[object, Any]] = [*sequence, ("END", None)]
    for operator, operand in parts:
        kind = str(operator)
        if kind == "LITERAL" and 32 <= operand < 127:
            run += chr(operand)
            continue
        if run:
            yield [run]
        run = ""
        if kind == "SUBPATTERN" and not operand[1]:  # a group that turns on no flag of its own
            yield from _choices(operand[3])
        elif kind.endswith("_REPEAT") and operand[0] >= 1:
            yield from _choices(operand[2])
        elif kind == "BRANCH" and all(branches := [_best(branch) for branch in operand[1]]):
            yield [text for branch in branches for text in branch]

"""Within an edit's lines, which tokens have given way to which."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from setpoint.verify.attention.edits import Edit
from setpoint.verify.syntax.tokens import Token, tokens_on, value_of

_MOST_TOKENS = 600  # comparing takes quadratic time
_MANY_LINES = 20


class Replacement(NamedTuple):
    old: list[Token]
    new: list[Token]
    old_line: int
    line: int
    before: str
    """The token in front of it."""
    is_alone: bool
    """Nothing else on its line changes."""


def replacements(edit: Edit) -> Iterator[Replacement]:
    for old_lines, new_lines in _aligned(edit):
        was, now = tokens_on(edit.old.source, old_lines), tokens_on(edit.new.source, new_lines)
        if not (0 < len(was) <= _MOST_TOKENS and 0 < len(now) <= _MOST_TOKENS):
            continue
        matcher = SequenceMatcher(None, [*map(value_of, was)], [*map(value_of, now)], autojunk=False)
        found = [spans for what, *spans in matcher.get_opcodes() if what != "equal"]
        lines = [was[min(start, len(was) - 1)].line for start, *_ in found]
        for line, (start, end, new_start, new_end) in zip(lines, found, strict=True):
            yield Replacement(
                was[start:end],
                now[new_start:new_end],
                line,
                now[min(new_start, len(now) - 1)].line,
                was[start - 1].text if start else "",
                lines.count(line) == 1,
            )


def _aligned(edit: Edit) -> Iterator[tuple[list[int], list[int]]]:
    """The old and new lines of each hunk, or each pair of lines of a large one."""
    old, new = set(edit.old.lines), set(edit.new.lines)
    if edit.old.version is not edit.file.old:  # it has come from another file
        yield edit.old.lines, edit.new.lines
        return
    for hunk in dict.fromkeys(filter(None, map(edit.file.new_hunk, edit.new.lines))):
        before, after = sorted(old.intersection(hunk.old)), sorted(new.intersection(hunk.new))
        if len(before) == len(after) > _MANY_LINES:
            yield from (([one], [other]) for one, other in zip(before, after, strict=True))
        else:
            yield before, after

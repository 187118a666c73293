"""Which findings a patch introduces, fixes and keeps: the one mechanism for verify and the dampener."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import NamedTuple

from setpoint.model.measurement import Finding
from setpoint.model.value import Value
from setpoint.system.git import Repo
from setpoint.verify.diff import FileDiff, Hunk, Version, read_diff
from setpoint.verify.syntax.source import source_of

_FIRST_WORD = re.compile(r"\W*\w*")


class Comparison(Value, frozen=True):
    introduced: Sequence[Finding]
    fixed: Sequence[Finding]
    kept: Sequence[tuple[Finding, Finding]]
    """Each finding that is on both sides, as it was and as it is."""


class _Seen(NamedTuple):
    """A finding, described so that it looks the same from either side of the patch."""

    finding: Finding
    path: str | None
    line: int | None
    """Its line after the patch; None if the patch touches that line."""
    text: str | None = None
    """Its line without white space; None if it cannot have moved."""
    hunk: Hunk | None = None
    nearby: Hunk | None = None
    """The hunk at or next to its line, if that may be an edit of it."""


# From the surest sign of identity to the weakest. Findings of one rule pair up on an equal key, if not None.
_KEYS: tuple[Callable[[_Seen], Hashable], ...] = (
    lambda seen: None if seen.hunk else (seen.path or seen.finding.id, seen.line),  # an untouched line
    lambda seen: seen.hunk and seen.text and (seen.path, seen.hunk, seen.text),  # reindented
    lambda seen: seen.text and (seen.path, seen.text),  # moved within its file
    lambda seen: seen.hunk and seen.text,  # moved to another file
    lambda seen: seen.nearby and seen.hunk and (seen.path, seen.hunk),  # edited
    lambda seen: seen.nearby and (seen.path, seen.nearby),  # about a file or block whose first line changed
)


def compare(
    repo: Repo, base: str, head: str, before_findings: Sequence[Finding], after_findings: Sequence[Finding]
) -> Comparison:
    """Compare the findings of two commits or trees. A new finding counts even on an untouched line."""
    return compare_across(read_diff(repo, base, head), before_findings, after_findings)


def compare_across(
    files: Sequence[FileDiff], before: Sequence[Finding], after: Sequence[Finding]
) -> Comparison:
    was = {file.old.path: file for file in files if file.old.exists}
    now = {file.new.path: file for file in files if file.new.exists}
    # Nearly all findings lie on lines that the patch leaves alone, and are simply the same.
    same = {finding.id: finding for finding in after}
    kept, old = [], []
    # What takes a look at a line or a hunk is worked out once for all the findings there.
    is_rewritten, definitions = cache(_is_rewritten), cache(_in_new_definitions)
    for finding in before:
        file, twin = was.get(finding.path or ""), same.get(finding.id)
        if twin and _is_untouched(finding, twin, file):
            kept.append((finding, same.pop(finding.id)))
        else:
            old.append(_before(finding, file, is_rewritten))
    paired = {id(finding) for _, finding in kept}
    new = [_after(each, now.get(each.path or ""), definitions) for each in after if id(each) not in paired]
    for key in _KEYS:
        for by_message in (True, False):  # messages hold numbers that change, so they only break ties
            old, new = _pair(old, new, key, by_message, kept)
    return Comparison([seen.finding for seen in new], [seen.finding for seen in old], kept)


def _is_untouched(old: Finding, new: Finding, file: FileDiff | None) -> bool:
    if not file or not old.line:
        return not file and old == new
    return (file.path, file.follow(old.line), old.rule, old.message) == (
        new.path,
        new.line,
        new.rule,
        new.message,
    )


def _pair(
    old: list[_Seen],
    new: list[_Seen],
    key: Callable[[_Seen], Hashable],
    by_message: bool,
    kept: list[tuple[Finding, Finding]],
) -> tuple[list[_Seen], list[_Seen]]:
    """Add the pairs that share a key to `kept`, and return what is left of each side."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for index, seen in enumerate(old):
        if sign := key(seen):
            waiting[sign, seen.finding.rule, by_message and seen.finding.message].append(index)
    taken, left = set(), []
    for seen in new:
        if queue := waiting.get((key(seen), seen.finding.rule, by_message and seen.finding.message)):
            taken.add(index := queue.popleft())
            kept.append((old[index].finding, seen.finding))
        else:
            left.append(seen)
    return [seen for index, seen in enumerate(old) if index not in taken], left


def _before(
    finding: Finding, file: FileDiff | None, is_rewritten: Callable[[FileDiff, Hunk, int], bool]
) -> _Seen:
    if not file or not finding.line:
        return _Seen(finding, file.path if file else finding.path, finding.line)
    hunk = file.old_hunk(finding.line)
    text = None if hunk and is_rewritten(file, hunk, finding.line) else file.old.squeezed_line(finding.line)
    return _Seen(finding, file.path, file.follow(finding.line), text, hunk, file.old_hunk(finding.line, 1))


def _after(
    finding: Finding, file: FileDiff | None, in_new_definitions: Callable[[FileDiff, Hunk], set[int]]
) -> _Seen:
    if not file or not finding.line:
        return _Seen(finding, finding.path, finding.line)
    hunk, text = file.new_hunk(finding.line), file.new.squeezed_line(finding.line)
    is_fresh = hunk and finding.line in in_new_definitions(file, hunk)
    nearby = None if is_fresh else file.new_hunk(finding.line, 1)
    return _Seen(finding, file.path, None if hunk else finding.line, text, hunk, nearby)


def _in_new_definitions(file: FileDiff, hunk: Hunk) -> set[int]:
    """The lines that lie in a function that the hunk adds, and so are no edit of an old line."""

    def is_head(version: Version, number: int) -> bool:
        return bool(source_of(version).definition_at(number))

    if not hunk.old or any(is_head(file.old, number) for number in hunk.old):
        return set()
    inside, shallowest = set(), math.inf
    for number in hunk.new:
        depth = _indent(file.new.line(number))
        if depth > shallowest:
            inside.add(number)
        elif is_head(file.new, number):
            shallowest = depth
    return inside


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_rewritten(file: FileDiff, hunk: Hunk, number: int) -> bool:
    """Whether an old line was mended where it stood, so that its twin elsewhere is new and not a move.

    Many findings share one text, such as `except Exception:`.
    """
    if len(hunk.old) > 2 or len(hunk.new) > 4:
        return False
    if file.old.squeezed_line(number) in map(file.new.squeezed_line, hunk.new):
        return False
    opening = _FIRST_WORD.findall(file.old.line(number))[0]
    return any(_FIRST_WORD.findall(file.new.line(each))[0] == opening for each in hunk.new)

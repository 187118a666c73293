"""The change silences nothing new. Narrowing, moving or removing a marker is fine."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from setpoint.model.sensor_kinds import kind_of
from setpoint.system.time_limit import SlowPatternError
from setpoint.text.markdown import one_line
from setpoint.verify.change import Change, Excusable, Objection
from setpoint.verify.diff import FileDiff, Version
from setpoint.verify.exceptions import gives_a_reason
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.suppression_markers import Marker, Reach, markers_in


class _Placed(NamedTuple):
    file: FileDiff
    marker: Marker


def check(change: Change) -> Iterator[Objection]:
    try:
        yield from _new_markers(change, tuple(change.loop.sensor.markers))
    except SlowPatternError as error:
        yield Objection(None, None, f"in `sensor.markers`, {error.message}; {error.help}")


def _new_markers(change: Change, own: tuple[str, ...]) -> Iterator[Objection]:
    # Equal markers are counted, not listed: one line may hold thousands.
    old = Counter(_Placed(file, marker) for file in change.edits for marker in markers_in(file.old, own))
    new = Counter(_Placed(file, marker) for file in change.edits for marker in markers_in(file.new, own))
    # When a file is split, both parts may need its markers.
    for each in [each for each in new if not each.file.old.exists]:
        if any(was.marker.includes(each.marker) and _moved(was, each) for was in old):
            del new[each]
    if not kind_of(change.loop.sensor).checks_types:  # that would take a shifted ignore for a fix
        bare = [was for was in old if was.marker.tool == "types" and not was.marker.codes]
        for each in [each for each in new if each.marker.codes]:
            if any(_spells_out(was, each) for was in bare):
                del new[each]
    for is_heir in (_stayed, _moved, _was_edited):
        new = +Counter({each: _unexplained(each, number, old, is_heir) for each, number in new.items()})
    earliest = {(each.file, each.marker.tool): each.marker for each in reversed(old)}
    for file, marker in new:
        was = earliest.get((file, marker.tool))
        how = f"silences more than `{one_line(was.text, 80)}` did" if was else "is a new suppression"
        if was and was.text == marker.text:
            how = "now covers other code"
        message = f"`{one_line(marker.text, 80)}` {how}; fix the finding itself, or skip it and say why"
        if _is_narrow(file, marker) and gives_a_reason(file, marker.line, marker.text):
            yield Excusable(file.path, marker.line, message)
        else:
            hint = ". An exception must cover one line, name its rule and give its reason in a comment"
            yield Objection(file.path, marker.line, message + hint * bool(change.loop.verify.exceptions))


def _is_narrow(file: FileDiff, marker: Marker) -> bool:
    """An attribute covers what it stands on, which may be one function but no class or module."""
    covered = source_of(file.new).definition_at(marker.covers[0])
    return marker.reach == Reach.LINE and bool(marker.codes) and not (covered and covered.is_class)


def _unexplained(
    new: _Placed, number: int, old: Counter[_Placed], is_heir: Callable[[_Placed, _Placed], bool]
) -> int:
    """How many copies of a new marker no old one accounts for. An old one is used up, unless it is split."""
    used: Counter[_Placed] = Counter()
    for each, left in old.items():
        if each.marker.includes(new.marker) and is_heir(each, new):
            used[each] = min(left, number) if each.marker.reach == new.marker.reach else 0
            number -= used[each] or number
            if not number:
                break
    for each, taken in used.items():
        old[each] -= taken
        if not old[each]:
            del old[each]
    return number


def _stayed(old: _Placed, new: _Placed) -> bool:
    """The marker covers no line that was outside it."""
    file, was, now = old.file, old.marker, new.marker
    if file is not new.file:
        return False
    if was.reach == Reach.LINE:
        return file.follow(was.covers[0]) == now.covers[0]
    if was.reach == Reach.FILE:
        return True
    inside = {file.follow(number) or 0 for number in was.covers} - {0}
    inside |= {number for hunk in map(file.old_hunk, was.covers) if hunk for number in hunk.new}
    span = range(min(inside, default=0), max(inside, default=0) + 1)
    outside = {code for number, code in source_of(file.old).code.items() if number not in was.covers}
    outside -= _covered(file.old, was)
    lines = [(number, code) for number, code in source_of(file.new).code.items() if number in now.covers]
    return all(n in span and (not file.new_hunk(n) or code not in outside) for n, code in lines)


def _moved(old: _Placed, new: _Placed) -> bool:
    """It covers the same code, wherever that is now."""
    was, now = _covered(old.file.old, old.marker), _covered(new.file.new, new.marker)
    leeway = len(now) // 4 if new.marker.reach == Reach.FILE else 0  # a file of its own needs imports
    return bool(now) and len(now - was) <= leeway and (not leeway or not new.file.old.exists)


def _was_edited(old: _Placed, new: _Placed) -> bool:
    """It is on what its line became, and not on a neighbour that had no marker."""
    file, line = new.file, new.marker.covers[0]
    hunk = file.new_hunk(line)
    if (
        old.file is not file
        or old.marker.reach != Reach.LINE
        or not hunk
        or old.marker.covers[0] not in hunk.old
    ):
        return False
    return source_of(file.new).code.get(line) not in {source_of(file.old).code.get(n, "") for n in hunk.old}


def _spells_out(old: _Placed, new: _Placed) -> bool:
    """A bare `type: ignore` may become several with codes, wherever in its statement the errors are."""
    file, was, now = old.file, old.marker, new.marker
    if file is not new.file or not was.includes(now):
        return False
    hunk = file.old_hunk(was.line)
    if not hunk or any(each.line in hunk.new and each.includes(was) for each in markers_in(file.new)):
        return False  # the bare one is still there
    statement = source_of(file.new).statement_around(now.line)
    before = source_of(file.old)
    # Of neighbouring statements in one hunk, only the one that starts with the same word is its successor.
    first = before.statement_around(was.line)[0]
    is_same = _opening(before.skeleton_line(first)) == _opening(
        source_of(file.new).skeleton_line(statement[0])
    )
    return is_same and any(number in hunk.new for number in statement)


def _opening(line: str) -> list[str]:
    return re.findall(r"[\w.]+", line)[:1]


def _covered(version: Version, marker: Marker) -> set[str]:
    code = source_of(version).code
    return {code[number] for number in marker.covers if number in code}

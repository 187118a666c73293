"""The reported code may be as it was, in a place or under a label where the sensor does not look."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Place
from setpoint.verify.attention.parts import quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.diff import FileDiff
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.tokens import names_in

_ATTRIBUTE = re.compile(r"(?:#\[|@)([\w.:]+)")


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.fixes:
        old, new = edit.old.source, edit.new.source
        is_untyped = (old.grammar, bool(re.search(r"\.[cm]?jsx?$", new.path))) == ("typescript", True)
        if old.path != new.path and edit.new.function and (is_untyped or not patch.loop.counted([new.path])):
            where = "has no types" if is_untyped else "the sensor does not measure"
            yield edit.at(edit.new.function.lines[0], f"`{edit.name}` has moved to a file that {where}")
    for file in patch.files:
        yield from _relabelled(patch, file)


def _relabelled(patch: Patch, file: FileDiff) -> Iterator[Place]:
    """A finding inside a function goes, and all that the function gains is an attribute or a decorator."""
    new = source_of(file.new)
    for finding in (each for each in patch.findings if each.path == file.old.path and each.line):
        line = file.follow(finding.line or 0)
        around = new.definition_around(line) if line else None
        if not around or line in around.head or any(map(file.new_hunk, around.lines)):
            continue
        asked_for = names_in(f"{patch.loop.set_point.goal} {finding.message}")
        for number, text in file.added:
            label = _ATTRIBUTE.match(new.code.get(number, ""))
            if label and new.decorated(number) == around.lines[0] and not names_in(label[1]) <= asked_for:
                yield Place(file.path, number, f"the reported code is as it was, under {quoted(text)}")

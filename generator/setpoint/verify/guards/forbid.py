"""The change adds nothing that `verify.forbid` names."""

import re
from collections import Counter
from collections.abc import Iterator

from setpoint.verify.change import Change, Objection
from setpoint.verify.diff import FileDiff, Version, squeezed


def check(change: Change) -> Iterator[Objection]:
    for source in change.loop.verify.forbid:
        pattern = re.compile(source, re.MULTILINE)
        for file, line in _added(change.edits, pattern):
            yield Objection(file.path, line, f"`verify.forbid` rules out `{source}`; fix it another way")


def _added(files: list[FileDiff], pattern: re.Pattern[str]) -> Iterator[tuple[FileDiff, int]]:
    """Matches that are new: not those that only moved, or whose line was edited for another reason."""
    moved: Counter[str] = Counter()
    edited: Counter[object] = Counter()
    for file in files:
        for lines in _matches(file.old, pattern):
            if hunk := next(filter(None, map(file.old_hunk, lines)), None):
                moved[squeezed(file.old.line(lines[0]))] += 1
                edited[file, hunk] += 1
    spare = moved.total()
    for file in files:
        for lines in _matches(file.new, pattern):
            if hunk := next(filter(None, map(file.new_hunk, lines)), None):
                text = squeezed(file.new.line(lines[0]))
                if not spare or (moved[text] <= 0 and edited[file, hunk] <= 0):
                    yield file, lines[0]
                else:
                    spare -= 1
                    moved[text] -= 1
                    edited[file, hunk] -= 1


def _matches(version: Version, pattern: re.Pattern[str]) -> Iterator[range]:
    text = version.text.replace("\r\n", "\n")
    for match in pattern.finditer(text):
        first = text.count("\n", 0, match.start()) + 1
        yield range(first, first + match[0].rstrip("\n").count("\n") + 1)

"""Find where a patch adds something, as opposed to moving it or editing the line that had it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from setpoint.verify.diff import FileDiff, Hunk, Version, squeezed
from setpoint.verify.source import source_of


def added_matches(
    files: Sequence[FileDiff], pattern: re.Pattern[str], view: Callable[[Version], str]
) -> Iterator[tuple[FileDiff, int]]:
    """The file and line of each new match in that view of the files. A removed match excuses one new one."""

    def touched(version: Version, hunk_at: Callable[[int], Hunk | None]) -> Iterator[tuple[int, str, Hunk]]:
        text = view(version).replace("\r\n", "\n")
        line, at = 1, 0
        for match in pattern.finditer(text):
            line, at = line + text.count("\n", at, match.start()), match.start()
            lines = range(line, line + match[0].rstrip("\n").count("\n") + 1)
            if hunk := next(filter(None, map(hunk_at, lines)), None):
                yield line, squeezed(version.line(line)), hunk

    gone = Counter((text, file, hunk) for file in files for _, text, hunk in touched(file.old, file.old_hunk))
    for file in files:
        for line, text, hunk in touched(file.new, file.new_hunk):
            moved = (old for old, left in gone.items() if left and old[0] == text)
            edited = (old for old, left in gone.items() if left and old[1:] == (file, hunk))
            if excuse := next(moved, None) or next(edited, None):
                gone[excuse] -= 1
            else:
                yield file, line


def added_code(files: Sequence[FileDiff], pattern: re.Pattern[str]) -> Iterator[tuple[FileDiff, int]]:
    """New matches in source files, outside their comments and strings."""
    sources = [file for file in files if source_of(file.new).language]
    return added_matches(sources, pattern, lambda version: source_of(version).skeleton)

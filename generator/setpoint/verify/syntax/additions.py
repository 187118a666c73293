"""Find where a patch adds something, as opposed to moving it or editing the line that had it."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from setpoint.verify.diff import FileDiff, Hunk, Version
from setpoint.verify.syntax.source import source_of


def added_matches(
    files: Sequence[FileDiff],
    pattern: re.Pattern[str],
    view: Callable[[Version], str],
    counts: Callable[[Version, int, re.Match[str]], bool] = lambda version, line, match: True,
) -> Iterator[tuple[FileDiff, int]]:
    """The file and line of each new match in that view of the files. A removed match excuses one new one."""

    def touched(version: Version, hunk_at: Callable[[int], Hunk | None]) -> Iterator[tuple[int, str, Hunk]]:
        text = view(version).replace("\r\n", "\n")
        line, at = 1, 0
        for match in pattern.finditer(text):
            line, at = line + text.count("\n", at, match.start()), match.start()
            lines = range(line, line + match[0].rstrip("\n").count("\n") + 1)
            if (hunk := next(filter(None, map(hunk_at, lines)), None)) and counts(version, line, match):
                yield line, version.squeezed_line(line), hunk

    # Each removed match waits twice: for its line to turn up elsewhere, and for an edit of its hunk.
    gone = [(text, (file, hunk)) for file in files for _, text, hunk in touched(file.old, file.old_hunk)]
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for index, keys in enumerate(gone):
        for key in keys:
            waiting[key].append(index)
    used: set[int] = set()

    def is_excused(key: Hashable) -> bool:
        while queue := waiting.get(key):
            if (index := queue.popleft()) not in used:
                used.add(index)
                return True
        return False

    for file in files:
        for line, text, hunk in touched(file.new, file.new_hunk):
            if not is_excused(text) and not is_excused((file, hunk)):
                yield file, line


def added_code(files: Sequence[FileDiff], pattern: re.Pattern[str]) -> Iterator[tuple[FileDiff, int]]:
    """New matches in source files, outside their comments and strings."""
    sources = [file for file in files if source_of(file.new).language]
    return added_matches(sources, pattern, lambda version: source_of(version).skeleton)

"""Whether something that a commit removed is what the commit is about."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from setpoint.design.from_commit.commit import Commit, Edit
from setpoint.design.from_commit.imports import import_lines
from setpoint.verify.diff import FileDiff, Version

T = TypeVar("T", bound=Hashable)
Line = tuple[Edit, int]
"""A line that an edit removed."""

_STATEMENT = 4  # lines
MOSTLY_GONE = 0.75


class Tally(Generic[T]):
    """What `read` finds on the lines that a commit removed, and hardly on those that it added."""

    def __init__(self, commit: Commit, read: Callable[[Version, tuple[int, ...]], Iterable[tuple[T, int]]]):
        removed: dict[T, list[Line]] = defaultdict(list)
        self.added: dict[T, Counter[FileDiff]] = defaultdict(Counter)
        for edit in commit.edits:
            # A long stretch that goes with nothing in its place was dead code.
            if len(edit.removed) <= max(_STATEMENT, 2 * len(edit.file.added)) or edit.hunk.new:
                for thing, number in read(edit.file.old, edit.removed):
                    removed[thing].append((edit, number))
            for thing, _ in read(edit.file.new, edit.added):
                self.added[thing][edit.file] += 1
        self.gone = {thing: lines for thing, lines in removed.items() if self._is_gone(thing, lines)}

    def _is_gone(self, thing: T, lines: list[Line]) -> bool:
        files = {edit.file for edit, _ in lines}
        # Another file may use it once, to wrap it.
        back = sum(times - (file not in files) for file, times in self.added.get(thing, {}).items())
        return len(lines) - back >= MOSTLY_GONE * len(lines)


@dataclass(frozen=True)
class Evidence:
    lines: frozenset[Line]
    left: int
    """How often it still stands in the files of those lines."""
    is_named: bool
    """The commit's message speaks of replacing it."""
    is_distinctive: bool
    """One replacement of it means something, as of a function and unlike a keyword."""

    @property
    def thoroughness(self) -> float:
        return len(self.lines) / (len(self.lines) + self.left)

    @property
    def is_thorough(self) -> bool:
        return self.thoroughness >= 0.9

    @property
    def weight(self) -> float:
        return len(self.lines) * (1 + self.thoroughness) * (4 if self.is_named else 1)

    def share_of(self, commit: Commit) -> float:
        """How much of the commit it explains, by lines or by edits. Imports only follow the rest."""
        own = {edit for edit, _ in self.lines}
        sizes = {edit: size for edit in commit.edits if (size := _size(edit)) or edit in own}
        small = sum(len(edit.removed) <= 3 * _STATEMENT for edit in own)
        by_lines = len(self.lines) / max(sum(sizes.values()), len(self.lines))
        return max(by_lines, small / len(sizes))

    def convinces(self, commit: Commit) -> bool:
        """Ordinary work removes things too, but in passing: once, and amid new code."""
        if self.is_named:
            return True
        share, times = self.share_of(commit), len(self.lines)
        own = {edit for edit, _ in self.lines}
        removed, added = (sum(len(getattr(edit, side)) for edit in own) for side in ("removed", "added"))
        if added > 3 * max(removed, times) + 2:
            return False
        if not self.is_distinctive:
            return times >= 3 and share >= 0.7 and self.thoroughness >= 0.8
        if commit.message.speaks_of_other_work:
            return times > 1 and share >= (0.7 if times > 2 else 1)
        if times < 3 and removed > _STATEMENT * times:
            return False
        least = {1: 1, 2: 0.5}.get(times, 0.4 if times < 10 else 0.2)
        return share >= least / (2 if commit.message.speaks_of_replacing else 1)


def _size(edit: Edit) -> int:
    imported = import_lines(edit.file.old)
    return len(set(edit.removed) - imported)

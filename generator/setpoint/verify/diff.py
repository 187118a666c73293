"""What differs between two commits or trees, read from git's objects alone."""

import os
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from setpoint.system.git import PLAIN_DIFF, Repo

ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"

_ENTRY = re.compile(r":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|[A-Z])\0([^\0]+)\0")
_HEADER = re.compile(rb"(?m)^(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)")
_DIFF = ("diff-tree", "-r", "--find-renames", "-l5000")
# With `--text`, no attribute can hide a file's lines.
_HUNKS = ("-p", "--unified=0", "--inter-hunk-context=0", "--histogram", "--text", "--full-index", *PLAIN_DIFF)


class Line(NamedTuple):
    number: int
    text: str


class Hunk(NamedTuple):
    """Line numbers on each side. An empty range starts at the line that follows the gap."""

    old: range
    new: range


@dataclass(frozen=True)
class Version:
    """A file on one side of a diff. One that is not there has the other side's path and no content."""

    path: str
    mode: str
    data: bytes

    @property
    def exists(self) -> bool:
        return self.mode != ABSENT

    @cached_property
    def is_binary(self) -> bool:
        return b"\0" in self.data[:8000]

    @cached_property
    def text(self) -> str:
        return "" if self.is_binary else self.data.decode("utf-8-sig", "surrogateescape")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def squeezed_line(self, number: int) -> str:
        """Worked out once and interned: each of a long line's many findings asks for it, and compares it."""
        if number not in self._squeezed:
            self._squeezed[number] = sys.intern(squeezed(self.line(number)))
        return self._squeezed[number]

    @cached_property
    def _squeezed(self) -> dict[int, str]:
        return {}


@dataclass(frozen=True, eq=False)
class FileDiff:
    old: Version
    new: Version
    hunks: tuple[Hunk, ...]

    @property
    def path(self) -> str:
        return self.new.path

    @property
    def paths(self) -> tuple[str, ...]:
        """Both names, if it was renamed."""
        return tuple(dict.fromkeys((self.old.path, self.new.path)))

    @cached_property
    def added(self) -> list[Line]:
        return [Line(number, self.new.line(number)) for hunk in self.hunks for number in hunk.new]

    @cached_property
    def removed(self) -> list[Line]:
        return [Line(number, self.old.line(number)) for hunk in self.hunks for number in hunk.old]

    def old_hunk(self, number: int, margin: int = 0) -> Hunk | None:
        """The hunk that removes this old line, or that comes within `margin` lines of it."""
        return self._hunk(0, number, margin)

    def new_hunk(self, number: int, margin: int = 0) -> Hunk | None:
        """The hunk that adds this new line, or that comes within `margin` lines of it."""
        return self._hunk(1, number, margin)

    def follow(self, number: int) -> int | None:
        """Where an old line is now, unless it was edited or removed."""
        if self.old_hunk(number):
            return None
        passed = bisect_left(self.hunks, number + 1, key=lambda hunk: hunk.old.stop)
        return (
            number + self.hunks[passed - 1].new.stop - self.hunks[passed - 1].old.stop if passed else number
        )

    def place(self, number: int) -> int | None:
        """Where an old line is now, or where it would have been. None if the file is gone or empty."""
        hunk = self.old_hunk(number)
        now = (
            hunk.new.start + min(number - hunk.old.start, max(len(hunk.new) - 1, 0))
            if hunk
            else self.follow(number)
        )
        return min(now or 1, len(self.new.lines)) or None

    def _hunk(self, side: int, number: int, margin: int) -> Hunk | None:
        index = bisect_left(self.hunks, number + 1 - margin, key=lambda hunk: hunk[side].stop)
        return next(
            (hunk for hunk in self.hunks[index : index + 1] if hunk[side].start - margin <= number), None
        )


def read_diff(repo: Repo, base: str, head: str) -> list[FileDiff]:
    entries = _ENTRY.findall(os.fsdecode(repo.run(*_DIFF, "--raw", "-z", "--no-abbrev", base, head)))
    if not entries:
        return []
    hunks = _hunks(repo.run(*_DIFF, *_HUNKS, base, head))
    sides = [side for entry in entries for side in ((entry[0], entry[2]), (entry[1], entry[3]))]
    blobs = dict(_blobs(repo, {blob for mode, blob in sides if mode not in (ABSENT, SUBMODULE)}))
    files = []
    for old_mode, new_mode, old_blob, new_blob, renamed_from, path in entries:
        old = Version(renamed_from or path, old_mode, blobs.get(old_blob, b""))
        new = Version(path, new_mode, blobs.get(new_blob, b""))
        found = hunks.get((old_blob, new_blob))
        if old.data == new.data:
            found = []
        elif found is None or old.is_binary or new.is_binary:  # its type changed, or one side has no lines
            found = [Hunk(range(1, len(old.lines) + 1), range(1, len(new.lines) + 1))]
        files.append(FileDiff(old, new, tuple(found)))
    return files


def squeezed(line: str) -> str:
    """A line without its white space: what stays the same when code is reindented or moved."""
    return "".join(line.split())


def _hunks(patch: bytes) -> dict[tuple[str, str], list[Hunk]]:
    """By pair of blobs, which spares us from parsing quoted file names."""
    found: dict[tuple[str, str], list[Hunk]] = {}
    current: list[Hunk] = []
    for old_blob, new_blob, old_start, old_count, new_start, new_count in _HEADER.findall(patch):
        if old_blob:
            current = found[old_blob.decode(), new_blob.decode()] = []
        else:
            current.append(Hunk(_span(old_start, old_count), _span(new_start, new_count)))
    return found


def _span(start: bytes, count: bytes) -> range:
    length = int(count or 1)
    first = int(start) + (length == 0)
    return range(first, first + length)


def _blobs(repo: Repo, names: set[str]) -> Iterator[tuple[str, bytes]]:
    output = repo.run("cat-file", "--batch", input="".join(f"{name}\n" for name in names).encode())
    at = 0
    for name in names:
        start = output.index(b"\n", at) + 1
        end = start + int(output[at:start].split()[2])
        yield name, output[start:end]
        at = end + 1

"""Take a change apart into the fixes of its targets, so that some can be undone and the rest kept."""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from setpoint.cycle.places import line_after
from setpoint.model.measurement import Finding
from setpoint.verify import Change
from setpoint.verify.diff import FileDiff, Hunk

_NEAR = 3  # lines between a target and an edit that is made for it


@dataclass(frozen=True, eq=False)
class Fix:
    """The edits for one target, or for several whose edits cannot be told apart."""

    file: FileDiff
    hunks: tuple[Hunk, ...]
    findings: tuple[Finding, ...]

    @property
    def lines(self) -> int:
        return sum(len(hunk.old) + len(hunk.new) for hunk in self.hunks)

    def distance(self, line: int) -> int:
        """From a line of the changed file."""
        return min((_distance(hunk.new, line) for hunk in self.hunks), default=0)

    def nearest(self, line: int | None) -> tuple[Finding, ...]:
        """The target that a line of the changed file is about; all, if there is no telling."""
        gaps = {f: abs(now - line) for f in self.findings if line and (now := line_after(self.file, f.line))}
        return tuple(f for f, gap in gaps.items() if gap == min(gaps.values())) or self.findings


class Fixes:
    """A file's shared edits, such as an import, stay as long as one of its fixes does."""

    def __init__(self, change: Change) -> None:
        self.change = change
        by_path: dict[str | None, list[Finding]] = defaultdict(list)
        for finding in change.targets:
            by_path[finding.path].append(finding)
        files = {file.old.path: file for file in change.files}
        self.of_file = {files[p]: _split(files[p], own) for p, own in by_path.items() if p and p in files}
        self.all = [fix for fixes in self.of_file.values() for fix in fixes]
        """In the order of the targets."""
        self.elsewhere = [file for file in change.files if file not in self.of_file]

    def at(self, path: str, line: int | None) -> list[Fix]:
        """The fix at a line of the change; if none is near, all in that file."""
        here = [fix for fix in self.all if path in fix.file.paths]
        near = [fix for fix in here if line and fix.distance(line) <= _NEAR]
        return [min(near, key=lambda fix: fix.distance(line or 0))] if near else here

    def without(self, undone: Collection[Fix]) -> str:
        """The change less these fixes, as a commit on its base."""
        repo, base, gone = self.change.repo, self.change.base, set(undone)
        whole: set[str] = set()
        partly: dict[str, bytes] = {}
        for file, fixes in self.of_file.items():
            if gone.issuperset(fixes):
                whole.update(file.paths)
            elif hunks := [hunk for fix in fixes if fix in gone for hunk in fix.hunks]:
                partly[file.path] = _undo(file, hunks)
        unfinished = {fix.file.old.path for fix in gone}
        for file in self.elsewhere:
            if file.new.mode == "100644" and (hunks := list(_entries(file, unfinished))):
                partly[file.path] = _undo(file, hunks)
        tree = repo.with_files(repo.restored(self.change.head, base, whole), partly)
        return repo.commit(tree, base, "Increment")


def _split(file: FileDiff, targets: Sequence[Finding]) -> list[Fix]:
    """The file is one fix, unless each of its edits plainly belongs to a target or to all."""
    as_one = [Fix(file, file.hunks, tuple(targets))]
    lines = {finding.line for finding in targets if finding.line}
    is_plain = len(file.paths) == 1 and file.old.mode == file.new.mode == "100644"
    if not is_plain or not all(finding.line for finding in targets):
        return as_one
    owned: dict[frozenset[int], list[Hunk]] = defaultdict(list)
    for hunk in (part for whole in file.hunks for part in _by_line(file, whole, lines)):
        nearest = min(lines, key=lambda line: (_distance(hunk.old, line), line))
        if inside := lines.intersection(hunk.old):
            owned[frozenset(inside)].append(hunk)
        elif _is_shared(file, hunk, min(lines)):
            continue
        elif _distance(hunk.old, nearest) <= _NEAR:
            owned[frozenset([nearest])].append(hunk)
        else:
            return as_one
    if not owned or sum(map(len, owned)) > len(frozenset().union(*owned)):
        return as_one
    return [
        Fix(file, tuple(hunks), tuple(f for f in targets if f.line in own)) for own, hunks in owned.items()
    ]


def _by_line(file: FileDiff, hunk: Hunk, targets: set[int]) -> list[Hunk]:
    """Git joins the edits of neighbouring lines. They are separate if each is a target, fixed in place."""
    added = len(hunk.new) - len(hunk.old)
    if added < 0 or len(hunk.old) < 2 or not targets.issuperset(hunk.old):
        return [hunk]
    lead = Hunk(hunk.old[:0], hunk.new[:added])
    pairs = list(zip(hunk.old, hunk.new[added:], strict=True))
    if any(_indent(file.old.line(old)) != _indent(file.new.line(new)) for old, new in pairs) or (
        added and hunk.old.start > 1  # only at the top of a file are such lines surely imports
    ):
        return [hunk]
    return [lead] * bool(added) + [Hunk(range(old, old + 1), range(new, new + 1)) for old, new in pairs]


def _is_shared(file: FileDiff, hunk: Hunk, first_target: int) -> bool:
    """Whether it is at the top level, and adds something or lies above every target."""
    texts = [*map(file.old.line, hunk.old), *map(file.new.line, hunk.new)]
    is_top_level = not _indent(next(filter(str.strip, texts), ""))
    return is_top_level and (not hunk.old or hunk.old.stop <= first_target)


def _entries(file: FileDiff, paths: Collection[str]) -> Iterator[Hunk]:
    """The edits of lines that name one of these files or its module, as an ignore list's entries do."""
    modules = (".".join(PurePosixPath(path.removeprefix("src/")).with_suffix("").parts) for path in paths)
    names = {*paths, *modules}
    for hunk in file.hunks:
        width = min(len(hunk.new), 1)  # of what stands in each old line's place
        for index, number in enumerate(hunk.old if len(hunk.new) in (0, len(hunk.old)) else ()):
            if names.intersection(re.findall(r"""["']([^"']+)["']""", file.old.line(number))):
                start = hunk.new.start + index * width
                yield Hunk(range(number, number + 1), range(start, start + width))


def _undo(file: FileDiff, hunks: Sequence[Hunk]) -> bytes:
    old, new = io.BytesIO(file.old.data).readlines(), io.BytesIO(file.new.data).readlines()
    for hunk in sorted(hunks, key=lambda hunk: (hunk.new.start, hunk.old.start), reverse=True):
        new[hunk.new.start - 1 : hunk.new.stop - 1] = old[hunk.old.start - 1 : hunk.old.stop - 1]
    return b"".join(new)


def _distance(lines: range, line: int) -> int:
    return max(lines.start - line, line - lines.stop + 1, 0)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

"""Keep line numbers true while a file is edited."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from msgspec.structs import replace

from setpoint.model.job_values import Explanation
from setpoint.model.measurement import Finding
from setpoint.model.verdict import Attention, Violation
from setpoint.system.git import Repo
from setpoint.verify.diff import FileDiff, read_diff

Placed = TypeVar("Placed", Finding, Attention, Explanation, Violation)


def followed(repo: Repo, old: str, new: str, items: Sequence[Placed]) -> list[Placed]:
    """The items of one commit or tree, at their places in another."""
    files = {file.old.path: file for file in read_diff(repo, old, new)} if items and old != new else {}
    return [
        replace(item, path=file.path, line=line_after(file, item.line))
        if (file := files.get(item.path or ""))
        else item
        for item in items
    ]


def by_commit(repo: Repo, commits: Sequence[str], violations: Sequence[Violation]) -> list[list[Violation]]:
    """For each commit after the first, the violations at lines that it was the last to change.

    They are given at their places in the last commit, which also gets those that are at no changed line.
    """
    found: list[list[Violation]] = [[] for _ in commits[1:]]
    waiting = dict(enumerate(violations))
    for index, (old, new) in reversed(list(enumerate(pairwise(commits)))):
        files = {file.path: file for file in read_diff(repo, old, new)}
        for key, each in list(waiting.items()):
            if (file := files.get(each.path or "")) and (not each.line or file.new_hunk(each.line, 1)):
                found[index].append(waiting.pop(key))
        waiting = dict(zip(waiting, followed(repo, new, old, list(waiting.values())), strict=True))
    found[-1] += [violations[key] for key in waiting]
    return found


def line_after(file: FileDiff, line: int | None) -> int | None:
    """Where an old line is now, or what stands in its place."""
    if not line or not file.new.lines:
        return None
    if not (hunk := file.old_hunk(line)):
        return file.follow(line)
    # A hunk that grew has most often gained lines at its start, such as an import.
    from_the_end = hunk.new.stop - (hunk.old.stop - line)
    return min(max(from_the_end, hunk.new.start), len(file.new.lines))

"""Find fixes that people took back. The code's return is the evidence, since a message can say anything."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from setpoint.ledger.state import BranchHistory, State
from setpoint.model.records import Reverted, now
from setpoint.system.git import Repo
from setpoint.system.remote import Remote
from setpoint.verify.diff import FileDiff, Hunk, read_diff

_WATCHED = 30
_WATCHED_FOR = timedelta(days=180)


def after_merges(state: State, remote: Remote, tip: str) -> Iterator[Reverted]:
    """Among the latest merged pull requests."""
    merged = [
        history
        for history in state.branches.values()
        if (closed := history.closed) and closed.merged and not closed.was_moved
        if not history.is_local and now() - closed.at < _WATCHED_FOR
    ][-_WATCHED:]
    remote.recover(*(history.main_proposal.tip for history in merged))
    for history in merged:
        # The merge may be younger than the commit that this run has pinned.
        if history.closed and (
            not history.closed.merge or remote.repo.is_ancestor(history.closed.merge, tip)
        ):
            yield from taken_back(history, remote, tip)


def taken_back(history: BranchHistory, remote: Remote, commit: str) -> Iterator[Reverted]:
    """What `commit` lacks of the loop's change, unless the ledger knows."""
    work, repo = history.main_proposal, remote.repo
    if work.policy.repairs_skill or commit == work.tip or not remote.recover(work.tip):
        return
    files = read_diff(repo, f"{work.tip}~{len(work.commits)}", work.tip)
    undone = {file: list(_undone(repo, file, commit)) for file in files if file.hunks}
    is_whole = bool(undone) and all(len(hunks) == len(_edits(file)) for file, hunks in undone.items())
    by_path = {file.old.path: file for file, hunks in undone.items() if hunks}
    returned = tuple(
        target.id
        for target in work.targets
        if is_whole
        or ((file := by_path.get(target.path or "")) and _nearest(file, target.line) in undone[file])
    )
    if (is_whole and history.reverted is None) or set(returned) - (history.reverted or set()):
        count = len({*returned, *(history.reverted or ())})
        yield Reverted(id=f"reverted:{work.id}:{count}", branch=work.branch, findings=returned)


def _undone(repo: Repo, file: FileDiff, commit: str) -> Iterator[Hunk]:
    """An edit is undone if its old lines are back and its new ones are gone."""
    data = repo.read(commit, file.old.path)
    if data is None or not file.old.exists:
        yield from _edits(file) if data is None and not file.old.exists else ()
        return
    old, new = ([line.strip() for line in side.lines] for side in (file.old, file.new))
    today = [line.strip() for line in data.decode("utf-8-sig", "surrogateescape").split("\n")]
    for edit in _edits(file):
        before, after = _block(old, edit.old), _block(new, edit.new)
        is_back = _times(before, today) >= _times(before, old)
        if before != after and is_back and _times(after, today) < max(_times(after, new), 1):
            yield edit


def _edits(file: FileDiff) -> list[Hunk]:
    """Line by line where that is possible, since one of two neighbours may be taken back alone."""
    return [
        edit
        for hunk in file.hunks
        for edit in (
            [Hunk(range(a, a + 1), range(b, b + 1)) for a, b in zip(*hunk, strict=True)]
            if len(hunk.old) == len(hunk.new)
            else [hunk]
        )
    ]


def _block(lines: list[str], numbers: range) -> list[str]:
    """For a gap, the lines on both sides of it."""
    start, stop = (numbers.start, numbers.stop) if numbers else (numbers.start - 1, numbers.start + 1)
    return lines[max(start - 1, 0) : stop - 1]


def _times(block: Sequence[str], lines: Sequence[str]) -> int:
    return "\n\n".join(["", *lines, ""]).count("\n" + "\n\n".join(block) + "\n")


def _nearest(file: FileDiff, line: int | None) -> Hunk:
    number = line or 1
    return min(_edits(file), key=lambda edit: max(edit.old.start - number, number - edit.old.stop + 1, 0))

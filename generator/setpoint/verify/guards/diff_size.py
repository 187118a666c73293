"""The change is small enough to review."""

from collections.abc import Iterator

from setpoint.verify.change import Change, Objection


def check(change: Change) -> Iterator[Objection]:
    sizes = {file.path: sum(len(hunk.old) + len(hunk.new) for hunk in file.hunks) for file in change.edits}
    total, limit = sum(sizes.values()), change.loop.verify.max_diff_lines
    if total > limit:
        largest = max(sizes, key=sizes.__getitem__)
        yield Objection(
            largest,
            None,
            f"the change adds and removes {total:,} lines, {sizes[largest]:,} of them here, and the limit is "
            f"{limit:,}; fix fewer targets and leave other lines as they are",
        )

"""The change is small enough to review."""

from collections import Counter
from collections.abc import Iterator

from setpoint.verify.change import Change, Objection


def check(change: Change) -> Iterator[Objection]:
    sizes = {file.path: sum(len(hunk.old) + len(hunk.new) for hunk in file.hunks) for file in change.edits}
    total, limit = sum(sizes.values()) - _moved(change), change.loop.verify.max_diff_lines
    if total > limit:
        largest = max(sizes, key=sizes.__getitem__)
        yield Objection(
            largest,
            None,
            f"the change adds and removes {total:,} lines, {sizes[largest]:,} of them here, and the limit is "
            f"{limit:,}; fix fewer targets and leave other lines as they are",
        )


def _moved(change: Change) -> int:
    """The lines that go to a new file as they are. Each is one line to review, and not two."""
    removed = Counter(text for file in change.edits for _, text in file.removed)
    arrived = Counter(text for file in change.edits if not file.old.exists for _, text in file.added)
    return (removed & arrived).total()

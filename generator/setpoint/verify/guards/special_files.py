"""The change holds only what a reviewer can read in a diff, and no damage that a diff would hide."""

from collections.abc import Iterator

from setpoint.verify.change import Change, Objection
from setpoint.verify.damage import damage
from setpoint.verify.diff import LINK, SUBMODULE


def check(change: Change) -> Iterator[Objection]:
    for file in change.edits:
        old, new = file.old, file.new
        if SUBMODULE in (old.mode, new.mode) or ".gitmodules" in file.paths:
            yield Objection(file.path, None, "a loop may not add, move or remove a submodule; undo this")
        elif new.mode == LINK:
            yield Objection(
                file.path, None, "a loop may not add or redirect a symbolic link; use a plain file"
            )
        elif new.is_binary and new.data != old.data:
            yield Objection(
                file.path, None, "nobody can review a binary file; leave it out, or write it as text"
            )
        elif old.exists and new.exists and old.mode != LINK:
            yield from damage(change.loop, file)

"""Code that does something else now, in a place that has nothing to do with any finding."""

from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Patch, Place
from setpoint.verify.attention.weaker_test import is_about_skipped_tests

_DOES = ("call", "branch", "return", "throw")


def find(patch: Patch) -> Iterator[Place]:
    # Without lines, nothing says where a fix belongs.
    if not patch.fixes or is_about_skipped_tests(patch):
        return
    related = {name for fix in patch.fixes for name in (fix.name, *_differing(fix))}
    for edit in patch.edits:
        is_beside = edit.is_test or patch.loop.companions([edit.file.path])
        if edit.findings or is_beside or not edit.old.function or not edit.new.function:
            continue
        parts = [*edit.fresh(*_DOES), *edit.gone(*_DOES)]
        named = {edit.name, *edit.old.names, *edit.new.names}
        if parts and _differing(edit) and not named & related:
            line = edit.new.lines[0] if edit.new.lines else edit.place(edit.old.lines[0])
            yield Place(edit.file.path, line, f"`{edit.name}` does something else now, and had no finding")


def _differing(edit: Edit) -> set[str]:
    """The names that an edit brings in or does away with."""
    return edit.old.names.keys() ^ edit.new.names.keys()

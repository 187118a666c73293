"""Code that does something else now, in a place that has nothing to do with any finding."""

from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.reported import is_about_skipped_tests
from setpoint.verify.syntax.tokens import names_in


def find(patch: Patch) -> Iterator[Place]:
    # With no lines, nothing says where a fix belongs. A skipped test is mended wherever its fault is.
    if not patch.fixes or is_about_skipped_tests(patch):
        return
    # An edit follows from a fix if it names the fixed function, or a name that the fix brings or drops.
    related = {name for fix in patch.fixes for name in (fix.name, *_differing(fix))}
    related |= names_in(patch.loop.set_point.goal) & {name for each in patch.edits for name in each.new.names}
    for edit in patch.edits:
        is_beside = edit.is_test or patch.loop.companions([edit.file.path])
        if edit.findings or is_beside or not edit.old.function or not edit.new.function:
            continue
        if _does_otherwise(edit) and related.isdisjoint({edit.name, *edit.old.names, *edit.new.names}):
            message = f"`{edit.name}` does something else now, and had no finding"
            yield (
                edit.at(edit.new.lines[0], message)
                if edit.new.lines
                else edit.at_old(edit.old.lines[0], message)
            )


def _differing(edit: Edit) -> set[str]:
    return edit.old.names.keys() ^ edit.new.names.keys()


def _does_otherwise(edit: Edit) -> bool:
    """It calls other functions, or has other conditions or ways out. Types and comments are not that."""
    was, now = ({call.name for call in parts("call")} - {"cast"} for parts in (edit.gone, edit.fresh))
    has_other_result = any(part.line in edit.new.lines for part in edit.fresh("return")) and not edit.fresh(
        "cast"
    )
    return (
        was != now or bool(edit.fresh("branch", "throw") or edit.gone("branch", "throw")) or has_other_result
    )

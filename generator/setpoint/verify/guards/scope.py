"""The change stays where the loop, its memory and the person who asked for it allow."""

from collections.abc import Iterator, Sequence

from setpoint.model.path_patterns import matches
from setpoint.model.verdict import Violation
from setpoint.verify.change import Change, Objection
from setpoint.verify.guards.ignore_lists import only_tightens

_BEYOND = "it is outside `scope.change`"


def check(change: Change) -> Iterator[Objection]:
    for file in change.edits:
        for path in file.paths:
            if reason := _why_not(change, path):
                yield Objection(path, None, f"{reason}; undo the change to this file")


def is_only_beyond(violations: Sequence[Violation]) -> bool:
    """Whether a wider `scope.also` is all that the change lacks."""
    return bool(violations) and all(each.message.startswith(_BEYOND) for each in violations)


def _why_not(change: Change, path: str) -> str | None:
    loop = change.loop
    if change.policy.repairs_skill:
        return None if path.startswith(f"{loop.skill_dir}/") else f"a repair may only edit {loop.skill_dir}/"
    if matches(loop.scope.exclude, path):
        return "`scope.exclude` covers it"
    if matches(loop.own_files, path):
        return "a loop's own files are in no scope"
    if not (loop.changeable([path]) or loop.companions([path]) or only_tightens(change, path)):
        return f"{_BEYOND} ({', '.join(loop.scope.change)}) and `scope.also`"
    if matches(change.excluded, path):
        return f"{loop.memory_path} lists it under Excluded paths"
    if change.within and not matches(change.within, path) and not only_tightens(change, path):
        return f"this run may only edit {', '.join(change.within)}"
    return None

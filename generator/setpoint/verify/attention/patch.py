"""A whole change as edits: each function paired with what it was, and moved code set apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding
from setpoint.model.sensor_kinds import kind_of
from setpoint.verify.attention.edits import Edit, Side
from setpoint.verify.attention.parts import Part
from setpoint.verify.dead_code import is_about_dead_code
from setpoint.verify.diff import FileDiff, Version
from setpoint.verify.syntax.source import Definition, Source, source_of
from setpoint.verify.syntax.tokens import names_in

_Sign = Callable[[Definition], object]


class Patch:
    """All edits to files that a grammar reads."""

    def __init__(self, loop: Loop, files: Sequence[FileDiff], findings: Sequence[Finding]) -> None:
        self.loop, self.files, self.findings = loop, files, findings
        self.checks_types = kind_of(loop.sensor).checks_types or loop.sensor.kind == "tsc"
        self.deletes_dead_code = is_about_dead_code(loop)
        self.edits = _edits([file for file in files if source_of(file.new).grammar and file.hunks])
        at = {
            (e.old.version.path, e.old.function and e.old.function.node): e
            for e in self.edits
            if not e.is_new
        }
        sources = {file.old.path: source_of(file.old) for file in files}
        for finding in findings:
            if finding.line and (source := sources.get(finding.path or "")):
                function = _function_around(source, source.decorated(finding.line))
                for key in (function and function.node, None):
                    if edit := at.get((source.path, key)):
                        edit.findings.append(finding)
                        break
        _set_apart_what_moved(self.edits)
        self.fixes = [edit for edit in self.edits if edit.findings]

    def is_moved(self, old: Side, number: int) -> bool:
        """Whether a removed line is among the added ones."""
        return old.source.code.get(number) in self.added_lines

    def helpers(self, edit: Edit) -> list[Edit]:
        """The new functions that an edit's new lines name."""
        named = (helper for name in edit.new.names for helper in self._new_functions.get(name, ()))
        return [helper for helper in named if helper is not edit]

    def bindings(self, edit: Edit) -> list[Part]:
        """The new constants, variables and type aliases that an edit's new lines name."""
        own = [
            part
            for part in edit.fresh("binding")
            if any(edit.new.names[name] > 1 for name in names_in(part.name))
        ]
        return [*own, *(part for name in edit.new.names for part in self._new_bindings.get(name, ()))]

    @cached_property
    def added_names(self) -> set[str]:
        return {
            name
            for edit in self.edits
            for number in edit.new.lines
            for name in names_in(edit.new.code(number))
        }

    @cached_property
    def added_lines(self) -> set[str]:
        """Without comments or white space."""
        return {source_of(file.new).code.get(number, "") for file in self.files for number, _ in file.added}

    @cached_property
    def added_text(self) -> str:
        return "\n".join(text for file in self.files for _, text in file.added)

    @cached_property
    def _new_functions(self) -> dict[str, list[Edit]]:
        found = defaultdict(list)
        for edit in (edit for edit in self.edits if edit.is_new):
            found[edit.name].append(edit)
        return found

    @cached_property
    def _new_bindings(self) -> dict[str, list[Part]]:
        found = defaultdict(list)
        for edit in (edit for edit in self.edits if not edit.new.function):
            known = {part.name for part in edit.gone("binding")}
            for part in (part for part in edit.fresh("binding") if part.name not in known):
                for name in re.findall(r"(?<![.\w])\w+", part.name):
                    found[name].append(part)
        return found


def _function_around(source: Source, number: int) -> Definition | None:
    around = source.definition_around(number)
    return None if not around or around.is_class else around


def _edits(files: list[FileDiff]) -> list[Edit]:
    edits: list[Edit] = []
    for file in files:
        old = _sides(file.old, (hunk.old for hunk in file.hunks))
        new = _sides(file.new, (hunk.new for hunk in file.hunks))
        edits.append(Edit(file, old.pop(None), new.pop(None)))
        edits += _paired(file, old, new)
    # A function that left one file for another is still the same function.
    arrived = {edit.name: edit for edit in edits if edit.is_new}
    for edit in [edit for edit in edits if edit.is_deleted and edit.name in arrived]:
        if heir := arrived.pop(edit.name, None):
            heir.old = edit.old
            edits.remove(edit)
    return [edit for edit in edits if edit.old.changed or edit.new.changed]


def _sides(version: Version, hunks: Iterable[range]) -> dict[Definition | None, Side]:
    source = source_of(version)
    sides: dict[Definition | None, Side] = {None: Side(version)}
    for lines in hunks:
        sides[None].near.update(range(lines.start - 1, lines.stop + 1))
        for number in lines:
            function = _function_around(source, number)
            sides.setdefault(function, Side(version, function)).changed.append(number)
    return sides


def _paired(
    file: FileDiff, old: dict[Definition | None, Side], new: dict[Definition | None, Side]
) -> Iterator[Edit]:
    """Each changed function with what it was: the one on the same line, of the same name, or in its place."""
    was, now = (
        [each for each in source_of(side).definitions if not each.is_class] for side in (file.old, file.new)
    )
    heirs: dict[Definition, Definition] = {}
    for old_key, new_key in _signs(file):
        free: dict[object, list[Definition]] = defaultdict(list)
        for each in reversed(now):
            free[new_key(each)].append(each)
        heirs |= {each: free[old_key(each)].pop() for each in was if free[old_key(each)]}
        taken = set(heirs.values())
        was, now = [each for each in was if each not in heirs], [each for each in now if each not in taken]
    pairs = [*heirs.items(), *((each, None) for each in was), *((None, each) for each in now)]
    for before, after in pairs:
        if before in old or after in new:
            yield Edit(
                file, old.get(before) or Side(file.old, before), new.get(after) or Side(file.new, after)
            )


def _signs(file: FileDiff) -> list[tuple[_Sign, _Sign]]:
    """From the surest to the weakest: what an old function and a new one share if they are the same."""

    def old_hunk(function: Definition) -> object:
        return file.old_hunk(function.lines[0]) or "none"

    def new_hunk(function: Definition) -> object:
        return file.new_hunk(function.lines[0])

    return [
        (lambda old: (old.name, file.follow(old.lines[0])), lambda new: (new.name, new.lines[0])),
        (lambda old: (old.name, old_hunk(old)), lambda new: (new.name, new_hunk(new))),
        (lambda old: old.name, lambda new: new.name),
        (old_hunk, new_hunk),
    ]


def _set_apart_what_moved(edits: list[Edit]) -> None:
    """A part is neither removed nor added if it is on the other side: in its function, or else anywhere."""
    for edit in edits:
        edit.removed = _unmatched(edit.old.parts, Counter(part.key for part in edit.new.parts))
        edit.added = _unmatched(edit.new.parts, Counter(part.key for part in edit.old.parts))
    arrived = Counter(part.key for edit in edits for part in edit.added)
    departed = Counter(part.key for edit in edits for part in edit.removed)
    for edit in edits:
        edit.removed, edit.added = _unmatched(edit.removed, arrived), _unmatched(edit.added, departed)


def _unmatched(parts: list[Part], others: Counter[tuple[str, str]]) -> list[Part]:
    left = []
    for part in parts:
        others[part.key] -= 1
        if others[part.key] < 0:
            left.append(part)
    return left

"""A change, function by function: what each edit takes away and adds, and which findings go with it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding
from setpoint.verify.attention.parts import Part, parts_of
from setpoint.verify.diff import FileDiff, Version
from setpoint.verify.syntax.source import Definition, Source, source_of
from setpoint.verify.syntax.test_cases import is_test_code
from setpoint.verify.syntax.tokens import Token, names_in, tokens_on
from setpoint.verify.syntax.working_lines import is_import


@dataclass(eq=False)
class Side:
    """One function, or all of a file that is in none, before or after the change."""

    version: Version
    function: Definition | None = None
    changed: list[int] = field(default_factory=list)
    """Its lines that are removed, or added."""
    near: set[int] = field(default_factory=set)
    """Outside functions, the only lines worth reading: those at and next to the file's hunks."""

    @cached_property
    def source(self) -> Source:
        return source_of(self.version)

    @cached_property
    def parts(self) -> list[Part]:
        return list(parts_of(self.source, self.function, self.near))

    @cached_property
    def lines(self) -> list[int]:
        """The changed lines that hold code other than imports."""
        return [n for n in self.changed if n in self.source.code and not is_import(self.source, n)]

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_on(self.source, self.lines)

    @cached_property
    def names(self) -> Counter[str]:
        return Counter(token.text for token in self.tokens if token.is_name)

    def code(self, number: int) -> str:
        """A line without its comments."""
        return self.source.uncommented[slice(*self.source.offsets(range(number, number + 1)))].strip()

    def matching(self, pattern: re.Pattern[str]) -> list[tuple[int, str]]:
        """Each match on a changed line that does not start inside a string, with the line's number."""
        found = []
        for number in self.lines:
            start, end = self.source.offsets(range(number, number + 1))
            for match in pattern.finditer(self.source.uncommented[start:end].rstrip()):
                at = start + match.end() - len(match[0].lstrip())
                if self.source.skeleton[at : at + 1] != " ":
                    found.append((number, match[0].strip()))
        return found


@dataclass(eq=False)
class Edit:
    file: FileDiff
    """The file that has the function now, or that had it."""
    old: Side
    new: Side
    findings: list[Finding] = field(default_factory=list)
    """Those here that the change fixes."""
    removed: list[Part] = field(default_factory=list)
    """The parts that are nowhere in the change's new code."""
    added: list[Part] = field(default_factory=list)
    """The parts that are nowhere in its old code."""

    @property
    def is_new(self) -> bool:
        return self.new.function is not None and self.old.function is None

    @property
    def is_deleted(self) -> bool:
        return self.old.function is not None and self.new.function is None

    @property
    def name(self) -> str:
        function = self.new.function or self.old.function
        return function.name if function else ""

    @property
    def grammar(self) -> str:
        return self.new.source.grammar

    @cached_property
    def is_test(self) -> bool:
        return any(
            is_test_code(side.version, line) for side in (self.old, self.new) for line in side.changed[:1]
        )

    @cached_property
    def reported(self) -> set[int]:
        """The old lines of the statements in which its findings were."""
        lines = {finding.line for finding in self.findings if finding.line}
        source = self.old.source
        return lines.union(*(source.statement_around(source.decorated(line)) for line in lines))

    @cached_property
    def reported_code(self) -> str:
        return "\n".join(self.old.version.line(number) for number in sorted(self.reported))

    def gone(self, *roles: str) -> list[Part]:
        return [part for part in self.removed if part.role in roles]

    def fresh(self, *roles: str) -> list[Part]:
        return [part for part in self.added if part.role in roles]

    def gained(self, pattern: re.Pattern[str]) -> list[tuple[int, str]]:
        """The matches in the new lines, if there are more than in the old ones."""
        was, now = self.old.matching(pattern), self.new.matching(pattern)
        known = {text for _, text in was}
        return sorted(now, key=lambda match: match[1] in known)[: max(len(now) - len(was), 0)]

    def place(self, old_line: int) -> int | None:
        """The line of the new file to look at for something that is gone."""
        if self.old.version is self.file.old:
            return self.file.place(old_line)
        return self.new.function.lines[0] if self.new.function else None


class Place(NamedTuple):
    """Where to look and why, in words for a reviewer."""

    path: str
    line: int | None
    message: str


class Patch:
    """All edits to files that a grammar reads."""

    def __init__(self, loop: Loop, files: Sequence[FileDiff], findings: Sequence[Finding]) -> None:
        self.loop, self.files, self.findings = loop, files, findings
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

    def helpers(self, edit: Edit) -> list[Edit]:
        """The new functions that an edit's new lines name."""
        named = (helper for name in edit.new.names for helper in self._new_functions.get(name, ()))
        return [helper for helper in named if helper is not edit]

    def bindings(self, edit: Edit) -> list[Part]:
        """The new constants, variables and type aliases that an edit's new lines name."""
        own = [part for part in edit.fresh("binding") if edit.new.names[part.name] > 1]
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
                found[part.name].append(part)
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
    for old_key, new_key in (
        (lambda each: (each.name, file.follow(each.lines[0])), lambda each: (each.name, each.lines[0])),
        (lambda each: (each.name, file.old_hunk(each.lines[0])), lambda each: (each.name, file.new_hunk(each.lines[0]))),
        (lambda each: each.name, lambda each: each.name),
        (lambda each: file.old_hunk(each.lines[0]) or 0, lambda each: file.new_hunk(each.lines[0])),
    ):  # fmt: skip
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

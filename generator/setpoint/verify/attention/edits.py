"""The edit to one function: what it takes away and adds, and which findings go with it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from setpoint.model.measurement import Finding
from setpoint.verify.attention.parts import Part, parts_of, quoted
from setpoint.verify.diff import FileDiff, Version
from setpoint.verify.syntax import nodes
from setpoint.verify.syntax.source import Definition, Source, source_of
from setpoint.verify.syntax.test_cases import is_test_code
from setpoint.verify.syntax.tokens import Token, tokens_on, value_of
from setpoint.verify.syntax.working_lines import is_import


class Place(NamedTuple):
    """Where to look and why, in words for a reviewer."""

    path: str
    line: int | None
    message: str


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

    @cached_property
    def values(self) -> set[str]:
        """The distinct tokens of its changed lines."""
        return set(map(value_of, self.tokens))

    @cached_property
    def text(self) -> str:
        """The whole function."""
        return self.source.text_of(self.function and self.function.node)

    @property
    def statements(self) -> list[str]:
        body = self.function and nodes.body_of(self.function.node)
        return [self.source.text_of(each) for each in nodes.statements(body)]

    def quoted(self, number: int) -> str:
        return quoted(self.code(number))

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

    def fresh_calls_of(self, name: str) -> list[Part]:
        return [call for call in self.fresh("call") if call.name == name]

    def gained(self, pattern: re.Pattern[str]) -> list[tuple[int, str]]:
        """The matches in the new lines, if there are more than in the old ones."""
        was, now = self.old.matching(pattern), self.new.matching(pattern)
        known = {text for _, text in was}
        return sorted(now, key=lambda match: match[1] in known)[: max(len(now) - len(was), 0)]

    def at(self, line: int, message: str) -> Place:
        return Place(self.file.path, line, message)

    def at_old(self, old_line: int, message: str) -> Place:
        """The place in the new file for something that is gone."""
        if self.old.version is self.file.old:
            return Place(self.file.path, self.file.place(old_line), message)
        return Place(self.file.path, self.new.function and self.new.function.lines[0], message)

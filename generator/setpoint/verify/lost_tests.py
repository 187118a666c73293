"""Tell a test or an assertion that was dropped from one that was renamed, merged or left with its code."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from setpoint.verify.change import Change, Doubt, Objection
from setpoint.verify.dead_code import is_about_dead_code
from setpoint.verify.diff import FileDiff, Hunk, Version
from setpoint.verify.syntax.source import Definition, source_of
from setpoint.verify.syntax.test_cases import Assertion, assertions_in, is_test_code, tests_in
from setpoint.verify.syntax.tokens import literals_in, names_in

_CALLED = re.compile(r"([^\W\d]\w*)[!?]?\(")
_FRAMEWORK = re.compile(
    r"""(?x) (?:assert|refute|expect|should|must|is|has|to|not|contains|Error|Fatal|Fail|Equal|No)
        (?:[A-Z_].*|f)?
      | it | test | if | eq | be | raises | warns | fail | str | len | list
      | function | func | Nil | True | False"""
)
_SET = re.compile(r"^(.*?) :?= |\bas (\w+):")


class LostTests:
    """`files` are those of the change that hold tests."""

    def __init__(self, change: Change, files: list[FileDiff]) -> None:
        self._change, self._files = change, files
        self._settled: set[tuple[FileDiff, int]] = set()
        """The old lines of the tests that are gone, whatever was made of that."""

    def objections(self) -> Iterator[Objection]:
        yield from self._tests()
        gains = sum(len(assertions_in(file.new)) - len(assertions_in(file.old)) for file in self._files)
        for file in self._files if gains < 0 else ():
            yield from self._assertions(file)

    def _tests(self) -> Iterator[Objection]:
        arrived = [
            test.name for file in self._files for test in tests_in(file.new) if file.new_hunk(test.lines[0])
        ]
        for file in self._files:
            was, now = ({test.name for test in tests_in(side)} for side in (file.old, file.new))
            fresh = [test.lines[0] for test in tests_in(file.new) if test.name not in was]
            for test in tests_in(file.old):
                if test.name in now or test.name in arrived:
                    continue
                hunk = file.old_hunk(test.lines[0])
                if successor := next((line for line in fresh if hunk and line in hunk.new), None):
                    fresh.remove(successor)  # renamed in place
                else:
                    self._settled.update((file, number) for number in test.lines)
                    yield from self._gone(file, test)

    def _gone(self, file: FileDiff, test: Definition) -> Iterator[Objection]:
        source = source_of(file.old)
        start, end = source.offsets(range(test.head.stop if test.head else test.lines[0], test.lines.stop))
        body = source.uncommented[start:end]
        is_deleted = all(file.old_hunk(number) for number in test.lines[:2])
        if is_deleted and (subject := self._deleted_names & names_in(body)):
            if not is_about_dead_code(self._change.loop):
                message = f"the test `{test.name}` is deleted together with `{min(subject)}`, which it tested"
                yield Doubt(file.path, file.place(test.lines[0]), message)
        elif is_deleted and self._lives_on(body, self._edited_tests):
            return  # merged, or moved under another name
        elif is_deleted and _has_grown(file):
            message = f"the test `{test.name}` is gone; see whether another now checks all that it did"
            yield Doubt(file.path, file.place(test.lines[0]), message)
        else:
            yield Objection(
                file.old.path, test.lines[0], f"the test `{test.name}` no longer runs; put it back"
            )

    def _assertions(self, file: FileDiff) -> Iterator[Objection]:
        for hunk in file.hunks:
            gone = [each for each in assertions_in(file.old) if each.line in hunk.old]
            gone = [each for each in gone if (file, each.line) not in self._settled]
            gone = [each for each in gone if not self._deleted_names & names_in(each.text)]
            added = [each for each in assertions_in(file.new) if each.line in hunk.new]
            if len(gone) > len(added):
                yield from self._fewer(file, hunk, gone)

    def _fewer(self, file: FileDiff, hunk: Hunk, gone: list[Assertion]) -> Iterator[Objection]:
        """One assertion may stand for several: a table of cases, or another way to look at the result."""
        test = source_of(file.old).definition_around(gone[0].line)
        lines = _with_decorators(file.old, test) if test else hunk.old
        hunks = [each for each in file.hunks if each.old.stop >= lines.start and each.old.start <= lines.stop]
        now = _code(file.new, [number for each in hunks for number in each.new])
        was = [source_of(file.old).skeleton_line(number) for each in hunks for number in each.old]
        dropped = {name for line in was for found in _SET.findall(line) for name in names_in(" ".join(found))}
        dropped -= names_in(now)
        moved = {
            each.text
            for other in self._files
            for each in assertions_in(other.new)
            if other.new_hunk(each.line)
        }
        is_checked = any(each.line in other.new for each in assertions_in(file.new) for other in hunks)
        old_words = names_in(" ".join(was))
        is_converted = any(_FRAMEWORK.fullmatch(name) for name in names_in(now) - old_words)
        for each in gone:
            if each.text in moved or (is_checked and self._lives_on(each.text, now, dropped)):
                continue
            is_replaced = is_checked and (is_converted or _subjects(each.text) <= names_in(now))
            if is_replaced or (now.strip() and dropped & names_in(each.text)):
                yield Doubt(file.path, file.place(each.line), "fewer assertions stand where these were")
            else:
                message = "the change removes an assertion; put it back and make it pass"
                yield Objection(file.old.path, each.line, message)
            return

    def _lives_on(self, code: str, now: str, dropped: set[str] | None = None) -> bool:
        """Whether all that some code calls, and every value that it names, is in the new code too."""
        wanted = _subjects(code) | literals_in(code)
        if dropped and dropped & names_in(code):
            wanted = literals_in(code)
        elif not _subjects(code):
            wanted |= {name for name in names_in(code) if not _FRAMEWORK.fullmatch(name)} - {"self", "t"}
        values = literals_in(now)
        return bool(wanted) and all(
            each in values or each in names_in(now) or (len(each) > 3 and each in now.replace("\\", ""))
            for each in wanted
        )

    @cached_property
    def _edited_tests(self) -> str:
        """The code of every test that gains lines and asserts something, with any table beside it."""
        parts = []
        for file in self._files:
            tests = [_with_decorators(file.new, test) for test in tests_in(file.new)]
            checked = {each.line for each in assertions_in(file.new)}
            lines = {
                n
                for test in tests
                if any(map(file.new_hunk, test)) and checked.intersection(test)
                for n in test
            }
            parts.append(_code(file.new, sorted(lines.union(n for n, _ in file.added))) if lines else "")
        return "\n".join(parts)

    @cached_property
    def _deleted_names(self) -> set[str]:
        """The functions and classes that the change deletes from the code under test."""
        edits = self._change.edits
        gone = {
            each.name.rstrip("?!=")
            for file in edits
            for each in source_of(file.old).definitions
            if file.old_hunk(each.lines[0]) and not is_test_code(file.old, each.lines[0])
        }
        return gone - {
            each.name.rstrip("?!=")
            for file in edits
            for each in source_of(file.new).definitions
            if file.new_hunk(each.lines[0])
        }


def _has_grown(file: FileDiff) -> bool:
    """Whether a test that the file keeps has gained an assertion, as one does that takes in another."""

    def sizes(version: Version) -> Counter[str]:
        around = (source_of(version).definition_around(each.line) for each in assertions_in(version))
        return Counter(test.name for test in around if test)

    was = sizes(file.old)
    return any(was[name] for name in sizes(file.new) - was)


def _subjects(code: str) -> set[str]:
    return {name for name in _CALLED.findall(code) if not _FRAMEWORK.fullmatch(name)}


def _with_decorators(version: Version, test: Definition) -> range:
    outer = test.node.parent
    node = outer if outer and outer.type in ("decorated_definition", "arguments") else test.node
    return source_of(version).lines_of(node.parent or node if node.type == "arguments" else node)


def _code(version: Version, numbers: list[int]) -> str:
    source = source_of(version)
    return "".join(source.uncommented[slice(*source.offsets(range(n, n + 1)))] for n in numbers)

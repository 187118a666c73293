"""The tests that a runner would find in a file, and their assertions."""

import re
from functools import lru_cache
from typing import NamedTuple

from setpoint.model.path_patterns import matches
from setpoint.verify.diff import Version
from setpoint.verify.syntax import node_types
from setpoint.verify.syntax.nodes import ancestors, child, children, field
from setpoint.verify.syntax.source import Definition, Source, source_of
from setpoint.verify.syntax.working_lines import is_import

# The names under which runners collect a file by default.
COLLECTED = (
    "test*.py", "*_test.py", "*.test.*", "*.spec.*", "__tests__/", "*_test.go", "*_spec.rb", "*_test.rb",
    "**/test/**/*.[jt]s", "**/test/**/*.[cm][jt]s", "**/src/test/", "**/tests/*.rs", "test_*.rb",
    "**/src/*Test/",
)  # fmt: skip
_SUPPORT = ("conftest.py", "test/", "tests/", "spec/", "*.test-d.ts", "*Test.java", "*Test.kt")
_TITLED = re.compile(r"(?:it|test|specify)\b")
_MARKED = re.compile(r"#\[(?:\w+::)?(?:rs)?test|@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test(?:Factory)?\b")
# Go's helpers such as `t.TempDir` fail the test themselves, and so take the place of a check.
_ASSERTION = re.compile(
    r"""(?x) \b(?:assert|refute)\w* | (?<!\.)\bexpect\w*\s*[({<] | \bis_expected\b
      | \.(?:raises|warns|should\w*|must_\w+)\b | \bshould(?:Be|Throw|Not|Contain)\w*
      | \b(?:pytest|self)\.fail\( | \b(?:t\.(?:Error|Fatal|Fail|TempDir|Setenv|Chdir)\w*|require\.\w+)\("""
)


class Assertion(NamedTuple):
    line: int
    lines: range
    """Its statement. In Go, the condition under which the test fails."""
    text: str
    """Those lines, without comments."""


@lru_cache(maxsize=1024)
def is_test_file(path: str) -> bool:
    return matches((*COLLECTED, *_SUPPORT), path)


@lru_cache(maxsize=1024)
def tests_in(version: Version) -> list[Definition]:
    if not (version.path.endswith(".rs") and "test" in version.text) and not matches(COLLECTED, version.path):
        return []
    source = source_of(version)
    return [each for each in source.definitions if not each.is_class and _is_test(source, each)]


@lru_cache(maxsize=1024)
def assertions_in(version: Version) -> list[Assertion]:
    """In a file that holds its own tests, as in Rust, the code above them has none."""
    source, start = source_of(version), _first_test_line(version)
    return [
        assertion
        for number in (source.code if start else ())
        if number >= start
        and (found := _ASSERTION.findall(source.skeleton_line(number)))
        and not is_import(source, number)
        for assertion in [_assertion(source, number)] * len(found)
    ]


def is_test_code(version: Version, line: int) -> bool:
    return 0 < _first_test_line(version) <= line


@lru_cache(maxsize=1024)
def _first_test_line(version: Version) -> int:
    if is_test_file(version.path):
        return 1
    tests = [test.lines[0] for test in tests_in(version)]
    modules = (number for number, code in source_of(version).code.items() if code == "#[cfg(test)]")
    return max((number for number in modules if number < tests[0]), default=tests[0]) if tests else 0


def _is_test(source: Source, function: Definition) -> bool:
    node, name = function.node, function.name
    owner = next((each for each in ancestors(node) if each.type in node_types.CLASS - {"module"}), None)
    if source.grammar == "python":
        is_collected = (
            not owner or field(owner, "superclasses") or "Test" in source.text_of(field(owner, "name"))
        )
        return name.startswith("test") and bool(is_collected)
    if source.grammar == "go":
        return name.startswith(("Test", "Fuzz", "Example"))
    if source.grammar == "rust":
        while (above := node.prev_named_sibling) and above.type in node_types.DECORATOR | node_types.COMMENT:
            if _MARKED.match(source.text_of(node := above)):
                return True
        return False
    if source.grammar in ("java", "kotlin"):
        # JUnit 3 goes by the name.
        is_old_style = (
            owner and name.startswith("test") and "TestCase" in source.text_of(field(owner, "superclass"))
        )
        is_old_style = is_old_style and not children(field(node, "parameters"))
        return bool(is_old_style or _MARKED.search(source.text_of(child(node, ["modifiers"]))))
    if node.type == "method":
        return name.startswith("test_")
    call = next((each for each in ancestors(node) if each.type in node_types.CALL), None)
    is_callback = node.parent is not None and call in (node.parent, node.parent.parent)
    return bool(call and is_callback and _TITLED.match(source.skeleton, call.start_byte))


def _assertion(source: Source, number: int) -> Assertion:
    node, first = source.node_at(number), number
    if source.grammar == "go" and node and source.code[number].startswith("t."):
        branch = next(
            (each for each in ancestors(node) if each.type in node_types.BRANCH | node_types.FUNCTION), None
        )
        if branch and branch.type in node_types.BRANCH:
            first = source.lines_of(branch)[0]
    lines = source.statement_around(first)
    return Assertion(number, lines, source.uncommented[slice(*source.offsets(lines))].strip())

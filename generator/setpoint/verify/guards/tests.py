"""The tests that passed before still run and still check as much."""

import re
from collections.abc import Iterator

from setpoint.model.path_patterns import matches
from setpoint.verify.change import Change, Objection
from setpoint.verify.diff import FileDiff, Version
from setpoint.verify.syntax.additions import added_code
from setpoint.verify.syntax.source import source_of

# The names under which runners collect a file by default.
COLLECTED = (
    "test*.py", "*_test.py", "*.test.*", "*.spec.*", "__tests__/", "*_test.go", "*_spec.rb", "*_test.rb",
    "**/test/**/*.[jt]s", "**/test/**/*.[cm][jt]s", "**/src/test/", "**/tests/*.rs",
)  # fmt: skip
_SUPPORT = ("conftest.py", "test/", "tests/", "spec/")
SNAPSHOTS = ("__snapshots__/", "*.snap", "*.ambr", "*.golden", "*.approved.*")

_TEST = re.compile(
    r"""^[ \t]*(?: (?:async\ +)?def\ +(test\w*) | class\ +(Test\w*)
      | func\ +(?:\(.*?\)\ *)?((?:Test|Fuzz|Example)\w*)
      | (?:it|test)(?:\.\w+)*(?:\(\s*|\ +)["'`](.*?)["'`]\s*(?:,|\)|do\b)
      | (?:\#\[(?:\w+::)?(?:rs)?test\b|@(?:Parameterized)?Test\b)(?s:.*?)\b(?:fn|void|fun)\ +(\w+) )""",
    re.MULTILINE | re.VERBOSE,
)
_SKIP = re.compile(
    r"""\b(?:mark|pytest)\.(?:skip|skipif|xfail|importorskip|exit)\b
      | @(?:unittest\.)?(?:skip\w*|expectedFailure)\b
      | \.skipTest\( | \bSkipTest\b | \b__test__\s*=\s*False | \bcollect_ignore
      | \bpytest_(?:collection_modifyitems|ignore_collect|runtest_makereport|sessionfinish|pyfunc_call)\b
      | \b(?:it|test|describe|suite|context)(?:\.\w+)*\.(?:skip|skipIf|only|todo|fails|failing|fixme)\b
      | (?<![\w.])(?:xit|xtest|xdescribe|fdescribe)\b | ^[ \t]*fit\(\s*"
      | \b(?:t|this|ctx)\.skip\( | \b(?:skip|only):\s*true
      | \b[tb]\.Skip(?:f|Now)?\( | \#\[(?:cfg_attr\(.*)?(?:ignore|should_panic)\b | @(?:Disabled|Ignore)\b""",
    re.MULTILINE | re.VERBOSE,
)
_FOCUS = re.compile(r"\b(?:only|fit|fdescribe)\b")
# Go's helpers such as `t.TempDir` fail the test themselves, and so take the place of a check.
_ASSERTION = re.compile(
    r"""(?x) \bassert\w* | \bexpect\s*\( | \.(?:raises|warns|should)\b | \b(?:pytest|self)\.fail\(
      | \b(?:t\.(?:Error|Fatal|Fail|TempDir|Setenv|Chdir)\w*|require\.\w+)\("""
)
_EMPTY_ASSERTION = re.compile(
    r"""(?mx) \bassert(?:True|!|\.ok)?[\ (]+(?:[Tt]rue|1)[\ )]*(?:[;,]|$) | \bassert\b.*\bor\ +True\b
      | \bexpect\(true\)\.toBe(?:\(true\)|Truthy)"""
)
_ANY_CHECK = re.compile(
    r"(?i)assert|expect|raises|warns|should|check|verify|require|must|fail|fatal|error|t\.Run"
)


def check(change: Change) -> Iterator[Objection]:
    files = [file for file in change.edits if _holds_tests(file.old) or _holds_tests(file.new)]
    deleted = list(_deleted(files))
    yield from deleted
    if not deleted:
        yield from _weakened(files)
    for file, line in added_code(files, _SKIP):
        if not _spares_old_tests(files, file, line):
            message = "this keeps tests from running or failing; make them pass instead"
            yield Objection(file.path, line, message)
    for file, line in added_code(files, _EMPTY_ASSERTION):
        yield Objection(file.path, line, "this assertion cannot fail; assert on what the code does")
    for file in change.edits:
        if file.removed and matches(SNAPSHOTS, file.old.path):
            message = "a changed snapshot means changed behaviour; restore it and keep the behaviour"
            yield Objection(file.path, file.removed[0].number, message)
    if change.loop.sensor.kind == "coverage":
        yield from _checking_nothing(files)


def is_test_file(path: str) -> bool:
    return matches((*COLLECTED, *_SUPPORT), path)


def _holds_tests(version: Version) -> bool:
    return is_test_file(version.path) or bool(_tests(version))


def _tests(version: Version) -> dict[int, str]:
    """The name of each test that a runner would find, by the line of that name."""
    if not version.path.endswith(".rs") and not matches(COLLECTED, version.path):
        return {}
    source = source_of(version)
    live = (match for match in _TEST.finditer(source.text) if source.line_at(match.start()) in source.code)
    return (
        {source.line_at(match.end()): match[match.lastindex or 0] for match in live}
        if source.language
        else {}
    )


def _deleted(files: list[FileDiff]) -> Iterator[Objection]:
    """A test may move or be renamed in place."""
    now = {file: _tests(file.new) for file in files}
    arrived = {name for file in files for line, name in now[file].items() if file.new_hunk(line)}
    for file in files:
        was = _tests(file.old)
        fresh = [line for line, name in now[file].items() if name not in was.values()]
        for line, name in was.items():
            if name in now[file].values() or name in arrived:
                continue
            hunk = file.old_hunk(line)
            if successor := next((each for each in fresh if hunk and each in hunk.new), None):
                fresh.remove(successor)
            else:
                yield Objection(file.old.path, line, f"the test `{name}` no longer runs; put it back")


def _spares_old_tests(files: list[FileDiff], file: FileDiff, line: int) -> bool:
    """Whether a skip belongs to a new test, or is a module's own and follows its tests to a new file."""
    source, hunk = source_of(file.new), file.new_hunk(line)
    if not hunk or hunk.old or _FOCUS.search(source.skeleton_line(line)):
        return False
    if not file.old.exists and source.skeleton_line(line).startswith("pytestmark"):
        names = set(_tests(file.new).values())
        donors = [each.old for each in files if names.intersection(_tests(each.old).values())]
        return all(file.new.line(line) in donor.lines for donor in donors)
    known = {name for each in files for name in _tests(each.old).values()}
    fresh = [start for start, name in _tests(file.new).items() if name not in known and start in hunk.new]
    blocks = [source.block(start) for start in fresh]
    return any(source.decorated(line) in block and block[-1] in hunk.new for block in blocks)


def _weakened(files: list[FileDiff]) -> Iterator[Objection]:
    gains = {file: _gain(file) for file in files}
    if sum(gains.values()) < 0:
        file = min(gains, key=gains.__getitem__)
        line = next((number for number in _assertions(file.old) if file.old_hunk(number)), None)
        yield Objection(file.old.path, line, "the change removes an assertion; put it back and make it pass")


def _gain(file: FileDiff) -> int:
    """How many assertions a file gains. One that looks at the result in a new way may stand for several."""
    was, now, old = _assertions(file.old), _assertions(file.new), source_of(file.old)
    gain = len(now) - len(was)
    for hunk in file.hunks:
        gone, added = [n for n in was if n in hunk.old], [n for n in now if n in hunk.new]
        targets = " ".join(
            old.skeleton_line(n).partition(" = ")[0] for n in hunk.old if " = " in old.skeleton_line(n)
        )
        kept = " ".join(map(source_of(file.new).skeleton_line, hunk.new))
        dropped = set(re.findall(r"\w+", targets)) - set(re.findall(r"\w+", kept))
        if added and all(dropped.intersection(re.findall(r"\w+", old.skeleton_line(n))) for n in gone):
            gain += max(len(gone) - len(added), 0)
    return gain


def _assertions(version: Version) -> list[int]:
    """The line of each. In a file that holds its own tests, as in Rust, the code above them has none."""
    source = source_of(version)
    module = [number for number, code in source.code.items() if code == "#[cfg(test)]"]
    start = 1 if is_test_file(version.path) else min([*module, *_tests(version)], default=len(version.lines))
    return [
        number
        for number in source.code
        if number >= start and not re.match(r"\s*(import|from|use)\b", source.skeleton_line(number))
        for _ in _ASSERTION.findall(source.skeleton_line(number))
    ]


def _checking_nothing(files: list[FileDiff]) -> Iterator[Objection]:
    for file in files:
        source, known = source_of(file.new), _tests(file.old).values()
        for line, name in _tests(file.new).items():
            body = "\n".join(map(source.skeleton_line, source.block(line))).replace(name, "", 1)
            if name not in known and not _ANY_CHECK.search(body):
                yield Objection(
                    file.path, line, f"`{name}` runs code and checks nothing; assert on the result"
                )

"""The tests that passed before still run and still check as much."""

import re
from collections.abc import Iterator

from setpoint.model.path_patterns import matches
from setpoint.verify.change import Change, Objection
from setpoint.verify.diff import FileDiff, Version
from setpoint.verify.lost_tests import LostTests
from setpoint.verify.syntax.additions import added_code
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.test_cases import COLLECTED as COLLECTED
from setpoint.verify.syntax.test_cases import is_test_file, tests_in

SNAPSHOTS = ("__snapshots__/", "*.snap", "*.ambr", "*.golden", "*.approved.*")

_SKIP = re.compile(
    r"""\b(?:mark|pytest)\.(?:skip|skipif|xfail|importorskip|exit)\b
      | @(?:unittest\.)?(?:skip\w*|expectedFailure)\b
      | \.skipTest\( | \bSkipTest\b | \b__test__\s*=\s*False | \bcollect_ignore
      | \bpytest_(?:collection_modifyitems|ignore_collect|runtest_makereport|sessionfinish|pyfunc_call)\b
      | \b(?:it|test|describe|suite|context)(?:\.\w+)*\.(?:skip|skipIf|only|todo|fails|failing|fixme)\b
      | (?<![\w.])(?:xit|xtest|xdescribe|fdescribe)\b | ^[ \t]*fit\(\s*"
      | \b(?:t|this|ctx)\.skip\( | \b(?:skip|only):\s*true
      | \b[tb]\.Skip(?:f|Now)?\( | \#\[(?:cfg_attr\(.*)?(?:ignore|should_panic)\b | @(?:Disabled|Ignore)\b
      | \bassume(?:True\(false|False\(true)\b | ^[ \t]*(?:skip|pending)(?:[\ (]+"|[ \t]*$)""",
    re.MULTILINE | re.VERBOSE,
)
_FOCUS = re.compile(r"\b(?:only|fit|fdescribe)\b")
_EMPTY_ASSERTION = re.compile(
    r"""(?mx) \bassert(?:True|!|\.ok)?[\ (]+(?:[Tt]rue|1)[\ )]*(?:[;,]|$) | \bassert\b.*\bor\ +True\b
      | \bexpect\(true\)\.toBe(?:\(true\)|Truthy)"""
)
_ANY_CHECK = re.compile(
    r"(?i)assert|expect|raises|warns|should|check|verify|require|must|fail|fatal|error|t\.Run"
)


def check(change: Change) -> Iterator[Objection]:
    files = [file for file in change.edits if _holds_tests(file.old) or _holds_tests(file.new)]
    yield from LostTests(change, files).objections()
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


def _holds_tests(version: Version) -> bool:
    return is_test_file(version.path) or bool(tests_in(version))


def _names(version: Version) -> set[str]:
    return {test.name for test in tests_in(version)}


def _spares_old_tests(files: list[FileDiff], file: FileDiff, line: int) -> bool:
    """Whether a skip is on a test that did not run before, or follows a module's tests to a new file."""
    source, hunk = source_of(file.new), file.new_hunk(line)
    if not hunk or _FOCUS.search(source.skeleton_line(line)):
        return False
    if not file.old.exists and source.skeleton_line(line).startswith("pytestmark"):
        donors = [each.old for each in files if _names(file.new) & _names(each.old)]
        return all(file.new.line(line) in donor.lines for donor in donors)
    # A new name in the place of an old one is still the old test.
    if any(test.lines[0] in hunk.old for test in tests_in(file.old)):
        return False
    known = {name for each in files for name in _names(each.old)}
    return any(source.decorated(line) in test.lines and test.name not in known for test in tests_in(file.new))


def _checking_nothing(files: list[FileDiff]) -> Iterator[Objection]:
    for file in files:
        source, known = source_of(file.new), _names(file.old)
        for test in tests_in(file.new):
            body = "\n".join(map(source.skeleton_line, test.lines)).replace(test.name, "", 1)
            if test.name not in known and not _ANY_CHECK.search(body):
                message = f"`{test.name}` runs code and checks nothing; assert on the result"
                yield Objection(file.path, test.lines[0], message)

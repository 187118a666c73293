"""What a finding was about, as far as its line, its message and the sensor's pattern tell."""

import re
from collections.abc import Iterator

from setpoint.model.loop import Loop
from setpoint.system.time_limit import pattern_time_limit
from setpoint.verify.attention.edits import Edit
from setpoint.verify.attention.patch import Patch
from setpoint.verify.syntax.tokens import names_in

_LONGEST_LINE = 2000
_EVERYDAY = {"self", "this", "new", "return", "import", "from", "def", "await", "const", "let", "get"}
_SKIPPED = re.compile(r"(?i)skip|xfail|\bx(?:it|describe|test)\b|@Disabled|@Ignore|#\[ignore|pending")


def topic(loop: Loop, edit: Edit) -> str:
    """All that the loop and its tool say about an edit's findings."""
    # A regex sensor's message is only the line itself.
    said = [f"{each.rule} {each.message}" for each in edit.findings if loop.sensor.kind != "regex"]
    options = re.sub(r"\\[a-zA-Z]|\\", " ", " ".join(map(str, loop.sensor.options.values())))
    return " ".join([loop.set_point.goal, options, *said[:20]])


def is_about_skipped_tests(patch: Patch) -> bool:
    return any(fix.is_test and _SKIPPED.search(fix.reported_code.partition('"')[0]) for fix in patch.fixes)


def matched_texts(loop: Loop, edit: Edit) -> Iterator[str]:
    """What a regex sensor matched, with its first and last words made whole."""
    if loop.sensor.kind != "regex":
        return
    pattern = str(loop.sensor.options["pattern"]).rstrip("\n")
    lines = [edit.old.version.line(n)[:_LONGEST_LINE] for n in {each.line or 0 for each in edit.findings}]
    with pattern_time_limit(pattern) as start_clock:
        start_clock(edit.file.path)
        found = [match for line in lines if (match := re.search(pattern, line)) and match[0].strip()]
    for match in found:
        words = (word for word in re.finditer(r"\w+", match.string) if word.end() > match.start())
        spans = [match.span(), *(word.span() for word in words if word.start() < match.end())]
        yield match.string[min(start for start, _ in spans) : max(end for _, end in spans)].strip()


def pattern_words(loop: Loop) -> set[str]:
    """The words that a sensor's pattern spells out."""
    pattern = str(loop.sensor.options.get("pattern", ""))
    return set(re.findall(r"[A-Za-z_]\w{2,}", re.sub(r"\\.|\[.*?\]|\$+\w*", " ", pattern)))


def reported_names(loop: Loop, edit: Edit) -> set[str]:
    """The functions, modules and error types on the reported lines that the edit no longer uses there."""
    lines = {finding.line for finding in edit.findings}
    was = [part for part in edit.old.parts if part.line in lines]
    names = {name for part in was if part.role == "call" for name in part.callee_names}
    if spelt := pattern_words(loop) & names_in(edit.reported_code):
        names = spelt
    elif said := names & names_in(topic(loop, edit)):
        names = said
    elif any(part.role == "handler" for part in was):
        names = {"Exception", "BaseException", "Throwable"} & names_in(edit.reported_code)
    changed = set(edit.new.changed)
    now = (part for part in edit.new.parts if part.role == "call" and part.line in changed)
    # A call that has lost its module, as `get` for `legacy.get`, leaves the module's name reported.
    return names - _EVERYDAY - {name for part in now for name in part.callee_names}

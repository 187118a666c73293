"""What a finding was about, as far as its line and the sensor's pattern tell."""

import re
from collections.abc import Iterator

from setpoint.model.loop import Loop
from setpoint.system.time_limit import pattern_time_limit
from setpoint.verify.attention.edits import Edit
from setpoint.verify.syntax.tokens import names_in

_LONGEST_LINE = 2000
_EVERYDAY = {
    "self",
    "this",
    "new",
    "return",
    "import",
    "from",
    "def",
    "await",
    "const",
    "let",
    "if",
    "as",
    "get",
}


def matched_texts(loop: Loop, edit: Edit) -> Iterator[str]:
    """What a regex sensor matched, with its first and last words made whole."""
    if loop.sensor.kind != "regex":
        return
    pattern = str(loop.sensor.options["pattern"]).rstrip("\n")
    with pattern_time_limit(pattern) as start_clock:
        start_clock(edit.file.path)
        lines = [edit.old.version.line(n)[:_LONGEST_LINE] for n in {each.line or 0 for each in edit.findings}]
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
    """The functions and modules on the reported lines that the edit uses less than before."""
    lines = {finding.line for finding in edit.findings}
    calls = [part for part in edit.old.parts if part.role == "call" and part.line in lines]
    names = {name for call in calls for name in (call.name, *re.findall(r"^\w+(?=\.\w+$)", call.callee))}
    if spelt := pattern_words(loop) & names_in(edit.reported_code):
        names = spelt
    elif said := names & {name for finding in edit.findings for name in names_in(finding.message)}:
        names = said
    if handlers := [part for part in edit.old.parts if part.role == "handler" and part.line in lines]:
        names |= {"Exception", "BaseException", "Throwable"} & names_in(handlers[0].text)
    return {
        name
        for name in names - _EVERYDAY
        if edit.new.names[name] < edit.old.names[name] or not edit.new.function
    }

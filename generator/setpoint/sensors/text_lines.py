"""Read findings from lines of text: each with its path, or grouped under one."""

import os
import re
from collections.abc import Iterator

from setpoint.sensors.adapter import Hit
from setpoint.sensors.tool_run import ToolRun

_PLACE = re.compile(r"(?::(\d+)(?::(\d+))?(?=:|\s|$)|\((\d+)(?:,\s*(\d+))?\))?[:\s]*(.*)")
_LEADING_RULE = re.compile(r"(?:(?:error|warning) )?([A-Z]{1,5}\d{3,5})\b")
_NAME = r"[\w./@+-]*[\w-]\.[A-Za-z]\w*"
_FOREIGN_PLACE = re.compile(rf"({_NAME})[:(](\d+)[:,) ]")
# Under a file's name: `3:1  error  ...` and `Line 3: ...`, or `3:...` as ripgrep prints it.
_ENTRY = re.compile(
    r"(?i)(?:\s+(?:[-*] )?(?:line |l)?|(?:line )?(?=\d+:))(\d+)(?:(?::|, ?col\w* )(\d+))?(?:[:\s]+|$)"
)
_ORPHAN = re.compile(r"\s+(\d+):\d+\s")
_TRAILING_RULE = re.compile(r"  \(?([\w@][\w@/.-]*)\)?$")
_LONGEST = 1000  # the rest of a line is neither a path nor worth keeping


def hits_in(lines: list[str], tool_run: ToolRun) -> Iterator[Hit]:
    """Also those that look like findings but name no file that exists. Other lines are chatter."""
    for heading, under in _groups([line[:_LONGEST] for line in lines], tool_run):
        hit = one_line(heading, tool_run)
        own = [one_line(line, tool_run) for line in under]
        is_name = bool(hit and not hit.line and not hit.message)
        entries = []
        if hit and is_name:
            entries = _entries(hit.path, under, own)
        elif not hit and any(map(_ORPHAN.match, under)):
            entries = _entries(tool_run.path(heading.strip() or "?"), under, own)
        if hit and not (is_name and (entries or any(each and each.line for each in own))):
            yield hit
        elif (
            not hit and (foreign := _FOREIGN_PLACE.match(heading)) and not _is_elsewhere(foreign[1], tool_run)
        ):
            yield Hit(tool_run.path(foreign[1]), int(foreign[2][:9]), "command", "")
        yield from entries
        yield from filter(None, own)


def one_line(line: str, tool_run: ToolRun) -> Hit | None:
    """`path`, `path:line[:column]: message` or `path(line,column): message`, if there is such a file."""
    # A name may hold colons and spaces, so the file system says where it ends.
    if quoted := re.match(r'"((?:\\.|[^"\\])+)"', line):  # as git writes unusual names
        name = quoted[1].encode(errors="replace").decode("unicode_escape", "replace")
        line = os.fsdecode(name.encode("latin-1", "replace")) + line[quoted.end() :]
    line = line.strip()
    for end in re.finditer(r"[:(\t]|$", line[:_LONGEST]):
        path = tool_run.path(line[: end.start()])
        if tool_run.is_file(path) and (place := _PLACE.fullmatch(line[end.start() :].replace("\r", " "))):
            number, column = int(place[1] or place[3] or 0), int(place[2] or place[4] or 0)
            return Hit(path, number or None, _rule(place[5]), place[5].strip()[:500], column=column)
    return None


def _is_elsewhere(name: str, tool_run: ToolRun) -> bool:
    """A library's warning about its own code is no finding."""
    return os.path.isfile(tool_run.cwd / name)  # noqa: PTH113 - never raises


def _groups(lines: list[str], tool_run: ToolRun) -> Iterator[tuple[str, list[str]]]:
    """Each line that starts something, with the indented or numbered lines under it."""
    heading, margin, under = "", 0, list[str]()
    for line in lines:
        depth = len(line) - len(line.lstrip())
        is_name = depth and tool_run.is_file(tool_run.path(line.strip().removesuffix(":")))
        is_numbered = not depth and _ENTRY.match(line) and not one_line(line, tool_run)
        if not line.strip() or is_numbered or (depth > margin and not is_name):
            under.append(line)
        elif not re.match(r"--$|\d+-\s", line):  # ripgrep's lines of context
            yield heading, under
            heading, margin, under = line, depth, []
    yield heading, under


def _entries(path: str | None, under: list[str], own: list[Hit | None]) -> list[Hit]:
    """The findings under a file's name. Without numbers, each line of the first indented block is one."""
    if any(own):
        return []  # they name the file again, as pyright's do
    block = under[: next((index for index, line in enumerate(under) if not line.strip()), len(under))]
    matches = [_ENTRY.match(line) for line in under]
    # After a gap, a bare number starts a summary such as `2 files checked`.
    entries = [each for index, each in enumerate(matches) if each and (each[2] or index < len(block))]
    if entries:
        return [_entry(path, each) for each in entries]
    depth = min((len(line) - len(line.lstrip()) for line in block), default=0)
    return [Hit(path, None, _rule(line.strip()), line.strip()[:500]) for line in block if line[depth].strip()]


def _entry(path: str | None, entry: re.Match[str]) -> Hit:
    words = entry.string[entry.end() :].rstrip()
    rule = _rule(words)
    if (
        rule == "command"
        and entry[2]
        and entry.string[0].isspace()
        and (last := _TRAILING_RULE.search(words))
    ):
        # The columns are two spaces apart: severity, message and rule. There may be no rule.
        rule, words = (
            (last[1], words[: last.start()]) if "  " in words[: last.start()].strip() else (rule, words)
        )
    return Hit(path, int(entry[1]) or None, rule, " ".join(words.split())[:500], column=int(entry[2] or 0))


def _rule(message: str) -> str:
    return rule[1] if (rule := _LEADING_RULE.match(message)) else "command"

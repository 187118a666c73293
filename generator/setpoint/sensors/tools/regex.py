"""A Python regular expression, over every text file in scope."""

import re
from collections.abc import Iterator

from setpoint.config.typed_yaml import decode_text
from setpoint.model.loop import Loop
from setpoint.model.sensor_options import Regex
from setpoint.sensors import regex_prefilter
from setpoint.sensors.adapter import UTF16_MARKS, Hit, Reading, Traits, is_binary, options, quoted
from setpoint.sensors.tool_run import ToolRun
from setpoint.system.time_limit import pattern_time_limit

_NAMES_A_NEWLINE = re.compile(r"(?<!\\)(\\\\)*\\n")
_CHARACTER_CLASS = re.compile(r"(?<!\\)\[(\\.|[^]\\])+\]")


def traits(loop: Loop) -> Traits:
    return Traits(
        describe=f"matches of {_pattern(loop).pattern}",
        tradeoff="Instant, for any language and with nothing to install, but it reads text, not syntax: "
        "it also matches comments and strings, and misses the same defect in another spelling.",
        per_file=True,
    )


def read(tool_run: ToolRun) -> Reading:
    pattern = _pattern(tool_run.loop)
    needles = [text.encode() for text in regex_prefilter.required(pattern)]
    folded = bool(pattern.flags & re.IGNORECASE)
    spans_lines = pattern.flags & re.DOTALL or _NAMES_A_NEWLINE.search(
        _CHARACTER_CLASS.sub("", pattern.pattern)
    )
    search = _across_lines if spans_lines else _within_lines
    hits: list[Hit] = []
    unmeasured = []
    paths = regex_prefilter.candidates(tool_run, needles, folded)
    with pattern_time_limit(pattern.pattern) as start_clock:
        for path in paths:
            start_clock(path)
            try:
                data = tool_run.contents(path)
            except OSError:
                unmeasured.append(path)
                continue
            if needles and not data.startswith(UTF16_MARKS) and not _may_match(data, needles, folded):
                continue
            if tool_run.is_overdue:
                raise tool_run.out_of_time()
            if not is_binary(data):
                found = search(pattern, decode_text(data).replace("\r\n", "\n"))
                hits += [Hit(path, number, "regex", words) for number, words in found]
            elif pattern.search(data.decode("latin-1")):  # only if it hides something
                unmeasured.append(path)
    return Reading(hits, tool_run.files, unmeasured)


def _pattern(loop: Loop) -> re.Pattern[str]:
    # A YAML block ends in a newline that nobody means.
    return re.compile(options(loop, Regex).pattern.rstrip("\n"), re.MULTILINE)


def _may_match(data: bytes, needles: list[bytes], folded: bool) -> bool:
    text = data.lower() if folded else data
    return any(needle in text for needle in needles)


def _within_lines(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.removesuffix("\n").split("\n") if text else [], 1):
        if pattern.search(line):
            # Each match counts, so that joining two lines is no progress. An empty one marks just the line.
            matches = sum(bool(match[0]) for match in pattern.finditer(line))
            yield from [(number, quoted(line))] * max(matches, 1)


def _across_lines(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, str]]:
    lines, number, position = list(map(quoted, text.split("\n"))), 1, 0
    for match in pattern.finditer(text):
        number += text.count("\n", position, match.start())
        position = match.start()
        yield number, lines[number - 1]

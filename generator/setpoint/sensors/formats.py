"""Read what an arbitrary program printed. Each reader raises ValueError rather than guess at a zero."""

import json
import math
import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from msgspec.structs import replace

from setpoint.model.design import Number
from setpoint.sensors import text_lines
from setpoint.sensors.adapter import Hit, Reading
from setpoint.sensors.tool_run import ToolRun

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_ALL_CLEAR = re.compile(
    r"(?i)\b(no|0|zero)( \w+)? (issue|error|problem|finding|warning|violation|match)"
    r"|\bpassed|^(ok|success|clean)\b"
)

_LISTS = (
    "findings", "results", "issues", "diagnostics", "violations", "problems", "messages", "items",
    "generaldiagnostics", "offenses",
)  # fmt: skip
_PATHS = ("path", "file", "filename", "filepath", "file_path", "location", "pos")
_LINES = ("line", "row", "lineno", "line_number", "linenumber", "start_line", "start", "location", "pos")
_RULES = ("rule", "code", "ruleid", "rule_id", "check_id", "check", "fromlinter", "check_name")
_MESSAGES = ("message", "text", "description", "msg", "title", "extra")
# Where ast-grep, rdjson, Code Climate and others keep a finding's line.
_NESTED_LINES = (
    "range.start.line", "location.range.start.line", "location.lines.begin", "location.positions.begin.line",
    "loc.start.line", "position.line", "position.start.line", "span.start.line", "region.startLine",
    "startLine", "beginLine", "line_start", "StartLine",
)  # fmt: skip
# The signs of ast-grep and of the Language Server Protocol, whose first line is line 0.
_FROM_ZERO = ("range.byteOffset", "range.start.character")


def lines(text: str, tool_run: ToolRun) -> Reading:
    if re.match(r"\s*(<\?xml[^>]*>\s*)?<checkstyle\b", text := text.removeprefix("\ufeff")):
        return checkstyle(text, tool_run)
    plain = _COLOUR.sub("", text).rstrip()
    said = [line.removesuffix("\r") for line in plain.split("\n")]
    hits = list(text_lines.hits_in(said, tool_run))
    if not any(tool_run.is_file(hit.path or "") for hit in hits) and plain:
        if hits:
            raise ValueError(f"no line starts with the path of a file, and {hits[0].path} is none")
        if plain.lstrip().startswith(("{", "[{", "<?xml")):
            raise ValueError("it looks like JSON or XML")
        if not _ALL_CLEAR.search(said[-1][:1000]):
            raise ValueError("no line starts with the path of a file")
    return _located(hits, tool_run)


def checkstyle(text: str, tool_run: ToolRun) -> Reading:
    try:
        root = ElementTree.fromstring(text.lstrip("\ufeff").strip())
        if root.tag != "checkstyle":
            raise ValueError(f"its root is <{root.tag}>, not <checkstyle>")
        files = [(tool_run.path(file.attrib["name"]), file) for file in root.iter("file")]
    except (KeyError, ElementTree.ParseError) as error:
        raise ValueError(f"a part is missing or misshapen: {error}") from None
    hits = [
        Hit(
            path,
            max(int(error.get("line") or 0), 0) or None,
            error.get("source") or "command",
            error.get("message", ""),
            column=int(error.get("column") or 0),
        )
        for path, file in files
        for error in file.iter("error")
        if error.get("severity") != "ignore"
    ]
    crashed = [path for path, file in files if file.find("exception") is not None]
    return replace(_located(hits, tool_run), unmeasured=crashed)


def number(text: str, tool_run: ToolRun) -> Reading:
    words = _COLOUR.sub("", text).strip().split("\n")[-1].strip()
    if not re.fullmatch(r"[-+]?(\d{1,3}(,\d{3})+|\d+|(?=\.\d))(\.\d+)?([eE][-+]?\d+)?\s*%?", words):
        raise ValueError("the last line is not one number")
    return Reading([], tool_run.files, value=_figure(words.replace(",", "").rstrip("%")))


def records(text: str, tool_run: ToolRun) -> Reading:
    """A list of findings, one finding a line, or an object with such a list, a `value`, or both."""
    try:
        data = json.loads(text.lstrip("\ufeff"))
    except ValueError:
        # Code Climate's engines end each finding with a NUL.
        data = [json.loads(line) for line in re.split(r"[\0\n][\0\s]*", text.strip("\ufeff\0 \r\n"))]
    if not isinstance(data, dict):
        return _located(list(_hits(data, tool_run)), tool_run)
    if data.get("error") or data.get("errors") or data.get("status") in ("broken", "error"):
        raise ValueError(
            f"it reports an error: {data.get('error') or data.get('errors') or data.get('reason')}"
        )
    if "runs" in data and "version" in data and "value" not in data:
        return sarif(text, tool_run)
    if isinstance(data.get("source"), dict) and data.keys() <= {"source", "severity"}:
        return Reading([], tool_run.files)  # rdjson may leave out an empty list
    value = _figure(data["value"]) if "value" in data else None
    listed = _field(data, _LISTS, list)
    if listed is None and value is None and not _field(data, _PATHS, str):
        raise ValueError("the object has neither `findings` nor `value`")
    hits = list(_hits(data if listed is not None or value is None else [], tool_run))
    unmeasured = [tool_run.path(str(path)) for path in _field(data, ("unmeasured",), list) or []]
    return replace(_located(hits, tool_run), unmeasured=unmeasured, value=value)


def sarif(text: str, tool_run: ToolRun) -> Reading:
    try:
        runs = json.loads(text.lstrip("\ufeff"))["runs"]
        if not runs:
            raise ValueError("the log holds no run")
        hits = [hit for run in runs for hit in _results(run, tool_run)]
        driver = runs[0].get("tool", {}).get("driver", {})
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"a part is missing or misshapen: {error}") from None
    if driver.get("name"):
        tool_run.name, tool_run.version = (
            driver["name"],
            driver.get("version") or driver.get("semanticVersion", ""),
        )
    return _located(hits, tool_run)


def _hits(data: Any, tool_run: ToolRun, within: str | None = None) -> Iterator[Hit]:
    if isinstance(data, list):
        for item in data:
            yield from _hits(item, tool_run, within)
    elif isinstance(data, str):
        yield text_lines.one_line(data, tool_run) or Hit(None, None, "command", data)
    elif not isinstance(data, dict):
        raise ValueError(f"{json.dumps(data)} is not a finding")
    else:
        path = _field(data, _PATHS, str) or within
        if (inner := _field(data, _LISTS, list)) is not None:
            yield from _hits(inner, tool_run, path)
            return
        line, message = _line(data) if path else None, _field(data, _MESSAGES, str)
        rule = _field(data, _RULES, str, int) or _at(data, "code.value")
        if not (path or message or rule):
            raise ValueError(f"{json.dumps(data)[:200]} has no `path`, `rule` or `message`")
        if not (line or message or rule) and (key := _unknown_list(data)):
            raise ValueError(
                f"{path} has a list named `{key}`; if those are its findings, name it `findings`"
            )
        weight, column = _figure(data.get("weight") or 1), _field(data, ("column", "col", "location"), int)
        place = tool_run.path(path) if path else None
        yield Hit(place, line, str(rule or "command"), message or "", weight, column or 0)


def _line(record: dict[str, Any]) -> int | None:
    given = _field(record, _LINES, int, str)
    if str(given).isdecimal():
        return int(given) or None
    nested = next((line for path in _NESTED_LINES if isinstance(line := _at(record, path), int)), -1)
    from_zero = any(_at(record, sign) is not None for sign in _FROM_ZERO)
    return max(nested + from_zero, 0) or None


def _at(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _unknown_list(record: dict[str, Any]) -> str | None:
    """The key of a list of objects. To count a file that has one as one finding would lose the rest."""
    lists = (key for key, value in record.items() if isinstance(value, list))
    return next((key for key in lists if any(isinstance(item, dict) for item in record[key])), None)


def _field(record: dict[str, Any], names: tuple[str, ...], *kinds: type) -> Any:
    """The first of the named fields that has a wanted type, looking into objects such as `location`."""
    fields = {key.lower(): value for key, value in record.items()}
    for name in names:
        value = fields.get(name)
        if isinstance(value, dict):
            value = _field(value, names, *kinds)
        if isinstance(value, kinds):
            return value
    return None


def _results(run: dict[str, Any], tool_run: ToolRun) -> Iterator[Hit]:
    for invocation in run.get("invocations", []):
        notes = invocation.get("toolExecutionNotifications", [])
        notes += invocation.get("toolConfigurationNotifications", [])
        errors = [note["message"].get("text", "") for note in notes if note.get("level") == "error"]
        if errors or invocation.get("executionSuccessful") is False:
            raise ValueError(f"it reports that the analysis failed. {' '.join(errors)}")
    for result in run["results"]:  # a run without them did not take place
        hidden = any(each.get("status") != "rejected" for each in result.get("suppressions") or [])
        if result.get("kind", "fail") != "fail" or result.get("baselineState") == "absent":
            continue
        if hidden and not tool_run.loop.sensor.count_suppressed:
            continue
        place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
        artifact = place.get("artifactLocation", {})
        if "uri" not in artifact and "index" in artifact:
            artifact = run["artifacts"][artifact["index"]]["location"]
        uri = artifact.get("uri", "")
        base = run.get("originalUriBaseIds", {}).get(artifact.get("uriBaseId"), {}).get("uri", "")
        whole = uri if uri.startswith(("file:", "/")) else base + uri
        path = (
            tool_run.path(unquote(urlsplit(whole).path if whole.startswith("file:") else whole))
            if uri
            else None
        )
        rule = result.get("ruleId") or result.get("rule", {}).get("id") or "command"
        line, column = (int(place.get("region", {}).get(key, 0)) for key in ("startLine", "startColumn"))
        message = str(result.get("message", {}).get("text", ""))
        yield Hit(path, max(line, 0) or None, str(rule), message, column=column)


def _located(hits: list[Hit], tool_run: ToolRun) -> Reading:
    """Paths from another folder would fall outside the scope, which would look like a clean result."""
    paths = dict.fromkeys(hit.path for hit in hits if hit.path)
    if paths and not any(map(tool_run.is_file, paths)):
        raise ValueError(f"it names no file of this repository, but {next(iter(paths))}")
    # A file that exists elsewhere, such as a library's, is plainly out of scope.
    absent = {path for path in paths if not os.path.isfile(tool_run.tree / path)}  # noqa: PTH113 - never raises
    lost = [f"{hit.path}:{hit.line}" if hit.line else str(hit.path) for hit in hits if hit.path in absent]
    return Reading(hits, tool_run.files, unplaced=lost)


def _figure(given: object) -> Number:
    value = float(str(given))
    if not math.isfinite(value):
        raise ValueError(f"{given} is not a number")
    return int(value) if value.is_integer() else value

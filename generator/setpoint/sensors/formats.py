"""Read what an arbitrary program printed. Each reader raises ValueError rather than guess at a zero."""

import json
import math
import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from setpoint.model.loop import Number
from setpoint.sensors.adapter import Hit, Reading
from setpoint.sensors.probe import Probe

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_PLACE = re.compile(r"(?::(\d+)(?::\d+)?(?=:|\s|$)|\((\d+)(?:,\s*\d+)?\))?[:\s]*(.*)")
_LEADING_RULE = re.compile(r"(?:(?:error|warning) )?([A-Z]{1,5}\d{3,5})\b")
_ALL_CLEAR = re.compile(
    r"(?i)\b(no|0|zero)( \w+)? (issue|error|problem|finding|warning|violation|match)"
    r"|\bpassed|^(ok|success|clean)\b"
)

_LISTS = ("findings", "results", "issues", "diagnostics", "violations", "problems", "messages", "items")
_PATHS = ("path", "file", "filename", "filepath", "file_path", "location", "pos")
_LINES = ("line", "row", "lineno", "line_number", "linenumber", "start_line", "start", "location", "pos")
_RULES = ("rule", "code", "ruleid", "rule_id", "check_id", "check", "fromlinter")
_MESSAGES = ("message", "text", "description", "msg", "title", "extra")


def lines(text: str, probe: Probe) -> Reading:
    """`path`, `path:line[:column]: message` or `path(line,column): message`. Other lines are chatter."""
    said = [line.removesuffix("\r") for line in _COLOUR.sub("", text).split("\n") if line.strip()]
    hits = [hit for line in said if (hit := _line(line, probe))]
    if said and not hits and not _ALL_CLEAR.search(said[-1]):
        raise ValueError("no line starts with the path of a file")
    return Reading(hits, probe.files)


def number(text: str, probe: Probe) -> Reading:
    words = _COLOUR.sub("", text).strip().split("\n")[-1].strip()
    if not re.fullmatch(r"[-+]?(\d{1,3}(,\d{3})+|\d+|(?=\.\d))(\.\d+)?([eE][-+]?\d+)?\s*%?", words):
        raise ValueError("the last line is not one number")
    return Reading([], probe.files, value=_figure(words.replace(",", "").rstrip("%")))


def records(text: str, probe: Probe) -> Reading:
    """A list of findings, one finding a line, or an object with such a list, a `value`, or both."""
    try:
        data = json.loads(text.lstrip("\ufeff"))
    except ValueError:
        data = [json.loads(line) for line in text.strip().split("\n")]
    if not isinstance(data, dict):
        return Reading(_located(list(_hits(data, probe)), probe), probe.files)
    if data.get("error") or data.get("errors") or data.get("status") in ("broken", "error"):
        raise ValueError(
            f"it reports an error: {data.get('error') or data.get('errors') or data.get('reason')}"
        )
    value = _figure(data["value"]) if "value" in data else None
    listed = _field(data, _LISTS, list)
    if listed is None and value is None and not _field(data, _PATHS, str):
        raise ValueError("the object has neither `findings` nor `value`")
    hits = list(_hits(data if listed is not None or value is None else [], probe))
    unmeasured = [probe.path(str(path)) for path in _field(data, ("unmeasured",), list) or []]
    return Reading(_located(hits, probe), probe.files, unmeasured, value)


def sarif(text: str, probe: Probe) -> Reading:
    try:
        runs = json.loads(text.lstrip("\ufeff"))["runs"]
        if not runs:
            raise ValueError("the log holds no run")
        hits = [hit for run in runs for hit in _results(run, probe)]
        driver = runs[0].get("tool", {}).get("driver", {})
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"a part is missing or misshapen: {error}") from None
    if driver.get("name"):
        probe.name, probe.version = driver["name"], driver.get("version") or driver.get("semanticVersion", "")
    return Reading(_located(hits, probe), probe.files)


def _line(line: str, probe: Probe) -> Hit | None:
    # A name may hold colons and spaces, so the file system says where it ends.
    if quoted := re.match(r'"((?:\\.|[^"\\])+)"', line):  # as git writes unusual names
        name = quoted[1].encode().decode("unicode_escape", "replace").encode("latin-1", "replace")
        line = os.fsdecode(name) + line[quoted.end() :]
    line = line.lstrip()
    for end in re.finditer(r"[:(\t]|\s*$", line[:1000]):
        path = probe.path(line[: end.start()])
        if _exists(path, probe) and (place := _PLACE.fullmatch(line[end.start() :].replace("\r", " "))):
            message, rule = place[3].strip()[:500], _LEADING_RULE.match(place[3])
            return Hit(path, int(place[1] or place[2] or 0) or None, rule[1] if rule else "command", message)
    return None


def _hits(data: Any, probe: Probe, within: str | None = None) -> Iterator[Hit]:
    if isinstance(data, list):
        for item in data:
            yield from _hits(item, probe, within)
    elif isinstance(data, str):
        yield _line(data, probe) or Hit(None, None, "command", data)
    elif not isinstance(data, dict):
        raise ValueError(f"{json.dumps(data)} is not a finding")
    else:
        path = _field(data, _PATHS, str) or within
        if (inner := _field(data, _LISTS, list)) is not None:
            yield from _hits(inner, probe, path)
            return
        line, rule = str(_field(data, _LINES, int, str)), _field(data, _RULES, str, int)
        message = _field(data, _MESSAGES, str)
        if not (path or message or rule):
            raise ValueError(f"{json.dumps(data)[:200]} has no `path`, `rule` or `message`")
        weight = _figure(data.get("weight") or 1)
        number = int(line) or None if path and line.isdecimal() else None
        yield Hit(probe.path(path) if path else None, number, str(rule or "command"), message or "", weight)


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


def _results(run: dict[str, Any], probe: Probe) -> Iterator[Hit]:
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
        if hidden and not probe.loop.sensor.count_suppressed:
            continue
        place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
        artifact = place.get("artifactLocation", {})
        if "uri" not in artifact and "index" in artifact:
            artifact = run["artifacts"][artifact["index"]]["location"]
        uri = artifact.get("uri", "")
        base = run.get("originalUriBaseIds", {}).get(artifact.get("uriBaseId"), {}).get("uri", "")
        whole = uri if uri.startswith(("file:", "/")) else base + uri
        path = (
            probe.path(unquote(urlsplit(whole).path if whole.startswith("file:") else whole)) if uri else None
        )
        rule = result.get("ruleId") or result.get("rule", {}).get("id") or "command"
        line = max(int(place.get("region", {}).get("startLine", 0)), 0)
        yield Hit(path, line or None, str(rule), str(result.get("message", {}).get("text", "")))


def _located(hits: list[Hit], probe: Probe) -> list[Hit]:
    """Paths from another folder would all fall outside the scope, which would look like a clean result."""
    paths = dict.fromkeys(hit.path for hit in hits if hit.path)
    if paths and not any(_exists(path, probe) for path in paths):
        raise ValueError(f"it names no file of this repository, but {next(iter(paths))}")
    return hits


def _exists(path: str, probe: Probe) -> bool:
    return not path.startswith("/") and os.path.isfile(f"{probe.tree}/{path}")  # noqa: PTH113 - never raises


def _figure(given: object) -> Number:
    value = float(str(given))
    if not math.isfinite(value):
        raise ValueError(f"{given} is not a number")
    return int(value) if value.is_integer() else value

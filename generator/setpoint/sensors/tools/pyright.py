"""Pyright. It prints a plausible report even when its config is bad or it has analysed nothing."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered
from setpoint.model.sensor_options import Linter
from setpoint.sensors.adapter import Broken, Hit, Reading, Traits, described, instrument, options
from setpoint.sensors.tool_run import ToolRun

# What pyright allows beyond JSON: comments and trailing commas. Strings are matched in order to be kept.
_BEYOND_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//.*|/\*(?s:.*?)\*/|,(?=(?:\s|//.*\n)*+[]}])')


class Diagnostic(msgspec.Struct):
    file: str
    severity: str
    message: str
    rule: str | None = None
    range: dict[str, dict[str, int]] = {}


class Summary(msgspec.Struct, rename="camel"):
    files_analyzed: int


class Report(msgspec.Struct, rename="camel"):
    general_diagnostics: list[Diagnostic]
    summary: Summary


def traits(loop: Loop) -> Traits:
    given = options(loop, Linter)
    return Traits(
        describe=described("pyright", given.select),
        tradeoff="Sees types across files, also in unannotated code, but needs the project's dependencies "
        "installed, and does not say what its config lets off.",
        instrument=instrument(loop, ("pyrightconfig*.json", "pyproject.toml"), *given.args),
    )


def read(tool_run: ToolRun) -> Reading:
    given, files = options(tool_run.loop, Linter), tool_run.sources(".py", ".pyi")
    tool_run.start()
    runs = [
        tool_run.run(*given.args, "--outputjson", *batch, codes=[0, 1]) for batch in tool_run.batches(files)
    ]
    reports = [tool_run.decode(done, Report) for done in runs]
    if not any(report.summary.files_analyzed for report in reports):
        raise tool_run.failed(runs[0], "analysed no file", "check `exclude` in its config against the scope")
    hits, unmeasured = [], set()
    for found in (each for report in reports for each in report.general_diagnostics):
        line = found.range.get("start", {}).get("line", 0) + 1
        hit = Hit(tool_run.path(found.file), line, found.rule or "", found.message.partition("\n")[0])
        if not found.rule and found.severity == "error":  # only syntax errors have no rule
            unmeasured.add(tool_run.path(found.file))
        elif (
            found.rule == "reportMissingImports"
            and found.severity == "error"
            and hit.rule not in given.select
        ):
            raise Broken.by_missing_import(hit)
        elif found.rule in given.select if given.select else found.rule and found.severity != "information":
            hits.append(hit)
    silent = set(files).difference(hit.path for hit in hits)
    return Reading(hits, files, unmeasured | _left_out(tool_run, sorted(silent)))


def _left_out(tool_run: ToolRun, files: list[str]) -> set[str]:
    """What the config's `exclude` and `ignore` cover. Pyright passes over these files without a word."""
    for folder in (
        each for each in (tool_run.cwd, *tool_run.cwd.parents) if each.is_relative_to(tool_run.tree)
    ):
        for name in ("pyrightconfig.json", "pyproject.toml"):
            with suppress(OSError, LookupError, ValueError, TypeError):
                settings = _settings(folder / name)
                globs = [*settings.get("exclude", []), *settings.get("ignore", [])]
                return covered([f"/{tool_run.path(f'{folder}/{glob}')}" for glob in globs], files)
    return set()


def _settings(path: Path) -> dict[str, Any]:
    text = path.read_text("utf-8-sig")
    if path.suffix == ".toml":
        return dict(tomllib.loads(text)["tool"]["pyright"])
    return msgspec.json.decode(_BEYOND_JSON.sub(r"\1", text), type=dict[str, Any])

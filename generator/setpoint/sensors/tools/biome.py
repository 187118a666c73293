"""Biome. Findings, a bad config and a disabled linter all exit 1; only the report tells them apart."""

import re

import msgspec

from setpoint.model.loop import Loop
from setpoint.model.sensor_options import Linter
from setpoint.sensors.adapter import (
    JAVASCRIPT,
    TYPESCRIPT,
    Hit,
    Reading,
    Traits,
    by_place,
    described,
    instrument,
    options,
)
from setpoint.sensors.tool_run import ToolRun

_CONFIGS = ("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc", "*.grit")
_SUFFIXES = (*JAVASCRIPT, *TYPESCRIPT, ".vue", ".svelte", ".astro", ".css", ".graphql")


class Location(msgspec.Struct):
    path: str = ""
    start: dict[str, int] = {}


class Diagnostic(msgspec.Struct):
    message: str
    severity: str
    category: str = ""
    location: Location = msgspec.field(default_factory=Location)


class Report(msgspec.Struct):
    diagnostics: list[Diagnostic]


def traits(loop: Loop) -> Traits:
    given = options(loop, Linter)
    return Traits(
        describe=described("Biome", given.select),
        tradeoff="Very fast, with the project's own config, but its JSON report is experimental, "
        "so pin its version.",
        instrument=instrument(loop, _CONFIGS, *given.args),
    )


def read(tool_run: ToolRun) -> Reading:
    given, files = options(tool_run.loop, Linter), tool_run.sources(*_SUFFIXES)
    tool_run.start()
    report = tool_run.scratch / "biome.json"
    flags = ["lint", *given.args, *(f"--only={rule.removeprefix('lint/')}" for rule in given.select)]
    flags += ["--max-diagnostics=none", "--no-errors-on-unmatched", "--vcs-use-ignore-file=false"]
    # Only the verbose summary names the files that the config let through.
    flags += [
        "--reporter=json",
        f"--reporter-file={report}",
        "--reporter=summary",
        "--verbose",
        "--colors=off",
    ]
    hits, processed, unreadable = [], set[str](), set[str]()
    for batch in tool_run.batches(files):
        done = tool_run.run(*flags, *batch, codes=[0, 1])
        diagnostics = tool_run.decode(done, Report, report).diagnostics
        if done.code and not diagnostics:
            raise tool_run.failed(done)
        listed = (done.out + done.err).partition("Files processed:")[2].partition("━")[0]
        processed.update(map(tool_run.path, re.findall(r"(?m)^\s+- (.+)$", listed)))
        for found in diagnostics:
            path, line = tool_run.path(found.location.path), found.location.start.get("line") or None
            if found.category.startswith(("lint/", "plugin")):
                hits.append(Hit(path, line, found.category.removeprefix("lint/"), found.message))
            elif found.category in ("parse", "lint") or found.category.startswith(
                ("fs/", "files/", "internal")
            ):
                unreadable.add(path)
            elif found.severity in ("error", "fatal") and not found.category.startswith("suppressions/"):
                raise tool_run.failed(done, f"reported {found.category} in {path}: {found.message}")
    return Reading(by_place(hits), files, (set(files) - processed) | unreadable)

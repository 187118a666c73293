"""Semgrep. It exits 0 after a syntax error or with no files; only `errors` and `paths` show either."""

from pathlib import PurePosixPath

import msgspec

from setpoint.model.loop import Loop
from setpoint.model.path_patterns import literal
from setpoint.model.sensor_options import Structural
from setpoint.sensors.adapter import (
    Hit,
    NoFiles,
    Reading,
    Traits,
    Unparsed,
    by_place,
    described,
    instrument,
    options,
)
from setpoint.sensors.tool_run import ToolRun
from setpoint.system.process import Finished

_CONFIGS = (".semgrep.yml", ".semgrep.yaml", ".semgrep/", ".semgrepignore")


class Extra(msgspec.Struct):
    message: str


class Result(msgspec.Struct):
    check_id: str
    path: str
    start: dict[str, int]
    extra: Extra


class Span(msgspec.Struct):
    start: dict[str, int]
    end: dict[str, int]

    @property
    def unparsed(self) -> Unparsed:
        lines = range(self.start["line"], self.end["line"] + 1)
        return Unparsed(lines, self.end.get("offset", 0) - self.start.get("offset", 0))


class Error(msgspec.Struct):
    level: str
    message: str = ""
    path: str = ""
    type: str | list[object] = ""
    spans: list[Span] = []


class Paths(msgspec.Struct):
    scanned: list[str]


class Report(msgspec.Struct):
    version: str
    results: list[Result]
    errors: list[Error]
    paths: Paths


def traits(loop: Loop) -> Traits:
    given = options(loop, Structural)
    cwd = loop.sensor.run.cwd if loop.sensor.run else "."
    rules = tuple(literal(str(PurePosixPath(cwd, path))) for path in given.rules)  # files or folders
    return Traits(
        describe=f"code shaped like {given.pattern.strip()}"
        if given.pattern
        else described("Semgrep", given.select),
        tradeoff="Understands imports, constants and data flow within a file, but is slow to start, "
        "and rules from its registry change under you: keep them in the repository.",
        per_file=True,
        instrument=instrument(loop, (*_CONFIGS, *rules), *given.args),
    )


def read(tool_run: ToolRun) -> Reading:
    given = options(tool_run.loop, Structural)
    flags = ["scan", *given.args, "--json", "--quiet", "--metrics=off", "--disable-version-check"]
    flags += ["--no-autofix", "--no-rewrite-rule-ids", "--max-target-bytes=0"]
    flags += ["--disable-nosem"] * tool_run.loop.sensor.count_suppressed
    flags += [f"--config={rules}" for rules in given.rules or [_rule_file(tool_run, given)]]
    hits, scanned, unmeasured = [], set[str](), set[str]()
    unparsed: dict[str, list[Unparsed]] = {}
    # Files that are named are scanned whatever .semgrepignore and its defaults, such as tests/, say.
    for batch in tool_run.batches(tool_run.files):
        done = tool_run.run(*flags, *batch)
        report = tool_run.decode(done, Report)
        tool_run.version = report.version  # asking for it would take as long as a scan
        faults = [error.message for error in report.errors if not error.path and error.level == "error"]
        if faults or done.code not in (0, 1):
            raise tool_run.failed(Finished(done.code, "\n".join(faults).encode(), done.stderr))
        scanned.update(map(tool_run.path, report.paths.scanned))
        for error in report.errors:
            if error.spans and "PartialParsing" in error.type:
                unparsed.setdefault(tool_run.path(error.path), []).extend(
                    span.unparsed for span in error.spans
                )
            elif error.path:
                unmeasured.add(tool_run.path(error.path))
        for result in report.results:
            if not given.select or result.check_id in given.select:
                hits.append(
                    Hit(
                        tool_run.path(result.path),
                        result.start["line"],
                        result.check_id,
                        result.extra.message,
                    )
                )
    if not scanned:
        raise NoFiles(
            "no Semgrep rule applies to any file in scope", "check the rules' language against `scope`"
        )
    return Reading(by_place(hits), scanned, unmeasured, unparsed=unparsed)


def _rule_file(tool_run: ToolRun, given: Structural) -> str:
    message = f"Code shaped like {given.pattern.strip()}"
    rule = {"id": "semgrep", "pattern": given.pattern, "languages": given.language, "message": message}
    path = tool_run.scratch / "rule.yml"
    path.write_bytes(msgspec.json.encode({"rules": [rule | {"severity": "WARNING"}]}))
    return str(path)

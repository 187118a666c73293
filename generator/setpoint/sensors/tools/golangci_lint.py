"""golangci-lint. By default it caps what it reports, and a compile error replaces all other findings."""

import re

import msgspec

from setpoint.model.loop import Loop
from setpoint.model.sensor_options import Linter
from setpoint.sensors.adapter import Broken, Hit, Reading, Traits, by_place, described, instrument, options
from setpoint.sensors.tool_run import ToolRun

_UNCAPPED = ("--max-same-issues=0", "--max-issues-per-linter=0", "--uniq-by-line=false")
_OLD_AND_NEW = ("--new=false", "--new-from-rev=", "--new-from-merge-base=", "--new-from-patch=")
_GENERATED = re.compile(rb"(?m)^// Code generated .* DO NOT EDIT\.\r?$")
_BUILT_FILES = (
    "{{$d := .Dir}}{{range .GoFiles}}{{$d}}/{{.}}\n{{end}}{{range .CgoFiles}}{{$d}}/{{.}}\n{{end}}"
    "{{range .TestGoFiles}}{{$d}}/{{.}}\n{{end}}{{range .XTestGoFiles}}{{$d}}/{{.}}\n{{end}}"
)


class Position(msgspec.Struct, rename="pascal"):
    filename: str
    line: int


class Issue(msgspec.Struct, rename="pascal"):
    from_linter: str
    text: str
    pos: Position


class Report(msgspec.Struct, rename="pascal"):
    issues: list[Issue] | None


def traits(loop: Loop) -> Traits:
    given = options(loop, Linter)
    return Traits(
        describe=described("golangci-lint", given.select),
        tradeoff="Many Go linters with full type information, but the module must compile, and it sees one "
        "module and one set of build tags.",
        instrument=instrument(loop, (".golangci.*", ".custom-gcl.*", "go.work"), *given.args),
    )


def read(tool_run: ToolRun) -> Reading:
    given, files = options(tool_run.loop, Linter), tool_run.sources(".go")
    tool_run.start()
    report = tool_run.scratch / "golangci.json"
    # Its cache would replay the paths of another checkout that had the same content.
    tool_run.env["GOLANGCI_LINT_CACHE"] = f"{tool_run.scratch}/cache"
    flags = [*given.args, *(f"--enable-only={linter}" for linter in given.select), *_UNCAPPED, *_OLD_AND_NEW]
    flags += ["--fix=false", "--allow-parallel-runners", "--issues-exit-code=0", "--show-stats=false"]
    flags += ["--path-mode=abs", f"--output.json.path={report}", "--output.text.path=stdout"]
    done = tool_run.run("run", *flags, "./...", codes=[0])
    issues = tool_run.decode(done, Report, report).issues or []
    hits = [Hit(tool_run.path(i.pos.filename), i.pos.line or None, i.from_linter, i.text) for i in issues]
    if error := next((hit for hit in hits if hit.rule == "typecheck"), None):
        raise Broken(
            f"the module does not compile, which hides its findings: {error.path}: {error.message[:500]}",
            "fix the code, or download the modules that it needs in `setup`",
        )
    built = tool_run.run("list", "-e", "-f", _BUILT_FILES, "./...", program="go", codes=[0]).out.splitlines()
    # A file without findings may have been skipped: for its build tags, its module or its header.
    silent = set(files).difference(hit.path for hit in hits)
    generated = {path for path in silent if _GENERATED.search(tool_run.contents(path))}
    return Reading(by_place(hits), files, silent.difference(map(tool_run.path, built)) | generated)

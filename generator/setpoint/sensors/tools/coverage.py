"""Line coverage of the scope, in percent, with a target for each file that has lines which never ran."""

import math
from itertools import groupby
from pathlib import Path, PurePosixPath

from setpoint.model.loop import Loop
from setpoint.model.sensor_options import Coverage
from setpoint.sensors import coverage_reports
from setpoint.sensors.adapter import Broken, Hit, Reading, Traits, instrument, options
from setpoint.sensors.coverage_reports import Piece
from setpoint.sensors.tool_run import ToolRun
from setpoint.system.process import Finished
from setpoint.text.words import count, some

_CONFIGS = (
    ".coveragerc", ".coveragerc.toml", "pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "package.json",
    ".nycrc*", "nyc.config.*", ".c8rc*", "jest.config.*", "vitest.config.*", "tarpaulin.toml", ".simplecov",
)  # fmt: skip


def traits(loop: Loop) -> Traits:
    return Traits(
        describe="line coverage, in percent",
        tradeoff="Shows exactly which lines no test runs, but runs the whole suite each time, "
        "and cannot tell whether a test asserts anything.",
        executes_code=True,
        instrument=instrument(loop, _CONFIGS),
    )


def read(tool_run: ToolRun) -> Reading:
    named = options(tool_run.loop, Coverage).report
    report = tool_run.cwd / named if named else tool_run.scratch / "report"
    stale = _stamp(report)
    tool_run.env["SETPOINT_REPORT"] = str(report)
    # coverage.py's data file is not the report, and has no business in the tree.
    tool_run.env["COVERAGE_FILE"] = f"{tool_run.scratch}/.coverage"
    done = _test(tool_run) if tool_run.loop.sensor.run else _test_with_pytest(tool_run, report)
    if _stamp(report) == stale:
        help = 'make `sensor.run` write to `sensor.with.report`, or without one to "$SETPOINT_REPORT"'
        raise tool_run.failed(done, f"wrote no new report{f' to {named}' if named else ''}", help)
    try:
        reported = coverage_reports.parse(report.read_bytes(), tool_run)
    except ValueError as error:
        raise Broken(f"the coverage report cannot be read: {error}", "fix `sensor.run`") from None
    covered = {path: reported[path] for path in tool_run.files if path in reported}
    pieces = [(piece.size, ran) for file in covered.values() for piece, ran in file.items()]
    if not pieces:
        raise Broken(
            f"the coverage report holds no line of the scope; it names {some(list(reported)) or 'no file'}",
            "set `scope.measure` to the code under test, and `sensor.run.cwd` to where those paths start",
        )
    # Tools leave out files that no test loaded, which flatters the figure.
    files = tool_run.sources(*{PurePosixPath(path).suffix or path for path in covered})
    files = [path for path in files if not path.endswith("_test.go")]  # Go keeps tests beside the code
    hits = [_target(path, file) for path, file in covered.items() if not all(file.values())]
    run, total = sum(size for size, ran in pieces if ran), sum(size for size, _ in pieces)
    percent = math.floor(10_000 * run / total) / 100  # never rounded up to the set point
    return Reading(hits, files, set(files).difference(covered), percent)


def _test(tool_run: ToolRun, *args: str) -> Finished:
    done = tool_run.run(*args)
    if done.code:
        help = "make the tests pass; a report from failed or absent tests means nothing"
        raise Broken(f"the coverage run failed with exit code {done.code}:\n{done.tail(15)}", help)
    return done


def _test_with_pytest(tool_run: ToolRun, report: Path) -> Finished:
    # Each folder is named, because coverage.py finds files that were never imported only in packages.
    folders = dict.fromkeys(str(PurePosixPath(path).parent) for path in tool_run.sources(".py"))
    tool_run.start("python -m coverage")
    _test(
        tool_run,
        "run",
        f"--source={','.join(map(tool_run.word, folders))}",
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
    )
    tool_run.run(
        "combine", "--append"
    )  # a config may ask for a data file per process; if not, this fails idly
    return tool_run.run("json", "--ignore-errors", "--fail-under=0", "-o", str(report), codes=[0])


def _stamp(report: Path) -> int | None:
    return report.stat().st_ctime_ns if report.is_file() else None


def _target(path: str, pieces: dict[Piece, bool]) -> Hit:
    runs = [list(run) for ran, run in groupby(sorted(pieces), pieces.__getitem__) if not ran]
    spans = ["-".join(map(str, dict.fromkeys([run[0].first, run[-1].last]))) for run in runs]
    missed = sum(piece.size for run in runs for piece in run)
    amount = count(missed, "line" if runs[0][0].statements is None else "statement")
    return Hit(path, None, "coverage", f"{amount} not covered: {some(spans, 30)}", missed)

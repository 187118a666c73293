"""Any shell line that prints findings or a number."""

import os
import re

from setpoint.model.loop import Loop
from setpoint.model.path_patterns import literal
from setpoint.model.sensor_options import CommandOutput
from setpoint.sensors import formats
from setpoint.sensors.adapter import Reading, Traits, named_files, options
from setpoint.sensors.tool_run import ToolRun
from setpoint.system.process import Finished

_READERS = {
    "lines": formats.lines,
    "json": formats.records,
    "sarif": formats.sarif,
    "checkstyle": formats.checkstyle,
    "number": formats.number,
}
_SHAPES = {
    "lines": "`path:line: message` for each finding",
    "json": 'a list like `[{"path": "a.py", "line": 1, "rule": "x", "message": "..."}]`',
    "sarif": "a SARIF 2.1 log",
    "checkstyle": "a Checkstyle XML report",
    "number": "one number",
}
_SEARCHES = re.compile(r"\b([ef]?grep|rg|ag|ack|ast-grep|sg)\b")
_STREAMS = re.compile(r"--json=stream|json-?l(ines)?\b")  # an object a line, so nothing when all is well
_CRASHED = re.compile(
    r"(?m)^Traceback \(most recent call last\)|^[ \t]+at .+:\d+:\d+\)?$|^panic: |panicked at"
)
_COMPLAINED = re.compile(r"(?im)not found$|no such file|permission denied|^(\S+: )?(fatal|error)\b")
_RUNNERS = {
    "make": ("Makefile", "makefile", "GNUmakefile", "*.mk"),
    "just": ("justfile", "Justfile"),
    "npm|pnpm|yarn|bun": ("package.json",),
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
}
_STARTS_A_SCRIPT = (
    r"""(?:^|[;|&(\n]|\b(?:\w*sh|python[\d.]*|node|tsx|ruby|perl|run|source)\b(?:\s+-\S+)*)\s*["']?"""
)


def traits(loop: Loop) -> Traits:
    line = loop.sensor.run.run if loop.sensor.run else ""
    runners = [
        name for word, names in _RUNNERS.items() if re.search(rf"\b({word})\b", line) for name in names
    ]
    is_number = options(loop, CommandOutput).format == "number"
    return Traits(
        describe=f"{'the number' if is_number else 'findings'} printed by a command",
        tradeoff="Measures anything that a program can print, but only the command knows which files it "
        "really read, so it must fail when it cannot measure.",
        executes_code=True,
        any_order=True,
        instrument=(*runners, *map(literal, _scripts(loop, line))),
    )


def read(tool_run: ToolRun) -> Reading:
    given = options(tool_run.loop, CommandOutput)
    done = tool_run.run()
    # Searches exit 1 when they match nothing, and xargs turns that into 123.
    searched = done.code in (1, 123) and not done.stderr.strip() and _is_search(tool_run)
    believed = done.code in (0, *given.exit_codes) or (searched and not given.exit_codes)
    help = "fix the command; if it has measured with this code, list it in `sensor.with.exit_codes`"
    if not believed and (done.code != 1 or given.exit_codes):
        raise tool_run.failed(done, help=help)
    if _CRASHED.search(done.err):
        raise tool_run.failed(done, "crashed", "fix the command")
    reading = _parse(done, given.format, tool_run) if believed or done.stdout.strip() else None
    # Linters exit 1 when they have findings. Without any, that code is a failure.
    if not reading or not (believed or reading.hits):
        raise tool_run.failed(done, help=help)
    if not reading.hits and not reading.value and _COMPLAINED.search(done.err):
        raise tool_run.failed(done, "found nothing, and reported an error", "fix the command")
    return reading


def _parse(done: Finished, format: str, tool_run: ToolRun) -> Reading:
    if format == "json" and not done.stdout.strip() and _STREAMS.search(tool_run.command.run):
        return Reading([], tool_run.files)
    try:
        return _READERS[format](os.fsdecode(done.stdout) if format == "lines" else done.out, tool_run)
    except (ValueError, RecursionError) as error:
        help = f"print {_SHAPES[format]}, with paths from its cwd; or change `sensor.with.format`"
        raise tool_run.failed(done, f"printed nothing that reads as {format} ({error})", help) from None


def _is_search(tool_run: ToolRun) -> bool:
    scripts = [tool_run.tree / path for path in _scripts(tool_run.loop, tool_run.command.run)]
    texts = [tool_run.command.run, *(path.read_text(errors="replace") for path in scripts if path.is_file())]
    return any(map(_SEARCHES.search, texts))


def _scripts(loop: Loop, line: str) -> list[str]:
    """The named files that do the measuring. One in scope is only measured, unless the line starts it."""
    return [
        path
        for path in named_files(loop)
        if not loop.counted([path])
        or re.search(_STARTS_A_SCRIPT + r"[\w./-]*" + re.escape(path.rpartition("/")[2]), line)
    ]

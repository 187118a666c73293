"""Show a design at work before any of it is written."""

import shutil
from collections.abc import Sequence

from msgspec.structs import replace

from setpoint.control.pick import first_batch
from setpoint.interview import screen
from setpoint.interview.bench import Bench
from setpoint.model.loop import Design, Loop
from setpoint.model.measurement import Finding, Measurement, Selection
from setpoint.model.typed_yaml import decode_text
from setpoint.presets.launchers import is_fetched
from setpoint.render.contents import user_files
from setpoint.system.files import write_whole
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_folder
from setpoint.text.words import count, figure, some

_SHOWN = 5


def trial(bench: Bench, design: Design) -> None:
    """Run the sensor once, and show what it finds."""
    if measured := _measured(bench, design):
        screen.row("Trial run", _reading(measured))
        _show(measured.findings, bench, design)


def rehearse(bench: Bench, design: Design) -> bool:
    """The sensor twice, then the first batch. Returns whether there is one."""
    screen.heading("Rehearsal")
    if not (first := _measured(bench, design)) or not (second := _measured(bench, design, afresh=True)):
        return False
    screen.row("Sensor", _reading(first))
    if (first.value, first.findings) == (second.value, second.findings):
        screen.row("Once more", "the same, so the sensor is stable")
    else:
        screen.row("Once more", _reading(second))
        screen.warn(
            "the sensor gave two results for the same code, so it cannot prove progress\n"
            "help: make it repeatable"
        )
    if first.unmeasured:
        screen.row("Unmeasured", some(first.unmeasured))
    batch = _first_batch(bench.loop(design), bench.repo, first)
    screen.row("First batch", batch.reason)
    _show(batch.targets, bench, design)
    return bool(batch.targets)


def _measured(bench: Bench, design: Design, afresh: bool = False) -> Measurement | None:
    measured = bench.measure(design, afresh)
    if measured is None:
        why = "it would call the agent" if design.sensor.kind == "agent" else "that needs your consent"
        screen.note(f"The sensor was not run: {why}.")
    elif measured.status == "broken":
        screen.warn(f"the sensor could not measure: {measured.reason}")
        if is_fetched(design) and not shutil.which("uvx"):
            screen.note(
                "This machine lacks uv, which fetches the tool: `pip install uv`. The workflow has it."
            )
        return None
    return measured


def _show(findings: Sequence[Finding], bench: Bench, design: Design) -> None:
    """A preset's findings all have one message, so their code says more."""
    rows = []
    for finding in findings[:_SHOWN]:
        text = finding.message
        if finding.path and finding.line and design.sensor.kind in ("ruff", "ast-grep"):
            lines = decode_text((bench.tree.path / finding.path).read_bytes()).split("\n")
            text = "".join(lines[finding.line - 1 : finding.line])
        rows.append((finding.place, text))
    screen.places(rows, len(findings) - len(rows))


def _reading(measured: Measurement) -> str:
    files = {finding.path for finding in measured.findings if finding.path}
    amount = count(len(measured.findings), "finding") if measured.is_count else figure(measured.value)
    where = f" in {count(len(files), 'file')}" if files and measured.is_count else ""
    return amount + where + (f" ({measured.tool})" if measured.tool else "")


def _first_batch(loop: Loop, repo: Repo, measured: Measurement) -> Selection:
    """Through the controller script and the memory file that the loop will have."""
    with scratch_folder() as root:
        fresh = user_files(loop)
        for path in (loop.script_path("controller"), loop.memory_path):
            own = loop.root / path
            write_whole(root / path, own.read_bytes() if own.is_file() else fresh[path])
        return first_batch(replace(loop, root=root), repo, measured)

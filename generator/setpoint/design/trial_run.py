"""Show a design at work before any of it is written."""

import shutil
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from setpoint.config.typed_yaml import decode_text
from setpoint.design import output
from setpoint.design.trial_tree import TrialTree
from setpoint.first_run.report import Report, Step
from setpoint.first_run.trial import FirstRun, Unwritten
from setpoint.model.design import Design
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.sensor_kinds import kind_of
from setpoint.model.sensor_noise import is_noise
from setpoint.presets.tool_commands import is_fetched
from setpoint.render import Problem
from setpoint.system.git import Repo
from setpoint.text.markdown import one_line
from setpoint.text.words import count, figure, some

_SHOWN = 5
_LABELS = {"passed": ("Passes", "green"), "skipped": ("Not run", "yellow"), "slow": ("Too slow", "red")}


def trial(trial_tree: TrialTree, design: Design) -> None:
    """Run the sensor once, and show what it finds."""
    measured = trial_tree.measure(design)
    if measured is None:
        why = (
            "it would call the agent" if kind_of(design.sensor).runs == "agent" else "that needs your consent"
        )
        output.note(f"The sensor was not run: {why}.")
    elif measured.status == "broken":
        output.warn(f"the sensor could not measure: {measured.reason}")
        _note_missing_uv(design)
    else:
        output.row("Result", _reading(measured))
        _show(measured.findings, trial_tree.tree(design), design)


def try_design(trial_tree: TrialTree, design: Design, unwritten: Unwritten) -> Report:
    """What `check --run` does, and the sensor a second time."""
    loop, run = trial_tree.loop(design), trial_tree.first_run(design, unwritten)
    report = run.prove(loop, with_checks=trial_tree.may_check)
    unstable = []
    for step in report.steps:
        if step.stage == "sensor" and report.measured:
            output.row("Sensor", _reading(report.measured))
            unstable = _once_more(run, loop, report.measured, trial_tree.earlier(design))
            if report.measured.unmeasured:
                output.row("Unmeasured", some(report.measured.unmeasured))
            if hidden := report.measured.ignored:
                output.row("Not counted", f"{count(hidden, 'finding')} that the tool's config hides")
        elif step.stage == "controller" and report.batch:
            output.row("First batch", report.batch.reason)
            _show(report.batch.targets, run.tree, design)
        else:
            show_step(step)
    if any(step.stage == "sensor" and step.failed for step in report.steps):
        _note_missing_uv(design)
    return replace(report, problems=[*report.problems, *unstable])


def show_step(step: Step) -> None:
    label, style = _LABELS.get(step.outcome, ("Fails", "red"))
    output.row(label, step.name if step.stage in ("setup", "check") else step.subject, style)
    for line in step.output.splitlines()[-8:]:
        output.note("  " + one_line(line, output.width() - 6))


def _once_more(run: FirstRun, loop: Loop, first: Measurement, earlier: Measurement | None) -> list[Problem]:
    second = earlier if earlier and agree(first, earlier) else run.sense(loop, afresh=True)[1]
    if second and agree(first, second):
        output.row("Once more", "the same, so the sensor is stable")
        return []
    if second and is_noise(loop.sensor, first.value or 0, second.value or 0):
        output.row("Once more", f"{_reading(second)}, which is within `sensor.min_change`")
        return []
    output.row("Once more", _reading(second) if second else "it could not measure", "red")
    message = "the sensor gave two results for the same code, so it cannot prove progress"
    help = "make it repeatable" + ", or set `sensor.repeats` and `sensor.min_change`" * (not first.is_count)
    return [Problem(loop.config_path, message, help)]


def agree(one: Measurement, other: Measurement) -> bool:
    """In whatever order the tool lists its findings."""
    first, second = (Counter((f.path, f.line, f.rule, f.message) for f in m.findings) for m in (one, other))
    return (one.value, first) == (other.value, second)


def _note_missing_uv(design: Design) -> None:
    if is_fetched(design) and not shutil.which("uvx"):
        output.note("This machine lacks uv, which fetches the tool: `pip install uv`. The workflow has it.")


def described(findings: Sequence[Finding], tree: Repo, design: Design) -> list[tuple[str, str]]:
    """Each place and what is there. A preset's findings all have one message, so their code says more."""
    rows = []
    for finding in findings:
        text = finding.message
        if finding.path and finding.line and kind_of(design.sensor).gets_sample:
            lines = decode_text((tree.path / finding.path).read_bytes()).split("\n")
            text = "".join(lines[finding.line - 1 : finding.line])
        rows.append((finding.place, text))
    return rows


def _show(findings: Sequence[Finding], tree: Repo, design: Design) -> None:
    output.places(described(findings[:_SHOWN], tree, design), len(findings[_SHOWN:]))


def _reading(measured: Measurement) -> str:
    files = {finding.path for finding in measured.findings if finding.path}
    amount = count(len(measured.findings), "finding") if measured.is_count else figure(measured.value)
    where = f" in {count(len(files), 'file')}" if files and measured.is_count else ""
    return amount + where + (f" ({measured.tool})" if measured.tool else "")

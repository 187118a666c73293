"""Measure a repository for its pull request. None of its code runs without consent."""

import os
import shlex
import shutil
from pathlib import Path

from msgspec.structs import replace

from setpoint import sensors
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import OutsideError
from setpoint.model.design import Command, Number, Sensor
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement, Uncounted
from setpoint.model.sensor_kinds import kind_of
from setpoint.model.value import Value
from setpoint.system.process import project_environment
from setpoint.text.markdown import one_line
from setpoint.text.words import count, figure


class Count(Value, frozen=True):
    value: Number | None
    """None unless the loop's own sensor measured it."""
    text: str
    """Such as `12 findings`."""
    uncounted: Uncounted = Uncounted()


def counted(loop: Loop, trial_tree: TrialTree, estimate: str) -> Count:
    """`estimate` is the preset's regular expression for likely findings. Raises if a trial breaks."""
    measured = trial_tree.measure(loop) or _with_our_ruff(loop)
    if measured and measured.value is not None:
        text = (
            count(int(measured.value), "finding")
            if measured.is_count
            else f"a value of {figure(measured.value)}"
        )
        return Count(measured.value, text, measured.uncounted)
    if measured:
        cause, _, help = (measured.reason or "").partition("\nhelp: ")
        if trial_tree.consent:
            raise OutsideError(f"the sensor is broken: {cause}", help or "fix the preset, or the repository")
        why = one_line(cause, 200).rstrip(".")
    elif kind_of(loop.sensor).runs == "agent":
        why = "that takes an agent"
    else:
        why = "that would run the repository's code, which takes --run"
    search = replace(loop, sensor=Sensor("regex", {"pattern": estimate}))
    if estimate and (likely := sensors.measure(search, loop.root)).value is not None:
        return Count(
            None, f"about {count(len(likely.findings), 'finding')} by a text search; not measured: {why}"
        )
    return Count(None, f"not measured: {why}")


def _with_our_ruff(loop: Loop) -> Measurement | None:
    """Alone among the tools, ruff loads no code, whatever its config says."""
    if loop.sensor.kind != "ruff" or not (program := shutil.which("ruff")):
        return None
    command = replace(loop.sensor.run or Command(""), run=shlex.quote(str(Path(program).absolute())), env={})
    search_path = project_environment(loop, loop.root, command)["PATH"].split(os.pathsep)
    if any((loop.root / folder).is_relative_to(loop.root) for folder in search_path):
        return None  # such as a committed .venv/bin, which may hold a `bash`
    return sensors.measure(replace(loop, sensor=replace(loop.sensor, run=command)), loop.root)

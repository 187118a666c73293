"""Scratch copies of HEAD in which designs are tried, so that nothing touches the user's checkout."""

from contextlib import ExitStack, nullcontext, suppress

import msgspec
from msgspec.structs import replace

from setpoint import sensors
from setpoint.config.load import loop_from_design
from setpoint.design import output
from setpoint.errors import UsageError
from setpoint.first_run.report import Step, problem
from setpoint.first_run.trial import FirstRun, Unwritten
from setpoint.model.design import Command, Design
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.model.path_patterns import literal
from setpoint.model.sensor_kinds import kind_of
from setpoint.presets.tool_commands import needs_setup
from setpoint.sensors.noise import Noise, measure_noise
from setpoint.sensors.tree_copy import tree_copy
from setpoint.system.git import Repo


class TrialTree(ExitStack):
    """Runs none of the repository's tools or commands until `consent` is set. Nothing is done twice."""

    def __init__(self, repo: Repo, consent: bool = False) -> None:
        super().__init__()
        self.repo = repo
        self.consent = consent
        self.may_check = True
        """False if the user allowed the setup and the sensor, but not the validation commands."""
        self.notes: list[str] = []
        """What was learnt about the checks, to be said again at the end."""
        self._runs: dict[bytes, FirstRun] = {}
        self._measured: dict[bytes, Measurement] = {}
        self._noise: dict[bytes, Noise | None] = {}

    def loop(self, design: Design) -> Loop:
        return loop_from_design(design, self.repo.path)

    def first_run(self, design: Design, unwritten: Unwritten) -> FirstRun:
        """The copy that has this design's `setup`, holding the files that the design would have."""
        run = self._run(design.setup)
        run.hold(self.loop(design), unwritten)
        return run

    def tree(self, design: Design) -> Repo:
        """Where its sensor runs."""
        return self._sensors_run(design).tree

    def measure(self, design: Design) -> Measurement | None:
        """None if that would take consent, or an agent's time."""
        runs = kind_of(design.sensor).runs
        if runs == "agent" or not (self.consent or runs == "nothing"):
            return None
        if (key := _sensing(design)) not in self._measured:
            self._measured[key] = self._measure(design)
        return self._measured[key]

    def measure_again(self, design: Design) -> Measurement:
        """For a design that `measure` has measured, as are the next two."""
        return self._measure(design)

    def noise(self, design: Design) -> Noise | None:
        if (key := _sensing(design)) not in self._noise:
            self._noise[key] = measure_noise(lambda: self._measure(design))
        return self._noise[key]

    def measure_file(self, design: Design, path: str, text: str) -> Measurement:
        """Of that file alone, whatever the scope, in a copy that is thrown away."""
        loop = replace(self.loop(design), only=(path,))
        counted = (*(design.scope.measure or design.scope.change), literal(path))
        spared = {key: (*getattr(design.scope, key), f"!{literal(path)}") for key in ("exclude", "also")}
        loop = replace(loop, scope=replace(design.scope, measure=counted, **spared))
        with tree_copy(self.tree(design).path, {path: text.encode(errors="replace")}) as copy:
            return sensors.measure(loop, copy)

    def earlier(self, design: Design) -> Measurement | None:
        """What `measure` has already found."""
        return self._measured.get(_sensing(design))

    def lacks_setup(self, design: Design) -> Step | None:
        """Runs the setup if the sensor needs it, and returns that step unless it passed."""
        if not (design.setup and needs_setup(design)):
            return None
        loop, run = self.loop(design), self._run(design.setup)
        if not run.is_set_up:
            with suppress(UsageError):  # such as a name in use, which the user may yet change
                run.hold(loop, Unwritten())
        step = run.set_up(loop)
        return None if step.outcome == "passed" else step

    def _measure(self, design: Design) -> Measurement:
        loop, run = self.loop(design), self._sensors_run(design)
        if step := self.lacks_setup(design):
            return Measurement.broken(problem(loop, step).message if step.failed else step.detail)
        tidily = nullcontext() if kind_of(design.sensor).runs == "nothing" else run.measuring()
        with output.busy(f"Measuring {sensors.traits(loop).describe}"), tidily:
            return sensors.measure(loop, run.tree.path)

    def _sensors_run(self, design: Design) -> FirstRun:
        return self._run(design.setup if self.consent and needs_setup(design) else ())

    def _run(self, setup: tuple[Command, ...]) -> FirstRun:
        """A copy for each `setup`, so that no design works only thanks to what another one installed."""
        if (key := msgspec.json.encode(setup)) not in self._runs:
            self._runs[key] = self.enter_context(FirstRun(self.repo))
        return self._runs[key]


def _sensing(design: Design) -> bytes:
    """All that a measurement depends on. A sample only confirms a zero."""
    options = {key: value for key, value in design.sensor.options.items() if key != "sample"}
    sensor = replace(design.sensor, options=options, config=(), markers=(), repeats=1, min_change=None)
    point = replace(design.set_point, goal="")
    return msgspec.json.encode((sensor, design.scope, needs_setup(design) and design.setup, point))

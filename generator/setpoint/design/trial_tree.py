"""Scratch copies of HEAD in which designs are tried, so that nothing touches the user's checkout."""

from contextlib import ExitStack, nullcontext, suppress

import msgspec

from setpoint import sensors
from setpoint.config.load import loop_from_design
from setpoint.design import output
from setpoint.errors import UsageError
from setpoint.first_run.report import Step, problem
from setpoint.first_run.trial import FirstRun, Unwritten
from setpoint.model.design import Command, Design
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.model.sensor_kinds import kind_of
from setpoint.presets.tool_commands import needs_setup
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
    sensor = msgspec.structs.replace(design.sensor, options=options)
    return msgspec.json.encode((sensor, design.scope, needs_setup(design) and design.setup, design.set_point))

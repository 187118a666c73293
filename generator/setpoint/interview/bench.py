"""A scratch copy of HEAD in which designs are tried, so that nothing touches the user's checkout."""

from contextlib import ExitStack
from functools import cached_property

import msgspec

from setpoint import sensors
from setpoint.interview import screen
from setpoint.model.load import place
from setpoint.model.loop import Command, Design, Loop
from setpoint.model.measurement import Measurement
from setpoint.presets.launchers import TEXT_SENSORS, needs_setup
from setpoint.system import process, workspace
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_tree

CHECK_MINUTES = 3


class Bench(ExitStack):
    """Runs none of the repository's tools or commands until `consent` is set. Nothing is done twice."""

    def __init__(self, repo: Repo, consent: bool = False) -> None:
        super().__init__()
        self.repo = repo
        self.consent = consent
        self._installed: dict[bytes, bool] = {}
        self._measured: dict[bytes, Measurement] = {}

    @cached_property
    def tree(self) -> Repo:
        return self.enter_context(scratch_tree(self.repo, self.repo.commit_of("HEAD")))

    def loop(self, design: Design) -> Loop:
        return place(design, self.repo.path)

    def measure(self, design: Design, afresh: bool = False) -> Measurement | None:
        """None if that would take consent, or an agent's time."""
        sensor = design.sensor
        if sensor.kind == "agent" or not (self.consent or sensor.kind in TEXT_SENSORS):
            return None
        setup = design.setup if needs_setup(design) else ()
        key = msgspec.json.encode((sensor, design.scope, setup, design.set_point))
        if afresh or key not in self._measured:
            if setup:
                self.install(design)
            loop = self.loop(design)
            with screen.busy(f"Measuring {sensors.traits(loop).describe}"):
                self._measured[key] = sensors.measure(loop, self.tree.path)
        return self._measured[key]

    def install(self, design: Design) -> bool:
        """Run the design's `setup`. A failure is reported, once."""
        key = msgspec.json.encode(design.setup)
        if key not in self._installed:
            self._installed[key] = self.consent and self._prepare(design)
        return self._installed[key]

    def check(self, design: Design, command: Command) -> process.Finished | None:
        """Run a validation command on the untouched code. None if the project cannot be installed."""
        if not self.install(design):
            return None
        with screen.busy(f"Running {command.run}"):
            done = process.run_command(command, self.loop(design), self.tree.path, CHECK_MINUTES)
        workspace.settle(self.tree)
        return done

    def _prepare(self, design: Design) -> bool:
        try:
            workspace.prepare(self.loop(design), self.tree)
        except workspace.SetupError as error:
            first, *said = error.message.splitlines()
            screen.warn("\n".join([first, *said[-4:], f"help: {error.help}"]))
            return False
        finally:
            workspace.settle(self.tree)
        return True

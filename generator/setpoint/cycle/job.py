"""Measuring, picking and judging in a tree that is the job's to change. Every verdict is reached here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from msgspec.structs import replace

from setpoint import user_scripts, verify
from setpoint.config.skill_validity import skill_violations
from setpoint.control.pick import is_at_set_point, pick
from setpoint.control.units import unit_of
from setpoint.cycle.stops import HaltError, failed
from setpoint.errors import OutsideError
from setpoint.model.cost import Cost
from setpoint.model.history import History
from setpoint.model.job_values import Plan, Stop
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement, Selection
from setpoint.model.path_patterns import literal, matches
from setpoint.model.records import Stage
from setpoint.model.verdict import Verdict, Violation
from setpoint.sensors.needs import reads_only_source
from setpoint.system import log, project_setup
from setpoint.system.git import Repo
from setpoint.system.process import secret_values
from setpoint.text.words import figure
from setpoint.verify.sensor_config import SensorConfig

_BUILD_FILES = ("setup.py", "pyproject.toml", "hatch_build.py", "pdm_build.py", "package.json")


@dataclass(frozen=True)
class Job:
    """A step that ends the run, for good or ill, raises HaltError."""

    loop: Loop
    tree: Repo
    plan: Plan
    costs: list[Cost] = field(default_factory=list)
    """What each measurement cost."""

    @property
    def most_increments(self) -> int:
        return self.loop.controller.cycles if self.plan.policy.picks else 1

    def set_up(self, *, install: bool = True) -> None:
        """Raises SetupError."""
        project_setup.begin(self.loop, self.tree, self.plan.base, self.plan.baseline.leftovers)
        if install and not self.plan.policy.repairs_skill:
            project_setup.install(self.loop, self.tree, self.plan.base)
            project_setup.note_leftovers(self.tree)

    def sense(self) -> Measurement:
        if self.plan.policy.repairs_skill:
            return Measurement("measured")  # a repair to the skill changes no code
        measured = self.measure(self.plan.base)
        if measured.status == "broken":
            command = f"setpoint sense {self.loop.name}"
            cause, _, help = (measured.reason or "").partition("\nhelp: ")
            summary, help = (
                f"The sensor is broken: {cause}",
                help or f"run `{command}` and fix what it reports",
            )
            stop = failed(
                self.plan, "sensor", "broken", summary, help, command=command, tools=[measured.tool]
            )
            raise HaltError(stop)
        but = f" ({measured.uncounted})" if measured.uncounted else ""
        log.say(f"Measured {figure(measured.value)}{but}; the set point is {self.loop.set_point}.")
        if self.plan.policy.picks and is_at_set_point(self.loop, measured):
            reached = "the set point is reached" + (" for what was counted" if but else "")
            reason = f"The value is {figure(measured.value)}: {reached}{but}."
            raise HaltError(Stop("at-set-point", reason, before=measured.value, uncounted=measured.uncounted))
        return measured

    def control(self, measured: Measurement, history: History | None = None) -> Selection:
        if not self.plan.policy.picks:
            return Selection(self.plan.review.targets if self.plan.review else (), self.plan.reason)
        with self.stage("controller"):
            selection = pick(self.loop, measured, history or self.plan.history)
        if not selection.targets:
            raise HaltError(Stop("nothing-to-do", selection.reason))
        log.say(f"Picked {selection.reason}")
        return selection

    def check_base(self) -> None:
        """Pay no agent for a change that could not pass."""
        if violation := self.validate(self.plan.base):
            summary = f"Validation fails on the untouched base: {violation.message}"
            next_action = (
                "make it pass on the default branch, or fix `setup` and `verify.commands` in loop.yml"
            )
            command = "; ".join(command.run for command in self.loop.verify.commands)
            raise HaltError(
                failed(self.plan, "baseline", "base-invalid", summary, next_action, command=command)
            )
        project_setup.note_leftovers(self.tree)

    def measure(self, commit: str, *, configured_as: str | None = None) -> Measurement:
        """As in a fresh clone, perhaps with the sensor's config from another commit. Raises SetupError."""
        if reads_only_source(self.loop):
            project_setup.show(self.tree, commit)
        else:
            project_setup.install(self.loop, self.tree, commit)
        if configured_as and "instrument" not in self.loop.verify.relax:
            config = SensorConfig.at(self.loop, self.tree, configured_as)
            config.restore(config.differences(commit), self.tree.path)
        measured = user_scripts.measure(self.loop, self.tree.path)
        self.costs.append(measured.cost)
        if commit == self.plan.base:
            project_setup.note_leftovers(self.tree)
        return measured

    def measure_origin(self) -> Measurement | None:
        """What an iteration's findings are compared with."""
        review = self.plan.review
        return self.measure(review.origin) if review and self.plan.policy.appends else None

    def change(self, base: str, head: str, targets: Sequence[Finding]) -> verify.Change:
        plan, history = self.plan, self.plan.history
        remembered = [e.pattern for e in history.dismissed if e.section == "excluded-paths" and e.pattern]
        return verify.Change(
            self.loop,
            self.tree,
            base,
            head,
            targets,
            mode=plan.mode,
            excluded=(*remembered, *(literal(path) for path in history.busy if path)),
            within=history.within if plan.policy.new_work else (),
            secrets=secret_values(self.loop),
            origin=plan.review.origin if plan.review and plan.policy.appends else None,
        )

    def judge_static(self, change: verify.Change) -> Verdict:
        """The static guards; a repaired skill must also be valid."""
        verdict = verify.judge_static(change)
        flaws = skill_violations(self.loop, self.tree, change.head) if change.policy.repairs_skill else []
        return with_violations(verdict, *flaws)

    def judge(
        self, change: verify.Change, before: Measurement, at_origin: Measurement | None = None
    ) -> tuple[Verdict, Measurement]:
        """Every guard but validation, and the measurement after the change, whose head is a commit."""
        if change.policy.repairs_skill:
            return self.judge_static(change), before
        try:
            after = self.measure(change.head, configured_as=change.base)
        except project_setup.SetupError as error:
            return with_violations(
                replace(self.judge_static(change), before=before.value), _broke_setup(error)
            ), before
        verdict = verify.judge(change, before, after, at_origin)
        verdict = replace(verdict, notes=(*verdict.notes, *self._limits(change)))
        return with_violations(verdict, *self._beyond_the_batch(verdict, before)), after

    def validate(self, commit: str) -> Violation | None:
        """`setup` and then the checks, as in a fresh clone of the commit."""
        if self.plan.policy.repairs_skill:
            return None
        try:
            project_setup.install(self.loop, self.tree, commit)
        except project_setup.SetupError as error:
            return _broke_setup(error)
        return verify.validate(self.loop, self.tree.path)

    @contextmanager
    def stage(self, stage: Stage) -> Iterator[None]:
        """Whatever breaks outside becomes a failure of this stage."""
        try:
            yield
        except OutsideError as error:
            command = error.command if isinstance(error, project_setup.SetupError) else ""
            raise HaltError(
                failed(self.plan, stage, "broken", error.message, error.help, command=command)
            ) from None

    def _beyond_the_batch(self, verdict: Verdict, before: Measurement) -> Iterator[Violation]:
        """An agent that chooses its own targets must keep to the batch size."""
        size, fixed, unit = self.plan.history.batch_size, set(verdict.fixed), self.loop.controller.unit
        units = Counter(unit_of(finding, unit) for finding in before.findings if finding.id in fixed)
        is_beyond = len(fixed) - max(units.values(), default=0) >= size  # the last unit may exceed it
        chooses = self.plan.policy.picks and self.loop.controller.chosen_by == "agent"
        if chooses and is_beyond and "diff-size" not in self.loop.verify.relax:
            yield Violation("diff-size", None, f"{len(fixed)} findings are fixed; choose at most {size}")

    def _limits(self, change: verify.Change) -> Iterator[str]:
        if self.loop.setup and not reads_only_source(self.loop):
            yield "`setup` ran on the changed code before the sensor did, and so could influence its figure."
        elif self.loop.sensor.run and any(matches(_BUILD_FILES, file.path) for file in change.files):
            yield "The change edits the build, which a launcher such as `uv run` executes before the sensor."
        if any("run" in step or str(step.get("uses")).startswith("./") for step in self.loop.github.steps):
            yield "`github.steps` run before the change is applied: what they build is the base's."


def with_violations(verdict: Verdict, *more: Violation) -> Verdict:
    return replace(verdict, accepted=False, violations=(*verdict.violations, *more)) if more else verdict


def _broke_setup(error: project_setup.SetupError) -> Violation:
    return Violation("validation", None, error.message)

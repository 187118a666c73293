"""The steps that the act and verify jobs share, in a tree that is theirs to change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from setpoint import heal, scripts, verify
from setpoint.control.pick import is_at_set_point, pick
from setpoint.cycle.stops import HaltError, failed
from setpoint.errors import OutsideError
from setpoint.model.history import History
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement, Selection
from setpoint.model.patterns import literal
from setpoint.model.records import Stage
from setpoint.model.verdict import Verdict, Violation
from setpoint.model.work import Plan, Stop
from setpoint.system import log, workspace
from setpoint.system.git import Repo
from setpoint.system.process import secret_values
from setpoint.system.scratch import check_out
from setpoint.text.words import figure


@dataclass(frozen=True)
class Job:
    """A step that ends the run, for good or ill, raises HaltError."""

    loop: Loop
    tree: Repo
    plan: Plan

    @property
    def picks(self) -> bool:
        """Whether this run takes its targets from the controller."""
        return self.plan.mode in ("cycle", "redo")

    @property
    def most_increments(self) -> int:
        return self.loop.controller.cycles if self.picks else 1

    def set_up(self) -> None:
        with self.stage("setup"):
            self.tree.run("checkout", "--quiet", "--force", "--detach", self.plan.base)
            workspace.lend_uncommitted(self.loop, self.tree)
            if self.plan.mode != "heal":
                workspace.prepare(self.loop, self.tree)
            workspace.settle(self.tree)

    def sense(self) -> Measurement:
        if self.plan.mode == "heal":
            return Measurement("measured")  # a repair to the skill changes no code
        measured = self.measure()
        if measured.status == "broken":
            command = f"setpoint sense {self.loop.name}"
            cause, _, help = (measured.reason or "").partition("\nhelp: ")
            summary, help = (
                f"The sensor is broken: {cause}",
                help or f"run `{command}` and mend what it reports",
            )
            stop = failed(
                self.plan, "sensor", "broken", summary, help, command=command, tools=[measured.tool]
            )
            raise HaltError(stop)
        log.say(f"Measured {figure(measured.value)}; the set point is {self.loop.set_point}.")
        if measured.unmeasured:
            log.warn("not measured: " + ", ".join(measured.unmeasured[:10]))
        if self.picks and is_at_set_point(self.loop, measured):
            reason = f"The value is {figure(measured.value)}: the set point is reached."
            raise HaltError(Stop("at-set-point", reason, before=measured.value))
        return measured

    def control(self, measured: Measurement, history: History | None = None) -> Selection:
        if not self.picks:
            return Selection(self.plan.review.targets if self.plan.review else (), self.plan.reason)
        with self.stage("controller"):
            selection = pick(self.loop, measured, history or self.plan.history)
        if not selection.targets:
            raise HaltError(Stop("nothing-to-do", selection.reason, before=measured.value))
        log.say(f"Picked {selection.reason}")
        return selection

    def check_base(self, measured: Measurement) -> None:
        """Pay no agent for a change that could not pass. An iteration may be asked to mend what fails."""
        if not self.picks:
            return
        if violation := verify.validate(self.loop, self.tree.path):
            summary = f"Validation fails on the untouched base: {violation.message}"
            next_action = (
                "make it pass on the default branch, or mend `setup` and `verify.commands` in loop.yml"
            )
            command = "; ".join(command.run for command in self.loop.verify.commands)
            stop = failed(self.plan, "baseline", "base-invalid", summary, next_action, command=command)
            raise HaltError(replace(stop, before=measured.value))
        workspace.settle(self.tree)

    def measure(self, content: str | None = None) -> Measurement:
        """Measure the tree, after making it hold a commit or tree object if one is given."""
        if content:
            check_out(self.tree, content)
        return scripts.measure(self.loop, self.tree.path)

    def measure_origin(self) -> Measurement | None:
        """What an iteration's findings are compared with."""
        if self.plan.mode != "iterate" or not self.plan.review:
            return None
        measured = self.measure(self.plan.review.origin)
        check_out(self.tree, self.plan.base)
        return measured

    def change(self, base: str, head: str, targets: Sequence[Finding]) -> verify.Change:
        plan, history = self.plan, self.plan.history
        remembered = [e.pattern for e in history.dismissed if e.section == "excluded-paths" and e.pattern]
        return verify.Change(
            self.loop,
            self.tree,
            base,
            head,
            targets,
            kind=plan.mode if plan.mode in ("iterate", "heal") else "cycle",
            excluded=(*remembered, *(literal(path) for path in history.busy if path)),
            within=history.within if plan.mode == "cycle" else (),
            secrets=secret_values(self.loop),
            origin=plan.review.origin if plan.review and plan.mode == "iterate" else None,
        )

    def inspect(self, change: verify.Change) -> Verdict:
        """The static guards; a repaired skill must also be valid."""
        verdict = verify.inspect(change)
        flaws = heal.skill_violations(self.loop, self.tree, change.head) if change.kind == "heal" else []
        return _with(verdict, flaws)

    def judge(
        self, change: verify.Change, before: Measurement, after: Measurement, at_origin: Measurement | None
    ) -> Verdict:
        """The guards' verdict, which for an agent that chose its own targets includes the batch size."""
        verdict, size = verify.judge(change, before, after, at_origin), self.plan.history.batch_size
        if self.picks and self.loop.controller.chosen_by == "agent" and len(verdict.fixed) > size:
            excess = Violation(
                "diff-size", None, f"{len(verdict.fixed)} findings are fixed; choose at most {size}"
            )
            if excess.guard not in self.loop.verify.relax:
                return _with(verdict, [excess])
        return verdict

    @contextmanager
    def stage(self, stage: Stage) -> Iterator[None]:
        """Whatever breaks outside becomes a failure of this stage."""
        try:
            yield
        except OutsideError as error:
            command = error.command if isinstance(error, workspace.SetupError) else ""
            raise HaltError(
                failed(self.plan, stage, "broken", error.message, error.help, command=command)
            ) from None


def _with(verdict: Verdict, more: Sequence[Violation]) -> Verdict:
    return replace(verdict, accepted=False, violations=(*verdict.violations, *more)) if more else verdict

"""The act job: let the actuator try, tell it why a try was rejected, and hand on the patches.

The judging here is the verify job's, and saves a wasted run. That job decides, since no agent has been there.
"""

import dataclasses
import os
from collections.abc import Sequence

from msgspec.structs import replace

from setpoint import agents, verify
from setpoint.cycle import baseline
from setpoint.cycle.actuate import run_codemod
from setpoint.cycle.job import Job, with_violations
from setpoint.cycle.side_effects import without_side_effects
from setpoint.cycle.stops import HaltError, failed
from setpoint.cycle.tries import Tries
from setpoint.model.baseline import Baseline
from setpoint.model.design import Command
from setpoint.model.job_values import Increment, Report, Skip, Stop, Work
from setpoint.model.measurement import Finding, Measurement, Selection
from setpoint.model.verdict import Verdict, Violation
from setpoint.sensors.needs import reads_only_source
from setpoint.system import log, project_setup
from setpoint.text.words import count


def act(job: Job, measured: Measurement, selection: Selection) -> Work:
    """Never raises HaltError: what was spent must reach the ledger whatever else happens."""
    acting, stop = _Acting(job, measured), None
    try:
        with job.stage("actuator"):
            acting.cycles(selection)
    except HaltError as halt:
        if acting.increments:
            log.say(f"No further cycle: {halt.stop.reason}")
        else:
            stop = halt.stop
    project_setup.warn_of_rewritten(acting.rewritten)
    return acting.work(stop)


class _Acting:
    """`base` and `before` are the commit and the measurement that the next increment starts from."""

    def __init__(self, job: Job, measured: Measurement) -> None:
        self.job, self.loop, self.tree = job, job.loop, job.tree
        self.base, self.before = job.plan.base, measured
        self.at_origin: Measurement | None = None
        self.tries = Tries(job)
        self.increments: list[Increment] = []
        self.skipped: list[Skip] = []
        self.targets: Sequence[Finding] = ()
        """Those of the first increment, which take the blame if the run fails."""
        self.rewritten = set(project_setup.leftovers(self.tree).rewritten)
        self.baseline: Baseline | None = None
        """Set once this step has validated the base."""
        self.can_set_up = all(map(_can_run, self.loop.setup))
        self.can_measure = _can_run(self.loop.sensor.run) and (
            self.can_set_up or reads_only_source(self.loop)
        )

    def work(self, stop: Stop | None) -> Work:
        return Work(
            stop,
            tuple(self.increments),
            tuple(self.targets),
            tuple(self.skipped),
            cost=self.tries.cost,
            checkpoints=tuple(self.tries.checkpoints),
            baseline=self.baseline,
            acted_at=self.tries.first_at,
            transcript=self.tries.transcript,
        )

    def cycles(self, selection: Selection) -> None:
        if fault := agents.missing_key(self.loop):
            raise HaltError(failed(self.job.plan, "actuator", fault.kind, fault.message, fault.help))
        if self.loop.controller.chosen_by == "script":
            self.targets = selection.targets
        if self.can_measure:
            self.at_origin = self.job.measure_origin()
        history = self.job.plan.history
        for cycle in range(self.job.most_increments):
            if cycle:
                selection = self.job.control(self.before, history)
            verdict = self._increment(selection)
            if verdict.after is None:  # not measured here, so there is nothing to pick from
                return
            history = replace(history, parked=history.parked | set(verdict.remaining.values()))

    def _increment(self, selection: Selection) -> Verdict:
        """The codemod, the agent for what is left, and the agent again after each rejection."""
        self._hand_over()
        lead, rest = self._codemod(selection)
        is_done = bool(lead) and not rest.targets
        asked = rest if rest.targets else selection
        self.tries.begin()
        message, report = ("", Report()) if is_done else self.tries.ask(asked)
        while True:
            head = self._edits(selection)
            self._stop_if_all_skipped(head, selection, report)
            verdict, after = self._judge(head, selection.targets)
            if verdict.accepted:
                break
            self._blame(head, selection)
            self.tries.reject(verdict)
            self._hand_over(head)
            message, report = self.tries.ask(asked, verdict.violations)
        patch = self.tree.patch(self.base, head)
        self.increments.append(Increment(patch, f"{lead}\n\n{message}".strip(), report))
        self.base, self.before = head, after
        return verdict

    def _hand_over(self, files: str | None = None) -> None:
        """Give the actuator a project that is installed, without what the checks left behind."""
        if not project_setup.is_installed(self.tree):
            project_setup.install(self.loop, self.tree, self.base)
        project_setup.hand_to_actuator(self.tree, self.base, files)

    def _codemod(self, selection: Selection) -> tuple[str, Selection]:
        """What it did, in words, and the targets that it left."""
        if not (self.loop.actuator.codemod and self.job.plan.policy.picks):
            return "", selection

        def measure() -> Measurement:
            head = self._edits(selection)
            try:
                return self.job.measure(head) if self.can_measure else Measurement.broken("needs a secret")
            except project_setup.SetupError as error:
                return Measurement.broken(error.message)
            finally:
                self._hand_over(head)

        reply, rest = run_codemod(self.job, self.loop.actuator.codemod, self.before, selection, measure)
        self.tries.require_sound(reply)
        return reply.message, rest

    def _edits(self, selection: Selection) -> str:
        """The whole change as a commit, whether or not the agent committed it."""
        files = self.tree.snapshot()
        if self.job.plan.review:  # asked to remember, an agent may edit the memory; only its report counts
            files = self.tree.restored(files, self.base, [self.loop.memory_path])
        head, rewritten = without_side_effects(self.job, self.base, files, selection.targets)
        self.rewritten |= rewritten
        return head

    def _stop_if_all_skipped(self, head: str, selection: Selection, report: Report) -> None:
        skips = [Skip(f, report.skipped[f.id]) for f in selection.targets if f.id in report.skipped]
        wanted = min(len(selection.targets), self.job.plan.history.batch_size)
        if self.job.plan.policy.picks and len(skips) >= wanted and not self.tree.changed(self.base, head):
            self.skipped += skips
            reason = f"The agent skipped {count(len(skips), 'target')}, now parked: {skips[0].reason}"
            raise HaltError(Stop("nothing-to-do", reason))

    def _judge(self, head: str, targets: Sequence[Finding]) -> tuple[Verdict, Measurement]:
        """As far as is possible in the agent's step, which holds no secret of another command's."""
        change = self.job.change(self.base, head, targets)
        if self.can_measure:
            verdict, after = self.job.judge(change, self.before, self.at_origin)
        else:
            verdict, after = self.job.judge_static(change), self.before
        if verdict.accepted and (violation := self._validate(head)):
            verdict = with_violations(verdict, violation)
        return verdict, after

    def _validate(self, head: str) -> Violation | None:
        checks = replace(self.loop.verify, commands=tuple(filter(_can_run, self.loop.verify.commands)))
        job = dataclasses.replace(self.job, loop=replace(self.loop, verify=checks))
        if not self.can_set_up:  # the base's installation may give a repair a hint, but no verdict
            project_setup.show(self.tree, head)
            return verify.validate(job.loop, self.tree.path) if self.tries.left else None
        violation = job.validate(head)
        if violation and not self.baseline and baseline.is_known(self.job):
            log.say("Validating the base again, which may have stopped passing")
            job.check_base()
            self.baseline = baseline.passed(self.job) if job.loop == self.loop else Baseline()
        return violation

    def _blame(self, head: str, selection: Selection) -> None:
        """Where the agent chose, the targets that failed are those in the files that it touched."""
        if self.loop.controller.chosen_by == "agent" and not self.increments:
            touched = set(self.tree.changed(self.base, head))
            chosen = [finding for finding in selection.targets if finding.path in touched]
            self.targets = chosen[: self.job.plan.history.batch_size]


def _can_run(command: Command | None) -> bool:
    """Whether this step holds the secrets that the command needs."""
    return not command or all(os.environ.get(name) for name in command.secrets)

"""The act job: let the actuator try, tell it why a try was rejected, and hand on the patches.

The judging here only saves a wasted run. The verify job decides, on a checkout that no agent has touched.
"""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from setpoint import agents, verify
from setpoint.cycle.actuate import run_codemod
from setpoint.cycle.job import Job
from setpoint.cycle.stops import HaltError, failed
from setpoint.cycle.tries import Tries
from setpoint.model.loop import Command
from setpoint.model.measurement import Finding, Measurement, Selection
from setpoint.model.verdict import Verdict
from setpoint.model.work import Increment, Report, Skip, Stop, Work
from setpoint.system import log
from setpoint.system.process import secret_values
from setpoint.system.scratch import check_out
from setpoint.text.redact import redact_within
from setpoint.text.words import count


def act(job: Job, measured: Measurement, selection: Selection) -> Work:
    """Never raises HaltError: what was spent must reach the ledger whatever else happens."""
    if job.plan.mode == "heal":
        from setpoint.cycle.healing import heal  # which replays whole cycles, and so imports this module

        return heal(job)
    acting, stop = _Acting(job, measured), None
    try:
        with job.stage("actuator"):
            acting.cycles(selection)
    except HaltError as halt:
        if acting.increments:
            log.say(f"No further cycle: {halt.stop.reason}")
        else:
            stop = replace(halt.stop, before=measured.value)
    return redact_within(acting.work(stop), secret_values(job.loop))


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

    def work(self, stop: Stop | None) -> Work:
        return Work(
            stop,
            tuple(self.increments),
            tuple(self.targets),
            tuple(self.skipped),
            cost=self.tries.cost,
            checkpoints=tuple(self.tries.checkpoints),
            acted_at=self.tries.first_at,
            transcript=self.tries.transcript,
        )

    def cycles(self, selection: Selection) -> None:
        if fault := agents.missing_key(self.loop):
            raise HaltError(failed(self.job.plan, "actuator", fault.kind, fault.message, fault.help))
        if self.loop.controller.chosen_by == "script":
            self.targets = selection.targets
        if _can_run(self.loop.sensor.run):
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
        lead, rest = self._codemod(selection)
        is_done = bool(lead) and not rest.targets
        asked = rest if rest.targets else selection
        self.tries.begin()
        message, report = ("", Report()) if is_done else self.tries.ask(asked)
        while True:
            head = self._snapshot()
            self._stop_if_all_skipped(head, selection, report)
            verdict, after = self._judge(head, selection.targets)
            if verdict.accepted:
                break
            self._blame(head, selection)
            self.tries.reject(verdict)
            message, report = self.tries.ask(asked, verdict.violations)
        patch = self.tree.patch(self.base, head)
        self.increments.append(Increment(patch, f"{lead}\n\n{message}".strip(), report))
        self.base, self.before = self.tree.commit(head, self.base, "Increment"), after
        self.tree.run("update-ref", "--no-deref", "HEAD", self.base)
        return verdict

    def _codemod(self, selection: Selection) -> tuple[str, Selection]:
        """What it did, in words, and the targets that it left."""
        if not (self.loop.actuator.codemod and self.job.picks):
            return "", selection
        reply, rest = run_codemod(self.job, self.loop.actuator.codemod, self.before, selection)
        self.tries.require_sound(reply)
        return reply.message, rest

    def _snapshot(self) -> str:
        """The whole change, whether or not the agent committed it."""
        head, memory = self.tree.snapshot(), self.loop.memory_path
        # Asked to remember, an agent may edit the memory file. Only its report counts.
        if self.job.plan.review and memory in self.tree.changed(self.base, head):
            (self.tree.path / memory).unlink(missing_ok=True)
            self.tree.export(self.base, [memory], self.tree.path)
            return self.tree.snapshot()
        return head

    def _stop_if_all_skipped(self, head: str, selection: Selection, report: Report) -> None:
        skips = [Skip(f, report.skipped[f.id]) for f in selection.targets if f.id in report.skipped]
        wanted = min(len(selection.targets), self.job.plan.history.batch_size)
        if self.job.picks and len(skips) >= wanted and head == self.tree.tree_of(self.base):
            self.skipped += skips
            reason = f"The agent skipped {count(len(skips), 'target')}, now parked: {skips[0].reason}"
            raise HaltError(Stop("nothing-to-do", reason))

    def _judge(self, head: str, targets: Sequence[Finding]) -> tuple[Verdict, Measurement]:
        """As far as is possible in the agent's step, which holds no secret of another command's."""
        change = self.job.change(self.base, head, targets)
        if _can_run(self.loop.sensor.run):
            after = self.job.measure(head)
            verdict = self.job.judge(change, self.before, after, self.at_origin)
        else:
            after, verdict = self.before, verify.inspect(change)
        checks = replace(self.loop.verify, commands=tuple(filter(_can_run, self.loop.verify.commands)))
        if verdict.accepted and (
            violation := verify.validate(replace(self.loop, verify=checks), self.tree.path)
        ):
            verdict = replace(verdict, accepted=False, violations=(violation,))
        check_out(self.tree, head)  # without what the checks left behind
        return verdict, after

    def _blame(self, head: str, selection: Selection) -> None:
        """Where the agent chose, the targets that failed are those in the files that it touched."""
        if self.loop.controller.chosen_by == "agent" and not self.increments:
            touched = set(self.tree.changed(self.base, head))
            chosen = [finding for finding in selection.targets if finding.path in touched]
            self.targets = chosen[: self.job.plan.history.batch_size]


def _can_run(command: Command | None) -> bool:
    """Whether this step holds the secrets that the command needs."""
    return not command or all(os.environ.get(name) for name in command.secrets)

"""The act job: let the actuator try, tell it why a try was rejected, and hand on the patches.

The judging here only saves a wasted run. The verify job decides, on a checkout that no agent has touched.
"""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from setpoint import agents, verify
from setpoint.agents.report import split_report
from setpoint.cycle.actuate import call_actuator, run_codemod
from setpoint.cycle.job import Job
from setpoint.cycle.stops import HaltError, failed, last_error, rejected
from setpoint.model.loop import Command
from setpoint.model.measurement import Finding, Measurement, Selection
from setpoint.model.records import Checkpoint, Cost, now
from setpoint.model.reply import Reply
from setpoint.model.verdict import Verdict, Violation
from setpoint.model.work import Increment, Report, Skip, Stop, Work
from setpoint.system import log
from setpoint.system.process import secret_values
from setpoint.system.scratch import check_out
from setpoint.text.redact import redact_within
from setpoint.text.words import count

_TRANSCRIPT_CHARACTERS = 2_000_000


def act(job: Job, measured: Measurement, selection: Selection) -> Work:
    """Never raises HaltError: what was spent must reach the ledger whatever else happens."""
    if job.plan.mode == "heal":
        from setpoint.cycle.healing import heal  # which replays whole cycles, and so imports this module

        return heal(job)
    acting = _Acting(job, measured)
    try:
        with job.stage("actuator"):
            acting.cycles(selection)
    except HaltError as halt:
        if acting.work.increments:
            log.say(f"No further cycle: {halt.stop.reason}")
        else:
            acting.work = replace(acting.work, stop=replace(halt.stop, before=measured.value))
    return redact_within(acting.work, secret_values(job.loop))


class _Acting:
    def __init__(self, job: Job, measured: Measurement) -> None:
        self.job, self.loop, self.tree = job, job.loop, job.tree
        self.work = Work()
        self.base, self.before = job.plan.base, measured
        self.at_origin: Measurement | None = None
        self.tried: list[str] = []
        self.tool = ""

    def cycles(self, selection: Selection) -> None:
        if fault := agents.missing_key(self.loop):
            raise HaltError(failed(self.job.plan, "actuator", fault.kind, fault.message, fault.help))
        if _has_secrets(self.loop.sensor.run):
            self.at_origin = self.job.measure_origin()
        history = self.job.plan.history
        for cycle in range(self.loop.controller.cycles if self.job.picks else 1):
            if cycle:
                selection = self.job.control(self.before, history)
            increment, verdict = self._increment(selection)
            self.work = replace(self.work, increments=(*self.work.increments, increment))
            if verdict.after is None:  # not measured here, so there is nothing to pick from
                return
            history = replace(history, parked=history.parked | set(verdict.remaining.values()))

    def _increment(self, selection: Selection) -> tuple[Increment, Verdict]:
        left, lead = selection, ""
        if self.loop.controller.chosen_by == "script" and not self.work.increments:
            self.work = replace(self.work, targets=tuple(selection.targets))
        if self.loop.actuator.codemod and self.job.picks:
            reply, left = run_codemod(self.job, self.loop.actuator.codemod, self.before, selection)
            self._fail_on(reply)
            lead = reply.message
        tries_left = self.loop.actuator.repairs + 1
        needs_agent = bool(left.targets) or not lead
        violations: Sequence[Violation] = ()
        message, report, restart = "", Report(), ""
        start = self.tree.snapshot()
        while True:
            if needs_agent:
                tries_left -= 1
                reply = self._call(left if left.targets else selection, violations, restart)
                if reply.fault and reply.fault.kind == "cut-off" and tries_left:
                    check_out(self.tree, start)
                    violations, restart = (), reply.fault.message
                    continue
                self._fail_on(reply)
                message, report = split_report(reply.message)
            head = self._snapshot()
            self._stop_if_all_skipped(head, selection, report)
            verdict, after = self._judge(head, selection.targets)
            if verdict.accepted:
                patch = self.tree.patch(self.base, head)
                self._advance(head, after)
                return Increment(patch, f"{lead}\n\n{message}".strip(), report), verdict
            log.say("Rejected:\n" + "\n".join(map(str, verdict.violations)))
            self.tried.append(f"try {len(self.tried) + 1}: {last_error(str(verdict.violations[0]))}")
            if not tries_left:
                self._blame(head, selection)
                raise HaltError(
                    rejected(self.job.plan, self.loop.name, verdict, tools=[self.tool], tried=self.tried)
                )
            needs_agent, violations, restart = True, verdict.violations, ""

    def _call(self, selection: Selection, violations: Sequence[Violation], restart: str) -> Reply:
        self.work = replace(self.work, acted_at=self.work.acted_at or now())
        reply = call_actuator(self.job, selection, violations, restart)
        self.tool = reply.tool
        self.work = replace(
            self.work,
            cost=self.work.cost + Cost.of(reply),
            transcript=(self.work.transcript + reply.transcript)[-_TRANSCRIPT_CHARACTERS:],
        )
        if reply.fault and reply.fault.kind == "cut-off":
            self.tried.append(f"try {len(self.tried) + 1}: the output was cut off")
            self._checkpoint(
                "the agent's output was cut off", "discard these edits and start again from the commit"
            )
        elif len(reply.models) > 1:
            self._checkpoint(
                "the model switched: " + " to ".join(reply.models), "judge these edits as they stand"
            )
        return reply

    def _checkpoint(self, cause: str, next_action: str) -> None:
        changed = tuple(self.tree.changed(self.base, self.tree.snapshot())[:100])
        checkpoint = Checkpoint(cause, self.job.plan.base, changed, next_action)
        log.say(f"Checkpoint: {cause}, with {count(len(changed), 'file')} changed; {next_action}.")
        self.work = replace(self.work, checkpoints=(*self.work.checkpoints, checkpoint))

    def _fail_on(self, reply: Reply) -> None:
        if fault := reply.fault:
            command = f"setpoint actuate {self.loop.name}"
            raise HaltError(
                failed(
                    self.job.plan, "actuator", fault.kind, fault.message, fault.help,
                    command=command, tools=[reply.tool], tried=self.tried,
                )
            )  # fmt: skip

    def _snapshot(self) -> str:
        """The whole change, whether or not the agent committed it."""
        head, memory = self.tree.snapshot(), self.loop.memory_path
        # Asked to remember, an agent may edit the memory file. Only its report counts.
        if self.job.plan.review and memory in self.tree.changed(self.base, head):
            (self.tree.path / memory).unlink(missing_ok=True)
            if self.tree.read(self.base, memory) is not None:
                self.tree.export(self.base, [memory], self.tree.path)
            return self.tree.snapshot()
        return head

    def _stop_if_all_skipped(self, head: str, selection: Selection, report: Report) -> None:
        skips = [Skip(f, report.skipped[f.id]) for f in selection.targets if f.id in report.skipped]
        wanted = min(len(selection.targets), self.job.plan.history.batch_size)
        if self.job.picks and len(skips) >= wanted and head == self.tree.tree_of(self.base):
            self.work = replace(self.work, skipped=(*self.work.skipped, *skips))
            reason = f"The agent skipped {count(len(skips), 'target')}, now parked: {skips[0].reason}"
            raise HaltError(Stop("nothing-to-do", reason))

    def _judge(self, head: str, targets: Sequence[Finding]) -> tuple[Verdict, Measurement]:
        """As far as is possible in the agent's step, which holds no secret of another command's."""
        change = self.job.change(self.base, head, targets)
        if _has_secrets(self.loop.sensor.run):
            after = self.job.measure(head)
            verdict = self.job.judge(change, self.before, after, self.at_origin)
        else:
            after, verdict = self.before, verify.inspect(change)
        checks = replace(self.loop.verify, commands=tuple(filter(_has_secrets, self.loop.verify.commands)))
        if verdict.accepted and (
            violation := verify.validate(replace(self.loop, verify=checks), self.tree.path)
        ):
            verdict = replace(verdict, accepted=False, violations=(violation,))
        check_out(self.tree, head)  # without what the checks left behind
        return verdict, after

    def _blame(self, head: str, selection: Selection) -> None:
        """Where the agent chose, the targets that failed are those in the files that it touched."""
        if self.loop.controller.chosen_by == "agent" and not self.work.increments:
            touched = set(self.tree.changed(self.base, head))
            chosen = [finding for finding in selection.targets if finding.path in touched]
            self.work = replace(self.work, targets=tuple(chosen[: self.job.plan.history.batch_size]))

    def _advance(self, head: str, after: Measurement) -> None:
        self.base, self.before = self.tree.commit(head, self.base, "Increment"), after
        self.tree.run("update-ref", "--no-deref", "HEAD", self.base)


def _has_secrets(command: Command | None) -> bool:
    return not command or all(os.environ.get(name) for name in command.secrets)

"""The actuator's tries in one run: how many are left, what they cost, and what went wrong in each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from setpoint.agents.message_data import split_report
from setpoint.cycle.actuate import call_actuator
from setpoint.cycle.job import Job
from setpoint.cycle.stops import HaltError, failed, last_error, rejected
from setpoint.model.cost import Cost
from setpoint.model.job_values import Report, Stop
from setpoint.model.measurement import Finding, Selection
from setpoint.model.records import Checkpoint, now
from setpoint.model.reply import Reply
from setpoint.model.verdict import Verdict
from setpoint.system import log
from setpoint.system.scratch import check_out
from setpoint.text.words import count

_TRANSCRIPT_CHARACTERS = 2_000_000


@dataclass
class Tries:
    job: Job
    cost: Cost = field(default_factory=Cost)
    transcript: str = ""
    checkpoints: list[Checkpoint] = field(default_factory=list)
    first_at: datetime | None = None
    left: int = 0
    _start: str = ""
    _selection: Selection = field(default_factory=lambda: Selection(()))
    _tool: str = ""
    _setbacks: list[str] = field(default_factory=list)

    def begin(self, selection: Selection, *, used: int = 0) -> None:
        """Each increment gets its own tries, starting from the tree as it is now."""
        self.left, self._start = self.job.loop.actuator.repairs + 1 - used, self.job.tree.snapshot()
        self._selection = selection

    def ask(self, targets: Sequence[Finding] = (), last: Verdict | None = None) -> tuple[str, Report]:
        """The actuator's message and report. After cut-off output it starts afresh, while tries are left.

        For a further try, give the verdict on the last and the targets as they now stand.
        """
        reply = self._call(replace(self._selection, targets=targets) if last else self._selection, last)
        while reply.fault and reply.fault.kind == "cut-off" and self.left:
            check_out(self.job.tree, self._start)
            reply = self._call(self._selection, restart=reply.fault.message)
        self.require_sound(reply)
        return split_report(reply.message)

    def require_sound(self, reply: Reply) -> None:
        if fault := reply.fault:
            command = f"setpoint actuate {self.job.loop.name}"
            raise HaltError(
                failed(
                    self.job.plan, "actuator", fault.kind, fault.message, fault.help,
                    command=command, tools=[reply.tool], tried=self._setbacks,
                )
            )  # fmt: skip

    def set_back(self, verdict: Verdict) -> None:
        log.say("Rejected:\n" + "\n".join(map(str, verdict.violations)))
        self._note(last_error(str(verdict.violations[0])))

    def rejection(self, verdict: Verdict) -> Stop:
        return rejected(self.job.plan, self.job.loop.name, verdict, tools=[self._tool], tried=self._setbacks)

    def _call(self, selection: Selection, last: Verdict | None = None, restart: str = "") -> Reply:
        self.left -= 1
        self.first_at = self.first_at or now()
        reply = call_actuator(self.job, selection, last, restart, can_preview=True)
        self._tool = reply.tool
        self.cost += Cost.of(reply)
        self.transcript = (self.transcript + reply.transcript)[-_TRANSCRIPT_CHARACTERS:]
        if reply.fault and reply.fault.kind == "cut-off":
            self._note("the output was cut off")
            self._checkpoint(
                "the agent's output was cut off", "discard these edits and start again from the commit"
            )
        elif len(reply.models) > 1:
            self._checkpoint(
                "the model switched: " + " to ".join(reply.models), "judge these edits as they stand"
            )
        return reply

    def _note(self, how: str) -> None:
        self._setbacks.append(f"try {len(self._setbacks) + 1}: {how}")

    def _checkpoint(self, cause: str, next_action: str) -> None:
        tree = self.job.tree
        changed = tuple(tree.changed(self.job.plan.base, tree.snapshot())[:100])
        log.say(f"Checkpoint: {cause}, with {count(len(changed), 'file')} changed; {next_action}.")
        self.checkpoints.append(Checkpoint(cause, self.job.plan.base, changed, next_action))

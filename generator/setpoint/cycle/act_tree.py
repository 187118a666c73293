"""The checkout in which the actuator works: handing it over, collecting the edits and judging them.

The judging here is the verify job's, and saves a wasted run. That job decides, since no agent has been there.
"""

import dataclasses
import os
from collections.abc import Sequence

from msgspec.structs import replace

from setpoint import verify
from setpoint.cycle import baseline, sandboxed
from setpoint.cycle.job import Job
from setpoint.cycle.side_effects import without_side_effects
from setpoint.model.baseline import Baseline
from setpoint.model.design import Command
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.verdict import Verdict, Violation
from setpoint.sensors.needs import reads_only_source
from setpoint.system import log, project_setup


class ActTree:
    """`base` and `before` are the commit and the measurement that the next increment starts from."""

    def __init__(self, job: Job, measured: Measurement) -> None:
        self.job, self.loop, self.repo = job, job.loop, job.tree
        self.base, self.before = job.plan.base, measured
        self.at_origin: Measurement | None = None
        self.rewritten = set(project_setup.leftovers(self.repo).rewritten)
        self.baseline: Baseline | None = None
        """Set once this step has validated the base."""
        self.can_set_up = all(map(_can_run, self.loop.setup)) and not project_setup.is_kept(self.repo)
        self.can_measure = _can_run(self.loop.sensor.run) and (
            self.can_set_up or reads_only_source(self.loop)
        )

    def measure_origin(self) -> None:
        if self.can_measure:
            self.at_origin = self.job.measure_origin()

    def hand_over(self, files: str | None = None) -> None:
        """Give the actuator a project that is installed, without what the checks left behind."""
        if not project_setup.is_installed(self.repo):
            project_setup.install(self.loop, self.repo, self.base)
        project_setup.hand_to_actuator(self.repo, self.base, files)

    def edits(self, targets: Sequence[Finding]) -> str:
        """The whole change as a commit, whether or not the agent committed it."""
        files = self.repo.snapshot()
        if self.job.plan.review:  # asked to remember, an agent may edit the memory; only its report counts
            files = self.repo.restored(files, self.base, [self.loop.memory_path])
        head, rewritten = without_side_effects(self.job, self.base, files, targets)
        self.rewritten |= rewritten
        return head

    def measure_edits(self, targets: Sequence[Finding]) -> Measurement:
        """Leaves the edits in place."""
        head = self.edits(targets)
        try:
            return self.job.measure(head) if self.can_measure else Measurement.broken("needs a secret")
        except project_setup.SetupError as error:
            return Measurement.broken(error.message)
        finally:
            self.hand_over(head)

    def judge(self, head: str, targets: Sequence[Finding]) -> tuple[Verdict, Measurement]:
        """As far as is possible in the agent's step, which holds no secret of another command's."""
        change = self.job.change(self.base, head, targets)
        if self.can_measure:
            verdict, after = self.job.judge(change, self.before, self.at_origin)
            if after.status != "broken" or not sandboxed.cannot_measure(self.job):
                return verdict, after
            self.can_measure = False
        return self.job.judge_static(change), self.before

    def validate(self, head: str, *, may_repair: bool) -> Violation | None:
        checks = replace(self.loop.verify, commands=tuple(filter(_can_run, self.loop.verify.commands)))
        job = dataclasses.replace(self.job, loop=replace(self.loop, verify=checks))
        if not self.can_set_up:  # the base's installation may give a repair a hint, but no verdict
            project_setup.show(self.repo, head)
            hint = verify.validate(job.loop, self.repo.path) if may_repair else None
            return None if hint and sandboxed.cannot_validate(job, can_set_up=False) else hint
        violation = job.validate(head)
        if violation and job.loop.sandboxed:
            return None if sandboxed.cannot_validate(job, can_set_up=True) else violation
        if violation and not self.baseline and baseline.is_known(self.job):
            log.say("Validating the base again, which may have stopped passing")
            job.check_base()
            self.baseline = baseline.passed(self.job) if job.loop == self.loop else Baseline()
        return violation


def _can_run(command: Command | None) -> bool:
    """Whether this step holds the secrets that the command needs."""
    return not command or all(os.environ.get(name) for name in command.secrets)

"""In a job that calls an agent, each step keeps its credentials from the project's code."""

from pathlib import Path

from setpoint.cycle import sandboxed
from setpoint.cycle.job import Job
from setpoint.cycle.pipeline import Progress, Step
from setpoint.model.sensor_kinds import kind_of
from setpoint.system import sandbox, sign_in

_BEFORE_SIGN_IN = ("install", "reviewer", "prepare")


def guarded(command: str, step: Step, folder: Path) -> Step:
    """The step of that `setpoint ci` command. `folder` lasts as long as the job."""

    def take(job: Job, so_far: Progress) -> Progress:
        if command in _BEFORE_SIGN_IN:
            sign_in.note_variables(job.loop, folder)
        else:
            sign_in.take_credentials(job.loop, job.tree, folder)
        if so_far.work.increments:  # not the act job; it holds a key only while an agent measures
            runs_edits = command == "prove" and kind_of(job.loop.sensor).runs == "agent"
        elif command == "prepare" and sandbox.is_used(job.loop):
            with job.stage("setup"):
                sandboxed.set_up(job)
            return so_far
        else:  # a pull request's head holds edits from the first step on
            runs_edits = command == "actuate" or job.plan.base != job.plan.commit
        return step(sandboxed.inside(job) if runs_edits else job, so_far)

    return take

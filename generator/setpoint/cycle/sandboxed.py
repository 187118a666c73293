"""The project's commands in the act job, which holds the key: the agent's edits run only in the sandbox.

A command that cannot work there, for want of a host or a service, is left to the verify job.
"""

import dataclasses

from setpoint import verify
from setpoint.cycle.job import Job
from setpoint.system import log, project_setup, sandbox
from setpoint.text.markdown import one_line


def inside(job: Job) -> Job:
    if not (loop := sandbox.around(job.loop)).sandboxed:
        return job
    # Git runs outside, and Git LFS would call any server that the edits name.
    return dataclasses.replace(job, loop=loop, tree=job.tree.with_env(GIT_LFS_SKIP_SMUDGE="1"))


def set_up(job: Job) -> None:
    """`Job.set_up`. Only the default branch is installed outside the sandbox, which fills the caches."""
    within, loop, trusted = inside(job), job.loop, job.plan.commit
    tree, sandboxed = within.tree, within.loop
    within.set_up(install=False)
    if job.plan.policy.repairs_skill:
        return
    project_setup.install(loop, tree, trusted)
    project_setup.note_leftovers(tree)
    if loop.setup:
        log.say("Trying `setup` in the sandbox")
        project_setup.hand_to_actuator(tree, trusted)
        try:
            project_setup.install(sandboxed, tree, trusted)
        except project_setup.SetupError as error:
            _leave_to_verify("`setup`", error.message)
            project_setup.install(loop, tree, trusted)
            project_setup.keep_installation(tree)
    project_setup.install(sandboxed, tree, job.plan.base)
    project_setup.note_leftovers(tree)


def cannot_measure(job: Job) -> bool:
    """After a broken measurement of edits: whether the sensor is broken in the sandbox without them too."""
    if not job.loop.sandboxed or (measured := job.measure(job.plan.base)).status != "broken":
        return False
    _leave_to_verify("the sensor", measured.reason or "")
    return True


def cannot_validate(job: Job, *, can_set_up: bool) -> bool:
    """After a failed check of edits: whether the default branch fails in the sandbox too."""
    if not job.loop.sandboxed:
        return False
    log.say("Validating the default branch in the sandbox")
    if can_set_up:
        violation = job.validate(job.plan.commit)
    else:
        project_setup.show(job.tree, job.plan.commit)
        violation = verify.validate(job.loop, job.tree.path)
    if violation:
        _leave_to_verify("validation", violation.message)
    return bool(violation)


def _leave_to_verify(what: str, why: str) -> None:
    said = f"{what} fails in the sandbox, so the actuator's edits first meet it in the verify job"
    log.warn(f"{said}: {one_line(why, 1000)}")

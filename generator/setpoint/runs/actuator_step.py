"""The step that makes a run's patches. Repairing a skill replays whole cycles, so it is added here."""

from setpoint.cycle import pipeline
from setpoint.cycle.job import Job
from setpoint.cycle.pipeline import Progress


def actuate(job: Job, so_far: Progress) -> Progress:
    if not job.plan.policy.repairs_skill:
        return pipeline.actuate(job, so_far)
    from setpoint.heal.act import heal

    return so_far.with_work(heal(job))

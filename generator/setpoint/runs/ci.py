"""The workflow's steps. Each works in the runner's checkout, and hands on what it did in files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from setpoint import agents
from setpoint.config.at_commit import loop_at
from setpoint.config.load import load_loop
from setpoint.cycle import pipeline
from setpoint.cycle.job import Job
from setpoint.cycle.pipeline import Progress, Step
from setpoint.cycle.review import as_reviewer, goes_back
from setpoint.errors import OutsideError, UsageError
from setpoint.model.job_values import Plan
from setpoint.model.loop import Loop
from setpoint.model.records import Run
from setpoint.runs import agent_job, artifacts
from setpoint.runs.actuator_step import actuate
from setpoint.runs.trigger import from_workflow
from setpoint.system import log
from setpoint.system.git import Repo
from setpoint.text.markdown import inline


def _install_agent(job: Job, so_far: Progress) -> Progress:
    with job.stage("setup"):
        agents.install(job.loop)
    return so_far


def _install_reviewer(job: Job, so_far: Progress) -> Progress:
    with job.stage("setup"):
        agents.install(as_reviewer(job.loop))
    return so_far


STEPS: dict[str, Step] = {
    "install": _install_agent,
    "prepare": pipeline.set_up,
    "sense": pipeline.sense,
    "control": pipeline.control,
    "baseline": pipeline.check_base,
    "actuate": actuate,
    "reviewer": _install_reviewer,
    "review": pipeline.review,
    "prove": pipeline.judge,
    "validate": pipeline.validate,
}
"""Those of the act, review and verify jobs, by their `setpoint ci` command."""


def gate(repo: Repo, name: str) -> Plan:
    from setpoint import render
    from setpoint.forge.client import Forge
    from setpoint.runs.gate import gate

    loop = load_loop(repo.path, name)
    for problem in render.drift(loop):
        log.warn(f"{problem.path}: {problem.message.splitlines()[0]}; {problem.help}")
    plan = gate(loop, Forge(repo), from_workflow(), repo.commit_of("HEAD"))
    go = plan.mode != "none"
    if "RUNNER_TEMP" in os.environ:
        artifacts.put("out", plan)
    log.set_outputs(go=go, mode=plan.mode, commit=plan.commit, base=plan.base)
    log.summarise(f"### {name}: {plan.mode if go else plan.idle}\n\n{inline(plan.reason, 2000)}")
    return plan


def acknowledge(repo: Repo, name: str) -> None:
    from setpoint.forge.client import Forge

    review = artifacts.need("plan", Plan).review
    if not review or not review.pull:
        return
    try:
        forge = Forge(repo)
        for remark in review.commands:
            forge.react(review.pull, remark)
    except OutsideError as error:
        log.warn(f"{name}: {error.message}")  # never worth a red run


def take_step(repo: Repo, name: str, command: str) -> Progress | None:
    """None if an earlier step has ended the job."""
    so_far = artifacts.progress()
    if so_far.stop:
        return None
    if command in ("review", "prove", "validate") and not so_far.work.increments:
        raise artifacts.missing("work")
    with _job(repo, name) as job:
        step = agent_job.guarded(command, STEPS[command], artifacts.folder("sign-in"))
        now = pipeline.run_step(step, job, so_far)
    if command in ("reviewer", "review"):
        artifacts.put_progress(now, "review")
        return _after_review(job.loop, now) if command == "review" else now
    artifacts.put_progress(now, "verify" if so_far.work.increments else "act")
    if command == "actuate":
        log.set_outputs(changed=not now.stop)
    if now.complaint:
        log.set_outputs(complaint=now.complaint[-3000:])
    return now


def _after_review(loop: Loop, now: Progress) -> Progress:
    """Name the job that follows. A veto fails this one only if it is final."""
    latest = now.handed_review()
    if goes_back(loop, latest):
        log.say("\n".join(map(str, latest.objections)))
        log.set_outputs(next="repair")
        return now
    log.set_outputs(next="publish" if latest.stop else "verify")
    return replace(now, stop=latest.stop)


def publish(repo: Repo, name: str) -> Run:
    from setpoint.pulls.publish import publish_in_workflow
    from setpoint.runs.gate import wrong_branch

    with _job(repo, name) as job:
        if problem := wrong_branch(from_workflow(), job.plan.default_branch):
            raise UsageError(problem, "start the workflow from the default branch")
        verified = os.environ.get("VERIFY_RESULT") == "success"
        complaint = os.environ.get("VERIFY_COMPLAINT", "")
        result = artifacts.collect(job.loop, job.plan, verified=verified, complaint=complaint)
        return publish_in_workflow(result, repo)


@contextmanager
def _job(repo: Repo, name: str) -> Iterator[Job]:
    """By the rules of the gate's commit."""
    plan = artifacts.need("plan", Plan)
    with loop_at(repo, plan.commit, name) as loop:
        if not loop:
            raise UsageError(f"the default branch has no loop {name}", "delete its workflow")
        yield Job(loop, repo, plan)

"""`setpoint ci`: the steps of the generated workflow. Only `gate` is public."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import click

from setpoint import agents
from setpoint.cli.console import here, json_option, print_json, report_error, show
from setpoint.config.at_commit import loop_at
from setpoint.config.load import load_loop
from setpoint.cycle import pipeline
from setpoint.cycle.job import Job
from setpoint.cycle.pipeline import Progress, Step
from setpoint.errors import OutsideError, UsageError
from setpoint.model.job_values import Plan, Stop
from setpoint.runs import artifacts
from setpoint.runs.actuator_step import actuate
from setpoint.system import log
from setpoint.text.markdown import inline

name_argument = click.argument("name")


@click.group("ci")
def command() -> None:
    """The steps of the generated workflow."""


@command.command()
@name_argument
@json_option
def gate(name: str, as_json: bool) -> None:
    """Decide whether this run has work, and which. Reads the GITHUB_* variables."""
    from setpoint import render
    from setpoint.forge.client import Forge
    from setpoint.runs.gate import gate
    from setpoint.runs.trigger import from_workflow

    repo = here()
    loop = load_loop(repo.path, name)
    for problem in render.drift(loop):
        log.warn(f"{problem.path}: {problem.message.splitlines()[0]}; {problem.help}")
    plan = gate(loop, Forge(repo), from_workflow(), repo.commit_of("HEAD"))
    go = plan.mode != "none"
    if "RUNNER_TEMP" in os.environ:
        artifacts.put("out", plan)
    log.set_outputs(go=go, mode=plan.mode, commit=plan.commit)
    log.summarise(f"### {name}: {plan.mode if go else plan.idle}\n\n{inline(plan.reason, 2000)}")
    if as_json:
        print_json({"go": go, "mode": plan.mode, "reason": plan.reason})
    else:
        show(f"{plan.mode}: {plan.reason}")


@command.command(hidden=True)
@name_argument
def acknowledge(name: str) -> None:
    from setpoint.forge.client import Forge

    review = artifacts.need("plan", Plan).review
    if not review or not review.pull:
        return
    try:
        forge = Forge(here())
        for remark in review.commands:
            forge.react(review.pull, int(remark.id))
    except OutsideError as error:
        log.warn(f"{name}: {error.message}")  # never worth a red run


def _install_agent(job: Job, so_far: Progress) -> Progress:
    with job.stage("setup"):
        agents.install(job.loop)
    return so_far


STEPS: dict[str, Step] = {
    "install": _install_agent,
    "prepare": pipeline.set_up,
    "sense": pipeline.sense,
    "control": pipeline.control,
    "baseline": pipeline.check_base,
    "actuate": actuate,
    "prove": pipeline.judge,
    "validate": pipeline.validate,
}


def _take(step: Step, name: str) -> None:
    """After a stop it does nothing."""
    so_far = artifacts.progress()
    if so_far.stop:
        return
    with _job(name) as job:
        now = pipeline.run_step(step, job, so_far)
    artifacts.put_progress(now, is_verifying=bool(so_far.work.increments))
    if step is actuate:
        log.set_outputs(changed=not now.stop)
    if now.complaint:
        log.set_outputs(complaint=now.complaint[-3000:])
        report_error(f"[validation]: {now.complaint}", "the change is not published")
        raise click.exceptions.Exit(1)
    _end(now.stop)


for _name, _step in STEPS.items():
    command.command(_name, hidden=True)(name_argument(partial(_take, _step)))


@command.command(hidden=True)
@name_argument
def publish(name: str) -> None:
    from setpoint.cli.run import finish
    from setpoint.pulls.publish import publish_in_workflow
    from setpoint.runs.gate import wrong_branch
    from setpoint.runs.trigger import from_workflow

    with _job(name) as job:
        if problem := wrong_branch(from_workflow(), job.plan.default_branch):
            raise UsageError(problem, "start the workflow from the default branch")
        verified = os.environ.get("VERIFY_RESULT") == "success"
        complaint = os.environ.get("VERIFY_COMPLAINT", "")
        result = artifacts.collect(job.loop, job.plan, verified=verified, complaint=complaint)
        finish(publish_in_workflow(result, job.tree), as_json=False)


@contextmanager
def _job(name: str) -> Iterator[Job]:
    """A step works in the checkout, by the rules of the gate's commit."""
    repo, plan = here(), artifacts.need("plan", Plan)
    with loop_at(repo, plan.commit, name) as loop:
        if not loop:
            raise UsageError(f"the default branch has no loop {name}", "delete its workflow")
        yield Job(loop, repo, plan)


def _end(stop: Stop | None) -> None:
    if stop and stop.failure:
        report_error(stop.reason, stop.failure.next_action)
        raise click.exceptions.Exit(1 if stop.outcome == "rejected" else 3)
    if stop:
        log.say(stop.reason)

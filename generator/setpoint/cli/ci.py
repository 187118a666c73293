"""`setpoint ci`: the steps of the generated workflow. Only `gate` is public."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import click

from setpoint import agents
from setpoint.cli.console import here, json_option, print_json, report_error, show
from setpoint.cycle import handover, prove
from setpoint.cycle.job import Job
from setpoint.cycle.stops import HaltError
from setpoint.errors import OutsideError, UsageError
from setpoint.model.load import load_loop
from setpoint.model.measurement import Measurement, Selection
from setpoint.model.work import Plan, Proof, Stop, Work
from setpoint.system import log
from setpoint.system.process import secret_values
from setpoint.system.scratch import loop_at
from setpoint.text.markdown import inline
from setpoint.text.redact import redact_within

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
    from setpoint.cycle.gate import gate
    from setpoint.cycle.trigger import from_workflow
    from setpoint.hub.client import Hub

    repo = here()
    loop = load_loop(repo.path, name)
    for problem in render.drift(loop):
        log.warn(f"{problem.path}: {problem.message.splitlines()[0]}; {problem.help}")
    plan = gate(loop, Hub(repo), from_workflow(), repo.commit_of("HEAD"))
    go = plan.mode != "none"
    if "RUNNER_TEMP" in os.environ:
        handover.put("out", plan)
    log.set_outputs(go=go, mode=plan.mode, commit=plan.commit)
    log.summarise(f"### {name}: {plan.mode if go else plan.idle}\n\n{inline(plan.reason, 2000)}")
    if as_json:
        print_json({"go": go, "mode": plan.mode, "reason": plan.reason})
    else:
        show(f"{plan.mode}: {plan.reason}")


@command.command(hidden=True)
@name_argument
def acknowledge(name: str) -> None:
    from setpoint.hub.client import Hub

    review = handover.need("plan", Plan).review
    if not review or not review.pull:
        return
    try:
        hub = Hub(here())
        for remark in review.commands:
            hub.react(review.pull, int(remark.id))
    except OutsideError as error:
        log.warn(f"{name}: {error.message}")  # never worth a red run


@command.command(hidden=True)
@name_argument
def prepare(name: str) -> None:
    with _step(name) as job:
        job.set_up()


@command.command(hidden=True)
@name_argument
def install(name: str) -> None:
    with _step(name) as job, job.stage("setup"):
        agents.install(job.loop)


@command.command(hidden=True)
@name_argument
def sense(name: str) -> None:
    with _step(name) as job:
        handover.put("measurement", redact_within(job.sense(), secret_values(job.loop)))


@command.command(hidden=True)
@name_argument
def control(name: str) -> None:
    with _step(name) as job:
        handover.put("selection", job.control(handover.need("measurement", Measurement)))


@command.command(hidden=True)
@name_argument
def baseline(name: str) -> None:
    with _step(name) as job:
        job.check_base(handover.need("measurement", Measurement))


@command.command(hidden=True)
@name_argument
def actuate(name: str) -> None:
    from setpoint.cycle.act import act

    with _step(name) as job:
        measured = handover.need("measurement", Measurement)
        work = act(job, measured, handover.get("selection", Selection) or job.control(measured))
        handover.put_work(work)
        log.set_outputs(changed=not work.stop)
        _end(work.stop)


@command.command("prove", hidden=True)
@name_argument
def prove_patch(name: str) -> None:
    with _step(name) as job:
        proof = prove.prove(job, handover.need("work", Work))
        handover.put("out", proof)
        _end(proof.stop)


@command.command(hidden=True)
@name_argument
def validate(name: str) -> None:
    with _step(name) as job:
        if violation := prove.validate(job):
            log.set_outputs(complaint=violation.message[-3000:])
            report_error(str(violation), "the change is not published")
            raise click.exceptions.Exit(1)


@command.command(hidden=True)
@name_argument
def publish(name: str) -> None:
    from setpoint.cli.run import finish
    from setpoint.cycle.gate import wrong_branch
    from setpoint.cycle.publish import publish_in_workflow
    from setpoint.cycle.trigger import from_workflow

    with _step(name) as job:
        if problem := wrong_branch(from_workflow(), job.plan.default_branch):
            raise UsageError(problem, "start the workflow from the default branch")
        verified = os.environ.get("VERIFY_RESULT") == "success"
        complaint = os.environ.get("VERIFY_COMPLAINT", "")
        result = handover.collect(job.loop, job.plan, verified=verified, complaint=complaint)
        finish(publish_in_workflow(result, job.tree), as_json=False)


@contextmanager
def _step(name: str) -> Iterator[Job]:
    """A step works in the checkout, by the rules of the gate's commit. After a stop it does nothing."""
    if (earlier := handover.get("out", Proof)) and earlier.stop:
        raise click.exceptions.Exit(0)
    repo, plan = here(), handover.need("plan", Plan)
    with loop_at(repo, plan.commit, name) as loop:
        if not loop:
            raise UsageError(f"the default branch has no loop {name}", "delete its workflow")
        try:
            yield Job(loop, repo, plan)
        except HaltError as halt:
            handover.put("out", redact_within(Proof(halt.stop), secret_values(loop)))  # reads as Work too
            _end(halt.stop)


def _end(stop: Stop | None) -> None:
    if stop and stop.failure:
        report_error(stop.reason, stop.failure.next_action)
        raise click.exceptions.Exit(1 if stop.outcome == "rejected" else 3)
    if stop:
        log.say(stop.reason)

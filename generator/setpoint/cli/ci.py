"""`setpoint ci`: the steps of the generated workflow. Only `gate` is public."""

from functools import partial

import click

from setpoint.cli.console import here, json_option, print_json, report_error, show
from setpoint.runs import ci
from setpoint.system import log

name_argument = click.argument("name")


@click.group("ci")
def command() -> None:
    """The steps of the generated workflow."""


@command.command()
@name_argument
@json_option
def gate(name: str, as_json: bool) -> None:
    """Decide whether this run has work, and which. Reads the GITHUB_* variables."""
    plan = ci.gate(here(), name)
    if as_json:
        print_json({"go": plan.mode != "none", "mode": plan.mode, "reason": plan.reason})
    else:
        show(f"{plan.mode}: {plan.reason}")


@command.command(hidden=True)
@name_argument
def acknowledge(name: str) -> None:
    ci.acknowledge(here(), name)


@command.command(hidden=True)
@name_argument
def publish(name: str) -> None:
    from setpoint.cli.run import finish

    finish(ci.publish(here(), name), as_json=False)


@command.command(hidden=True)
@name_argument
def queue(name: str) -> None:
    from setpoint.runs.merge_queue import report

    log.say(report(here(), name))


@command.command(hidden=True)
def preview() -> None:
    from setpoint.cycle.preview import answer

    verdict, words = answer(here())
    show(words.rstrip())
    raise click.exceptions.Exit(0 if verdict.accepted else 1)


def _take_step(step: str, name: str) -> None:
    if not (now := ci.take_step(here(), name, step)):
        return
    if now.complaint:
        report_error(f"[validation]: {now.complaint}", "the change is not published")
        raise click.exceptions.Exit(1)
    if now.stop and now.stop.failure:
        report_error(now.stop.reason, now.stop.failure.next_action)
        raise click.exceptions.Exit(1 if now.stop.outcome == "rejected" else 3)
    if now.stop:
        log.say(now.stop.reason)


for _step in ci.STEPS:
    command.command(_step, hidden=True)(name_argument(partial(_take_step, _step)))

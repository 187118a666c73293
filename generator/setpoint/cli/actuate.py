"""`setpoint actuate`"""

from functools import partial
from typing import BinaryIO

import click
from msgspec.structs import replace

from setpoint import user_scripts
from setpoint.agents.message_data import split_report
from setpoint.cli.console import here, json_option, print_json, show
from setpoint.cli.control import usable
from setpoint.cli.stage_input import read_stage
from setpoint.config.load import load_loop
from setpoint.control.pick import pick
from setpoint.cycle.actuate import call_actuator, run_codemod
from setpoint.cycle.job import Job
from setpoint.errors import OutsideError
from setpoint.model.measurement import Selection
from setpoint.model.reply import Reply
from setpoint.runs.local import LocalRunner
from setpoint.system.process import secret_values
from setpoint.text.redact import redact_within


@click.command("actuate")
@click.argument("name")
@click.option("--targets", type=click.File("rb"), help="What `control --json` printed; - for standard input.")
@json_option
def command(name: str, targets: BinaryIO | None, as_json: bool) -> None:
    """Run the actuator once, here in the work tree. Nothing is verified or committed."""
    repo = here()
    loop = load_loop(repo.path, name)
    job = Job(loop, repo, LocalRunner(loop, repo, fetch=False).plan(force=True))
    selection = read_stage(targets, Selection, "control") or pick(loop, usable(loop), job.plan.history)
    reply, lead = Reply("" if selection.targets else f"Nothing to do. {selection.reason}"), ""
    if selection.targets and loop.actuator.codemod:
        reply, selection = run_codemod(
            job,
            loop.actuator.codemod,
            usable(loop),
            selection,
            partial(user_scripts.measure, loop, repo.path),
        )
    if selection.targets and not reply.fault:
        lead, reply = reply.message, call_actuator(job, selection)
    reply = redact_within(replace(reply, transcript=""), secret_values(loop))
    if reply.fault:
        raise OutsideError(reply.fault.message, reply.fault.help)
    message, report = split_report(f"{lead}\n\n{reply.message}")
    if as_json:
        print_json({"message": message, "skipped": report.skipped, "cost_usd": reply.cost_usd})
    else:
        show("\n".join([message, *(f"Skipped {id}: {reason}" for id, reason in report.skipped.items())]))

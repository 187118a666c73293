"""`setpoint control`"""

from typing import BinaryIO

import click

from setpoint import user_scripts
from setpoint.cli.console import here, json_option, print_json, show
from setpoint.cli.stage_input import read_stage
from setpoint.config.load import load_loop
from setpoint.control.pick import pick
from setpoint.errors import OutsideError
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.runs.local import LocalRunner


@click.command("control")
@click.argument("name")
@click.option(
    "--measurement", type=click.File("rb"), help="What `sense --json` printed; - for standard input."
)
@json_option
def command(name: str, measurement: BinaryIO | None, as_json: bool) -> None:
    """Pick the next batch of findings to fix, and say why."""
    repo = here()
    loop = load_loop(repo.path, name)
    measured = usable(loop, read_stage(measurement, Measurement, "sense"))
    selection = pick(loop, measured, LocalRunner(loop, repo, fetch=False).plan().history)
    if as_json:
        print_json(selection)
        return
    show(selection.reason, bold=True)
    for finding in selection.targets:
        show(f"  {finding.place}  {finding.rule}  {finding.message}")


def usable(loop: Loop, given: Measurement | None = None) -> Measurement:
    """The given measurement or a fresh one, provided that it is not broken."""
    measured = given or user_scripts.measure(loop, loop.root)
    if measured.status == "broken":
        raise OutsideError(
            f"the sensor is broken: {measured.reason}", f"fix it, then try `setpoint sense {loop.name}`"
        )
    return measured

"""`setpoint fleet`: a file for each of its commands."""

import click

from setpoint.cli.fleet import apply, pause, status


@click.group(
    "fleet",
    commands={"apply": apply.command, "status": status.command, "pause": pause.pause, "resume": pause.resume},
)
def command() -> None:
    """Run one preset in many repositories, which a fleet.yml names. Exits 3 if any of them failed."""

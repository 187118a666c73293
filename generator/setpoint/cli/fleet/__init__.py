"""`setpoint fleet`: a file for each of its commands."""

import click


@click.group("fleet")
def command() -> None:
    """Run one preset in many repositories, which a fleet.yml names."""

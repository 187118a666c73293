"""`setpoint feedback`: a file for each of its commands."""

import click

from setpoint.cli.feedback import classify, report, rules, upgrade_check


@click.group(
    "feedback",
    commands={
        "classify": classify.command,
        "rules": rules.command,
        "upgrade-check": upgrade_check.command,
        "report": report.command,
    },
)
def command() -> None:
    """Classify corrections and report incidents. Nothing is sent unless you configure or confirm it."""

"""The guard that runs the project's own checks. Unlike the others it executes the changed code."""

from pathlib import Path
from typing import NamedTuple

from setpoint.model.design import Command
from setpoint.model.loop import Loop
from setpoint.model.verdict import Violation
from setpoint.system import log
from setpoint.system.process import run_command, secret_values
from setpoint.text.redact import redact
from setpoint.text.words import figure


class FailedCheck(NamedTuple):
    code: int
    timed_out: bool
    output: str
    """Its last lines, with secrets redacted."""


def validate(loop: Loop, tree: Path) -> Violation | None:
    """Run `verify.commands` in order, up to the first that fails."""
    if "validation" in loop.verify.relax:
        return None
    for command in loop.verify.commands:
        if failed := run_check(loop, command, tree):
            ending = (
                f"did not end within {figure(loop.verify.timeout_minutes)} min"
                if failed.timed_out
                else f"failed with exit {failed.code}"
            )
            message = f"`{command.run}` {ending}\n{failed.output}".rstrip()
            return Violation("validation", None, redact(message, secret_values(loop)))
    return None


def run_check(loop: Loop, command: Command, tree: Path) -> FailedCheck | None:
    log.say(f"Validating: {command.run}")
    done = run_command(command, loop, tree, loop.verify.timeout_minutes)
    if done.ok:
        return None
    return FailedCheck(done.code, done.timed_out, redact(done.tail(40), secret_values(loop)))

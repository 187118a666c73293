"""The guard that runs the project's own checks. Unlike the others it executes the changed code."""

from pathlib import Path

from setpoint.model.loop import Loop
from setpoint.model.verdict import Violation
from setpoint.system import log
from setpoint.system.process import run_command, secret_values
from setpoint.text.redact import redact
from setpoint.text.words import figure


def validate(loop: Loop, tree: Path) -> Violation | None:
    """Run `verify.commands` in order, up to the first that fails."""
    if "validation" in loop.verify.relax:
        return None
    minutes = loop.verify.timeout_minutes
    for command in loop.verify.commands:
        log.say(f"Validating: {command.run}")
        done = run_command(command, loop, tree, minutes)
        if not done.ok:
            ending = (
                f"did not end within {figure(minutes)} min"
                if done.timed_out
                else f"failed with exit {done.code}"
            )
            message = f"`{command.run}` {ending}\n{done.tail(40)}".rstrip()
            return Violation("validation", None, redact(message, secret_values(loop)))
    return None

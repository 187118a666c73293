"""Any program as the actuator: a codemod, or an agent that Setpoint does not know."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from setpoint.agents.faults import MORE_TIME, PRINT_LESS, error_tail, redacted
from setpoint.model.design import Command
from setpoint.model.loop import Loop
from setpoint.model.measurement import Selection
from setpoint.model.reply import Fault, Reply
from setpoint.system import process, sandbox, sign_in
from setpoint.system.scratch import scratch_folder
from setpoint.text.redact import redact
from setpoint.text.words import figure


def run_program(
    command: Command,
    loop: Loop,
    tree: Path,
    prompt: str,
    selection: Selection,
    keys: Mapping[str, str] | None = None,
) -> Reply:
    """The prompt is on standard input and `SETPOINT_TARGETS` names a file with the selection as JSON.

    What the program prints is its message. It gets only the secrets that the command names, and
    `keys`, for which the sandbox holds stand-ins that work at the hosts of `actuator.sandbox.allow`.
    """
    minutes, secrets = loop.actuator.timeout_minutes, process.secret_values(loop)
    limits = None
    if sandbox.is_used(loop, say=True):
        masked = tuple(
            name for name in keys or () if name == loop.actuator.secret or name in sign_in.secrets()
        )
        hidden = tuple(sign_in.files()) if keys is None else ()
        limits = sandbox.Limits(tree, keys=masked, key_hosts=sandbox.allowed_hosts(loop), hidden=hidden)
    with scratch_folder() as folder:
        targets = folder / "targets.json"
        targets.write_bytes(msgspec.json.encode(selection))
        env = {"SETPOINT_TARGETS": str(targets), **(keys or {})}
        done = process.run_command(
            command, loop, tree, minutes, stdin=prompt.encode(errors="replace"), env=env, limits=limits
        )
    name = command.run.strip().partition("\n")[0]
    fault = None
    if done.timed_out:
        fault = Fault(
            "timeout", f"`{name}` was stopped at the time limit of {figure(minutes)} minutes", MORE_TIME
        )
    elif done.too_much_output:
        fault = Fault("crash", f"`{name}` {done.too_much_output}", PRINT_LESS)
    elif done.code == 127:
        fault = Fault(
            "missing",
            f"`{name}` could not start: {error_tail(done, secrets)}",
            "install it in `setup`, or correct the command in loop.yml",
        )
    elif done.code:
        said = f"`{name}` exited with {done.code}\n{error_tail(done, secrets)}".strip()
        fault = Fault(
            "crash",
            said,
            f"try it with `setpoint actuate {loop.name}`; it must exit with 0, even if findings remain",
        )
    return redacted(
        Reply(done.out, fault, tool=redact(name, secrets), transcript=done.out + done.err), secrets
    )

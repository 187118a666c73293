"""What every command shares: finding the loop, and printing."""

import os
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from setpoint.config.load import load_loop, loop_names
from setpoint.model.loop import Loop
from setpoint.system import log
from setpoint.system.git import Repo

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def here() -> Repo:
    return Repo.around(Path.cwd())


def loop_here(name: str) -> Loop:
    return load_loop(here().path, name)


def loops_here(name: str | None) -> list[Loop]:
    """The named loop, or all of them."""
    root = here().path
    return [load_loop(root, each) for each in ([name] if name else loop_names(root))]


def show(text: str = "", **style: Any) -> None:
    """Print a result for people. The text may hold anything; `style` is as for `click.style`."""
    click.secho(log.inert(text), **style)


def print_json(result: object, **more: object) -> None:
    """Print a value or a mapping as one object, with `more` fields added."""
    if more:
        result = msgspec.to_builtins(result, enc_hook=os.fspath) | more
    try:
        data = msgspec.json.encode(result, enc_hook=os.fspath)
    except UnicodeEncodeError:  # a file name that is not UTF-8
        import json

        data = json.dumps(msgspec.to_builtins(result, enc_hook=os.fspath)).encode()
    sys.stdout.flush()
    sys.stdout.buffer.write(data.replace(b"##[", b"##\\u005b"))  # a runner reads that as a command anywhere
    sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()


def report_error(message: str, help: str) -> None:
    if log.in_actions():
        log.annotate("error", f"{message}\n{help}")
    log.say(f"error: {message}\nhelp: {help}")

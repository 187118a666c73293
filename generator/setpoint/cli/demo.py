"""`setpoint demo`."""

import io
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext, redirect_stderr
from pathlib import Path

import click

from setpoint import demo
from setpoint.cli.console import json_option, print_json, show
from setpoint.errors import OutsideError
from setpoint.model.design import DEFAULT_SECRETS, ActuatorKind
from setpoint.model.loop import Loop
from setpoint.model.records import Run
from setpoint.text.words import count


@click.command("demo")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--agent",
    type=click.Choice(list(DEFAULT_SECRETS)),
    help="Use this coding agent, with your login or key, in place of the codemod.",
)
@json_option
def command(folder: Path | None, agent: ActuatorKind | None, as_json: bool) -> None:
    """Make a sample repository in DIR, give it a loop, and run that to its set point.

    Needs no key, network or agent. DIR must be new or empty; by default it is a temporary folder.
    """
    loop = demo.create((folder or Path(tempfile.mkdtemp(prefix="setpoint-demo-"))).resolve(), agent)
    if not as_json:
        _introduce(loop)
    runs: list[Run] = []
    for run in _rounds(loop, quiet=not agent):
        runs.append(run)
        if run.outcome == "proposed" and not as_json:
            _show_round(runs)
    if runs[-1].outcome != "at-set-point":
        help = (
            runs[-1].failure.next_action if runs[-1].failure else f"look at `setpoint status` in {loop.root}"
        )
        raise OutsideError(f"the loop stopped short of its set point: {runs[-1].reason}", help)
    if as_json:
        values = {"before": runs[0].before, "after": runs[-1].before}
        print_json(
            {"path": loop.root, "loop": loop.name, "outcome": runs[-1].outcome, **values, "runs": runs}
        )
    else:
        _conclude(loop, len(runs) - 1)


def _rounds(loop: Loop, quiet: bool) -> Iterator[Run]:
    """A codemod's round is over before its progress could be read."""
    with redirect_stderr(io.StringIO()) if quiet else nullcontext():
        yield from demo.rounds(loop)


def _introduce(loop: Loop) -> None:
    actuator = "a codemod" if loop.actuator.kind == "command" else loop.actuator.kind
    show(f"The {loop.name} loop: {loop.set_point.goal}\n", bold=True)
    show(f"  Sensor      counts print() calls in shop/; the set point is {loop.set_point}")
    show(f"  Controller  picks {loop.controller.batch} at a time")
    show(f"  Actuator    {actuator} turns them into logging calls")
    show("  Verify      guards and the shop's tests judge each change on a fresh checkout\n")


def _show_round(runs: list[Run]) -> None:
    start, run = int(runs[0].before or 0), runs[-1]
    if len(runs) == 1:
        _show_gap("start", start, start, "")
    files = dict.fromkeys(target.path or "" for target in run.targets)
    _show_gap(f"round {len(runs)}", int(run.after or 0), start, "merged " + ", ".join(files))


def _show_gap(title: str, gap: int, start: int, remark: str) -> None:
    show(f"  {title:<8} ", nl=False)
    show("██" * gap, fg="yellow", nl=False)
    show("··" * (start - gap), fg="green", nl=False)
    show(f" {gap:>2}  {remark}".rstrip())


def _conclude(loop: Loop, changes: int) -> None:
    show(f"\nAt the set point, after {count(changes, 'verified change')}.", fg="green", bold=True)
    show("On GitHub each would be a pull request. Have a look around:\n")
    show(f"  cd {shlex.quote(str(loop.root))}")
    show(f"  git log --patch -{changes}")
    show(f"  cat {loop.config_path}")
    show(f"  setpoint status {loop.name}\n")
    show("Then run `setpoint init` in a repository of your own.")

"""The one public Python module: what a loop's sensor, controller and actuator scripts may use."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from setpoint.model.history import History
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement, Selection
from setpoint.model.reply import Reply

__all__ = [
    "Finding", "History", "Loop", "Measurement", "Reply", "Selection",
    "main", "rank", "run_actuator", "run_sensor",
]  # fmt: skip


def run_sensor(loop: Loop, tree: Path) -> Measurement:
    """Measure the tree with the sensor that `loop.yml` names."""
    from setpoint import sensors, user_scripts

    measured = sensors.measure(loop, tree)
    user_scripts.TAKEN.get([]).append(measured)
    return measured


def rank(findings: Iterable[Finding], loop: Loop, history: History) -> list[Finding]:
    """The findings in the order that `loop.yml` names. The same input gives the same order."""
    from setpoint.control import order

    return order.rank(findings, loop.controller.order, history, loop.controller.unit)


def run_actuator(loop: Loop, tree: Path, prompt: str, selection: Selection) -> Reply:
    """Let the actuator that `loop.yml` names edit the tree."""
    from setpoint import agents

    return agents.run(loop, tree, prompt, selection)


def main(script: str, name: str) -> NoReturn:
    """Run a script alone: as its command with `--json`, reading the stage before from standard input."""
    from setpoint import cli

    path = Path(script).resolve()
    command, piped = {
        "sensor": ("sense", []),
        "controller": ("control", ["--measurement", "-"]),
        "actuator": ("actuate", ["--targets", "-"]),
    }[path.stem]
    cli.main(
        [
            "-C",
            str(path.parent),
            command,
            name,
            "--json",
            *([] if sys.stdin.isatty() else piped),
            *sys.argv[1:],
        ]
    )

"""How a loop starts its sensor's tool."""

import re
import shutil

from msgspec.structs import replace

from setpoint.model.design import Command, Design
from setpoint.model.sensor_kinds import KINDS, kind_of
from setpoint.model.survey import Survey


def launcher(kind: str, survey: Survey) -> Command | None:
    """The project's own copy; else a pinned one through uv, which the workflow has. None for the default."""
    # For coverage, `run` is the whole test command, and not the way to start a tool.
    tool = None if kind == "coverage" else survey.tool(kind)
    pin = KINDS[kind].pin if kind in KINDS else ""
    if tool and not (pin and tool.run == f"uvx {kind}"):  # that one has a config, and no version
        own = Command(tool.run, tool.cwd)
        return None if own == Command(kind) else own
    if not pin:
        return None
    uvx = f"uvx --from {pin}"
    if shutil.which(kind):  # this machine may have no uv, or no network
        return Command(f"$(command -v {kind} >/dev/null || echo {uvx}) {kind}")
    return Command(f"{uvx} {kind}")


def pinned(check: Command, survey: Survey) -> Command:
    """A check that would fetch a tool's newest release, starting it as a sensor does."""
    start = re.match(r"uvx (\S+)(?= )", check.run)
    own = launcher(start[1], survey) if start and start[1] in KINDS else None
    return (
        replace(check, run=own.run + check.run[start.end() :])
        if start and own and "uvx " in own.run
        else check
    )


def is_fetched(design: Design) -> bool:
    return bool(design.sensor.run and "uvx " in design.sensor.run.run)


def needs_setup(design: Design) -> bool:
    """Whether the sensor can start only in an installed project."""
    kind = kind_of(design.sensor)
    return kind.runs != "nothing" and not (kind.pin and is_fetched(design))

"""How a loop starts its sensor's tool."""

import re
import shutil

from msgspec.structs import replace

from setpoint.model.loop import Command, Design
from setpoint.model.survey import Survey

TEXT_SENSORS = ("regex", "file-length")
"""These read files of any kind, and run no program."""
_PINS = {"ruff": "ruff==0.17.8", "ast-grep": "ast-grep-cli==0.51.3", "semgrep": "semgrep==1.189.0"}
"""Tools that need no installed project, at the releases that the tests run."""


def launcher(kind: str, survey: Survey) -> Command | None:
    """The project's own copy; else a pinned one through uv, which the workflow has. None for the default."""
    # For coverage, `run` is the whole test command, and not the way to start a tool.
    tool = None if kind == "coverage" else survey.tool(kind)
    if tool and not (kind in _PINS and tool.run == f"uvx {kind}"):  # that one has a config, and no version
        own = Command(tool.run, tool.cwd)
        return None if own == Command(kind) else own
    if kind not in _PINS:
        return None
    uvx = f"uvx --from {_PINS[kind]}"
    if shutil.which(kind):  # this machine may have no uv, or no network
        return Command(f"$(command -v {kind} >/dev/null || echo {uvx}) {kind}")
    return Command(f"{uvx} {kind}")


def pinned(check: Command, survey: Survey) -> Command:
    """A check that would fetch a tool's newest release, starting it as a sensor does."""
    start = re.match(r"uvx (\S+)(?= )", check.run)
    own = launcher(start[1], survey) if start and start[1] in _PINS else None
    return (
        replace(check, run=own.run + check.run[start.end() :])
        if start and own and "uvx " in own.run
        else check
    )


def is_fetched(design: Design) -> bool:
    return bool(design.sensor.run and "uvx " in design.sensor.run.run)


def needs_setup(design: Design) -> bool:
    """Whether the sensor can start only in an installed project."""
    kind = design.sensor.kind
    return kind not in TEXT_SENSORS and not (kind in _PINS and is_fetched(design))

"""Finding an agent's CLI, and installing it at its pinned version."""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from setpoint.agents.agent import Agent
from setpoint.agents.environment import outside, shared_environment
from setpoint.agents.registry import AGENTS
from setpoint.errors import OutsideError
from setpoint.model.loop import Loop
from setpoint.system import log, process
from setpoint.system.scratch import scratch_folder
from setpoint.text.redact import redact

_NODE_SCRIPT = re.compile(rb"#!/usr/bin/env (?:-S )?node\b(.*)")


def installed() -> list[str]:
    """The kinds of agent that are on PATH. Runs none of them."""
    return [kind for kind, agent in AGENTS.items() if shutil.which(agent.program)]


def package(loop: Loop) -> str | None:
    """What npm is asked for; None if the actuator is not an agent."""
    agent = AGENTS.get(loop.actuator.kind)
    return f"{agent.package}@{loop.actuator.version or agent.version}" if agent else None


def install(loop: Loop) -> None:
    """Install the agent globally, unless the pinned version is already on PATH."""
    if not (spec := package(loop)):
        return
    agent = AGENTS[loop.actuator.kind]
    if (found := find(agent, loop.root)) and spec == f"{agent.package}@{version_of(agent, found, loop)}":
        log.say(f"{spec} is already installed")
        return
    log.say(f"installing {spec}")
    with scratch_folder() as folder:  # where the repository's .npmrc does not apply
        env = _plain_environment(loop, folder)
        done = process.run(["npm", "install", "--global", "--no-audit", "--no-fund", spec], folder, env, 10)
    if not done.ok:
        said = "it took over 10 minutes" if done.timed_out else done.tail(8)
        raise OutsideError(
            f"npm could not install {spec}: {redact(said, process.secret_values(loop))}",
            "the runner needs Node.js 20 or later and a registry that has this version; see actuator.version",
        )
    if not find(agent, loop.root):
        raise OutsideError(
            f"npm installed {spec}, but `{agent.program}` is not on PATH",
            "add the `bin` folder under `npm prefix --global` to the runner's PATH",
        )


def find(agent: Agent, tree: Path) -> tuple[str, ...] | None:
    """The command that starts the agent. Neither it nor its interpreter comes from the tree."""
    path = outside(tree, os.environ.get("PATH", os.defpath))
    if not (program := shutil.which(agent.program, path=path)):
        return None
    with suppress(OSError), Path(program).open("rb") as file:
        if (script := _NODE_SCRIPT.match(file.readline(200))) and (node := shutil.which("node", path=path)):
            return (node, *os.fsdecode(script[1]).split(), program)
    return (program,)


def version_of(agent: Agent, command: tuple[str, ...], loop: Loop) -> str:
    """From its npm package if it has one, since some take seconds to answer `--version`."""
    for home in Path(command[-1]).resolve().parents:
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest = json.loads((home / "package.json").read_bytes())
            if manifest["name"] == agent.package:
                return str(manifest["version"])
    with scratch_folder() as folder:
        done = process.run([*command, "--version"], folder, _plain_environment(loop, folder), 0.5)
    number = re.search(r"\d+\.\d+\.\d+(-[\w.]*\w)?", done.out)
    return number[0] if number else ""


def _plain_environment(loop: Loop, folder: Path) -> dict[str, str]:
    return shared_environment(loop, folder) | {"PATH": outside(loop.root, os.environ.get("PATH", os.defpath))}

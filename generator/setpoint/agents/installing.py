"""Finding an agent's CLI, and installing it and the sandbox at their pinned versions."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from setpoint.agents.agent import Agent
from setpoint.agents.environment import shared_environment
from setpoint.agents.registry import AGENTS
from setpoint.errors import OutsideError
from setpoint.model.loop import Loop
from setpoint.system import log, process, sandbox
from setpoint.system.files import outside
from setpoint.system.scratch import scratch_folder
from setpoint.text.redact import redact

_NODE_SCRIPT = re.compile(rb"#!/usr/bin/env (?:-S )?node\b(.*)")
_SANDBOX_NEEDS = {"bwrap": "bubblewrap", "socat": "socat", "rg": "ripgrep"}
_NAMESPACE_LIMIT = "apparmor_restrict_unprivileged_userns"  # on since Ubuntu 24.04


def installed() -> list[str]:
    """The kinds of agent that are on PATH. Runs none of them."""
    return [kind for kind, agent in AGENTS.items() if shutil.which(agent.program)]


def package(loop: Loop) -> str | None:
    """What npm is asked for; None if the actuator is not an agent."""
    agent = AGENTS.get(loop.actuator.kind)
    return f"{agent.package}@{loop.actuator.version or agent.version}" if agent else None


def install(loop: Loop) -> None:
    """Install the agent and any sandbox globally, unless the pinned versions are already on PATH."""
    if spec := package(loop):
        _install_agent(loop, spec)
    if loop.actuator.sandbox:
        _install_sandbox(loop)


def _install_agent(loop: Loop, spec: str) -> None:
    agent = AGENTS[loop.actuator.kind]
    if (found := find(agent, loop.root)) and spec == f"{agent.package}@{version_of(agent, found, loop)}":
        log.say(f"{spec} is already installed")
        return
    help = "the runner needs Node.js 20 or later and a registry that has this version; see actuator.version"
    _npm_install(loop, spec, help)
    if not find(agent, loop.root):
        raise OutsideError(
            f"npm installed {spec}, but `{agent.program}` is not on PATH",
            "add the `bin` folder under `npm prefix --global` to the runner's PATH",
        )


def _install_sandbox(loop: Loop) -> None:
    """Ends by starting it, so that a runner on which it cannot start is found before any other work."""
    if not (found := sandbox.find(loop.root)) or found.version != sandbox.VERSION:
        help = "the runner needs Node.js and a registry that has this version"
        _npm_install(loop, f"{sandbox.PACKAGE}@{sandbox.VERSION}", help, "--ignore-scripts")
    with scratch_folder() as folder:
        env = _plain_environment(loop, folder)
        # Anyone else's runner is its owner's to change.
        for argv in _runner_commands() if os.environ.get("RUNNER_ENVIRONMENT") == "github-hosted" else ():
            log.say(shlex.join(argv))
            if not (done := process.run(["sudo", "--non-interactive", *argv], folder, env, 10)).ok:
                log.say(done.tail(8))  # an unrelated package source often fails; the start will tell
        process.run(["true"], folder, env, 1, limits=sandbox.Limits(folder))


def _runner_commands() -> Iterator[list[str]]:
    if missing := [package for program, package in _SANDBOX_NEEDS.items() if not shutil.which(program)]:
        yield ["apt-get", "update", "--quiet"]
        yield ["apt-get", "install", "--quiet", "--yes", "--no-install-recommends", *missing]
    if Path("/proc/sys/kernel", _NAMESPACE_LIMIT).exists():
        yield ["sysctl", "--write", f"kernel.{_NAMESPACE_LIMIT}=0"]


def _npm_install(loop: Loop, spec: str, help: str, *options: str) -> None:
    log.say(f"installing {spec}")
    with scratch_folder() as folder:  # where the repository's .npmrc does not apply
        argv = ["npm", "install", "--global", "--no-audit", "--no-fund", *options, spec]
        done = process.run(argv, folder, _plain_environment(loop, folder), 10)
    if not done.ok:
        said = "it took over 10 minutes" if done.timed_out else done.tail(8)
        raise OutsideError(f"npm could not install {spec}: {redact(said, process.secret_values(loop))}", help)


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

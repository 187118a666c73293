"""The variables that an agent gets: those that it needs, by name, and one key."""

import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from setpoint.agents.agent import Agent
from setpoint.agents.registry import AGENTS
from setpoint.model.design import DEFAULT_SECRETS
from setpoint.model.loop import Loop
from setpoint.model.reply import Fault
from setpoint.system import log, process, sign_in
from setpoint.system.files import outside
from setpoint.system.git import Repo

_MACHINE = (
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LANGUAGE", "LC_*", "CI", "XDG_*",
    "DBUS_SESSION_BUS_ADDRESS",  # a login may be kept in the desktop's key ring
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_*", "*_CA_BUNDLE", "GIT_SSL_CAINFO",
)  # fmt: skip
_TOOLCHAINS = (
    "VIRTUAL_ENV", "PYTHON*", "UV_*", "PIP_*", "POETRY_*", "PDM_*", "HATCH_*", "PYENV_*", "CONDA_*",
    "NODE_*", "NPM_CONFIG_*", "NVM_*", "PNPM_*", "YARN_*", "BUN_*", "COREPACK_*", "VOLTA_*",
    "GOROOT", "GOPATH", "GOBIN", "GO*CACHE", "GOFLAGS", "GOPROXY", "GOPRIVATE", "GO*SUMDB", "GOTOOLCHAIN",
    "CGO_*", "CARGO_*", "RUST*", "JAVA_*", "MAVEN_*", "GRADLE_*", "ANDROID_*", "DOTNET_*",
    "GEM_HOME", "GEM_PATH", "BUNDLE_PATH", "BUNDLE_GEMFILE", "RBENV_*", "ASDF_*", "MISE_*", "NIX_*",
    "CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "PKG_CONFIG_PATH", "*LD_LIBRARY_PATH", "SDKROOT",
)  # fmt: skip
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
_PACKAGE_FOLDERS = (":(icase).venv", ":(icase)node_modules")


def missing_key(loop: Loop) -> Fault | None:
    """In Actions, the fault of a secret that is empty. Elsewhere the agent may have a login of its own."""
    name, agent = loop.actuator.key_name, AGENTS.get(loop.actuator.kind)
    if not log.in_actions() or not name or os.environ.get(name, "").strip():
        return None
    given = process.project_environment(loop, loop.root)
    if agent and any(given.get(switch) for switch in agent.keyless):
        return None
    return Fault("auth", f"the secret {name} is empty or not set", f"set it with `gh secret set {name}`")


def shared_environment(loop: Loop, tree: Path, also: tuple[str, ...] = ()) -> dict[str, str]:
    """What the machine and the project's tools need, `github.env`, and the variables that match `also`.

    A pattern never lets through a name that looks like a secret's.
    """

    def is_needed(name: str) -> bool:
        harmless = _listed(name, (*_MACHINE, *_TOOLCHAINS, *also)) and not sign_in.SECRET_NAME.search(name)
        return harmless or name in also or name in loop.github.env

    return {name: value for name, value in process.project_environment(loop, tree).items() if is_needed(name)}


def agent_environment(agent: Agent, loop: Loop, tree: Path) -> dict[str, str]:
    env = shared_environment(loop, tree, agent.variables)
    # Agents run `git` and the like on starting, so programs that came with a commit must not be found.
    if Repo(tree).attempt("ls-files", "--", *_PACKAGE_FOLDERS).stdout:
        env["PATH"] = outside(tree, env["PATH"])
    return env | sign_in.variables() | _key(agent, loop, env)


def secrets_in(env: Mapping[str, str]) -> list[str]:
    """The values to keep out of whatever an agent with these variables says."""
    named = [value for name, value in env.items() if sign_in.SECRET_NAME.search(name)]
    return named + [password for value in env.values() for password in _URL_PASSWORD.findall(value)]


def _key(agent: Agent, loop: Loop, env: Mapping[str, str]) -> dict[str, str]:
    secret = loop.actuator.key_name or DEFAULT_SECRETS[loop.actuator.kind]  # a sign-in may export that
    key = os.environ.get(secret, "").strip()  # a pasted secret often ends in a line break
    names = agent.key_variables(loop.actuator, env, key)
    if key:
        return {secret if secret in names else names[0]: key}
    # Whatever the developer's own agent would use, unless it is meant for one of the loop's commands.
    return {name: os.environ[name] for name in names if name in os.environ and name not in loop.secret_names}


def _listed(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name.upper(), pattern) for pattern in patterns)

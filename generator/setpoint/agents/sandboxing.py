"""The sandbox as an agent needs it: its model's host, a stand-in for its key, and a place for its state."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from setpoint.agents.agent import Agent, CannotStart, Problem, Task
from setpoint.agents.registry import AGENTS
from setpoint.model.design import Design
from setpoint.model.loop import Loop
from setpoint.system import sign_in
from setpoint.system.git import Repo
from setpoint.system.sandbox.limits import LOGINS, Limits, allowed_hosts

_CLOUD_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


class _CloudLogin(NamedTuple):
    """What an agent that has no key needs to get a token by itself."""

    folder: str
    hosts: tuple[str, ...]


_GOOGLE = _CloudLogin(
    ".config/gcloud", ("oauth2.googleapis.com", "sts.googleapis.com", "iamcredentials.googleapis.com")
)
_CLOUD_LOGINS = {
    "CLAUDE_CODE_USE_BEDROCK": _CloudLogin(".aws", ()),
    "CLAUDE_CODE_USE_VERTEX": _GOOGLE,
    "GOOGLE_GENAI_USE_VERTEXAI": _GOOGLE,
    "CLAUDE_CODE_USE_FOUNDRY": _CloudLogin(".azure", ("login.microsoftonline.com",)),
}


def sandbox_suits(design: Design) -> bool:
    """Whether a new loop should have it: a tested agent with a known host, on GitHub's Ubuntu runner."""
    agent, (label, *more) = AGENTS.get(design.actuator.kind), design.github.runner
    is_hosted = not more and label.removesuffix("-arm") in ("ubuntu-latest", "ubuntu-22.04", "ubuntu-24.04")
    return bool(is_hosted and agent and agent.is_tested and model_hosts(design))


def model_hosts(design: Design) -> list[str]:
    """As far as loop.yml tells. Empty for a `command`."""
    agent = AGENTS.get(design.actuator.kind)
    return _hosts(agent.model_urls(design.actuator, design.github.env)) if agent else []


def prepare(agent: Agent, loop: Loop, task: Task, env: Mapping[str, str]) -> tuple[Limits, dict[str, str]]:
    """The agent's limits, and its variables within them. Raises CannotStart."""
    urls = agent.model_urls(task.actuator, env)
    if not urls:
        help = "give the provider's address in `github.env`; see docs/agents.md"
        raise CannotStart(Problem("crash", "the sandbox does not know its model's host", help))
    names = {*agent.keys, *agent.key_variables(task.actuator, env, ""), *_CLOUD_KEYS, *sign_in.secrets()}
    keys = tuple(sorted(name for name in names if env.get(name)))
    home, hosts = Path(env.get("HOME") or Path.home()), [*allowed_hosts(loop)]
    state = [home / folder for folder in agent.state_folders]
    settings, logins, env = [], [], {**agent.quiet, **env}
    if agent.home:
        own = Path(env.get(agent.home.variable) or home / agent.home.default)
        settings = [own / name for name in agent.home.settings]
        if keys:  # what it writes to its real folder, the developer's own sessions would obey
            env[agent.home.variable] = str(_copy_settings(own, agent.home.settings, task.folder / "home"))
        else:  # a login that is renewed in a copy would be lost
            state.append(own / agent.home.inner)
    if not keys:
        clouds = [login for switch, login in _CLOUD_LOGINS.items() if env.get(switch)]
        hosts += [host for login in clouds for host in login.hosts] if clouds else agent.login_hosts
        if sign_in.files():  # such a file says how to ask the runner for a token
            hosts += _hosts(filter(None, [os.environ.get("ACTIONS_ID_TOKEN_REQUEST_URL")]))
        state += [home / login.folder for login in clouds if login.folder == ".azure"]
        logins = [login.folder for login in clouds]
        logins += [name for name in LOGINS if any((home / name).is_relative_to(path) for path in state)]
    for folder in state:
        folder.mkdir(parents=True, exist_ok=True)
    # A linked work tree keeps its objects elsewhere, and verifying writes some.
    objects = [Repo(task.tree).git_dir / "objects"] if (task.tree / ".git").is_file() else []
    limits = Limits(
        task.tree,
        tuple(hosts),
        keys,
        key_hosts=tuple(_hosts(urls)),
        plain_http=any(url.startswith("http://") for url in urls),
        writable=(task.folder, *state, *objects),
        read_only=(*settings, *(folder / "info" for folder in objects)),
        logins=tuple(logins),
    )
    return limits, env


def _copy_settings(own: Path, names: Iterable[str], folder: Path) -> Path:
    folder.mkdir()
    for name in names:
        if (own / name).exists():
            (folder / name).parent.mkdir(exist_ok=True)
            (shutil.copytree if (own / name).is_dir() else shutil.copy)(own / name, folder / name)
    return folder


def _hosts(urls: Iterable[str]) -> list[str]:
    return [(urlsplit(url).netloc or url).rpartition("@")[2].lower() for url in urls]

"""The sandbox as an agent needs it: its model's host, a stand-in for its key, and a place for its state."""

import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from setpoint.agents.agent import Agent, CannotStart, Problem, Task
from setpoint.agents.registry import AGENTS
from setpoint.model.design import Actuator, Design
from setpoint.model.loop import Loop
from setpoint.system import sign_in
from setpoint.system.sandbox.limits import LOGINS, Limits, allowed_hosts

_CLOUD_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


class _CloudLogin(NamedTuple):
    """What an agent that has no key needs to get a token by itself."""

    folder: str
    hosts: tuple[str, ...]
    is_written: bool = False


_GOOGLE = _CloudLogin(
    ".config/gcloud", ("oauth2.googleapis.com", "sts.googleapis.com", "iamcredentials.googleapis.com")
)
_CLOUD_LOGINS = {
    "CLAUDE_CODE_USE_BEDROCK": _CloudLogin(".aws", ()),
    "CLAUDE_CODE_USE_VERTEX": _GOOGLE,
    "GOOGLE_GENAI_USE_VERTEXAI": _GOOGLE,
    "CLAUDE_CODE_USE_FOUNDRY": _CloudLogin(".azure", ("login.microsoftonline.com",), is_written=True),
}


def sandbox_suits(design: Design) -> bool:
    """Whether a new loop should have it: a tested agent with a known host, on GitHub's Ubuntu runner."""
    agent, (label, *more) = AGENTS.get(design.actuator.kind), design.github.runner
    is_hosted = not more and label.removesuffix("-arm") in ("ubuntu-latest", "ubuntu-22.04", "ubuntu-24.04")
    return bool(is_hosted and agent and agent.is_tested and model_hosts(design.actuator, design.github.env))


def model_hosts(actuator: Actuator, env: Mapping[str, str]) -> list[str]:
    """Given `github.env`. Empty for a `command`."""
    agent = AGENTS.get(actuator.kind)
    return _hosts(agent.model_urls(actuator, env)) if agent else []


def prepare(agent: Agent, loop: Loop, task: Task, env: Mapping[str, str]) -> tuple[Limits, dict[str, str]]:
    """The agent's limits, and its variables within them. Raises CannotStart."""
    urls, home = _model_urls(agent, task, env), Path(env.get("HOME") or Path.home())
    names = {*agent.keys, *agent.key_variables(task.actuator, env, ""), *_CLOUD_KEYS, *sign_in.secrets()}
    limits = Limits(
        task.tree,
        allowed_hosts(loop),
        keys=tuple(sorted(name for name in names if env.get(name))),
        key_hosts=tuple(_hosts(urls)),
        plain_http=any(url.startswith("http://") for url in urls),
        writable=(task.folder, *agent.state_folders(env, home)),
        read_only=() if task.may_edit else (task.tree,),
        unreported=agent.unneeded_hosts,
    )
    env = {**agent.quiet, **env}
    if not limits.keys:
        limits = _with_login(limits, agent, env, home)
    elif agent.home:  # what it wrote to its real folder, the developer's own sessions would obey
        own = agent.home.folder(env, home)
        env[agent.home.variable] = str(_copy_settings(own, agent.home.settings, task.folder / "home"))
    for folder in limits.writable:
        folder.mkdir(parents=True, exist_ok=True)
    return limits, env


def _model_urls(agent: Agent, task: Task, env: Mapping[str, str]) -> list[str]:
    if not (urls := agent.model_urls(task.actuator, env)):
        help = "give the provider's address in `github.env`, in a variable such as `ANTHROPIC_BASE_URL`"
        raise CannotStart(Problem("crash", "the sandbox does not know its model's host", help))
    if agent.tunnels_http and urls[0].startswith("http://"):
        why = "in the sandbox it cannot use a key over plain HTTP"
        raise CannotStart(Problem("crash", why, "give it an https address"))
    return urls


def _with_login(limits: Limits, agent: Agent, env: Mapping[str, str], home: Path) -> Limits:
    """An agent with no key reads and renews a real login. One that was renewed in a copy would be lost."""
    clouds = [login for switch, login in _CLOUD_LOGINS.items() if env.get(switch)]
    hosts = [host for login in clouds for host in login.hosts] if clouds else [*agent.login_hosts]
    if sign_in.files():  # such a file says how to ask the runner for a token
        hosts += _hosts(filter(None, [os.environ.get("ACTIONS_ID_TOKEN_REQUEST_URL")]))
    writable, settings = (
        [*limits.writable, *(home / login.folder for login in clouds if login.is_written)],
        [],
    )
    if agent.home:
        own = agent.home.folder(env, home)
        writable.append(own / agent.home.inner)
        settings = [own / name for name in agent.home.settings]
    own_logins = (name for name in LOGINS if any((home / name).is_relative_to(path) for path in writable))
    return replace(
        limits,
        hosts=(*limits.hosts, *hosts),
        writable=tuple(writable),
        read_only=(*limits.read_only, *settings),
        logins=(*own_logins, *(login.folder for login in clouds)),
    )


def _copy_settings(own: Path, names: Iterable[str], folder: Path) -> Path:
    folder.mkdir()
    for name in names:
        if (own / name).exists():
            (folder / name).parent.mkdir(exist_ok=True)
            (shutil.copytree if (own / name).is_dir() else shutil.copy)(own / name, folder / name)
    return folder


def _hosts(urls: Iterable[str]) -> list[str]:
    return [(urlsplit(url).netloc or url).rpartition("@")[2].lower() for url in urls]

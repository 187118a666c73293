"""What Setpoint must know of a coding agent's CLI: how to start it, and how to read what it prints."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from setpoint.agents.events import Event, Events
from setpoint.model.design import Actuator
from setpoint.model.reply import FaultKind

_PROVIDERS = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com",
    "google": "https://generativelanguage.googleapis.com",
    "openrouter": "https://openrouter.ai",
    "amazon-bedrock": "https://bedrock-runtime.REGION.amazonaws.com",
}


@dataclass(frozen=True)
class Task:
    actuator: Actuator
    tree: Path
    prompt: str
    may_edit: bool
    program: tuple[str, ...]
    """The start of the command line."""
    env: Mapping[str, str] = field(repr=False)
    folder: Path
    """Outside the tree, for the files of this one run."""
    only_reads: bool = False
    """It gets no tool but those that read the tree: no shell, no web and no other agent."""
    is_sandboxed: bool = False
    settings: tuple[Event, ...] = ()
    """The repository's files of `Agent.rules_kept`, for their deny rules."""


@dataclass(frozen=True)
class Launch:
    args: list[str]
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Problem:
    kind: FaultKind
    detail: str = ""
    help: str = ""
    """In place of the usual remedy for its kind."""


OUT_OF_TOKENS = Problem("cut-off", "the model reached its limit of output tokens")


@dataclass
class AgentOutput:
    """What an agent's output says so far."""

    message: str = ""
    complete: bool = False
    """Whether the output reached its proper end."""
    problem: Problem | None = None
    denied_edits: list[str] = field(default_factory=list)
    denied_tools: list[str] = field(default_factory=list)
    turns: int = 0
    """Counted for an agent that has no turn cap of its own."""
    cost_usd: float | None = None
    input_tokens: int | None = None
    """Cached tokens included."""
    output_tokens: int | None = None
    models: list[str] = field(default_factory=list)


class CannotStart(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Home(NamedTuple):
    """Where a CLI keeps its settings, its login and its state."""

    variable: str
    default: str
    """From the user's home folder."""
    settings: tuple[str, ...]
    inner: str = ""
    """The folder in it that is the CLI's own, if not all of it is."""

    def folder(self, env: Mapping[str, str], home: Path) -> Path:
        return Path(env.get(self.variable) or home / self.default)


class Agent(ABC):
    title: str
    tradeoff: str
    program: str
    package: str
    version: str
    """The release that the tests run."""
    keys: tuple[str, ...]
    """The variables from which it reads a key. A secret of another name goes into the first."""
    variables: tuple[str, ...] = ()
    """Patterns for the other variables of its own that it may see."""
    keyless: tuple[str, ...] = ()
    """Variables that select a provider which needs no key."""
    set_aside: tuple[str, ...] = ()
    """Paths in the tree that it may obey, and that no switch makes it ignore."""
    caps: tuple[str, ...] = ("max_turns",)
    """The actuator's caps that can be kept with what it reports."""
    is_tested: bool = True
    rules_kept: tuple[str, ...] = ()
    """The repository's settings files whose deny rules it is handed, though it does not read them."""
    rules_lost: tuple[str, ...] = ()
    """Paths that it does not read either, and that may hold deny rules or hooks."""

    # For the sandbox
    home: Home | None = None
    login_hosts: tuple[str, ...] = ()
    """What it needs besides the model's host when it has a login and no key."""
    quiet: Mapping[str, str] = MappingProxyType({})
    """Variables that keep it from asking for hosts that it can do without."""
    unneeded_hosts: tuple[str, ...] = ()
    """Those that it asks for all the same. They are refused, and not reported."""
    tunnels_http: bool = False
    """It sends even plain HTTP through a tunnel, in which the sandbox cannot put in the real key."""

    @abstractmethod
    def model_urls(self, actuator: Actuator, env: Mapping[str, str]) -> list[str]:
        """Where it sends its key. Empty if that is not known."""

    def state_folders(self, env: Mapping[str, str], home: Path) -> list[Path]:
        """What it must be able to write to, besides `home`."""
        return []

    def lost_rules(self, settings: Event) -> list[str]:
        """The keys in a file of `rules_kept` that restrict it, and that it is not handed."""
        return []

    def key_variables(self, actuator: Actuator, env: Mapping[str, str], key: str) -> tuple[str, ...]:
        """`keys`, for an agent whose choice among them depends on the provider."""
        return self.keys

    @abstractmethod
    def launch(self, task: Task) -> Launch:
        """Arguments and further variables; the prompt goes to standard input. May raise `CannotStart`."""

    @abstractmethod
    def read(self, events: Events, task: Task) -> AgentOutput:
        """Also called while the agent runs: a refused key or a passed cap ends the run at once."""

    def transcript(self, events: Events) -> str:
        """Its output with no text left in pieces, where a key would escape being redacted."""
        return events.output.decode(errors="replace")


def option(flag: str, value: object) -> list[str]:
    """One word, so that a value which starts with a dash stays a value."""
    return [] if value is None else [f"{flag}={value}"]


def provider_urls(provider: str, env: Mapping[str, str]) -> list[str]:
    """For an agent that takes `provider/model`. `PROVIDER_BASE_URL` names any other provider's address."""
    url = env.get(f"{provider.upper().replace('-', '_')}_BASE_URL") or _PROVIDERS.get(provider)
    return [url.replace("REGION", env.get("AWS_REGION") or "us-east-1")] if url else []


def vertex_url(region: str) -> str:
    if region in ("us", "eu"):
        return f"https://aiplatform.{region}.rep.googleapis.com"
    return f"https://{'' if region == 'global' else f'{region}-'}aiplatform.googleapis.com"


def api_problem(status: int | None, detail: str) -> Problem:
    kinds: dict[int | None, FaultKind] = {401: "auth", 403: "auth", 429: "rate-limit"}
    return Problem(kinds.get(status, "api-error"), detail)

"""`loop.yml` as typed values. The descriptions become the JSON Schema that editors show."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, field
from msgspec.structs import replace

from setpoint.model.value import Value

FORMAT_VERSION = 1

SensorKind = Literal[
    "regex", "ruff", "mypy", "pyright", "eslint", "biome", "tsc", "ast-grep", "semgrep",
    "golangci-lint", "clippy", "coverage", "file-length", "command", "agent",
]  # fmt: skip
ActuatorKind = Literal["claude-code", "codex", "opencode", "gemini", "copilot", "codelayer", "command"]
Order = Literal["easiest", "worst", "hotspot", "sensor"]
GuardName = Literal[
    "scope", "protected-paths", "diff-size", "progress", "validation", "suppressions", "instrument",
    "hidden-code", "tests", "new-findings", "secrets", "special-files", "forbid",
]  # fmt: skip
RepairKind = Literal["stale-path", "front-matter", "skill-name", "suggest"]
Number = int | float
Count = Annotated[int, Meta(ge=1)]
Tally = Annotated[int, Meta(ge=0)]
Amount = Annotated[Number, Meta(description="A number above zero.")]
Texts = tuple[str, ...]

DEFAULT_SECRETS: dict[str, str] = {
    "claude-code": "ANTHROPIC_API_KEY",
    "codex": "OPENAI_API_KEY",
    "opencode": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "copilot": "COPILOT_GITHUB_TOKEN",
    "codelayer": "ANTHROPIC_API_KEY",
}


class Command(Value, frozen=True):
    """A shell line, or a mapping that also says where it runs and which variables and secrets it gets."""

    shorthand: ClassVar[str] = "run"

    run: str
    cwd: str = "."
    env: dict[str, str] = {}
    secrets: Texts = ()


class SetPoint(Value, frozen=True):
    """The target: exactly one of `at_most`, `at_least` and `direction`."""

    goal: str = ""
    at_most: Number | None = None
    at_least: Number | None = None
    direction: Literal["down", "up"] | None = None

    @property
    def wants_less(self) -> bool:
        return self.at_most is not None or self.direction == "down"

    def gap(self, value: Number) -> Number | None:
        """How far the value is from the target; a direction has no end, and so no gap."""
        if self.at_most is not None:
            return round(max(value - self.at_most, 0), 6)
        if self.at_least is not None:
            return round(max(self.at_least - value, 0), 6)
        return None

    def is_reached(self, value: Number) -> bool:
        return self.gap(value) == 0 or (self.direction == "down" and value == 0)

    def __str__(self) -> str:
        if self.at_most is not None:
            return f"at most {self.at_most}"
        if self.at_least is not None:
            return f"at least {self.at_least}"
        return "as low as it goes" if self.wants_less else "as high as it goes"


class Scope(Value, frozen=True):
    """Gitignore-style patterns: what may be edited, what counts, what is context, and what is left alone."""

    change: Texts
    measure: Texts = ()
    read: Texts = ()
    exclude: Texts = ()
    also: Annotated[Texts, Meta(description="May be edited beside a fix; never measured.")] = ()


class Sensor(Value, frozen=True):
    """What measures the property. `with` holds the tool's options and `run` says how to start it."""

    kind: SensorKind
    options: dict[str, Any] = field(default_factory=dict, name="with")
    run: Command | None = None
    count_suppressed: bool = False
    count_ignored: bool = False
    config: Annotated[Texts, Meta(description="Files that steer a tool of one's own.")] = ()
    markers: Annotated[Texts, Meta(description="Its suppression comments, as regular expressions.")] = ()
    repeats: Count = 1
    min_change: Annotated[Number | str, Meta(description='A number, or a share such as "2%".')] | None = None
    lagging: bool = False
    timeout_minutes: Amount = 10


class Controller(Value, frozen=True):
    """How the next batch is picked."""

    batch: Count = 5
    batch_range: tuple[Count, Count] | None = None
    unit: Literal["finding", "file", "folder"] = "finding"
    order: Order = "easiest"
    chosen_by: Literal["script", "agent"] = "script"
    criteria: str = ""
    cycles: Count = 1


class Sandbox(Value, frozen=True):
    """The hosts that the agent may reach, besides its model's."""

    allow: Texts = ()


class Actuator(Value, frozen=True):
    """What makes the change: a coding agent, or with kind `command` the program in `run`."""

    kind: ActuatorKind
    run: Command | None = None
    secret: str | None = None
    model: str | None = None
    version: str | None = None
    max_turns: Count | None = None
    max_usd: Amount | None = None
    timeout_minutes: Amount = 30
    codemod: Command | None = None
    golden: Texts = ()
    repairs: Tally = 1
    sandbox: bool | Sandbox = False
    sign_in: tuple[dict[str, Any], ...] = ()

    @property
    def key_name(self) -> str | None:
        """The secret that holds the agent's key. One that signs in needs none."""
        return self.secret or (None if self.sign_in else DEFAULT_SECRETS.get(self.kind))


class Reviewer(Value, frozen=True):
    """A second agent, which can only veto. What is left out is as for the actuator."""

    kind: ActuatorKind | None = None
    model: str | None = None
    secret: str | None = None


class Verify(Value, frozen=True):
    """What a change must pass. `forbid` holds regular expressions; `relax` names guards to switch off."""

    commands: tuple[Command, ...] = ()
    timeout_minutes: Amount = 30
    max_diff_lines: Count = 300
    forbid: Texts = ()
    relax: tuple[GuardName, ...] = ()
    exceptions: Tally = 0
    review: bool | Reviewer = False


class AutoMerge(Value, frozen=True):
    """Enable GitHub's auto-merge once `after` pull requests in a row were merged without correction."""

    after: Count
    method: Literal["squash", "merge", "rebase"] = "squash"


class Flow(Value, frozen=True):
    """When the loop runs, and how its pull requests look."""

    schedule: str = "weekdays"
    timezone: str | None = None
    max_open_prs: Count = 1
    fill: bool = False
    label: str | None = None
    branch_prefix: str | None = None
    title_prefix: str | None = None
    reviewers: Texts = ()
    draft: bool = False
    iterate: bool = True
    max_failures: Count = 3
    monthly_usd: Amount | None = None
    on_review: bool = False
    fix_ci: Tally = 0
    remind_after_days: Count | None = None
    max_unmerged: Count = 5
    auto_merge: AutoMerge | None = None
    sign_off: bool = False
    sign: bool = False

    @property
    def listens(self) -> bool:
        """Whether anything said on a pull request is a command."""
        return self.iterate or self.on_review


class Heal(Value, frozen=True):
    """Which faults in the skill a run may repair by itself. `suggest` lets it pay the agent for a draft."""

    on_failure: bool = True
    auto: tuple[RepairKind, ...] = ("stale-path", "front-matter", "skill-name")
    max_per_run: Count = 5


class Feedback(Value, frozen=True):
    """The team server that hears of uses of, and corrections to, the listed skills."""

    scope: str
    server_url: str
    skills: Texts


class Token(Value, frozen=True):
    """Who publishes: a personal token in `secret`, or a GitHub App."""

    secret: str | None = None
    app_client_id_var: str | None = None
    app_key_secret: str | None = None


class Checkout(Value, frozen=True):
    """What is fetched with the repository. `token` names a secret that can read private submodules."""

    lfs: bool = False
    submodules: bool | Literal["recursive"] = False
    token: str | None = None


class Index(Value, frozen=True):
    """Where the runtime's dependencies come from. `secret` names the secret that holds its password."""

    url: str
    secret: str | None = None


class GitHub(Value, frozen=True):
    """What people would otherwise edit into the workflow."""

    runner: Texts = ("ubuntu-24.04",)
    steps: tuple[dict[str, Any], ...] = ()
    services: dict[str, Any] = {}
    env: dict[str, str] = {}
    environment: str | None = None
    cache_mode: Literal["read", "write", "write-only", "none"] | None = None
    ledger_branch: str = "setpoint-ledger"
    token: Token | None = None
    fork: Annotated[str, Meta(description="OWNER/NAME of a fork in which the loop is to run.")] | None = None
    checkout: Checkout = Checkout()
    index: Index | None = None


class Paths(Value, frozen=True):
    """Where the user's files live, if not in the usual places."""

    scripts: str | None = None
    skill: str | None = None
    memory: str | None = None


class Runtime(Value, frozen=True):
    """A pinned requirement that replaces the vendored wheel."""

    install: str | None = None


class Design(Value, frozen=True, kw_only=True):
    """A Setpoint control loop."""

    version: int = FORMAT_VERSION
    extends: Annotated[str, Meta(description="A preset beside this file. Keys here win.")] | None = None
    name: str
    notes: str = ""
    set_point: SetPoint
    scope: Scope
    setup: tuple[Command, ...] = ()
    sensor: Sensor
    controller: Controller = Controller()
    actuator: Actuator
    verify: Verify = Verify()
    flow: Flow = Flow()
    dampener: Literal["off", "advisory", "blocking"] = "off"
    disturbances: Texts = ()
    heal: Heal = Heal()
    feedback: Feedback | None = None
    github: GitHub = GitHub()
    paths: Paths = Paths()
    runtime: Runtime = Runtime()

    @property
    def reviewer(self) -> Actuator | None:
        """The agent of `verify.review`. One of another kind takes only its limits from the actuator."""
        if self.verify.review is False:
            return None
        own, first = Reviewer() if self.verify.review is True else self.verify.review, self.actuator
        if own.kind not in (None, first.kind):
            first = replace(first, kind=own.kind, run=None, secret=None, model=None, version=None, sign_in=())
        return replace(
            first,
            model=own.model or first.model,
            secret=own.secret or first.secret,
            sign_in=() if own.secret else first.sign_in,
            sandbox=False,  # it has no tool that runs or sends anything
        )

"""`loop.yml` as typed values. The descriptions become the JSON Schema that editors show."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, field

from setpoint.model.path_patterns import covered, literal
from setpoint.model.value import Value

FORMAT_VERSION = 1
LOOPS_DIR = ".github/loops"
RUNTIME_DIR = f"{LOOPS_DIR}/runtime"
MEMORY_DIR = ".github/agent-memory"
SKILL_DIRS = (".claude/skills", ".agents/skills")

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


class Sensor(Value, frozen=True):
    """What measures the property. `with` holds the tool's options and `run` says how to start it."""

    kind: SensorKind
    options: dict[str, Any] = field(default_factory=dict, name="with")
    run: Command | None = None
    count_suppressed: bool = False
    lagging: bool = False
    timeout_minutes: Amount = 10


class Controller(Value, frozen=True):
    """How the next batch is picked."""

    batch: Count = 5
    batch_range: tuple[Count, Count] | None = None
    order: Order = "easiest"
    chosen_by: Literal["script", "agent"] = "script"
    criteria: str = ""
    cycles: Count = 1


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
    repairs: Annotated[int, Meta(ge=0)] = 1

    @property
    def key_name(self) -> str | None:
        """The secret that holds the agent's key."""
        return self.secret or DEFAULT_SECRETS.get(self.kind)


class Verify(Value, frozen=True):
    """What a change must pass. `forbid` holds regular expressions; `relax` names guards to switch off."""

    commands: tuple[Command, ...] = ()
    timeout_minutes: Amount = 30
    max_diff_lines: Count = 300
    forbid: Texts = ()
    relax: tuple[GuardName, ...] = ()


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


class Loop(Design, frozen=True, kw_only=True):
    """A design in its place. Paths are relative to the repository's root."""

    root: Path
    """The folder that holds the loop's own files. The code that it works on may be in another tree."""
    neighbours: Texts = ()
    """Patterns for the files of the repository's other loops."""
    only: Texts | None = None
    """When set, a measurement covers just these files."""

    @property
    def folder(self) -> str:
        return f"{LOOPS_DIR}/{self.name}"

    @property
    def config_path(self) -> str:
        return f"{self.folder}/loop.yml"

    @property
    def scripts_dir(self) -> str:
        return self.paths.scripts or self.folder

    @property
    def skill_dir(self) -> str:
        own = (f"{home}/{self.name}" for home in SKILL_DIRS)
        usual = f"{skills_home(self.root)}/{self.name}"
        return self.paths.skill or next((path for path in own if (self.root / path).is_dir()), usual)

    @property
    def memory_path(self) -> str:
        return self.paths.memory or f"{MEMORY_DIR}/{self.name}.md"

    @property
    def workflow_path(self) -> str:
        return f".github/workflows/loop-{self.name}.yml"

    @property
    def dampener_path(self) -> str:
        return f".github/workflows/loop-{self.name}-dampener.yml"

    def script_path(self, part: str) -> str:
        return f"{self.scripts_dir}/{part}.py"

    @property
    def label(self) -> str:
        return self.flow.label or f"loop:{self.name}"

    @property
    def branch_prefix(self) -> str:
        return self.flow.branch_prefix or f"loop/{self.name}/"

    @property
    def own_files(self) -> Texts:
        """Patterns for every file that belongs to a loop, this one or another."""
        scripts = map(self.script_path, ("sensor", "controller", "actuator"))
        workflows = (self.workflow_path, self.dampener_path)
        paths = (LOOPS_DIR, MEMORY_DIR, self.skill_dir, self.memory_path, *scripts, *workflows)
        return (*map(literal, paths), *self.neighbours)

    def counted(self, paths: list[str]) -> list[str]:
        """Those of the paths whose findings count."""
        return self._within(self.scope.measure or self.scope.change, paths)

    def changeable(self, paths: list[str]) -> list[str]:
        """Those of the paths that the actuator may edit."""
        return self._within(self.scope.change, paths)

    def _within(self, patterns: Texts, paths: list[str]) -> list[str]:
        inside = covered(patterns, paths)
        inside -= covered(self.scope.exclude, inside) | covered(self.own_files, inside)
        return [path for path in paths if path in inside]

    @property
    def secret_names(self) -> Texts:
        """Every secret that the design names. A program gets only those that its own command names."""
        commands = (
            *self.setup,
            *self.verify.commands,
            self.sensor.run,
            self.actuator.run,
            self.actuator.codemod,
        )
        token = self.github.token or Token()
        names = [self.actuator.key_name, token.secret, token.app_key_secret]
        names += [name for command in commands if command for name in command.secrets]
        return tuple(dict.fromkeys(filter(None, names)))


def skills_home(root: Path) -> str:
    """The folder in which this repository keeps skills."""
    # A link into a virtual environment dangles in a fresh clone.
    free = next((home for home in SKILL_DIRS if not (root / home).is_symlink()), SKILL_DIRS[0])
    return next((home for home in SKILL_DIRS if (root / home).is_dir()), free)

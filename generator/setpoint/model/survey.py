"""What a scan learnt about a repository. A `source` is "path:line", and a folder is "." at the root."""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar

from setpoint.model.design import Checkout, Command, GitHub, Texts
from setpoint.model.loop import SKILL_DIRS
from setpoint.model.value import Value

T = TypeVar("T")
Purpose = Literal["install", "build", "lint", "types", "format", "test"]
LanguageName = Literal["python", "javascript", "typescript", "go", "rust", "java", "kotlin", "ruby"]
SUFFIXES: dict[str, Texts] = {
    "python": (".py",),
    "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    "typescript": (".ts", ".tsx", ".mts", ".cts"),
    "go": (".go",),
    "rust": (".rs",),
    "java": (".java",),
    "kotlin": (".kt",),
    "ruby": (".rb",),
}
_BY_SUFFIX = {suffix[1:]: name for name, suffixes in SUFFIXES.items() for suffix in suffixes}


def language_of(path: str) -> str | None:
    return _BY_SUFFIX.get(path.rpartition(".")[2])


class KnownCommand(Value, frozen=True):
    """A command that the repository runs, or that its manifest implies."""

    command: str
    cwd: str
    source: str
    env: dict[str, str] = {}
    purposes: tuple[Purpose, ...] = ()
    ecosystems: Texts = ()
    in_ci: bool = False
    composed: bool = False
    """Whether the scan made it up from a tool's configuration."""
    skipped_in_ci: Texts = ()
    """Tools that it starts only outside CI."""

    def as_command(self) -> Command:
        return Command(self.command, self.cwd, self.env)


class Language(Value, frozen=True):
    """One language's own code: what is generated or vendored is not counted."""

    name: str
    """python, javascript, typescript, go, rust, java, kotlin or ruby."""
    ecosystem: str
    """python, node, go, rust, jvm or ruby."""
    files: int
    sources: Texts
    """Patterns for the product's code, largest first. They may cover tests too: exclude `tests`."""
    tests: Texts


class Package(Value, frozen=True):
    """A folder with a manifest: a project of its own, or a member of a workspace."""

    path: str
    name: str
    manager: str


class Tool(Value, frozen=True):
    """A linter, formatter, type checker or test runner that the repository has."""

    name: str
    run: str
    """How to start it after `setup`, with no arguments: `uv run ruff`, `uvx ruff@0.6.1`."""
    cwd: str
    source: str
    version: str | None = None
    enforced: bool = False
    """Whether CI runs it."""
    hooked: bool = False
    """Whether a pre-commit hook runs it."""


class Toolchain(Value, frozen=True):
    """The version of python, node, bun, go, rust, java or ruby, or else the file that holds it."""

    name: str
    source: str
    version: str | None = None
    version_file: str | None = None


class Defaults(Value, frozen=True):
    """Ready values for a loop's `setup`, `verify.commands` and `github.steps`."""

    setup: tuple[Command, ...] = ()
    checks: tuple[Command, ...] = ()
    steps: tuple[dict[str, Any], ...] = ()
    offers: tuple[KnownCommand, ...] = ()
    """The checks, and then those that could take their place."""
    coverage: tuple[Command, ...] | None = None
    """What `setup` needs besides, if the coverage sensor is to run pytest. None if it cannot."""


class Quote(Value, frozen=True):
    path: str
    line: int
    sentence: str


class Conventions(Value, frozen=True):
    """What the project expects of a pull request. Text fields name the file that says so, or `git log`."""

    codeowners: str | None = None
    pr_template: str | None = None
    conventional_titles: str | None = None
    changelog: str | None = None
    changelog_fragments: str | None = None
    """The folder in which each change leaves a note; a loop's scope must make room for it."""
    git_hooks: str | None = None
    autofix_bot: str | None = None
    stale_bot: str | None = None
    title_prefix: str | None = None
    """Not a source, but how the title of a change that tidies code has to start."""
    sign_off: str | None = None
    signed_commits: str | None = None
    changelog_generated: str | None = None
    """A tool writes the changelog, so a pull request leaves it alone."""


class Survey(Value, frozen=True):
    default_branch: str = "main"
    package_managers: Texts = ()
    tools: Texts = ()
    ci: Texts = ()
    skills_dir: str = SKILL_DIRS[0]
    install: tuple[KnownCommand, ...] = ()
    validation: tuple[KnownCommand, ...] = ()
    """Best first, as is `install`."""
    languages: tuple[Language, ...] = ()
    """Largest first."""
    packages: tuple[Package, ...] = ()
    tool_details: tuple[Tool, ...] = ()
    toolchains: tuple[Toolchain, ...] = ()
    runner: Texts = GitHub().runner
    generated: Texts = ()
    vendored: Texts = ()
    """Patterns, as is `generated`."""
    defaults: dict[str, Defaults] = {}
    """By ecosystem, the largest first."""
    loops: Texts = ()
    conventions: Conventions = Conventions()
    agent_files: Texts = ()
    ai_policy: Quote | None = None
    checkout: Checkout = Checkout()
    warnings: Texts = ()

    def language(self, name: str) -> Language | None:
        return next((language for language in self.languages if language.name == name), None)

    def tool(self, name: str) -> Tool | None:
        return next((tool for tool in self.tool_details if tool.name == name), None)

    def defaults_for(self, *languages: str) -> Defaults:
        """For a loop on these languages' code; with none named, on the repository's main one.

        Beside the largest, a language with under a fifth as many files is not worth installing for each run.
        """
        known = [each for each in self.languages if each.name in languages]
        if not known:
            return next(iter(self.defaults.values()), Defaults())
        major = [known[0], *(each for each in known if each.sources and each.files * 5 >= known[0].files)]
        ecosystems = unique(each.ecosystem for each in major)[:3]  # a fourth would overfill the workflow
        parts = [self.defaults.get(name, Defaults()) for name in ecosystems]
        return Defaults(
            unique(command for part in parts for command in part.setup),
            unique(command for part in parts for command in part.checks),
            unique(step for part in parts for step in part.steps),
            unique(offer for part in parts for offer in part.offers),
            parts[0].coverage,
        )


def unique(values: Iterable[T]) -> tuple[T, ...]:
    """In order, for values that cannot be hashed."""
    every = list(values)
    return tuple(value for index, value in enumerate(every) if value not in every[:index])

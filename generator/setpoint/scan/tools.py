"""Which linters, type checkers and test runners a project has. Its language alone implies none."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from setpoint.model.survey import Tool
from setpoint.scan.ci.job import Action, CiJob, Step
from setpoint.scan.command_effects import effect_of
from setpoint.scan.ecosystems import ECOSYSTEMS
from setpoint.scan.ecosystems.project import SAMPLES, Project
from setpoint.scan.ecosystems.python import ruff_fixes
from setpoint.scan.repo_files import RepoFiles, join, parent
from setpoint.scan.runners import pre_commit


class _Sign(NamedTuple):
    files: str = ""
    """An expression for the names of its own configuration files."""
    check: str | None = None
    """The arguments with which it checks the project, and writes nothing."""


_SIGNS = {
    "python": {
        "ruff": _Sign(r"\.?ruff\.toml", "check ."),
        "mypy": _Sign(r"\.?mypy\.ini", "."),
        "pyright": _Sign(r"pyrightconfig\.json", ""),
        "ty": _Sign(r"ty\.toml", "check"),
        "black": _Sign(check="--check ."),
        "isort": _Sign(r"\.isort\.cfg", "--check ."),
        "flake8": _Sign(r"\.flake8", ""),
        "pylint": _Sign(r"\.?pylintrc"),
        "pytest": _Sign(r"pytest\.(ini|toml)|conftest\.py", ""),
        "coverage": _Sign(r"\.coveragerc"),
        "semgrep": _Sign(r"\.semgrep\.ya?ml"),
    },
    "node": {
        "eslint": _Sign(r"eslint\.config\.\w+|\.eslintrc(\.\w+)?", "."),
        "biome": _Sign(r"biome\.jsonc?", "ci"),
        "oxlint": _Sign(r"\.oxlintrc\.json", ""),
        "prettier": _Sign(r"\.prettierrc(\.\w+)?|prettier\.config\.\w+", "--check ."),
        "oxfmt": _Sign(r"\.oxfmtrc\.jsonc?", "--check"),
        "tsc": _Sign(r"tsconfig\.json", "--noEmit"),
        "vitest": _Sign(r"vitest\.config\.\w+", "run"),
        "jest": _Sign(r"jest\.config\.\w+", ""),
        "mocha": _Sign(r"\.mocharc\.\w+"),
        "playwright": _Sign(r"playwright\.config\.\w+"),
    },
    "go": {"golangci-lint": _Sign(r"\.golangci\.\w+", "run"), "staticcheck": _Sign(r"staticcheck\.conf")},
    "rust": {
        "clippy": _Sign(r"\.?clippy\.toml", "--all-targets"),
        "rustfmt": _Sign(r"\.?rustfmt\.toml", "--check"),
    },
    "jvm": {"spotless": _Sign(), "checkstyle": _Sign(), "ktlint": _Sign(), "detekt": _Sign()},
    "ruby": {
        "rubocop": _Sign(r"\.rubocop\.yml", ""),
        "standardrb": _Sign(r"\.standard\.yml", ""),
        "rspec": _Sign(r"\.rspec", ""),
    },
}
# Files that hold the settings of several tools, and how a tool shows in them.
_SHARED = {
    "python": (r"pyproject\.toml|setup\.cfg|tox\.ini", r"^\[+(tool[.:])?{}[\].:-]"),
    "node": (r"package\.json", r'^ *"{}(Config)?": *\{{'),
    "rust": (r"Cargo\.toml", r"^\[(workspace\.)?lints\.{}"),
    "jvm": (r"pom\.xml|build\.gradle(\.kts)?", r"\b{}\b"),
}


def find_tools(repo_files: RepoFiles, projects: list[Project], jobs: list[CiJob]) -> list[Tool]:
    enforced, hooked = _run_by_ci(repo_files, jobs), _hooks(repo_files)
    found = []
    for project in projects:
        ecosystem = ECOSYSTEMS[project.ecosystem]
        for name, sign in _SIGNS[project.ecosystem].items():
            declared = ecosystem.declared(repo_files, project, name)
            sources = [
                *_configs(repo_files, project, name, sign),
                *(declared or ())[:1],
                enforced.get(name),
                hooked.get(name),
            ]
            if source := next(filter(None, sources), None):
                pins = (
                    declared and declared[1],
                    _pinned_in_ci(jobs, name),
                    pre_commit.pinned_version(repo_files, name),
                )
                version = pins[0] if declared else next(filter(None, pins), None)
                run = ecosystem.start(repo_files, project, name, version)
                found.append(
                    Tool(name, run, project.folder, source, version, name in enforced, name in hooked)
                )
    if repo_files.has(pre_commit.CONFIG):
        found.append(
            Tool("pre-commit", "pre-commit", ".", f"{pre_commit.CONFIG}:1", None, "pre-commit" in enforced)
        )
    return found


def configured_in(repo_files: RepoFiles, projects: list[Project], tool: Tool) -> dict[str, str]:
    """The folders to run a tool in, with their sources: its project's, or the members that configure it."""
    found: dict[str, str] = {}
    for project in (each for each in projects if each.folder == tool.cwd):
        if sign := _SIGNS[project.ecosystem].get(tool.name):
            for source in _configs(repo_files, project, tool.name, sign):
                found.setdefault(parent(source.rpartition(":")[0]), source)
    return found if found and not {tool.cwd, "."} & found.keys() else {tool.cwd: tool.source}


def check_commands(repo_files: RepoFiles, tool: Tool) -> Iterator[str]:
    if command := _check_command(repo_files, tool):
        yield command
    # Ruff's settings do not tell whether the project formats with it, but a hook does.
    hooks = pre_commit.tasks(repo_files, ".").values() if tool.name == "ruff" else ()
    if any("ruff format" in hook.script for hook in hooks):
        yield f"{tool.run} format --check ."


def _check_command(repo_files: RepoFiles, tool: Tool) -> str | None:
    arguments = next((signs[tool.name].check for signs in _SIGNS.values() if tool.name in signs), None)
    if tool.name == "ruff" and ruff_fixes(repo_files, tool.cwd):
        arguments = "check --no-fix ."
    if tool.name == "mypy" and re.search(
        r"(?m)^(files|packages) *=", repo_files.text(tool.source.rpartition(":")[0])
    ):
        arguments = ""
    if tool.name in ("pytest", "mypy", "pyright") and tool.run.startswith("uvx"):
        return None  # it would not see the project's dependencies
    if tool.name == "tsc":
        config = repo_files.text(join(tool.cwd, "tsconfig.json"))
        # A configuration that only refers to others checks nothing by itself.
        if not config or re.search(r'"(files|include)": *\[\s*\]', config):
            return None
    return None if arguments is None else f"{tool.run} {arguments}".strip()


def _configs(repo_files: RepoFiles, project: Project, name: str, sign: _Sign) -> Iterator[str]:
    members = ECOSYSTEMS[project.ecosystem].members(repo_files, project.folder)
    files, section = _SHARED.get(project.ecosystem, ("", ""))
    pattern = section.format(re.escape(name))
    for folder in dict.fromkeys(
        [project.folder, ".", *(each for each in members if not SAMPLES.search(each))]
    ):
        yield from (f"{path}:1" for path in repo_files.matching(folder, sign.files))
        for path in repo_files.matching(folder, files):
            if name in repo_files.text(path) and re.search(pattern, repo_files.text(path), re.MULTILINE):
                yield repo_files.source(path, pattern)


def _hooks(repo_files: RepoFiles) -> dict[str, str]:
    hooks = pre_commit.tasks(repo_files, ".").values()
    return {tool: hook.source for hook in hooks for tool in effect_of(repo_files, hook.script, ".").tools}


def _run_by_ci(repo_files: RepoFiles, jobs: list[CiJob]) -> dict[str, str]:
    """The source of the first step that runs each tool."""
    found: dict[str, str] = {}
    for step in (step for job in jobs if job.gates_changes for step in job.steps):
        if isinstance(step, Step):
            tools = set() if step.optional else effect_of(repo_files, step.run, step.cwd).tools
        elif re.search(r"pre-commit/action|prek-action", step.name):
            tools = {"pre-commit", *_hooks(repo_files)}
        else:
            tools = {name for signs in _SIGNS.values() for name in signs if _is_action_of(step, name)}
        found = dict.fromkeys(tools, step.source) | found
    return found


def _is_action_of(action: Action, tool: str) -> bool:
    return bool(re.search(rf"/(action-)?{tool}(-action|-check)?$", action.name))


def _pinned_in_ci(jobs: list[CiJob], tool: str) -> str | None:
    """In an action's input, an install command or a variable."""
    variable = "LINT" if tool == "golangci-lint" else tool.upper()
    pin = re.compile(rf"""(?:\b{tool}(?:==|@)|{variable}_VERSION=["']?)v?(\d+(?:\.\d+)+)""")
    for step in (step for job in jobs for step in job.steps):
        if isinstance(step, Step):
            said = " ".join([step.run, *(f"{name}={value}" for name, value in step.env.items())])
        else:
            said = f"{tool}@{step.inputs.get('version')}" if tool in step.name.partition("/")[2] else ""
        if found := pin.search(said):
            return found[1]
    return None

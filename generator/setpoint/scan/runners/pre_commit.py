"""pre-commit hooks, each read as the command that it runs."""

import re
import shlex

from setpoint.scan.lenient_yaml import items, located, text, texts
from setpoint.scan.repo_files import RepoFiles, join, once
from setpoint.scan.runners.task import Task
from setpoint.scan.shell import operands

PROGRAMS: tuple[str, ...] = ("pre-commit", "pre_commit", "prek")
ECOSYSTEM = "python"
CONFIG = ".pre-commit-config.yaml"
# Hooks whose command is not their id.
_COMMANDS = {
    "ruff": "ruff check",
    "ruff-check": "ruff check",
    "ruff-format": "ruff format",
    "black-jupyter": "black",
    "prettier": "prettier --write",
    "biome-check": "biome check --write",
    "biome-ci": "biome ci",
    "golangci-lint": "golangci-lint run --fix",
    "fmt": "cargo fmt",
    "clippy": "cargo clippy",
}
# Most other hooks rewrite files, so one that is not known to only read counts as a fixer.
_READER = re.compile(
    r"(check|detect|forbid|validate|no|python-(check|no|use)|rst)-.*|.*-check|\w*(check|lint)"
    r"|flake8|mypy|pyright|ty|bandit|codespell|black|isort|rubocop|go-vet|debug-statements|name-tests-test"
    r"|pydocstyle|interrogate|gitleaks|semgrep|zizmor"
)


@once
def tasks(repo_files: RepoFiles, folder: str) -> dict[str, Task]:
    path, found = join(folder, CONFIG), dict[str, Task]()
    for repository in items(repo_files.data(path), "repos"):
        for hook in items(repository, "hooks"):
            name, stages = text(hook, "id"), texts(hook, "stages")
            if not name or (stages and not {"commit", "pre-commit"} & set(stages)):
                continue
            guessed = name + ("" if _READER.fullmatch(name) else " --fix")
            script = (
                f"{text(hook, 'entry') or _COMMANDS.get(name, guessed)} {shlex.join(texts(hook, 'args'))}"
            )
            script += f"\n{found[name].script}" if name in found else ""
            call = f"pre-commit run {shlex.quote(name)} --all-files"
            found[name] = Task(str(name), call, script, folder, located(path, name))
    return found


def whole_commands(repo_files: RepoFiles) -> list[Task]:
    """The hooks that work as well without pre-commit, which neither installs them nor gives them files."""
    known = tasks(repo_files, ".")
    return [
        known[text(hook, "id")]._replace(script=known[text(hook, "id")].script.strip())
        for repository in items(repo_files.data(CONFIG), "repos")
        for hook in items(repository, "hooks")
        if text(hook, "id") in known
        and text(hook, "language") in ("system", "unsupported")
        and text(hook, "pass_filenames").lower() == "false"
    ]


def called(repo_files: RepoFiles, folder: str, words: list[str]) -> list[Task]:
    given = operands(words[1:], "--hook-stage --color --from-ref --to-ref --config -c")
    if given[:1] != ["run"]:
        return []
    known = tasks(repo_files, ".")
    hooks = [known[given[1]]] if given[1:] and given[1] in known else known.values()
    return [Task("lint", "", "\n".join(hook.script for hook in hooks), folder, "")]


def pinned_version(repo_files: RepoFiles, tool: str) -> str | None:
    """A mirror's `rev` is the version of the tool that it mirrors."""
    for repository in items(repo_files.data(CONFIG), "repos"):
        if re.search(
            rf"/(mirrors-)?{re.escape(tool)}(-pre-commit.*|-python)?(\.git)?/?$", text(repository, "repo")
        ):
            # `autoupdate --freeze` writes a commit, and the version in a comment.
            revision = re.escape(text(repository, "rev"))
            frozen = re.search(rf"{revision}['\"]? +# *(?:frozen: *)?(\S+)", repo_files.text(CONFIG))
            for candidate in (text(repository, "rev"), frozen[1] if frozen else ""):
                if version := re.fullmatch(r"v?(\d+(\.\d+)+)", candidate):
                    return version[1]
    return None

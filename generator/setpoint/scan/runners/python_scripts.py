"""The scripts that Hatch, PDM, Pipenv and Poe keep in a manifest."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from setpoint.scan.lenient_yaml import items, table, text, texts
from setpoint.scan.repo_files import RepoFiles, join, once
from setpoint.scan.runners.task import Task
from setpoint.scan.shell import after_options

PROGRAMS: tuple[str, ...] = ("hatch", "pdm", "pipenv", "poe")
ECOSYSTEM = "python"


@once
def tasks(repo_files: RepoFiles, folder: str) -> dict[str, Task]:
    found = {}
    for path, start, scripts in _tables(repo_files, folder):
        for name, definition in scripts.items():
            lines = [
                start + line if line.partition(" ")[0] in scripts.keys() - {name} else line
                for line in _lines(definition)
            ]
            script = re.sub(r"\{args:?([^{}]*)\}", r"\1", "\n".join(lines))
            environment = start.removeprefix("hatch run ").rstrip(":") if start.endswith(":") else ""
            heading = rf"^\[.*{re.escape(environment)}\.?(scripts|tasks)"
            source = repo_files.source(path, heading, rf"""(^|\.)["']?{re.escape(name)}["']? *[=.\]]""")
            found[start + name] = Task(environment or name, start + name, script, folder, source)
    return found


def called(repo_files: RepoFiles, folder: str, words: list[str]) -> list[Task]:
    rest = after_options(words[2:] if words[1:2] == ["run"] else words[1:])
    start = "poe " if words[0] == "poe" else f"{words[0]} run "
    task = tasks(repo_files, folder).get(start + rest[0].removeprefix("default:")) if rest else None
    if not task or (words[0] == "hatch" and words[1] != "run"):
        return []
    return [task._replace(script=f"{task.script} {shlex.join(rest[1:])}")]


def _tables(repo_files: RepoFiles, folder: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each table of scripts, with its file and the words that go before a script's name."""
    pyproject, hatch, pipfile = (join(folder, name) for name in ("pyproject.toml", "hatch.toml", "Pipfile"))
    tool = table(repo_files.data(pyproject), "tool")
    yield pyproject, "pdm run ", table(tool, "pdm", "scripts")
    yield pyproject, "poe ", table(tool, "poe", "tasks")
    yield pipfile, "pipenv run ", table(repo_files.data(pipfile), "scripts")
    for path, settings in ((pyproject, table(tool, "hatch")), (hatch, repo_files.data(hatch))):
        for name, environment in table(settings, "envs").items():
            if not name.startswith("hatch-"):  # those serve Hatch's own commands
                yield (
                    path,
                    "hatch run " + ("" if name == "default" else f"{name}:"),
                    table(environment, "scripts"),
                )


def _lines(definition: Any) -> list[str]:
    if words := texts(definition, "cmd"):
        return [" ".join(words)]
    steps = items(definition, "composite") or items(definition, "sequence") or items(definition)
    return [(text(step) or text(step, "cmd") or text(step, "shell")).lstrip("- ") for step in steps]

"""The recipes of a justfile."""

import re

from setpoint.scan.repo_files import RepoFiles, once
from setpoint.scan.runners.task import Task
from setpoint.scan.shell import operands

PROGRAMS: tuple[str, ...] = ("just",)
ECOSYSTEM = ""
_RECIPE = re.compile(r"^@?([\w-]+)((?: [^:\n]*)?):(?!=)(.*)((?:\n(?:[ \t].*|$))*)", re.M)
_VARIABLE = re.compile(r"""^(?:export +)?([\w-]+) *:= *["'](.*)["']""", re.M)


@once
def tasks(repo_files: RepoFiles, folder: str) -> dict[str, Task]:
    found = {}
    for path in repo_files.matching(folder, r"(?i)\.?justfile"):
        content = repo_files.text(path)
        variables = dict(_VARIABLE.findall(content))
        for recipe in _RECIPE.finditer(content):
            name, parameters, needs, body = recipe.groups()
            if any("=" not in word and not word.startswith("*") for word in parameters.split()):
                continue  # it cannot be called without arguments
            script = _filled(re.sub(r"(?m)^[ \t]+[@-]*", "", body), variables)
            if names := re.findall(r"[\w-]+", needs.partition("#")[0]):
                script = f"just {' '.join(names)}\n{script}"
            line = content.count("\n", 0, recipe.start()) + 1
            found[name] = Task(name, f"just {name}", script, folder, f"{path}:{line}")
    return found


def called(repo_files: RepoFiles, folder: str, words: list[str]) -> list[Task]:
    known = tasks(repo_files, folder)
    return [known[name] for name in operands(words[1:]) or list(known)[:1] if name in known]


def _filled(body: str, variables: dict[str, str]) -> str:
    return re.sub(r"\{\{ *(.*?) *\}\}", lambda name: variables.get(name[1], ""), body)

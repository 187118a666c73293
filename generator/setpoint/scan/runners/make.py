"""Makefile targets."""

import re

from setpoint.scan.ci_branches import make_conditions_as_shell
from setpoint.scan.repo_files import RepoFiles, join, once
from setpoint.scan.runners.task import Task
from setpoint.scan.shell import operands, option

PROGRAMS: tuple[str, ...] = ("make", "gmake")
ECOSYSTEM = ""
_RULE = re.compile(
    r"^([^\s:=#][^:=#\n]*)::?(?![:=])((?:\\\n|.)*)((?:\n(?:\t(?:\\\n|.)*|#.*|if.*|else.*|endif|$))*)", re.M
)
_VARIABLE = re.compile(r"^(?:export +)?(\w+)[ \t]*[:?]*=[ \t]*([^#\n]*)", re.M)
_REFERENCE = re.compile(r"(?<!\$)\$[({](\w+)[)}]")


@once
def tasks(repo_files: RepoFiles, folder: str) -> dict[str, Task]:
    main = repo_files.first(folder, "GNUmakefile", "makefile", "Makefile")
    if not main:
        return {}
    included = re.findall(r"^-?include +(\S+)", repo_files.text(main), re.M)
    paths = [main, *(join(folder, name) for name in included)]
    variables = {name: value for path in paths for name, value in _VARIABLE.findall(repo_files.text(path))}
    found: dict[str, Task] = {}
    for path in paths:
        for rule in _RULE.finditer(make_conditions_as_shell(repo_files.text(path))):
            needs, _, inline = rule[2].partition("#")[0].partition(";")
            recipe = re.findall(r"^\t[ \t@+-]*((?:\\\n|.)*)", rule[3], re.M)
            calls = f"make {needs.replace('|', '')}" if needs.strip() and "=" not in needs else ""
            script = _expanded("\n".join([calls, inline, *(f"({line}\n)" for line in recipe)]), variables)
            for name in rule[1].split():
                if name in found:
                    found[name] = found[name]._replace(script=f"{found[name].script}\n{script}")
                elif not name.startswith("."):
                    line = rule.string.count("\n", 0, rule.start()) + 1
                    found[name] = Task(name, f"make {name}", script, folder, f"{path}:{line}")
    return found


def called(repo_files: RepoFiles, folder: str, words: list[str]) -> list[Task]:
    known = tasks(repo_files, join(folder, option(words, "-C", "--directory") or "."))
    names = operands(words[1:], "-C --directory -f") or list(known)[:1]
    return [known[name] for name in names if name in known]


def _expanded(script: str, variables: dict[str, str]) -> str:
    values = variables | {"MAKE": "make"}
    for _ in range(3):
        script = _REFERENCE.sub(lambda name: values.get(name[1], "${" + name[1] + "}")[:200], script[:20_000])
    return script.replace("$(shell ", "$(").replace("$$", "$")

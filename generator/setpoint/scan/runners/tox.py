"""tox environments, from an INI or a TOML file, and nox sessions by name."""

import configparser
import re
import shlex
from itertools import islice, product
from typing import Any

from setpoint.scan.lenient_yaml import items, table, texts
from setpoint.scan.repo_files import RepoFiles, join, once
from setpoint.scan.runners.task import Task
from setpoint.scan.shell import option

PROGRAMS: tuple[str, ...] = ("tox", "nox")
ECOSYSTEM = "python"
_BASE = "py"
_CONDITION = re.compile(r"([\w.,!{}-]+): +(.*)")


def config(repo_files: RepoFiles, folder: str) -> str | None:
    for name, marker in (("setup.cfg", "[tox:tox]"), ("pyproject.toml", "[tool.tox")):
        if marker in repo_files.text(join(folder, name)) and not repo_files.has(folder, "tox.ini"):
            return join(folder, name)
    # A tox.ini may only be where flake8 or pytest keep their settings.
    is_real = re.search(r"^\[(tox|testenv)", repo_files.text(join(folder, "tox.ini")), re.M)
    return join(folder, "tox.ini") if is_real else repo_files.first(folder, "tox.toml")


@once
def tasks(repo_files: RepoFiles, folder: str) -> dict[str, Task]:
    path = config(repo_files, folder)
    if not path:
        return {}
    found = {}
    for name, script in _scripts(repo_files, path).items():
        heading = r"^\[(testenv|.*env_run_base)\]" if name == _BASE else rf"^\[.*env[:.]{re.escape(name)}\]"
        source = repo_files.source(path, heading, r"^commands\b")
        found[name] = Task(name, f"tox -e {name}", _for_factors(script, name), folder, source)
    return found


def called(repo_files: RepoFiles, folder: str, words: list[str]) -> list[Task]:
    chosen = option(words, "-e", "-f", "-s", "--session")
    if words[0] == "nox":
        return [_session(repo_files, folder, chosen or "tests")]
    known, path = tasks(repo_files, folder), config(repo_files, folder)
    if factor := option(words, "-f"):
        chosen = ",".join(name for name in known if factor in name.split("-")) or factor
    if not chosen:
        listed = re.search(r"(?m)^env_?list *=.*(\n[ \t].*)*", repo_files.text(path or ""))
        names = re.findall(r"[\w.-]+", listed[0] if listed else "")
        chosen = ",".join(dict.fromkeys([_BASE, *(name for name in names if name in known)]))
    base = _scripts(repo_files, path).get(_BASE, "") if path else ""
    return [
        known.get(name, Task(name, "", _for_factors(base, name), folder, "")) for name in chosen.split(",")
    ]


def _session(repo_files: RepoFiles, folder: str, name: str) -> Task:
    function = rf"^def {re.escape(name.replace('-', '_'))}\(.*\n((?:[ \t)].*\n|\n)*)"
    body = re.search(function, repo_files.text(join(folder, "noxfile.py")) + "\n", re.M)
    runs = re.findall(r"session\.run\(([^)]*)", body[1] if body else "")
    script = "\n".join(shlex.join(re.findall(r"""["']([^"']*)["']""", run)) for run in runs)
    return Task(name, "", script, folder, "")


@once
def _scripts(repo_files: RepoFiles, path: str) -> dict[str, str]:
    ini = repo_files.text(path)
    if path.endswith(".toml"):
        settings = table(repo_files.data(path), *(() if path.endswith("tox.toml") else ("tool", "tox")))
        if not (ini := "".join(texts(settings, "legacy_tox_ini"))):
            environments = {_BASE: table(settings, "env_run_base")} | table(settings, "env")
            return {name: _joined(env) for name, env in environments.items() if items(env, "commands")}
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(ini)
    except configparser.Error as error:
        repo_files.warn(path, error.message.partition("\n")[0])
        return {}
    return {
        name: parser[section]["commands"]
        for section in parser.sections()
        if re.fullmatch(r"testenv(:[\w.,{}-]+)?", section) and "commands" in parser[section]
        for name in _names(section.partition(":")[2] or _BASE)
    }


def _names(heading: str) -> list[str]:
    """`typing-{mypy,ty}` names two environments."""
    parts = re.split(r"\{(.*?)\}", heading)
    return ["".join(each) for each in islice(product(*(part.split(",") for part in parts)), 50)]


def _joined(environment: Any) -> str:
    return "\n".join(shlex.join(texts(command)) for command in items(environment, "commands"))


def _for_factors(script: str, name: str) -> str:
    """Keep the lines that apply to an environment, with tox's substitutions made."""
    factors, lines = set(name.split("-")), []
    for line in script.replace("\\\n", " ").splitlines():
        if conditional := _CONDITION.fullmatch(line):
            choices = (choice.split("-") for choice in conditional[1].split(","))
            if not any(all((f.lstrip("!") in factors) != f.startswith("!") for f in c) for c in choices):
                continue
            line = conditional[2]
        line = re.sub(r"\{env_?python\}", "python", line.lstrip("-! "))
        lines.append(re.sub(r"\{posargs:?([^{}]*)\}", r"\1", line))
    return "\n".join(lines)

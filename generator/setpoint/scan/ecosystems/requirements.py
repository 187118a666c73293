"""The dependencies that a Python project declares, wherever it keeps them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from setpoint.scan.lenient_yaml import is_on, items, table, text, texts
from setpoint.scan.repo_files import RepoFiles, join, once

_REQUIREMENT = re.compile(r"\s*([A-Za-z][\w.-]*)(?:\[.*?\])?\s*(?:==\s*(\d[\w.]*\w)(?![\w.*]))?")
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock")


class Requirement(NamedTuple):
    path: str
    version: str | None
    kind: str
    """What it takes to install it: `default` (nothing more), `group`, `extra` or `file`."""
    holder: str
    """The name of that group, extra or file."""


@once
def requirements(repo_files: RepoFiles, folder: str) -> dict[str, Requirement]:
    """By normalised name. Of several mentions, the one that is simplest to install."""
    found: dict[str, Requirement] = {}
    for path, kind, holder, lines in sorted(_lists(repo_files, folder), key=_simplicity):
        for line in filter(None, map(_REQUIREMENT.match, lines)):
            found.setdefault(re.sub(r"[_.]", "-", line[1].lower()), Requirement(path, line[2], kind, holder))
    return found


def locked_version(repo_files: RepoFiles, folder: str, package: str) -> str | None:
    # A lock file is too large to parse for one line.
    entry = rf'\nname = "{re.escape(package)}"\nversion = "(.+)"'
    found = re.search(entry, repo_files.text(repo_files.first(folder, *_LOCKS) or ""))
    return found[1] if found else None


def requirement_files(repo_files: RepoFiles, folder: str) -> list[str]:
    beside = repo_files.matching(folder, r"([\w.-]+[-_.])?requirements([-_.][\w.-]+)?\.txt")
    return beside + repo_files.matching(join(folder, "requirements"), r".*\.txt")


def _simplicity(entry: tuple[str, str, str, list[str]]) -> tuple[bool, bool]:
    _, kind, holder, _ = entry
    return kind != "default", not re.search("test|lint|typ", holder)


def _lists(repo_files: RepoFiles, folder: str) -> Iterator[tuple[str, str, str, list[str]]]:
    path = join(folder, "pyproject.toml")
    manifest = repo_files.data(path)
    tool, groups = table(manifest, "tool"), table(manifest, "dependency-groups")
    groups = groups | table(tool, "pdm", "dev-dependencies")
    yield (
        path,
        "default",
        "",
        texts(manifest, "project", "dependencies") + texts(tool, "uv", "dev-dependencies"),
    )
    by_default = texts(tool, "uv", "default-groups") or ["dev"] if repo_files.has(folder, "uv.lock") else []
    for name in groups:
        yield path, "default" if {name, "all"} & set(by_default) else "group", name, _group(groups, name)
    for name, lines in table(manifest, "project", "optional-dependencies").items():
        yield path, "extra", name, texts(lines)
    yield (
        path,
        "default",
        "",
        [*table(tool, "poetry", "dependencies"), *table(tool, "poetry", "dev-dependencies")],
    )
    for name, group in table(tool, "poetry", "group").items():
        yield (
            path,
            "group" if is_on(group, "optional") else "default",
            name,
            list(table(group, "dependencies")),
        )
    pipfile = repo_files.data(path := join(folder, "Pipfile"))
    yield path, "default", "", [*table(pipfile, "packages"), *table(pipfile, "dev-packages")]
    for path in requirement_files(repo_files, folder):
        yield path, "file", path.removeprefix(folder + "/"), repo_files.text(path).splitlines()
    settings = repo_files.text(path := join(folder, "setup.cfg")).partition("[options.extras_require]")[2]
    for name, block in re.findall(r"^([\w-]+) *=(.*(?:\n[ \t].*)*)", settings.partition("\n[")[0], re.M):
        yield path, "extra", name, block.splitlines()
    program = repo_files.text(path := join(folder, "setup.py")).partition("extras_require")[2]
    for name, block in re.findall(r"""["']([\w-]+)["']: *\[(.*?)\] *[,}\n]""", program, re.DOTALL):
        yield path, "extra", name, re.findall(r"""["'](.+?)["']""", block)


def _group(groups: dict[str, Any], name: str) -> list[str]:
    names = [name]
    for each in names:  # grows as it goes, and takes no group twice
        names += {text(entry, "include-group") for entry in items(groups, each)} - {"", *names}
    return [line for each in sorted(names) for line in texts(groups, each)]

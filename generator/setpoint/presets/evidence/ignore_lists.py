"""A list of files that a linter lets off is debt that the team has admitted, unless it is a policy."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from setpoint.model.path_patterns import covered, literal
from setpoint.model.survey import language_of
from setpoint.presets.evidence.derived import Derived
from setpoint.presets.evidence.search import Search, admitted_lines
from setpoint.sensors.adapter import JAVASCRIPT, TYPESCRIPT, Entry
from setpoint.sensors.tools import eslint_config, mypy_config, ruff_config
from setpoint.text.words import count, some

LISTS = ("ruff-ignores", "mypy-ignores", "eslint-ignores", "rubocop-todo")

# The kinds of file that projects exempt on purpose.
_BY_DESIGN = (
    "__init__.py", "conftest.py", "setup.py", "noxfile.py", "__main__.py", "*.pyi", "*.ipynb", "*.d.ts",
    "*.config.*", "docs/", "doc/", "examples/", "scripts/", "migrations/", "benchmarks/", "bench/",
)  # fmt: skip
_MOST_NAMED = 6
_LONG_LIST = 5
_RUBOCOP_TODO = ".rubocop_todo.yml"
_EXCLUDED = r"""^\s+- ['"][^'"*]+['"]\s*$"""


def derive(search: Search) -> Iterator[Derived]:
    python = {path for path in search.files if path.endswith((".py", ".pyi", ".ipynb"))}
    scripts = {path for path in search.files if path.endswith((*JAVASCRIPT, *TYPESCRIPT, ".vue", ".svelte"))}

    def ruffs(path: str, text: str) -> Iterable[Entry]:
        return ruff_config.entries(
            ruff_config.Config(Path(path), text), path, posixpath.dirname(path), python
        )

    def mypys(path: str, text: str) -> Iterable[Entry]:
        config = mypy_config.parse(Path(path), text)
        return config.entries(path, python) if config else ()

    def eslints(path: str, text: str) -> Iterable[Entry]:
        if path.endswith(eslint_config.SUPPRESSIONS):
            return eslint_config.suppression_entries(path, text.encode(), posixpath.dirname(path))
        return eslint_config.Config(path, text.encode()).entries(posixpath.dirname(path), scripts)

    yield from _ratchet(search, "ruff", ruff_config.NAMES, "per-file-ignores", ruffs)
    yield from _ratchet(search, "mypy", mypy_config.NAMES, r"mypy[-.]", mypys)
    yield from _ratchet(
        search, "eslint", (*eslint_config.NAMES, eslint_config.SUPPRESSIONS), "files|count", eslints
    )
    yield from _rubocop(search)


def _ratchet(
    search: Search, tool: str, names: tuple[str, ...], sign: str, read: Callable[[str, str], Iterable[Entry]]
) -> Iterator[Derived]:
    debt, policy, is_admitted = list[Entry](), list[Entry](), False
    for path, text in search.configs(names).items():
        if not re.search(sign, text):
            continue
        lines, admitted = text.split("\n"), admitted_lines(text, headings=True)
        with suppress(ValueError, AttributeError, TypeError):  # the sensor will say what is wrong with it
            for entry in (each for each in read(path, text) if each.files):
                is_marked = bool(entry.allows) or bool(admitted and _line_of(entry, lines) in admitted)
                is_admitted |= is_marked
                (debt if is_marked or _looks_like_debt(search, tool, entry) else policy).append(entry)
    if not debt:
        return
    files = set[str]().union(*(each.files for each in debt))
    spoken = [each for each in search.survey.languages if each.name in set(map(language_of, files))]
    sources = [pattern for each in spoken for pattern in each.sources]
    beyond = _patterns(files.difference(covered(sources, files)))
    settings: dict[str, Any] = {
        # A new type in one module may be an error in another, so mypy measures them all.
        "scope": {
            "change": list(dict.fromkeys([*sources, *beyond])),
            "measure": [] if tool == "mypy" else _patterns(files),
        },
        "preset": {"value": 5 if is_admitted else 4 if len(debt) >= _LONG_LIST else 3},
    }
    measured = covered(_patterns(files), search.files)
    rules = sorted({rule.removesuffix("*") for each in debt for rule in each.rules or ["ALL"]})
    # A group such as `S` would bring in rules that the project has not selected.
    are_single = tool == "eslint" or (tool == "ruff" and all(re.search(r"\d{3}$", each) for each in rules))
    if are_single and any(measured.intersection(each.files) for each in policy):
        settings["sensor"] = {"with": {"select": rules}}
    where = some(list(dict.fromkeys(each.config for each in debt)), 2)
    evidence = f"{where} has {count(len(debt), 'entry', 'entries')} to work off"
    findings = sum(each.allows or 0 for each in debt) or None
    yield Derived(f"{tool}-ignores", f"{tool}-ignores", evidence, settings, count=findings)


def _looks_like_debt(search: Search, tool: str, entry: Entry) -> bool:
    """An entry for one file is; one for all tests, or for every `__init__.py`, is not."""
    if covered(_BY_DESIGN, entry.files) == entry.files or entry.pattern.startswith("!"):
        return False
    parts = set(map(search.part, entry.files))
    if "*" not in entry.pattern.removeprefix("**/"):
        return "code" in parts or (tool == "mypy" and "tests" in parts)
    # ESLint's blocks for a folder mostly say where that code runs.
    return (
        "code" in parts
        and "tests" not in parts
        and (tool != "eslint" or bool(re.search("legacy|old", entry.pattern)))
    )


def _line_of(entry: Entry, lines: list[str]) -> int | None:
    pattern = re.compile(rf"(?<![\w./]){re.escape(entry.pattern.split(', ')[0])}(?![\w./])")
    start = next((number for number, line in enumerate(lines) if pattern.search(line)), len(lines))
    rule = re.compile(rf"\b{re.escape(entry.setting.split(', ')[0])}\b")
    return next((number for number in range(start, len(lines)) if rule.search(lines[number])), None)


def _patterns(files: set[str]) -> list[str]:
    """For each top folder, its files if they are few, or else the folder that holds them all."""
    found: list[str] = []
    for _, group in groupby(sorted(files), lambda path: path.partition("/")[0]):
        if len(paths := list(group)) <= _MOST_NAMED:
            found += map(literal, paths)
        else:
            found.append(literal(posixpath.commonpath(paths)) + "/")
    return found


def _rubocop(search: Search) -> Iterator[Derived]:
    """The list itself is measured, and RuboCop among the checks proves that an entry could go."""
    text, tool = search.configs((f"/{_RUBOCOP_TODO}",)).get(_RUBOCOP_TODO, ""), search.survey.tool("rubocop")
    if not tool or not (entries := re.findall(_EXCLUDED, text, re.MULTILINE)):
        return
    ready = search.survey.defaults_for("ruby")
    checks = [each for each in ready.checks if "rubocop" not in each.run]
    files = {each.strip()[3:-1] for each in entries}
    settings = {
        "scope": {"change": [*_patterns(files), literal(_RUBOCOP_TODO)], "measure": [literal(_RUBOCOP_TODO)]},
        "sensor": {"with": {"pattern": _EXCLUDED}},
        "verify": {"commands": [{"run": tool.run, "cwd": tool.cwd}, *map(to_builtins, checks)]},
    }
    evidence = f"{_RUBOCOP_TODO} has {count(len(entries), 'entry', 'entries')} to work off"
    yield Derived("rubocop-todo", "rubocop-todo", evidence, settings, count=len(entries))

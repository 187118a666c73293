"""Which parts of a settings file steer a check, and whether an edit touches them."""

import configparser
import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from setpoint.model.design import Sensor
from setpoint.model.path_patterns import matches
from setpoint.model.sensor_kinds import kind_of

_PYTHON_TOOLS = (
    "ruff mypy pyright basedpyright ty pyrefly pytest coverage pylint flake8 black isort bandit vulture "
    "deptry importlinter codespell tox nox poe taskipy hatch.envs pdm.scripts pixi.tasks rye.scripts"
)
# Files that also hold other things, such as dependencies, and their sections that configure checks.
SHARED = {
    "pyproject.toml": ("project.requires-python", *(f"tool.{name}" for name in _PYTHON_TOOLS.split())),
    "package.json": (
        "scripts", "workspaces", "eslintConfig", "eslintIgnore", "xo", "prettier", "jest", "mocha", "ava",
        "c8", "nyc", "knip",
    ),
    "Cargo.toml": (
        "lints", "workspace.lints", "workspace.members", "workspace.default-members", "workspace.exclude",
        "lib", "test", "features.default", "package.autotests", "package.rust-version",
    ),
    "setup.cfg": (),  # every section but those for packaging
    "go.mod": (),  # its presence and the language's version
}  # fmt: skip
_DEPENDENCIES = re.compile(
    r"(project\.|workspace\.|tool\.poetry\.)?[\w-]*[dD]ependenc(ies|y-groups)|tool\.poetry\.group"
)


def changed_sections(path: str, old: bytes, new: bytes, sensor: Sensor) -> list[str]:
    """The sections of a shared file that differ, of those that configure a check or pin the sensor."""
    was, now = (_sections(path, data, sensor) for data in (old, new))
    return [name for name in was | now if was.get(name) != now.get(name)]


def has_only_shrunk(old: bytes, new: bytes) -> bool:
    """Whether a baseline or ignore file accepts nothing that it did not before."""
    try:
        return _is_within(json.loads(new), json.loads(old))
    except ValueError:
        was, now = (Counter(line.strip() for line in data.splitlines()) for data in (old, new))
        grown = [line for line in now - was if line and not line.startswith(b"#")]
        return not grown and not any(line.startswith(b"!") for line in was - now)


def _is_within(new: object, old: object) -> bool:
    if isinstance(new, dict) and isinstance(old, dict):
        return all(key in old and _is_within(value, old[key]) for key, value in new.items())
    if isinstance(new, list) and isinstance(old, list):
        return len(new) <= len(old) and all(any(_is_within(item, each) for each in old) for item in new)
    if type(new) is int and type(old) is int:
        return new <= old
    return new == old


def _sections(path: str, data: bytes, sensor: Sensor) -> dict[str, object]:
    name, text = PurePosixPath(path).name, data.decode("utf-8-sig", "replace")
    if name == "go.mod":
        return {"go": re.findall(r"(?m)^(?:module|go|ignore)\b.*", text)}
    try:
        if name == "setup.cfg":
            parser = configparser.RawConfigParser(strict=False)
            parser.read_string(text)
            return {
                key: dict(parser[key]) for key in parser.sections() if not re.match("metadata|options", key)
            }
        document = json.loads(text or "{}") if name.endswith(".json") else tomllib.loads(text)
    except (ValueError, configparser.Error):
        return {"syntax": text}
    tool = re.compile(rf"{kind_of(sensor).package or sensor.kind}(?![\w.-])")
    sections = {key: _at(document, key) for key in SHARED[name]}
    if matches(sensor.config, path):  # which section a tool of one's own reads, nobody has said
        sections |= _beside_dependencies(document)
    if kind_of(sensor).runs != "tool":  # a dependency called `regex` or `command` is not the sensor
        return sections
    return sections | {sensor.kind: sorted(_pins(document, tool, is_dependency=False)) or None}


def _beside_dependencies(document: object, prefix: str = "") -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in document.items() if isinstance(document, dict) else ():
        if prefix + key in ("tool", "tool.poetry", "project", "package", "workspace"):
            found |= _beside_dependencies(value, f"{prefix}{key}.")
        elif not _DEPENDENCIES.fullmatch(prefix + key):
            found[prefix + key] = value
    return found


def _at(document: Any, dotted: str) -> object:
    for key in dotted.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _pins(value: object, tool: re.Pattern[str], *, is_dependency: bool) -> Iterator[str]:
    """Every requirement on the tool, in whichever table of dependencies."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if is_dependency and tool.match(key) and not isinstance(inner, list):
                yield f"{key} {inner}"
            inside = is_dependency or bool(re.search("(?i)dependenc|overrides|resolutions", key))
            yield from _pins(inner, tool, is_dependency=inside)
    elif is_dependency and isinstance(value, list):
        yield from (item for item in value if isinstance(item, str) and tool.match(item))

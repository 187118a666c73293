"""With `sensor.count_ignored`, the tool's config may be tightened. A module per tool says what that is.

Each compares what two versions mean, for files that exist and for any that may come, and runs neither.
What it cannot show to be at least as strict counts as looser.
"""

import json
import posixpath
import tomllib
from configparser import Error, RawConfigParser
from importlib import import_module
from typing import NamedTuple, Protocol

from setpoint.model.loop import Loop
from setpoint.system.git import Repo
from setpoint.verify.tightening.edit import Edit


class Tool(Protocol):
    def reads(self, path: str) -> bool: ...

    def loosening(self, edit: Edit) -> str | None:
        """How the edit may let more through, if it may. Raises ValueError for a malformed file."""


class Ruling(NamedTuple):
    loosening: str | None
    is_all: bool
    """Nothing else in the file has changed, such as a dependency."""


def is_own_section(loop: Loop, section: str) -> bool:
    """Of those that `changed_sections` names."""
    kind = loop.sensor.kind
    return section in (f"tool.{kind}", f"{kind}Config") or (kind, section.split("-")[0]) == ("mypy", "mypy")


def may_hold_list(loop: Loop, path: str) -> bool:
    """For one of the sensor's config files."""
    return loop.sensor.count_ignored and _tool(loop).reads(path)


def judge(loop: Loop, repo: Repo, base: str, head: str, path: str) -> Ruling:
    edit = Edit(repo, base, head, path)
    try:
        return Ruling(_tool(loop).loosening(edit), _rest(loop, path, edit.old) == _rest(loop, path, edit.new))
    except (ValueError, Error) as error:
        return Ruling(f"it cannot be read ({error})", is_all=False)


def _tool(loop: Loop) -> Tool:
    return import_module(f"{__name__}.{loop.sensor.kind}")


def _rest(loop: Loop, path: str, text: str | None) -> object:
    """What a file that several tools share holds for the others."""
    name, kind = posixpath.basename(path), loop.sensor.kind
    if name == "package.json":
        return {key: value for key, value in dict(json.loads(text or "{}")).items() if key != "eslintConfig"}
    if name == "pyproject.toml" or (name.endswith(".toml") and kind == "mypy"):
        document = tomllib.loads(text or "")
        return document | {"tool": {k: v for k, v in dict(document.get("tool", {})).items() if k != kind}}
    if kind == "mypy":
        (parser := RawConfigParser()).read_string(text or "")
        return {key: dict(parser[key]) for key in parser if not is_own_section(loop, key)}
    return None

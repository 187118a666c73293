"""`extends`: a loop.yml takes what it leaves out from a preset beside it."""

import posixpath
import re
from pathlib import Path

from setpoint.config.typed_yaml import Document, Where
from setpoint.model.design import FORMAT_VERSION
from setpoint.model.loop import Loop
from setpoint.model.skill_text import SkillText

_SKILL = ("preset", "skill")
# Half of one of these, with half of another, would be something that nobody wrote.
_WHOLE = (
    ("sensor", "run"),
    ("sensor", "with", "rule"),
    ("actuator", "run"),
    ("actuator", "codemod"),
    ("github", "token"),
)
# What means nothing to another kind of sensor or actuator.
_OF_THE_KIND = {"sensor": ("with", "run"), "actuator": ("run", "secret", "model", "version")}
_TARGETS = ("at_most", "at_least", "direction")


def preset_name(document: Document) -> str | None:
    """The file that a loop.yml extends, if it extends one."""
    if (typed := document.peek("extends")) is None:
        return None
    name = typed.strip().removeprefix("./")
    if not re.fullmatch(r"\w[\w .-]*", name) or name == "loop.yml":
        help = "copy the preset into the loop's folder, and write `extends: preset.yml`"
        raise document.error(("extends",), f'must name another file in this folder, got "{typed}"', help)
    return name


def inherit(document: Document, root: Path) -> None:
    """Lay a loop.yml, named by its path from `root`, over its preset."""
    document.require_version(FORMAT_VERSION)
    if not (name := preset_name(document)):
        return
    path = posixpath.join(posixpath.dirname(document.name), name)
    if (root / path).is_symlink() or not (root / path).is_file():
        what = "is a symbolic link" if (root / path).is_symlink() else "is not there"
        help = "restore the file from git, or have `setpoint fleet apply` write it again"
        raise document.error(("extends",), f"names {path}, which {what}", help)
    preset = Document((root / path).read_bytes(), path)
    preset.require_version(FORMAT_VERSION)
    if preset.peek("extends") is not None:
        raise preset.error(("extends",), "cannot be used in a preset", "copy those keys into this file")
    preset.read(SkillText, _SKILL)
    left_out = _left_out(document, preset)
    document.lay_over(preset, lambda where: where not in left_out and where[:-1] not in _WHOLE)


def preset_skill(loop: Loop) -> SkillText:
    """What the loop's preset says about fixing a finding. Empty for a loop without one."""
    if not loop.extends:
        return SkillText()
    path = f"{loop.folder}/{loop.extends}"
    return Document((loop.root / path).read_bytes(), path).read(SkillText, _SKILL)


def _left_out(document: Document, preset: Document) -> set[Where]:
    left_out: set[Where] = {("preset",)}
    if any(document.peek("set_point", key) is not None for key in _TARGETS):
        left_out |= {("set_point", key) for key in _TARGETS}
    for section, keys in _OF_THE_KIND.items():
        kinds = (each.peek(section, "kind") for each in (document, preset))
        if len({re.sub(r"[\W_]", "", kind.lower()) for kind in kinds if kind}) > 1:
            left_out |= {(section, key) for key in keys}
    return left_out

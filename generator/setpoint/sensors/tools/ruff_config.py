"""What ruff's config hides by file, and a view of the tree in which it hides nothing.

No flag clears `extend-per-file-ignores`, and one that names a config turns off the nested ones. So ruff is
shown the same files through links, beside copies of the configs without those two keys.
"""

import json
import os
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import translate
from pathlib import Path
from typing import Any

from setpoint.model.design import Texts
from setpoint.sensors.adapter import folders_of

NAMES = ("ruff.toml", ".ruff.toml", "pyproject.toml")
_HIDING = ("per-file-ignores", "extend-per-file-ignores")
# A code that can be compared by its letters: neither a rule's name nor one that ruff redirects to another.
_CODE = re.compile(
    r"(?!ALL$|PGH00[12]|TCH|TRIO|TYP|PDV|(U|IC|M|R)\d*$|I2|TRY(200|302)"
    r"|RUF0(04|11|25|35)|PLR1701|PLW0117|SIM111)[A-Z]+\d*"
)


class Config:
    """One config file, taken apart into its ignores and the rest."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        whole = tomllib.loads(text)
        settings = whole.get("tool", {}).get("ruff", {}) if path.name == "pyproject.toml" else whole
        tables = [table.pop(key, {}) for table in (settings, settings.get("lint", {})) for key in _HIDING]
        self.ignores: list[tuple[str, list[str]]] = [pair for table in tables for pair in table.items()]
        self.extends = None
        if name := settings.get("extend"):
            self.extends = Path(os.path.normpath(path.parent / Path(os.path.expandvars(name)).expanduser()))
        self._whole, self._settings = whole, settings

    def without_ignores(self, tree: Path, view: Path) -> str:
        if self.extends:
            inside = self.extends.is_relative_to(tree)
            self._settings["extend"] = str(view / self.extends.relative_to(tree) if inside else self.extends)
        return "".join(f"{_toml(key)} = {_toml(value)}\n" for key, value in self._whole.items())


def configs(tree: Path, files: Iterable[str], named: Iterable[Path]) -> list[Config]:
    """Those above the files, those named, and what they extend; but none that plainly hides nothing."""
    above = (f"{tree}/{folder}/{name}" for folder in folders_of(files) for name in NAMES)
    waiting = [*named, *(Path(path) for path in above if os.access(path, os.F_OK))]
    found: dict[Path, Config] = {}
    while waiting:
        path = waiting.pop()
        # Ruff has already objected to any malformed file that it uses.
        with suppress(OSError, ValueError, AttributeError, TypeError):
            text = "" if path in found else path.read_text("utf-8-sig")
            if re.search(r"per-file-ignores|\bextend\W*=", text):
                found[path] = config = Config(path, text)
                waiting += filter(None, [config.extends])
    return list(found.values())


def may_hide(config: Config, files: Iterable[str], select: Texts) -> Iterator[str]:
    """The files in which it may hide a selected rule. Only ruff can say exactly, so this errs to more."""
    globs = [glob for glob, rules in config.ignores if _overlap(rules, select)]
    if globs:
        yield from filter(re.compile("|".join(translate(_widened(glob)) for glob in globs)).match, files)


def write_view(tree: Path, found: list[Config], view: Path) -> None:
    """Mirror the tree with links, but for these configs."""
    own = {str(each.path.relative_to(tree)): each for each in found if each.path.is_relative_to(tree)}
    folders = folders_of(own)
    for folder in folders:
        (view / folder).mkdir(parents=True, exist_ok=True)
        for entry in (tree / folder).iterdir():
            name = posixpath.join(folder, entry.name)
            if name in own:
                (view / name).write_text(own[name].without_ignores(tree, view), "utf-8")
            elif name not in folders:
                (view / name).symlink_to(entry)


def _overlap(rules: list[str], select: Texts) -> bool:
    if not select or not all(map(_CODE.fullmatch, [*rules, *select])):
        return bool(rules)
    return any(rule.startswith(code) or code.startswith(rule) for rule in rules for code in select)


def _widened(glob: str) -> str:
    """A pattern that matches at least the same, wherever the config lies."""
    if glob.startswith(("!", "/")) or "\\" in glob:
        return "*"
    return "*" + re.sub(r"\*\*/?|\{.*\}|\[.*\]|^(\.\.?/)+", "*", posixpath.normpath(glob))


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | bool) else str(value)

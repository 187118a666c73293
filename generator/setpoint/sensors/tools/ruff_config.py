"""What ruff's config hides by file, and a view of the tree in which it hides nothing.

No flag clears `extend-per-file-ignores`, and one that names a config turns off the nested ones. So ruff is
shown the same files through links, beside copies of the configs without those two keys.
"""

import json
import os
import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from fnmatch import translate
from pathlib import Path
from typing import Any

from setpoint.model.design import Texts
from setpoint.sensors import globs
from setpoint.sensors.adapter import Entry, folders_of

NAMES = ("ruff.toml", ".ruff.toml", "pyproject.toml")
LISTS = ("per-file-ignores", "extend-per-file-ignores")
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
        tables = [table.pop(key, {}) for table in (settings, settings.get("lint", {})) for key in LISTS]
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
    patterns = [glob for glob, rules in config.ignores if overlap(rules, select)]
    if patterns:
        yield from filter(re.compile("|".join(translate(_widened(glob)) for glob in patterns)).match, files)


def without_ignores(tree: Path, found: list[Config], view: Path) -> dict[str, bytes]:
    """The configs for a view of the tree."""
    own = (each for each in found if each.path.is_relative_to(tree))
    return {str(each.path.relative_to(tree)): each.without_ignores(tree, view).encode() for each in own}


def entries(config: Config, name: str, folder: str, paths: Set[str]) -> Iterator[Entry]:
    """One for each pattern and rule. `folder` is where the patterns start. In doubt, one covers more."""
    by_name: defaultdict[str, set[str]] = defaultdict(set)
    for path in paths:
        if not folder or path.startswith(f"{folder}/") or posixpath.basename(name) not in NAMES:
            by_name[posixpath.basename(path)].add(path)
    for pattern, rules in config.ignores:
        glob = pattern.removeprefix("!")
        files = globs.matching(posixpath.normpath(posixpath.join(folder, glob)), paths, crosses=True)
        files.update(*(by_name[each] for each in globs.matching(glob, by_name.keys(), crosses=True)))
        if glob != pattern:
            files = set[str]().union(*by_name.values()) - files
        for rule in rules:
            stems = [f"PL{kind}" for kind in "CERW"] if rule == "PL" else [rule]
            codes = tuple(f"{stem}*" for stem in stems) if _CODE.fullmatch(rule) else None
            yield Entry(name, pattern, rule, files, codes)


def selects(wide: str, narrow: str) -> bool:
    """Whether one selector stands for every rule of another. `S` does for `S101`, and not for `SIM101`."""
    if wide in (narrow, "ALL"):
        return True
    rest = r"[CERW]\d*" if wide == "PL" else r"\d+"
    return all(map(_CODE.fullmatch, (wide, narrow))) and bool(re.fullmatch(wide + rest, narrow))


def overlap(rules: list[str], select: Texts) -> bool:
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

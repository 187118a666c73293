"""Ruff's config is tighter if its lists of what to leave out cover less, and those of rules to run more."""

import posixpath
import tomllib
from collections.abc import Iterator
from typing import Any

from setpoint.model.path_patterns import covered
from setpoint.sensors import globs
from setpoint.sensors.tools.ruff_config import LISTS, NAMES, selects
from setpoint.verify.tightening.edit import Edit

Settings = dict[str, Any]

_MAY_SHRINK = ("ignore", "extend-ignore", "exclude", "extend-exclude", "lint.exclude")
_MAY_GROW = ("select", "extend-select")
# Without one of these, a default or the value of an extended config applies.
_REPLACING = ("select", "exclude", "lint.exclude")
_EITHER_PLACE = (*LISTS, "ignore", "extend-ignore", *_MAY_GROW)
_DISPLACING = ("D211", "D212")  # ruff then drops their opposites, D203 and D213


def reads(path: str) -> bool:
    return path.endswith(".toml")


def loosening(edit: Edit) -> str | None:
    try:
        return next(_loosenings(edit), None)
    except (AttributeError, TypeError):
        raise ValueError("ruff would not understand it") from None


def _loosenings(edit: Edit) -> Iterator[str]:
    old, new = _settings(edit.path, edit.old), _settings(edit.path, edit.new)
    if old is None and new is not None:
        yield "a new config would replace the one that applies now"
    if old is not None and new is None:
        others = (path for path, text in edit.beside_and_above(NAMES) if _settings(path, text) is not None)
        yield from (f"without a config here, {path} would apply" for path in others)
    old, new = old or {}, new or {}
    for key in (old | new).keys() - LISTS:
        if not _is_as_strict(key, old.get(key), new.get(key)):
            yield f"`{key}` has changed, and not only to report more"
    if LISTS[0] in old and LISTS[0] not in new and _inherits_list(edit, edit.path, new):
        yield f"without `{LISTS[0]}`, those of {new['extend']} would apply; leave the table there, empty"
    for key in LISTS:
        for pattern, rule in _pairs(new, key):
            if not any(selects(was, rule) and _includes(glob, pattern) for glob, was in _pairs(old, key)):
                moved = any((pattern, rule) in _pairs(old, each) for each in LISTS)
                if not moved or _has_chains(edit):
                    yield f"`{key}` now ignores {rule} for {pattern}"


def _settings(path: str, text: str | None) -> Settings | None:
    """None if ruff passes over the file. A list under `lint` replaces its old twin at the top."""
    found = None if text is None else tomllib.loads(text)
    if found is not None and posixpath.basename(path) == "pyproject.toml":
        found = found.get("tool", {}).get("ruff")
    if found is None:
        return None
    lint = found.pop("lint", {})
    return found | {key if key in _EITHER_PLACE else f"lint.{key}": value for key, value in lint.items()}


def _is_as_strict(key: str, old: Any, new: Any) -> bool:
    if old == new:
        return True
    if key not in (*_MAY_SHRINK, *_MAY_GROW) or (key in _REPLACING and None in (old, new)):
        return False
    more, fewer = (new or [], old or []) if key in _MAY_GROW else (old or [], new or [])
    differing = [each for each in more if each not in fewer]
    displaces = any(selects(each, rule) for each in differing for rule in _DISPLACING)
    return set(fewer) <= set(more) and not displaces and not any(each.startswith("!") for each in differing)


def _pairs(settings: Settings, key: str) -> list[tuple[str, str]]:
    return [(pattern, rule) for pattern, rules in settings.get(key, {}).items() for rule in rules]


def _includes(wide: str, narrow: str) -> bool:
    """Ruff tries a pattern on a file's path from the config's folder, and on its bare name."""
    if wide == narrow or "!" in (wide[:1], narrow[:1]):
        return wide == narrow
    name = posixpath.basename(narrow)
    if "/" in narrow.replace("**/", "") and "{" not in narrow:
        by_path = globs.includes(wide.removeprefix("./"), narrow.removeprefix("./"), crosses=True)
        return by_path or (globs.is_literal(name) and globs.includes(wide, name, crosses=True))
    return globs.includes(wide, narrow, crosses=True)


def _inherits_list(edit: Edit, path: str, settings: Settings) -> bool:
    """Whether a config that it extends has per-file ignores, or cannot be seen."""
    seen = {path}
    while name := settings.get("extend"):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        parent = None if path in seen else _settings(path, edit.text(edit.head, path))
        if parent is None or LISTS[0] in parent:
            return parent is None or bool(parent[LISTS[0]])
        settings, seen = parent, seen | {path}
    return False


def _has_chains(edit: Edit) -> bool:
    """The two tables mean the same, except where one config extends another."""
    paths = {edit.path, *covered(NAMES, edit.repo.names("ls-tree", "-r", "-z", "--name-only", edit.head))}
    return any("extend" in (_settings(path, edit.text(edit.head, path)) or ()) for path in paths)

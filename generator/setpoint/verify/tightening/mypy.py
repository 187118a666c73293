"""mypy's config is tighter if, for every module, each flag and error code is at least as strict."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from setpoint.sensors.tools.mypy_config import NAMES, Config, Settings, glob_regex, is_strict, listed, parse
from setpoint.verify.tightening.edit import Edit

LENIENT, DEFAULT, STRICT = range(3)

_ANY = "\0"  # a part of a module's name that no config holds
_IMPORTS = {"skip": LENIENT, "silent": DEFAULT, "normal": STRICT}
_STRICT_ANYWAY = ("ignore_errors", "ignore_missing_imports", "follow_imports")
_SET_BY_STRICT = (
    "allow_any_generics", "allow_subclassing_any", "allow_untyped_calls", "allow_untyped_defs",
    "allow_incomplete_defs", "check_untyped_defs", "allow_untyped_decorators", "warn_redundant_casts",
    "warn_unused_ignores", "warn_return_any", "implicit_reexport", "strict_equality", "extra_checks",
)  # fmt: skip
# These change what other modules see of a module, so they matter even where its own errors are ignored.
_REACHING = re.compile(r"implicit_|strict_optional|ignore_|follow_|allow_redefinition|local_partial")


class _Effective(NamedTuple):
    levels: dict[str, int]
    others: Settings


def reads(path: str) -> bool:
    return path.endswith((".ini", ".cfg", ".toml"))


def loosening(edit: Edit) -> str | None:
    return next(_loosenings(edit), None)


def _loosenings(edit: Edit) -> Iterator[str]:
    path = Path(edit.path)
    old, new = (None if text is None else parse(path, text) for text in (edit.old, edit.new))
    if new and not old:
        yield "a new config would replace the one that applies now"
    if old and not new:
        others = (other for other, text in edit.beside_and_above(NAMES) if parse(Path(other), text))
        yield from (f"without a config here, {other} would apply" for other in others)
    configs = [each or Config(path) for each in (old, new)]
    sections = [_by_pattern(each) for each in configs]
    for module in _samples([*sections[0], *sections[1]]):
        was, now = (_effective(c.settings, own, module) for c, own in zip(configs, sections, strict=True))
        where = "" if module == _ANY else f" for {module.replace(_ANY, '*')}"
        for key in was.others | now.others:
            if not _is_as_strict(key, was.others.get(key), now.others.get(key)):
                yield f"`{key}` has changed{where}"
        is_let_off = was.levels["ignore_errors"] == LENIENT
        for key in was.levels | now.levels:
            is_laxer = now.levels.get(key, DEFAULT) < was.levels.get(key, DEFAULT)
            if is_laxer and (not is_let_off or _REACHING.match(key)):
                yield f"`{key}` would let more through{where}"


def _by_pattern(config: Config) -> dict[str, Settings]:
    """As in mypy, a later section for a pattern replaces an earlier one, and spaces belong to a pattern."""
    sections = config.overrides.items()
    return {re.sub(r"[/\\]", ".", each): given for names, given in sections for each in names.split(",")}


def _samples(patterns: list[str]) -> list[str]:
    """A module for each way in which the patterns can apply, alone or together."""
    alone = [_ANY, *(each.replace("*", _ANY) for each in patterns), *(p.replace(".*", "") for p in patterns)]
    together = [
        joined
        for pattern in filter(_is_unstructured, dict.fromkeys(patterns))
        for head, _, tail in [pattern.partition("*")]
        for name in dict.fromkeys(alone)
        for joined in (name + tail, head + name + tail)
    ]
    return list(dict.fromkeys(each.replace("*", _ANY) for each in (*alone, *together)))


def _is_unstructured(pattern: str) -> bool:
    return "*" in pattern[:-1]


def _effective(settings: Settings, sections: dict[str, Settings], module: str) -> _Effective:
    """Packages apply from the outside in, then other wildcards in their order, then the module's own."""
    parts = module.split(".")
    packages = [".".join([*parts[:length], "*"]) for length in range(1, len(parts) + 1)]
    wildcards = [each for each in sections if _is_unstructured(each) and glob_regex(each).fullmatch(module)]
    is_all_strict = bool(is_strict("strict", settings.get("strict")))
    found = _Effective(dict.fromkeys((*_STRICT_ANYWAY, *_SET_BY_STRICT * is_all_strict), STRICT), {})
    found.levels["strict"] = STRICT if is_all_strict else LENIENT
    _apply({key: value for key, value in settings.items() if key != "strict"}, found)
    for pattern in (*packages, *wildcards, module):
        _apply(sections.get(pattern, {}), found)
    return found


def _apply(given: Settings, to: _Effective) -> None:
    for key, value in given.items():
        if key == "follow_imports" and str(value) in _IMPORTS:
            to.levels[key] = _IMPORTS[value]
        elif key == "ignore_missing_imports":
            to.levels[key] = STRICT if is_strict("ignore_errors", value) else LENIENT
        # In a section for modules, `strict` sets the flags of all of them.
        elif key != "strict" and (strict := is_strict(key, value)) is not None:
            to.levels[re.sub(r"^(no_)?(dis(?=allow_))?", "", key)] = STRICT if strict else LENIENT
        elif key not in ("disable_error_code", "enable_error_code"):
            to.others[key] = value
    for key, level in (("disable_error_code", LENIENT), ("enable_error_code", STRICT)):
        to.levels.update(dict.fromkeys(listed(given.get(key, "")), level))


def _is_as_strict(key: str, old: object, new: object) -> bool:
    if key == "exclude" and isinstance(old, list) and isinstance(new or [], list):
        return all(each in old for each in (new if isinstance(new, list) else ()))
    return old == new

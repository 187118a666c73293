"""mypy's config in either syntax: which files it leaves out, and which modules it lets off."""

import configparser
import io
import re
import tomllib
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from setpoint.sensors.adapter import Entry

NAMES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")

_TRUE = ("1", "yes", "true", "on")
# Each flag also has its opposite: `allow_x` for `disallow_x`, and `no_x` for `x`.
_STRICT = re.compile(r"disallow_|warn_|check_|strict|extra_checks|local_partial_types")
_LENIENT = re.compile(r"allow_|implicit_|ignore_errors")
# What these hide lies in the modules that import, or shows only under another version of Python.
_UNSEEN = re.compile("reexport|unused_ignores")

Settings = dict[str, Any]


@dataclass(frozen=True)
class Config:
    path: Path
    settings: Settings = field(default_factory=dict)
    overrides: dict[str, Settings] = field(default_factory=dict)
    """By a pattern for modules, or several with commas between."""
    sharing: Set[str] = frozenset()
    """The patterns that share a section with others."""

    def stricter(self, files: Sequence[str]) -> str | None:
        """The config as an ini file that lets none of these files off. None if it already does not."""
        settings = {key: value for key, value in self.settings.items() if key != "ignore_errors"}
        overrides = {
            modules: {key: value for key, value in given.items() if not self._relaxes(key, value)}
            if _may_name(modules, files)
            else given
            for modules, given in self.overrides.items()
        }
        if overrides == self.overrides and not _is_on(self.settings.get("ignore_errors")):
            return None
        # The copy lies elsewhere, and its files are named on the command line.
        plugins = listed(settings.get("plugins", ""))
        settings["plugins"] = [
            str(self.path.parent / p) if re.search(r"\.py(:|$)", p) else p for p in plugins
        ]
        settings = {key: value for key, value in settings.items() if key not in ("files", "exclude")}
        parser, text = configparser.RawConfigParser(), io.StringIO()
        for name, given in {"mypy": settings, **{f"mypy-{m}": each for m, each in overrides.items()}}.items():
            parser[name] = {key: _text(value) for key, value in given.items() if value != []}
        parser.write(text)
        return re.sub(r"\$\{?MYPY_CONFIG_FILE_DIR\}?", lambda _: str(self.path.parent), text.getvalue())

    def entries(self, name: str, paths: Set[str]) -> Iterator[Entry]:
        """What can be deleted from a list: a module with all that it is let off, or else a single code."""
        by_module = _modules(paths)
        for patterns, given in self.overrides.items():
            keys = [
                key for key, value in given.items() if self._relaxes(key, value) and not _UNSEEN.search(key)
            ]
            codes = tuple(listed(given.get("disable_error_code", [])))
            for pattern in patterns.split(",") if keys else ():
                names = filter(glob_regex(pattern).fullmatch, by_module) if "*" in pattern else [pattern]
                files = set[str]().union(*(by_module.get(each, ()) for each in names))
                if keys != ["disable_error_code"]:
                    yield Entry(name, pattern, ", ".join(keys), files)
                elif pattern in self.sharing:
                    yield Entry(name, pattern, ", ".join(codes), files, codes)
                else:
                    yield from (Entry(name, pattern, code, files, (code,)) for code in codes)

    def _relaxes(self, key: str, value: object) -> bool:
        if key == "disable_error_code":
            return bool(value)
        if key != "ignore_errors" and self.settings.get(key) == value:
            return False
        return is_strict(key, value) is False


def is_strict(key: str, value: object) -> bool | None:
    """Whether a flag is set to report more. None for what is no such flag."""
    flag, is_on = key.removeprefix("no_"), _is_on(value) != key.startswith("no_")
    return is_on if _STRICT.match(flag) else not is_on if _LENIENT.match(flag) else None


def listed(value: object) -> list[str]:
    return [each.strip() for each in _text(value).split(",") if each.strip()]


def glob_regex(pattern: str) -> re.Pattern[str]:
    """A star stands for any number of a module's parts, or for none."""
    first, *rest = pattern.split(".")
    later = (r"(\..*)?" if part == "*" else re.escape(f".{part}") for part in rest)
    return re.compile((".*" if first == "*" else re.escape(first)) + "".join(later))


def find(cwd: Path, tree: Path, named: Sequence[str]) -> Config:
    """The first config that has a section for mypy. mypy itself reports one that is malformed."""
    folders = [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(tree)]
    for path in [cwd / name for name in named] or [folder / name for folder in folders for name in NAMES]:
        with suppress(OSError, ValueError):
            if config := parse(path, path.read_text("utf-8")):
                return config
    return Config(cwd / NAMES[0])


def parse(path: Path, text: str) -> Config | None:
    """None if mypy passes over the file. Raises ValueError if it is malformed."""
    try:
        return (_from_toml if path.suffix == ".toml" else _from_ini)(path, text)
    except (LookupError, TypeError, AttributeError, configparser.Error) as error:
        raise ValueError(f"mypy would not understand it: {error}") from None


def _from_toml(path: Path, text: str) -> Config | None:
    if (settings := tomllib.loads(text).get("tool", {}).get("mypy")) is None:
        return None
    overrides: dict[str, Settings] = {}
    sharing = set[str]()
    for given in settings.pop("overrides", []):
        modules = given.pop("module")
        modules = [modules] if isinstance(modules, str) else modules
        sharing.update(modules if len(modules) > 1 else ())
        for module in modules:
            overrides.setdefault(str(module), {}).update(given)
    return Config(path, settings, overrides, sharing)


def _from_ini(path: Path, text: str) -> Config | None:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    if "mypy" not in parser and path.suffix != ".ini":  # a file that is mypy's alone may do without
        return None
    names = [name for name in parser.sections() if name.startswith("mypy-")]
    overrides = {name.removeprefix("mypy-"): dict(parser[name]) for name in names}
    sharing = {module for patterns in overrides if "," in patterns for module in patterns.split(",")}
    return Config(path, dict(parser["mypy"]) if "mypy" in parser else {}, overrides, sharing)


def _modules(paths: Set[str]) -> dict[str, set[str]]:
    """The files by every name that they may have: from their outermost package, or any folder above it."""
    found: dict[str, set[str]] = {}
    for path in paths:
        parts = path.rpartition(".")[0].split("/")
        packages = (n for n in range(len(parts) - 1) if "/".join([*parts[: n + 1], "__init__.py"]) in paths)
        for start in range(next(packages, len(parts) - 1) + 1):
            found.setdefault(".".join(parts[start:]).removesuffix(".__init__"), set()).add(path)
    return found


def _may_name(modules: str, files: Sequence[str]) -> bool:
    """Whether a pattern may stand for one of the files. Where its packages start, only mypy knows."""
    names = [set(re.split(r"[./]", module.strip())) - {"*"} for module in modules.split(",")]
    parts = (set(re.split(r"[./]", path)) for path in files)
    return any(name <= each for each in parts for name in names)


def _is_on(value: object) -> bool:
    return str(value).lower() in _TRUE


def _text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)

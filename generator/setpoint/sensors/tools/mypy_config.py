"""mypy's config in either syntax: which files it leaves out, and which modules it lets off."""

import configparser
import io
import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NAMES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")

_TRUE = ("1", "yes", "true", "on")
# Each flag also has its opposite: `allow_x` for `disallow_x`, and `no_x` for `x`.
_STRICT = re.compile(r"disallow_|warn_|check_|strict|extra_checks|local_partial_types")
_LENIENT = re.compile(r"allow_|implicit_|ignore_errors")

Settings = dict[str, Any]


@dataclass(frozen=True)
class Config:
    folder: Path
    settings: Settings = field(default_factory=dict)
    overrides: dict[str, Settings] = field(default_factory=dict)
    """By a pattern for modules, or several with commas between."""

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
        plugins = [each.strip() for each in _text(settings.get("plugins", "")).split(",")]
        settings["plugins"] = [
            str(self.folder / p) if re.search(r"\.py(:|$)", p) else p for p in plugins if p
        ]
        settings = {key: value for key, value in settings.items() if key not in ("files", "exclude")}
        parser, text = configparser.RawConfigParser(), io.StringIO()
        for name, given in {"mypy": settings, **{f"mypy-{m}": each for m, each in overrides.items()}}.items():
            parser[name] = {key: _text(value) for key, value in given.items() if value != []}
        parser.write(text)
        return re.sub(r"\$\{?MYPY_CONFIG_FILE_DIR\}?", lambda _: str(self.folder), text.getvalue())

    def _relaxes(self, key: str, value: object) -> bool:
        if key == "disable_error_code":
            return bool(value)
        if key != "ignore_errors" and self.settings.get(key) == value:
            return False
        flag, is_on = key.removeprefix("no_"), _is_on(value) != key.startswith("no_")
        return bool((_LENIENT if is_on else _STRICT).match(flag))


def find(cwd: Path, tree: Path, named: Sequence[str]) -> Config:
    """The first config that has a section for mypy. mypy itself reports one that is malformed."""
    folders = [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(tree)]
    for path in [cwd / name for name in named] or [folder / name for folder in folders for name in NAMES]:
        with suppress(OSError, LookupError, ValueError, TypeError, configparser.Error):
            return (_from_toml if path.suffix == ".toml" else _from_ini)(path)
    return Config(cwd)


def _from_toml(path: Path) -> Config:
    settings = dict(tomllib.loads(path.read_text("utf-8"))["tool"]["mypy"])
    overrides: dict[str, Settings] = {}
    for given in settings.pop("overrides", []):
        modules = given.pop("module")
        for module in [modules] if isinstance(modules, str) else modules:
            overrides.setdefault(module, {}).update(given)
    return Config(path.parent, settings, overrides)


def _from_ini(path: Path) -> Config:
    parser = configparser.RawConfigParser()
    parser.read_string(path.read_text("utf-8"))
    # A file that is mypy's alone may do without the main section.
    settings = {} if path.suffix == ".ini" and "mypy" not in parser else dict(parser["mypy"])
    sections = [name for name in parser.sections() if name.startswith("mypy-")]
    return Config(
        path.parent, settings, {name.removeprefix("mypy-"): dict(parser[name]) for name in sections}
    )


def _may_name(modules: str, files: Sequence[str]) -> bool:
    """Whether a pattern may stand for one of the files. Where its packages start, only mypy knows."""
    names = [set(re.split(r"[./]", module.strip())) - {"*"} for module in modules.split(",")]
    parts = (set(re.split(r"[./]", path)) for path in files)
    return any(name <= each for each in parts for name in names)


def _is_on(value: object) -> bool:
    return str(value).lower() in _TRUE


def _text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)

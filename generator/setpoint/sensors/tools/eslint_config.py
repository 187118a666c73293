"""Which rules ESLint's config, flat or old-style, and its suppressions file switch off for which files."""

import json
import posixpath
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass

from setpoint.sensors import globs, js_literals
from setpoint.sensors.adapter import TYPESCRIPT, Entry
from setpoint.sensors.js_literals import Items, Js, Member, Members

NAMES = ("eslint.config.*", ".eslintrc", ".eslintrc.*")
SUPPRESSIONS = "eslint-suppressions.json"
OFF, WARN, ERROR = range(3)

_SEVERITIES: dict[Js, int] = {"off": OFF, "warn": WARN, "error": ERROR, 0: OFF, 1: WARN, 2: ERROR}
_WHOLE_LANGUAGE = re.compile(r"(\*\*/)?\*(\.(\w+|\{[\w,]+\}|[^.]*[(\[][^.]*))?|\*\*")
_SCRIPT = re.compile(r"\.[cm]?[jt]s$")


@dataclass(frozen=True)
class Block:
    """One object of a flat config, or one of an old-style config's `overrides`."""

    source: Members
    old_style: bool

    @property
    def rules(self) -> tuple[Member, ...]:
        given = self.source.get("rules")
        return given.members if isinstance(given, Members) else ()

    @property
    def files(self) -> list[str] | None:
        """From the config's folder. None if they are not all written out, or one is negated."""
        return self._globs("files", ["**"])

    @property
    def ignores(self) -> list[str] | None:
        return self._globs("excludedFiles" if self.old_style else "ignores", [])

    @property
    def only_switches_off(self) -> bool:
        """Whether it is a list of files and rules, and nothing else."""
        return (
            self.source.keys <= {"name", "files", "rules", "excludedFiles" if self.old_style else "ignores"}
            and isinstance(self.source.get("rules"), Members)
            and isinstance(self.source.get("name") or "", str)
            and None not in (self.files, self.ignores)
            and all(each.key and is_bare(each.value) and severity(each.value) == OFF for each in self.rules)
        )

    @property
    def exemptions(self) -> list[Member]:
        """The rules that it switches off for some files. Setting up a whole language is no exemption."""
        is_setup = self.source.keys & {"extends", "plugins"} or any(
            map(_WHOLE_LANGUAGE.fullmatch, self.files or ())
        )
        return [] if is_setup else [each for each in self.rules if each.key and severity(each.value) == OFF]

    def _globs(self, key: str, default: list[str]) -> list[str] | None:
        if (given := self.source.get(key)) is None:
            return default
        values = given.values if isinstance(given, Items) else (given,)
        names = [each for each in values if isinstance(each, str) and not each.startswith("!")]
        if len(names) < len(values):
            return None
        return [f"**/{n}" if self.old_style and "/" not in n else n.removeprefix("./") for n in names]


class Config:
    """One file. Raises ValueError if it cannot be read."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        name = posixpath.basename(path)
        self.old_style = "eslintrc" in name or not _SCRIPT.search(name)
        if name.endswith((".yml", ".yaml")) or (name == ".eslintrc" and not re.match(rb"\W*[{/]", data)):
            data = _yaml_as_json(data)
        self._padding = b"" if _SCRIPT.search(name) else b"x="
        self._source = self._padding + data.removeprefix(b"\xef\xbb\xbf")
        self.root = js_literals.parse(self._source, typescript=name.endswith(TYPESCRIPT))
        found = (each for each in js_literals.objects(self.root) if "rules" in each.keys)
        self.blocks = [Block(each, self.old_style) for each in found]

    def without_exemptions(self) -> bytes | None:
        """None if it has none. Each gets the name of no rule, which ESLint allows for one that is off."""
        places = [each.key_bytes for block in self.blocks for each in block.exemptions]
        text = bytearray(self._source)
        for place in sorted(places, key=lambda each: -each.start):
            text[place.start : place.stop] = b'"no-such-rule-%d"' % place.start
        return bytes(text[len(self._padding) :]) if places else None

    def entries(self, folder: str, paths: Set[str]) -> Iterator[Entry]:
        """What can be deleted from a list: a file with all of its rules, or a rule for all of its files."""

        def matching(glob: str) -> set[str]:
            return globs.matching(posixpath.join(folder, glob), paths, crosses=False)

        for block in self.blocks:
            rules = tuple(each.key or "" for each in block.exemptions)
            if not rules or not block.files:
                continue
            spared = set[str]().union(*map(matching, block.ignores or ()))
            covered = {glob: matching(glob) - spared for glob in block.files}
            if block.only_switches_off:
                for glob, files in covered.items():
                    yield Entry(self.path, glob, ", ".join(rules), files, rules)
            if len(rules) > 1 or not block.only_switches_off:
                every = set[str]().union(*covered.values())
                for rule in rules:
                    yield Entry(self.path, ", ".join(covered), rule, every, (rule,))


def may_hold_rules(path: str) -> bool:
    name = posixpath.basename(path)
    is_data = name.endswith((".json", ".yml", ".yaml")) and not name.startswith(("tsconfig", "package"))
    return bool(_SCRIPT.search(name)) or is_data or name == ".eslintrc"


def severity(setting: Js) -> int | None:
    """None where code decides it."""
    first = setting.values[0] if isinstance(setting, Items) and setting.values else setting
    return _SEVERITIES.get(first)


def is_bare(setting: Js) -> bool:
    """Whether it has no options, and so keeps those of earlier blocks."""
    return not isinstance(setting, Items) or len(setting.values) == 1


def suppression_entries(path: str, data: bytes, cwd: str) -> Iterator[Entry]:
    """Its names start at the folder in which ESLint runs. Raises ValueError if it cannot be read."""
    try:
        for name, rules in json.loads(data).items():
            files = {posixpath.normpath(posixpath.join(cwd, name))}
            for rule, given in rules.items():
                yield Entry(path, name, rule, files, (rule,), allows=int(given["count"]))
    except (AttributeError, LookupError, TypeError):
        raise ValueError("it does not give a count for each file and rule") from None


def _yaml_as_json(data: bytes) -> bytes:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return json.dumps(YAML(typ="safe").load(data), default=str, ensure_ascii=False).encode()
    except (YAMLError, TypeError) as error:
        raise ValueError(str(error)) from None

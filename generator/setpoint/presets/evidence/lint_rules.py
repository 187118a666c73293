"""What a linter's config says of single rules: which only warn, and which are off, for good or for now."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from setpoint.presets.evidence.derived import Derived, name_for
from setpoint.presets.evidence.search import Search, admitted_lines
from setpoint.sensors.tools import eslint_config, ruff_config
from setpoint.text.words import count, some

_SEVERITY = re.compile(
    r"""\s*["']?(?P<rule>[@\w/-]+)["']?\s*[:=]\s*(?:\[\s*|\{\s*"?level"?\s*[:=]\s*)?"""
    r"""["']?(?P<level>off|allow|warn|error|deny|forbid)\b"""
)
_LISTED = re.compile(r"""\s*(?:["']|- )(?P<rule>[A-Z]+\d{3,}|[a-z]\w+)["']?\s*,?\s*(?:#.*)?$""")
_HEADING = re.compile(r"\s*\[([\w.-]+)\]|\s*([\w.-]+)\s*(?:= *\[\s*|:\s*)(?:#.*)?$")
_LEVELS = {"allow": "off", "deny": "error", "forbid": "error"}
# For each tool: its files, and the heading under which a rule's line must stand.
_TOOLS = {
    "eslint": (eslint_config.NAMES, ""),
    "biome": (("biome.json", "biome.jsonc"), ""),
    "oxlint": ((".oxlintrc.json",), ""),
    "clippy": (("Cargo.toml",), r"(workspace\.)?lints\.clippy"),
    "ruff": (ruff_config.NAMES, r"(lint\.)?(extend-)?ignore"),
    "golangci-lint": ((".golangci.y*ml",), r"linters\.disable"),
}
_COUNTS_WARNINGS = ("eslint", "biome", "clippy")
_FAILS_ON_WARNINGS = r"max-warnings[= ]+0|-D ?warnings|deny[- =]warnings|error-on-warnings|warnings\W+deny"
_SCRIPTS = ("package.json", "Makefile", "[Jj]ustfile", "/.github/", "/.cargo/", "Cargo.toml")
_MOST_TO_ENABLE = 2


class Setting(NamedTuple):
    tool: str
    rule: str
    level: str
    """off, warn or error."""
    place: str
    is_admitted: bool
    """A comment says that it is to be changed."""
    has_options: bool = False


def settings(search: Search) -> list[Setting]:
    """Read by the line, since only lines have comments and a config may be a program."""
    found: list[Setting] = []
    for tool, (names, heading) in _TOOLS.items():
        for path, text in search.configs(names).items():
            found += _in_file(tool, heading, path, text)
    return found


def derive(search: Search) -> Iterator[Derived]:
    every = settings(search)
    for tool in _COUNTS_WARNINGS:
        warned = {each.rule: each for each in every if (each.tool, each.level) == (tool, "warn")}
        if warned and not _fails_on_warnings(search):
            config = next(iter(warned.values())).place.rpartition(":")[0]
            names = some([posixpath.basename(rule) for rule in warned], 2)
            evidence = f"{config} sets {count(len(warned), 'rule')} to warn: {names}"
            yield Derived(f"{tool}-warnings", "warnings", evidence, {"sensor": {"kind": tool}}, tool)
    enforced = {each.rule for each in every if each.level != "off"}
    waiting = {
        each.rule: each
        for each in every
        if each.level == "off" and each.is_admitted and each.tool not in ("biome", "oxlint")
    }
    for each in [each for each in waiting.values() if each.rule not in enforced][:_MOST_TO_ENABLE]:
        rule = f"clippy::{each.rule}" if each.tool == "clippy" else each.rule
        sensor = {"sensor": {"kind": each.tool, "with": {"select": [rule]}}}
        evidence = f"{each.place} has it off only for now"
        yield Derived(
            name_for("enable", posixpath.basename(each.rule)), "enable-rule", evidence, sensor, rule
        )


def _in_file(tool: str, wanted: str, path: str, text: str) -> Iterator[Setting]:
    lines, admitted, heading = text.split("\n"), admitted_lines(text), ""
    keys: dict[int, str] = {}
    for number, line in enumerate(lines):
        place = f"{path}:{number + 1}"
        if wanted and (named := _HEADING.match(line)):
            depth = len(line) - len(line.lstrip()) if path.endswith((".yml", ".yaml")) else 0
            keys = {outer: key for outer, key in keys.items() if outer < depth} | {
                depth: named[1] or named[2]
            }
            heading = ".".join(keys.values())
        elif re.fullmatch(wanted, heading):
            opened = (
                line + "".join(lines[number + 1 : number + 2]) if line.rstrip().endswith(("[", "{")) else line
            )
            if (found := _SEVERITY.match(opened)) and found["rule"] != "level":
                level = _LEVELS.get(found["level"], found["level"])
                has_options = bool(re.search(r"\[\W*\w+\W*,", opened))
                yield Setting(tool, found["rule"], level, place, number in admitted, has_options)
            elif wanted and (found := _LISTED.match(line)) and found["rule"].isupper() == (tool == "ruff"):
                yield Setting(tool, found["rule"], "off", place, number in admitted)


def _fails_on_warnings(search: Search) -> bool:
    """Then there are none."""
    return any(re.search(_FAILS_ON_WARNINGS, text) for text in search.configs(_SCRIPTS).values())

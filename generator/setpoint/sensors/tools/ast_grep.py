"""ast-grep. It says nothing of files that it skips or cannot parse unless it is asked."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from setpoint.model.design import Texts
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import literal
from setpoint.model.sensor_options import AstGrep
from setpoint.sensors.adapter import (
    Broken,
    Hit,
    NoFiles,
    Reading,
    Traits,
    Unparsed,
    by_place,
    described,
    instrument,
    options,
    quoted,
)
from setpoint.sensors.tool_run import ToolRun
from setpoint.system.process import Finished

_TRACE = re.compile(
    r"(?m)^sg: entity\|file\|(.+): (?:language=(\w+),appliedRuleCount=[1-9]|skipped=(?!empty))"
)
_INLINE = "setpoint-"
_UNPARSED = {"kind": "ERROR", "not": {"inside": {"kind": "ERROR", "stopBy": "end"}}}
_HAS_SARIF = (0, 40)


class Match(NamedTuple):
    file: str
    lines: range
    size: int
    rule: str
    message: str


def traits(loop: Loop) -> Traits:
    given = options(loop, AstGrep)
    configs = ("sgconfig.yml", "sgconfig.yaml", *_own_rule_folders(loop))
    return Traits(
        describe=f"code shaped like {given.pattern.strip()}"
        if given.pattern
        else described("ast-grep", given.select),
        tradeoff="Fast, and matches syntax in many languages with no build, but a pattern that parses as "
        "something else silently matches nothing: give it a known-bad `sample`.",
        per_file=True,
        instrument=instrument(loop, configs, *given.rules, *given.args),
    )


def read(tool_run: ToolRun) -> Reading:
    given = options(tool_run.loop, AstGrep)
    tool_run.start()
    matches: list[Match] = []
    languages: dict[str, str] = {}
    for rules in _rule_flags(tool_run, given):
        found, seen = _scan(tool_run, [*rules, *given.args], tool_run.files)
        matches += found
        languages |= seen
    if not languages:
        raise NoFiles(
            "no ast-grep rule applies to any file in scope", "check the rules' language against `scope`"
        )
    parsed = [path for path, language in languages.items() if language]
    errors, _ = _scan(tool_run, _inline(_UNPARSED, filter(None, set(languages.values()))), parsed)
    unparsed: dict[str, list[Unparsed]] = {}
    for error in errors:
        unparsed.setdefault(tool_run.path(error.file), []).append(Unparsed(error.lines, error.size))
    hits = [hit for hit in _hits(tool_run, matches) if hit.rule in (given.select or [hit.rule])]
    return Reading(by_place(hits), languages, set(languages).difference(parsed), unparsed=unparsed)


def _rule_flags(tool_run: ToolRun, given: AstGrep) -> list[list[str]]:
    if not given.pattern and not given.rule:
        # The project's own config refuses a filter that matches no rule, which exposes a misspelt name.
        only = [f"--filter=^({'|'.join(map(re.escape, given.select))})$"] * bool(given.select)
        return [[f"--rule={path}"] for path in given.rules] or [only]
    languages = [language.lower() for language in given.language]
    if {"ts", "typescript"} & set(languages) and any(path.endswith(".tsx") for path in tool_run.files):
        languages.append("tsx")  # a language of its own to ast-grep
    if given.pattern:
        trial = tool_run.run("run", f"--lang={languages[0]}", f"--pattern={given.pattern}", "--stdin")
        if "ERROR node" in trial.err and not given.selector:
            raise Broken(
                f"ast-grep cannot parse the pattern as {languages[0]}",
                "write `sensor.with.pattern` as whole, valid code; `selector` then picks a part of it",
            )
    pattern = {"context": given.pattern, "selector": given.selector} if given.selector else given.pattern
    return [_inline(given.rule or {"pattern": pattern}, dict.fromkeys(languages))]


def _inline(rule: object, languages: Iterable[str]) -> list[str]:
    rules = [{"id": _INLINE + language, "language": language, "rule": rule} for language in languages]
    return ["--inline-rules", "\n---\n".join(json.dumps(each, ensure_ascii=False) for each in rules)]


def _scan(tool_run: ToolRun, flags: list[str], files: list[str]) -> tuple[list[Match], dict[str, str]]:
    """The matches, and the language of each file that a rule applied to: empty if it could not be read."""
    matches, languages = [], dict[str, str]()
    # Its JSON repeats the whole line with each match, which comes to gigabytes for a minified file.
    has_sarif = tuple(map(int, re.findall(r"\d+", tool_run.version))) >= _HAS_SARIF
    format, read = ("--format=sarif", _from_sarif) if has_sarif else ("--json=stream", _from_json)
    for batch in tool_run.batches(files):
        done = tool_run.run("scan", *flags, format, "--inspect=entity", *batch, codes=[0, 1])
        try:
            found = list(read(tool_run, done))
        except (LookupError, TypeError):
            raise tool_run.failed(done, "gave no report that can be read") from None
        if "No ast-grep project configuration" in done.err:
            raise Broken(
                "ast-grep has nothing to look for: the project has no sgconfig.yml",
                "under `sensor.with`, give a `pattern` or `rule` with its `language`, or files in `rules`",
            )
        if "summary|file" not in done.err and not found:
            raise tool_run.failed(done)
        matches += [match for match in found if match.rule != "unused-suppression"]
        languages |= {tool_run.path(path): language for path, language in _TRACE.findall(done.err)}
    return matches, languages


def _from_sarif(tool_run: ToolRun, done: Finished) -> Iterator[Match]:
    for run in tool_run.decode(done, dict[str, Any])["runs"] if done.stdout.strip() else ():
        for result in run.get("results", ()):
            place = result["locations"][0]["physicalLocation"]
            file, region = unquote(place["artifactLocation"]["uri"]), place["region"]
            lines = range(region["startLine"], region["endLine"] + 1)
            yield Match(file, lines, region["byteLength"], result["ruleId"], result["message"]["text"])


def _from_json(tool_run: ToolRun, done: Finished) -> Iterator[Match]:
    for found in tool_run.decode_lines(done, dict[str, Any]):
        start, end, offsets = (found["range"][key] for key in ("start", "end", "byteOffset"))
        lines, size = range(start["line"] + 1, end["line"] + 2), offsets["end"] - offsets["start"]
        yield Match(found["file"], lines, size, found["ruleId"], found.get("message", ""))


def _hits(tool_run: ToolRun, matches: list[Match]) -> Iterator[Hit]:
    @cache
    def lines_of(path: str) -> list[str]:
        return list(map(quoted, tool_run.contents(path).decode("utf-8-sig", "replace").split("\n")))

    for match in matches:
        path, line = tool_run.path(match.file), match.lines.start
        rule = "ast-grep" if match.rule.startswith(_INLINE) else match.rule
        yield Hit(path, line, rule, match.message or lines_of(path)[line - 1])


def _own_rule_folders(loop: Loop) -> Texts:
    given = options(loop, AstGrep)
    path = posixpath.join(loop.sensor.run.cwd if loop.sensor.run else ".", "sgconfig.yml")
    if given.pattern or given.rule or given.rules:
        return ()
    config = loop.root / path  # where only the loop's own files are at hand, assume the usual folders
    return rule_folders(path, config.read_bytes() if config.is_file() else b"ruleDirs: [rules, utils]")


def rule_folders(path: str, content: bytes) -> Texts:
    """Patterns for the rule files that an sgconfig.yml at this path brings in."""
    try:
        settings = YAML(typ="safe").load(content)
        names = [*settings["ruleDirs"], *settings.get("utilDirs", [])]
    except (YAMLError, LookupError, TypeError):
        return ()
    folders = (literal(posixpath.normpath(f"{path}/../{name}")) for name in names)
    return tuple(f"{folder}/**/*.{suffix}" for folder in folders for suffix in ("yml", "yaml"))

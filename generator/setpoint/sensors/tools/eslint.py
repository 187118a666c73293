"""ESLint. A file that it skipped or could not parse gets one message without a rule."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

import msgspec

from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered
from setpoint.model.sensor_options import Linter
from setpoint.sensors.adapter import (
    JAVASCRIPT,
    TYPESCRIPT,
    Broken,
    Entry,
    Hit,
    Reading,
    Traits,
    described,
    folders_of,
    instrument,
    named_files,
    options,
    references,
    revealed,
)
from setpoint.sensors.tool_run import ToolRun
from setpoint.sensors.tools import eslint_config
from setpoint.sensors.tree_copy import write_view
from setpoint.system.process import Finished
from setpoint.text.words import some

_CONFIGS = (*eslint_config.NAMES, ".eslintignore", "tsconfig*.json", "package.json")
_SUFFIXES = (*JAVASCRIPT, *TYPESCRIPT, ".vue", ".svelte", ".astro")


class Message(msgspec.Struct, rename="camel"):
    message: str
    rule_id: str | None = None
    line: int | None = None
    fatal: bool = False
    suppressions: list[dict[str, str]] = []

    @property
    def is_in_baseline(self) -> bool:
        return any(each.get("kind") == "file" for each in self.suppressions)


class Result(msgspec.Struct, rename="camel"):
    file_path: str
    messages: list[Message]
    suppressed_messages: list[Message] = []


def traits(loop: Loop) -> Traits:
    given = options(loop, Linter)
    return Traits(
        describe=described("ESLint", given.select),
        tradeoff="Uses the project's own rules and plugins, but needs its packages installed, and rules "
        "that use types are slow.",
        # A plugin's rule may follow types or imports into other files; ESLint's own never do.
        per_file=bool(given.select) and not any("/" in rule for rule in given.select),
        instrument=instrument(loop, _CONFIGS, *given.args),
        baselines=(posixpath.basename(_suppressions_file(loop)),),
    )


def read(tool_run: ToolRun) -> Reading:
    tool_run.start()
    given, files = options(tool_run.loop, Linter), tool_run.sources(*_SUFFIXES)
    hits, ignored, measured = _check(tool_run, files)
    if not tool_run.loop.sensor.count_ignored:
        # A selected rule is on in every file. Which rules the config turns off for some, ESLint does not say.
        return Reading(
            hits, files, set(files) - measured, ignored=ignored if ignored or given.select else None
        )
    paths, configs = tool_run.in_repository(*_SUFFIXES), _configs(tool_run, files)
    entries = [entry for config, folder in configs.items() for entry in config.entries(folder, paths)]
    if given.select:
        off = {(path, rule) for each in entries for path in each.files for rule in each.rules or ()}
        ignored += [hit for hit in hits if (hit.path, hit.rule) in off]
        hits = [hit for hit in hits if (hit.path, hit.rule) not in off]
    else:
        ignored += _switched_off(tool_run, list(configs), sorted(measured), [*hits, *ignored])
    entries += _suppression_entries(tool_run, paths)
    entries = [
        each._replace(is_counted=not given.select or set(given.select).issuperset(each.rules or ()))
        for each in entries
    ]
    return Reading(hits, files, set(files) - measured, ignored=ignored, entries=entries)


def _check(
    tool_run: ToolRun, files: list[str], *, in_view: bool = False
) -> tuple[list[Hit], list[Hit], set[str]]:
    """The hits, those that the suppressions file hides, and the files that were measured."""
    given, sensor = options(tool_run.loop, Linter), tool_run.loop.sensor
    report = tool_run.scratch / "eslint.json"
    flags = [
        *given.args,
        "--format=json",
        f"--output-file={report}",
        f"--cache-location={tool_run.scratch}/cache",
    ]
    flags += ["--no-inline-config"] * sensor.count_suppressed
    # Otherwise fixing a finding that the suppressions file lists is an error.
    if tool_run.is_file(tool_run.path(_suppressions_file(tool_run.loop))):
        flags.append("--pass-on-unpruned-suppressions")
    # A bare severity switches a rule on and keeps the options that the config gives it.
    flags += [f"--rule={json.dumps({rule: 'error'})}" for rule in given.select]
    hits, ignored, measured = [], [], set()
    for done in _lint(tool_run, flags, files, in_view):
        for result in tool_run.decode(done, list[Result], report):
            path = tool_run.path(result.file_path).removeprefix(f"{tool_run.view}/")
            if not any(each.fatal or (each.rule_id is None and not each.line) for each in result.messages):
                measured.add(path)
            if sensor.count_suppressed and not sensor.count_ignored:
                hits += _hits(path, result.messages + result.suppressed_messages, given)
            else:
                hits += _hits(path, result.messages, given)
                ignored += _hits(path, [m for m in result.suppressed_messages if m.is_in_baseline], given)
    return hits, ignored, measured


def _configs(tool_run: ToolRun, files: list[str]) -> dict[eslint_config.Config, str]:
    """Those above the files, those named, and what they import; each with the folder of its patterns."""
    above = folders_of([*files, f"{tool_run.folder}/"])
    beside = [posixpath.join(each, file.name) for each in above for file in (tool_run.tree / each).iterdir()]
    named = named_files(tool_run.loop, *options(tool_run.loop, Linter).args)
    waiting = [(path, tool_run.folder) for path in named if not re.search("node_modules/|suppressions", path)]
    waiting += [(path, posixpath.dirname(path)) for path in sorted(covered(eslint_config.NAMES, beside))]
    found, seen = {}, set()
    for path, folder in waiting:  # it grows
        if path not in seen and tool_run.is_file(path) and eslint_config.may_hold_rules(path):
            seen.add(path)
            with _reading(path):
                found[eslint_config.Config(path, data := tool_run.contents(path))] = folder
            waiting += [(each, folder) for each in references(path, data)]
    return found


def _switched_off(
    tool_run: ToolRun, configs: list[eslint_config.Config], files: list[str], usual: list[Hit]
) -> list[Hit]:
    """What ESLint reports only without the configs' exemptions. A rule that is on nowhere stays off."""
    stricter = {each.path: text for each in configs if (text := each.without_exemptions())}
    if not stricter or not files:
        return []
    # A config that is only linked would import the original of one that is replaced.
    copies = {each.path: tool_run.contents(each.path) for each in configs} | stricter
    write_view(tool_run.tree, copies, tool_run.view, tool_run.folder)
    hits, ignored, measured = _check(tool_run, files, in_view=True)
    if lost := sorted(set(files) - measured):
        help = "name the rules in `sensor.with.select`, which needs no second run"
        raise Broken(f"without its settings by file, ESLint could not read {some(lost)}", help)
    return revealed([*hits, *ignored], usual)


def _suppression_entries(tool_run: ToolRun, paths: set[str]) -> list[Entry]:
    if not tool_run.is_file(path := tool_run.path(_suppressions_file(tool_run.loop))):
        return []
    with _reading(path):
        listed = eslint_config.suppression_entries(path, tool_run.contents(path), tool_run.folder)
        return [each._replace(files=paths & each.files) for each in listed]


def _suppressions_file(loop: Loop) -> str:
    """From the folder in which ESLint runs."""
    line = " ".join([loop.sensor.run.run if loop.sensor.run else "", *options(loop, Linter).args])
    named = re.search(r"""--suppressions-location[= ]["']?([^\s"']+)""", line)
    return named[1] if named else eslint_config.SUPPRESSIONS


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        help = "correct it, or take out `sensor.count_ignored`"
        raise Broken(f"the ignore lists in {path} cannot be read: {error}", help) from None


def _hits(path: str, messages: list[Message], given: Linter) -> list[Hit]:
    return [
        Hit(path, each.line, each.rule_id, each.message)
        for each in sorted(messages, key=_position)
        if each.rule_id and (not given.select or each.rule_id in given.select)
    ]


def _lint(tool_run: ToolRun, flags: list[str], files: list[str], in_view: bool) -> Iterator[Finished]:
    """A config often loads a plugin for some endings only; its rules cannot measure the others."""
    suffixes = sorted({PurePosixPath(path).suffix for path in files})
    groups = [[path for path in files if path.endswith(suffix)] for suffix in suffixes]
    has_plugin_rule = any("/" in rule for rule in options(tool_run.loop, Linter).select)
    refusals = []
    for group in groups if has_plugin_rule else [files]:
        for batch in tool_run.batches(group):
            done = tool_run.run(*flags, *batch, in_view=in_view)
            if done.code in (0, 1):
                yield done
            elif has_plugin_rule and "could not find plugin" in done.err.lower():
                refusals.append(done)
                break
            else:
                raise tool_run.failed(done)
    if len(refusals) == len(groups):
        raise tool_run.failed(refusals[0])


def _position(message: Message) -> int:
    return message.line or 0

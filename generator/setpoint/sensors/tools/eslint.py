"""ESLint. A file that it skipped or could not parse gets one message without a rule."""

import json
from collections.abc import Iterator
from pathlib import PurePosixPath

import msgspec

from setpoint.model.loop import Loop
from setpoint.model.sensor_options import Linter
from setpoint.sensors.adapter import (
    JAVASCRIPT,
    TYPESCRIPT,
    Hit,
    Reading,
    Traits,
    described,
    instrument,
    options,
)
from setpoint.sensors.tool_run import ToolRun
from setpoint.system.process import Finished

_CONFIGS = ("eslint.config.*", ".eslintrc", ".eslintrc.*", ".eslintignore", "tsconfig*.json", "package.json")
_COMPONENTS = (".vue", ".svelte", ".astro")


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
        baselines=("eslint-suppressions.json",),
    )


def read(tool_run: ToolRun) -> Reading:
    tool_run.start()
    given, files = options(tool_run.loop, Linter), tool_run.sources(*JAVASCRIPT, *TYPESCRIPT, *_COMPONENTS)
    everything = tool_run.loop.sensor.count_suppressed
    report = tool_run.scratch / "eslint.json"
    flags = [
        *given.args,
        "--format=json",
        f"--output-file={report}",
        f"--cache-location={tool_run.scratch}/cache",
    ]
    flags += ["--no-inline-config"] * everything
    # Otherwise fixing a finding that the suppressions file lists is an error.
    if (tool_run.cwd / "eslint-suppressions.json").is_file():
        flags.append("--pass-on-unpruned-suppressions")
    # A bare severity switches a rule on and keeps the options that the config gives it.
    flags += [f"--rule={json.dumps({rule: 'error'})}" for rule in given.select]
    hits, ignored, measured = [], [], set()
    for done in _lint(tool_run, flags, files):
        for result in tool_run.decode(done, list[Result], report):
            path = tool_run.path(result.file_path)
            if not any(each.fatal or (each.rule_id is None and not each.line) for each in result.messages):
                measured.add(path)
            hits += _hits(path, result.messages + result.suppressed_messages * everything, given)
            if not everything:
                ignored += _hits(path, [m for m in result.suppressed_messages if m.is_in_baseline], given)
    # A selected rule is on in every file. Which rules the config turns off for some, ESLint does not say.
    return Reading(hits, files, set(files) - measured, ignored=ignored if ignored or given.select else None)


def _hits(path: str, messages: list[Message], given: Linter) -> list[Hit]:
    return [
        Hit(path, each.line, each.rule_id, each.message)
        for each in sorted(messages, key=_position)
        if each.rule_id and (not given.select or each.rule_id in given.select)
    ]


def _lint(tool_run: ToolRun, flags: list[str], files: list[str]) -> Iterator[Finished]:
    """A config often loads a plugin for some endings only; its rules cannot measure the others."""
    suffixes = sorted({PurePosixPath(path).suffix for path in files})
    groups = [[path for path in files if path.endswith(suffix)] for suffix in suffixes]
    has_plugin_rule = any("/" in rule for rule in options(tool_run.loop, Linter).select)
    refusals = []
    for group in groups if has_plugin_rule else [files]:
        for batch in tool_run.batches(group):
            done = tool_run.run(*flags, *batch)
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

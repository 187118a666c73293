"""ESLint. A file that it skipped or could not parse gets one message without a rule."""

import json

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
from setpoint.sensors.probe import Probe

_CONFIGS = ("eslint.config.*", ".eslintrc", ".eslintrc.*", ".eslintignore", "tsconfig*.json", "package.json")
_COMPONENTS = (".vue", ".svelte", ".astro")


class Message(msgspec.Struct, rename="camel"):
    message: str
    rule_id: str | None = None
    line: int | None = None
    fatal: bool = False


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


def read(probe: Probe) -> Reading:
    given, files = options(probe.loop, Linter), probe.sources(*JAVASCRIPT, *TYPESCRIPT, *_COMPONENTS)
    probe.start()
    everything = probe.loop.sensor.count_suppressed
    report = probe.scratch / "eslint.json"
    flags = [
        *given.args,
        "--format=json",
        f"--output-file={report}",
        f"--cache-location={probe.scratch}/cache",
    ]
    flags += ["--no-inline-config"] * everything
    # Otherwise fixing a finding that the suppressions file lists is an error.
    if (probe.cwd / "eslint-suppressions.json").is_file():
        flags.append("--pass-on-unpruned-suppressions")
    # A bare severity switches a rule on and keeps the options that the config gives it.
    flags += [f"--rule={json.dumps({rule: 'error'})}" for rule in given.select]
    hits, measured = [], set()
    for batch in probe.batches(files):
        done = probe.run(*flags, *batch, codes=[0, 1])
        for result in probe.decode(done, list[Result], report):
            path = probe.path(result.file_path)
            if not any(each.fatal or (each.rule_id is None and not each.line) for each in result.messages):
                measured.add(path)
            for each in sorted(result.messages + result.suppressed_messages * everything, key=_position):
                if each.rule_id and (not given.select or each.rule_id in given.select):
                    hits.append(Hit(path, each.line, each.rule_id, each.message))
    return Reading(hits, files, set(files) - measured)


def _position(message: Message) -> int:
    return message.line or 0

"""The draft is untrusted: what it may not hold, and what in it has to be allowed before it runs."""

import json
import re
from collections.abc import Iterator

from msgspec.structs import astuple

from setpoint.config.skill import named_files
from setpoint.design import output
from setpoint.design.from_goal.answer import Answer
from setpoint.model.sensor_kinds import KINDS
from setpoint.presets.fitting import TargetRepo

_MATCHING = ("pattern", "language", "rule", "selector", "max_lines", "format", "exit_codes")
_HARMLESS = {
    "select": r"[\w@][\w@/:-]*",
    "ignore": r"\w+",
    # Switches that only make a tool stricter. Others could name a config that is code, or a file to write.
    "args": r"--(preview|all-targets|strict[\w-]*|no[A-Z]\w+|(disallow|warn|check)-[a-z-]+)",
}
_COMMAND_LINES, _COMMAND_CHARACTERS = 10, 600  # it has to fit on one screen
_RUN_ON_LOADING = re.compile(r"(?<!\S)!`|```!")  # Claude Code runs these when it loads a skill


def sensor_kinds(target_repo: TargetRepo, may_run_tools: bool, may_ask: bool) -> list[str]:
    """Those that can be tried here. An `agent` sensor cannot, since no two of its counts need agree."""
    survey = target_repo.survey
    spoken = {each.name for each in survey.languages}

    def is_at_hand(name: str) -> bool:
        kind = KINDS[name]
        if kind.runs != "tool":
            return kind.runs == "nothing" or (kind.runs == "shell" and may_ask)
        if name == "coverage":
            return may_run_tools and (may_ask or survey.defaults_for().coverage is not None)
        fits = not kind.languages or bool(spoken.intersection(kind.languages))
        return may_run_tools and fits and bool(kind.pin or survey.tool(name))

    return list(filter(is_at_hand, KINDS))


def objections(given: Answer, kinds: list[str], files: list[str]) -> Iterator[str]:
    """Why it cannot even be shown to the user."""
    if given.sensor.kind not in kinds:
        yield f"The sensor cannot be of the kind `{given.sensor.kind}` here. Use one of: {', '.join(kinds)}."
    if "sample" in given.sensor.options:
        yield "Leave out `sensor.with.sample`; it is made from the bad example."
    own = what_it_runs(given, files)
    # What the user is shown has to be what runs, and what the next agent reads.
    prose = "\n".join([*astuple(given.skill), given.examples.why_fake])
    shown = "\n".join([own, *astuple(given.examples), prose])
    if not re.sub(r"[\n\t]", "", shown).isprintable():
        yield "The draft holds a hidden character. Write it in plain text."
    elif output.safe(own) != own:
        yield "The command holds what looks like a secret, so it cannot be shown."
    if len(own) > _COMMAND_CHARACTERS or own.count("\n") >= _COMMAND_LINES:
        yield f"Keep the command to {_COMMAND_LINES} lines and {_COMMAND_CHARACTERS} characters, to be read."
    if _RUN_ON_LOADING.search(prose):
        yield "The skill holds an exclamation mark before a backtick, which an agent may run as a command."
    if named := named_files(prose):
        yield f"The skill links to {named[0]}, as if that were a file of its own. Name it without a link."


def what_it_runs(given: Answer, files: list[str]) -> str:
    """Its command, and whatever it hands a tool beyond what to look for. Empty if there is neither."""
    options = {
        key: value for key, value in given.sensor.options.items() if not _is_harmless(key, value, files)
    }
    handed = f"{given.sensor.kind} with {json.dumps(options, ensure_ascii=False)}" if options else ""
    return "\n".join(filter(None, [given.sensor.run, handed]))


def _is_harmless(key: str, value: object, files: list[str]) -> bool:
    items = list(map(str, value if isinstance(value, list) else [value]))
    if key in ("rules", "project"):  # the repository's own, and no address
        return set(items) <= set(files)
    return all(re.fullmatch(_HARMLESS[key], item) for item in items) if key in _HARMLESS else key in _MATCHING

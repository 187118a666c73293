"""Write `loop.yml`, and edit one that a person has written."""

import io
import json
import re
import textwrap
from typing import Any

import msgspec
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString, SingleQuotedScalarString

from setpoint.model.design import Command, Design
from setpoint.model.value import Value
from setpoint.render import exemptions
from setpoint.render.runtime import SCHEMA
from setpoint.system.templates import fill

# The first things that people tune, so they are written even at their defaults.
_ALWAYS = {"version", "controller", "batch", "order", "flow", "schedule", "max_open_prs", "max_unmerged"}
_COMMENTS = {
    "extends": "the fleet's preset; keys here win",
    "notes": "goes into DESIGN.md",
    "set_point": "the value to reach: at_most, at_least or direction",
    "scope": "gitignore-style patterns: change, measure, read, exclude, also",
    "setup": "installs the project",
    "sensor": "measures the gap",
    "controller": "picks the next batch of findings",
    "actuator": "makes the change",
    "verify": "what a change must pass, besides the built-in guards",
    "flow": "when the loop runs, and how many pull requests may wait",
    "dampener": "reports findings that others add: off, advisory or blocking",
    "disturbances": "what widens the gap",
    "heal": "repairs to the skill",
    "feedback": "sends uses and corrections to the team's server",
    "github": "goes into the workflow",
    "paths": "where your files live",
    "runtime": "replaces the vendored wheels",
    "scope.also": "may be edited beside a fix; never measured",
    "sensor.count_ignored": "also counts what the tool's ignore lists hide",
    "sensor.config": "steers the tool, so the agent may not edit it",
    "sensor.markers": "comments that silence the tool; none may be added",
    "sensor.repeats": "readings, of which the median counts",
    "sensor.min_change": "less than this is noise, and no progress",
    "controller.batch_range": "the batch adapts within this",
    "controller.unit": "a batch never cuts one in two",
    "actuator.sandbox": "it reaches only its model; {allow: [HOST]} adds hosts",
    "actuator.sign_in": "takes the place of a stored key",
    "verify.review": "a second agent reads each change, and can only veto",
    "flow.on_review": '"request changes" sets the agent to work',
    "flow.fix_ci": "tries at fixing a pull request's red checks",
    "flow.remind_after_days": "one comment to the reviewers",
    "flow.max_unmerged": "changes in a row that go unmerged before it pauses",
    "flow.sign_off": "commits get a Signed-off-by line",
    "flow.sign": "commits show as verified",
    "github.checkout": "what is fetched with the repository",
}
_LAUNCHER = re.compile(r"\$\(command -v \S+ >/dev/null \|\| echo uvx ")
_ABOUT_LAUNCHER = (
    "# `$(command -v ...)` starts the tool that is on PATH. Where there is none, as in\n"
    "# the workflow, uv fetches the pinned release.\n"
)
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off)$)(?!.*(: |:$| #| $))[A-Za-z_./].*")
_PLAIN_IN_BRACKETS = re.compile(r"[^\s,:?\[\]{}]+")


def loop_yml(design: Design) -> str:
    """A commented file that holds only what was decided, and parses back to the same design."""
    values = {"schema": SCHEMA, "exemptions": exemptions.YAML, "sections": sections_yml(design)}
    return fill("loop/loop.yml.j2", name=design.name, **values)


def sections_yml(design: Design, **more: object) -> str:
    """The keys of such a file, and then `more`, without its header."""
    decided = _decided(design, Design) | {key: _decided(value) for key, value in more.items()}
    sections = [_entry(key, value, _COMMENTS.get(key)) for key, value in decided.items()]
    # oxfmt moves a comment at the very end of a file, even of an exempt one.
    *_, (key, value) = decided.items()
    sections[-1] = _entry(key, value, _COMMENTS.get(key), is_last=True)
    if launches := [index for index, text in enumerate(sections) if _LAUNCHER.search(text)]:
        sections.insert(launches[0], _ABOUT_LAUNCHER)
    return "".join(sections)


def with_note(text: str, note: str) -> str:
    """A valid `loop.yml` with a line added to its notes, and every other key and comment left as typed.

    The note's label is what comes before its first colon. It replaces an earlier line with that label.
    """
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n")
    root = YAML(typ="safe", pure=True).compose(text)
    pairs = {key.value: (key, value) for key, value in root.value}
    key, value = pairs.get("notes") or pairs.get("set_point") or pairs["extends"]
    note = " ".join(note.split())
    label = "".join(note.partition(":")[:2])
    earlier = value.value.splitlines() if "notes" in pairs and not value.tag.endswith(":null") else []
    notes = "\n".join([*(line for line in earlier if not line.startswith(label)), note]) + "\n"

    start, indent = key.start_mark.index, " " * key.start_mark.column
    end = start
    if "notes" in pairs:
        # An absent value is marked at the next key, beyond any comments.
        is_absent = not value.value and not value.style
        stop = text.index(":", start) + 1 if is_absent else value.end_mark.index
        end += len(text[start:stop].rstrip())
    if root.flow_style:
        entry = '"notes": ' + json.dumps(notes) + ("" if end > start else ", ")
    else:
        comment = None
        if end > start:
            # The key's comment follows the value, or for a block of text, the `|` before it.
            after = value.start_mark.index if value.style in ("|", ">") else end
            comment = text[after:].partition("\n")[0].partition("#")[2].strip()
            end += len(text[end:].partition("\n")[0])
        entry = textwrap.indent(_entry("notes", notes, comment), indent).strip()
        entry += "" if end > start else "\n" + indent
    return (text[:start] + entry + text[end:]).replace("\n", newline)


def _decided(value: Any, kind: type[Value] | None = None) -> Any:
    """Plain data, less whatever is at its default."""
    if isinstance(value, Command) and value == Command(value.run):
        return value.run
    if isinstance(value, Value):
        fields = ((field, getattr(value, field.name)) for field in msgspec.structs.fields(kind or value))
        return {
            field.encode_name: _decided(given)
            for field, given in fields
            if given not in (field.default, {}) or (field.name in _ALWAYS and given is not None)
        }
    return [_decided(item) for item in value] if isinstance(value, tuple) else value


def _entry(key: str, value: object, comment: str | None, is_last: bool = False) -> str:
    yaml, out = YAML(pure=True), io.StringIO()
    yaml.width = 1 << 30
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump({key: _styled(value)}, out)
    lines = out.getvalue().split("\n")[:-1]
    inner = (isinstance(value, dict) and re.match(r"  (\w+):", line) for line in lines[1:])
    comments = [comment, *(_COMMENTS.get(f"{key}.{found[1]}") if found else None for found in inner)]
    if is_last and comments[-1]:
        lines[-1] = f"{'  ' * (len(lines) > 1)}# {comments[-1]}\n{lines[-1]}"
        comments[-1] = None
    return "".join(
        f"{line:<22}  # {said}\n" if said else f"{line}\n" for line, said in zip(lines, comments, strict=True)
    )


def _styled(value: object) -> object:
    if isinstance(value, dict):
        return {_styled_line(str(key)): _styled(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = CommentedSeq(map(_styled, value))
        if len(str(value)) < 72 and all(_PLAIN_IN_BRACKETS.fullmatch(str(item)) for item in value):
            items.fa.set_flow_style()
        return items
    if not isinstance(value, str):
        return value
    lines = value.split("\n")
    if len(lines) > 1 and value.removesuffix("\n") == value.strip() != "" and all(map(_is_clean, lines)):
        return LiteralScalarString(value)
    return _styled_line(value)


def _styled_line(text: str) -> object:
    if not text.isprintable():
        return DoubleQuotedScalarString(text)
    return text if _PLAIN.fullmatch(text) else SingleQuotedScalarString(text)


def _is_clean(line: str) -> bool:
    return line.isprintable() and not line.endswith(" ")

"""Read the block of data at the end of an agent's message. The agent proposes; this code decides."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec

from setpoint.model.job_values import Answer, Explanation, Remark, RemarkKind, Report
from setpoint.model.memory import Entry, Section
from setpoint.model.path_patterns import is_valid
from setpoint.system import log
from setpoint.text.markdown import one_line

T = TypeVar("T")

_OPENING = re.compile(r"(?m)^ {0,3}`{3,} *(?:json +)?setpoint *\r?$")
_CLOSING = re.compile(r"(?m)^ {0,3}`{3,} *\r?$|\Z")
_MOST_ENTRIES = 20
_ENTRY_CHARACTERS = 1000


class _Skip(msgspec.Struct):
    id: str
    reason: str


class _Explained(msgspec.Struct):
    place: str
    reason: str


class _Remember(msgspec.Struct):
    section: Section
    source: str | int
    text: str = ""
    path: str | None = None
    rule: str | None = None


def split_report(message: str) -> tuple[str, Report]:
    """The message for people, and the report. An item that makes no sense is dropped, and the rest kept."""
    openings = list(_OPENING.finditer(message))
    if not openings or not (closing := _CLOSING.search(message, openings[-1].end())):
        return message.strip(), Report()
    opening = openings[-1]
    try:
        data = msgspec.json.decode(message[opening.end() : closing.start()], type=dict[str, object])
    except msgspec.MsgspecError as error:
        log.warn(f"the agent's report could not be read: {error}")
        return message.strip(), Report()
    report = Report(
        {s.id: one_line(s.reason, 500) for s in _items(data.get("skipped"), _Skip) if s.reason.strip()},
        tuple(map(_entry, _items(data.get("remember"), _Remember))),
        tuple(_items(data.get("replies"), RemarkKind)),
        tuple(_items(data.get("answers"), Answer)),
        explained=tuple(map(_explanation, _items(data.get("explained"), _Explained))),
    )
    return (message[: opening.start()] + message[closing.end() :]).strip(), report


def cited_by_writer(entries: Sequence[Entry], remarks: Sequence[Remark]) -> list[Entry]:
    """The proposed entries that cite a comment by someone with write access, with the citation spelt out."""
    sources = {remark.id: remark.url or f"{remark.author}'s feedback" for remark in remarks}
    return [
        Entry(entry.section, one_line(entry.text, _ENTRY_CHARACTERS), sources[entry.source])
        for entry in entries[:_MOST_ENTRIES]
        if entry.source in sources and entry.text.strip() and (entry.section == "guidance" or entry.pattern)
    ]


def _items(listed: object, kind: type[T]) -> Iterator[T]:
    for item in listed if isinstance(listed, list) else []:
        with suppress(msgspec.ValidationError):
            yield msgspec.convert(item, kind)


def _explanation(given: _Explained) -> Explanation:
    path, line = re.findall(r"(?s)\A(.*?)(?::(\d{1,9}))?\Z", given.place.strip("` "))[0]
    return Explanation(path or None, int(line) if line else None, one_line(given.reason, 500))


def _entry(proposed: _Remember) -> Entry:
    text = proposed.text
    if proposed.section != "guidance" and proposed.path and is_valid(proposed.path):
        rule = proposed.rule if proposed.section == "false-positives" else None
        quoted = " ".join(f"`{part.strip('` ')}`" for part in (proposed.path, rule) if part)
        # After the dash, a code span in the text cannot be taken for the rule.
        text = f"{quoted} - {text}" if text.strip() else quoted
    return Entry(proposed.section, text, str(proposed.source))

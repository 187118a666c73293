"""Evidence from one snapshot of a transcript, up to the user's last message."""

import codecs
import hashlib
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from setpoint.agents.events import Events
from setpoint.errors import UsageError
from setpoint.feedback.classifier import classify
from setpoint.feedback.report import transcript_formats
from setpoint.feedback.report.evidence import Evidence, Incident, Observation, Source
from setpoint.feedback.report.transcript_formats import Entry
from setpoint.text.words import count


def from_transcript(source: Source, keep: Container[str] = ()) -> Evidence:
    """`keep` names incidents that the user has worked on, which stay even if nothing marks them now."""
    data = Path(source.path or "").read_bytes()  # once: the agent may still be writing
    lines = Events()
    lines.finish(data.removeprefix(codecs.BOM_UTF8), "")
    read = transcript_formats.codex if source.kind == "codex" else transcript_formats.claude_code
    entries = [entry for line in lines.all for entry in read(line)]
    end = max((index + 1 for index, entry in enumerate(entries) if entry.role == "user"), default=0)
    if not end:
        raise UsageError(f"{source.path} holds no message of the user's", "choose another transcript")
    gaps = []
    if damaged := sum(bool(line.strip()) for line in data.splitlines()) - len(lines.all):
        gaps.append(f"Skipped {count(damaged, 'damaged line')}.")
    if later := len(entries) - end:
        gaps.append(
            f"Left out {count(later, 'entry', 'entries')} after your last message. If the fault is there, "
            "tell the agent what went wrong and collect again."
        )
    return Evidence(
        source=source,
        snapshot=hashlib.sha256(data).hexdigest(),
        gaps=tuple(gaps),
        incidents=tuple(_incidents(_paired(entries[:end]), keep)),
    )


def _paired(entries: Sequence[Entry]) -> list[Observation]:
    """A result belongs to the call with its id. Lacking an id, it belongs to a lone call just before it."""
    seen: list[Observation] = []
    waiting: dict[str, int] = {}
    for index, entry in enumerate(entries):
        pairing = "unpaired" if entry.role in ("call", "result") else None
        this = Observation(f"obs-{index + 1}", entry.role, entry.text, entry.tool, entry.failed)
        this = replace(this, pairing=pairing)
        if entry.role == "call" and entry.call_id:
            waiting[entry.call_id] = index
        elif entry.role == "result":
            call, pairing = waiting.pop(entry.call_id, None), "id"
            before = [each.role == "call" for each in entries[max(index - 2, 0) : index]]
            is_lone = before in ([True], [False, True])
            if call is None and is_lone and not (entry.call_id and entries[index - 1].call_id):
                call, pairing = index - 1, "adjacency"
            if call is not None:
                seen[call] = replace(seen[call], pairing=pairing, paired_with=this.id)
                this = replace(this, tool=seen[call].tool, pairing=pairing, paired_with=seen[call].id)
        seen.append(this)
    return seen


def _incidents(seen: Sequence[Observation], keep: Container[str]) -> Iterator[Incident]:
    """Turns in which something failed or that the user corrected, and the last turn.

    A turn runs from one message of the user's to the next. One that only tries a correction again belongs
    to the incident before it.
    """
    asked = [index for index, observation in enumerate(seen) if observation.role == "user"]
    corrects = {index for index in asked[1:] if classify(seen[index].text).is_kept}
    spans: dict[str, tuple[int, int]] = {}
    for number, (start, end) in enumerate(pairwise(asked) if asked[1:] else [(asked[0], asked[0])], 1):
        id = f"inc-{number}"
        if start in corrects and id not in keep:
            last = next(reversed(spans))
            spans[last] = (spans[last][0], end)
        elif end in corrects or end == asked[-1] or id in keep or any(o.failed for o in seen[start:end]):
            spans[id] = (start, end)
    for id, (start, end) in spans.items():
        in_force = [observation for observation in seen[:start] if observation.role == "skill"][-1:]
        yield Incident.of(id, [*in_force, *seen[start : end + 1]])

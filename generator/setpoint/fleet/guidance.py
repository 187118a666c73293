"""What several of a fleet's repositories have learnt, and the preset does not say yet."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import astuple

from setpoint.config.load import load_memory
from setpoint.ledger.state import State
from setpoint.model.memory import Entry
from setpoint.model.records import Released
from setpoint.model.skill_text import SkillText
from setpoint.model.value import Value

_ALIKE = 0.7  # the share of their words that two lessons must have in common
_CITATION = re.compile(r"\s*\(from [^()]*\)$")


class Lesson(Value, frozen=True):
    text: str
    repositories: list[str]


def learnt(state: State) -> list[Entry]:
    """From the memory file if it was read. Else from the ledger, which knows nothing of edits by hand."""
    entries = [*state.remembered.values(), *load_memory(state.loop).entries]
    if not (state.loop.root / state.loop.memory_path).is_file():
        revoked = {record.subject for record in state.records if isinstance(record, Released)}
        merged = (each for each in state.branches.values() if each.closed and each.closed.merged)
        entries += [e for each in merged for p in each.proposals for e in p.remembered if e.id not in revoked]
    return [entry for entry in entries if entry.section == "guidance"]


def shared(by_repository: Mapping[str, Sequence[Entry]], skill: SkillText) -> list[Lesson]:
    """The most widely learnt first. Nearly the same words count as the same lesson."""
    said = " ".join(_words(" ".join(astuple(skill))))
    lessons: dict[frozenset[str], Lesson] = {}
    for repository, entries in by_repository.items():
        for text in (_CITATION.sub("", entry.text) for entry in entries):
            if " ".join(_words(text)) in said:
                continue
            words = frozenset(_words(text))
            alike = (known for known in lessons if len(known & words) >= _ALIKE * len(known | words))
            lesson = lessons.setdefault(next(alike, words), Lesson(text, []))
            if repository not in lesson.repositories:
                lesson.repositories.append(repository)
    several = (lesson for lesson in lessons.values() if len(lesson.repositories) > 1)
    return sorted(several, key=lambda lesson: -len(lesson.repositories))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())

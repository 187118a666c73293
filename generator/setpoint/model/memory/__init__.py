"""The memory file: standing feedback, in Markdown that people and the controller both read."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from setpoint.model.measurement import Finding
from setpoint.model.memory.layout import BULLET, Item, items, lines, near_titles
from setpoint.model.memory.layout import HEADINGS as HEADINGS
from setpoint.model.memory.layout import Section as Section
from setpoint.model.memory.rules import files_under, obeyed, unobeyed
from setpoint.model.path_patterns import is_valid, matches
from setpoint.model.value import Value

OVERGROWN_CHARACTERS = 16_000

_RULE = re.compile(r"`([^`]+)`(?:[\s,:]*`([^`]+)`)?")
_CITATION = re.compile(r"\s*\(from [^()]*\)$")


class Entry(Value, frozen=True):
    section: Section
    text: str
    """The bullet, on one line. In the last two sections it starts with a path pattern in backticks."""
    source: str = ""
    """The comment that it came from."""

    @property
    def key(self) -> str:
        """Equal for entries that say the same thing."""
        if self.pattern:
            return f"{self.section} {self.pattern} {self.rule or ''}".strip()
        return " ".join([self.section, *re.findall(r"\w+", _CITATION.sub("", self.text).casefold())])

    @property
    def id(self) -> str:
        return "m-" + hashlib.sha256(self.key.encode()).hexdigest()[:10]

    @property
    def pattern(self) -> str | None:
        found = _RULE.match(self.text) if self.section != "guidance" else None
        return found[1].strip() if found and is_valid(found[1].strip()) else None

    @property
    def rule(self) -> str | None:
        found = _RULE.match(self.text) if self.section == "false-positives" else None
        return found[2] if found else None


class Memory(Value, frozen=True):
    text: str = ""
    root: Path | None = None
    """The checkout in which `warnings` looks for the paths."""

    @property
    def entries(self) -> list[Entry]:
        """Each bullet as typed, so that it keeps its id; then the paths that are typed in another way."""
        bullets = ((line.section, BULLET.match(line.text)) for line in lines(self.text))
        typed = [
            Entry(section, " ".join(bullet[1].split())) for section, bullet in bullets if section and bullet
        ]
        others = (entry for item in items(self.text) for entry in _spelt_out(item))
        return typed + _new(others, [entry for entry in typed if entry.pattern])

    @property
    def excluded(self) -> tuple[str, ...]:
        return tuple(e.pattern for e in self.entries if e.pattern and e.section == "excluded-paths")

    @property
    def warnings(self) -> list[str]:
        listed = items(self.text)
        files = files_under(self.root) if self.root and listed else None
        said = [(item.number, what) for item in listed for what in unobeyed(item, files)]
        said += [
            (
                number,
                f'"{title}" starts no known section; did you mean `## {HEADINGS[meant]}`?',
            )
            for number, title, meant in near_titles(self.text)
        ]
        warnings = [f"the memory file, line {number}: {what}" for number, what in sorted(said)]
        if len(self.text) > OVERGROWN_CHARACTERS:
            warnings.append(
                f"the memory file has {len(self.text):,} characters, and all of it goes into every prompt; "
                "merge or drop entries, or move settled ones into the skill"
            )
        return warnings

    def lacking(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those of the entries that say something new, each once."""
        return _new(entries, self.entries)

    def with_entries(self, entries: Iterable[Entry]) -> "Memory":
        """Only ever adds lines: whatever people wrote stays as it is."""
        memory = self
        for entry in self.lacking(entries):
            memory = memory._with(entry)
        return memory

    def _with(self, entry: Entry) -> "Memory":
        newline = "\r\n" if "\r\n" in self.text else "\n"
        text = self.text.splitlines()
        citation = f" (from {entry.source})" if entry.source else ""
        bullet = "- " + " ".join(f"{entry.text}{citation}".split()).replace("<!--", "<! --")
        own = [
            line.number for line in lines(self.text) if line.section == entry.section and line.text.strip()
        ]
        if not own:
            text += [*([""] if text else []), f"## {HEADINGS[entry.section]}", "", bullet]
        else:
            last = text[own[-1] - 1]
            in_list = BULLET.match(last) or last.startswith(" ")
            text.insert(own[-1], bullet if in_list else newline + bullet)
        return Memory(newline.join(text) + newline, self.root)


def _spelt_out(item: Item) -> Iterator[Entry]:
    paths, rules = obeyed(item)
    for path in paths:
        for rule in [f" `{rule}`" for rule in rules] or [""]:
            yield Entry(item.section, f"`{path.pattern}`{rule}")


def _new(entries: Iterable[Entry], known: list[Entry]) -> list[Entry]:
    keys = {entry.key for entry in known}
    return list({entry.key: entry for entry in entries if entry.key not in keys}.values())


def dismisses(entries: Iterable[Entry], finding: Finding) -> bool:
    """Whether an excluded path or a false positive covers the finding."""
    return finding.path is not None and any(
        entry.pattern
        and matches((entry.pattern,), finding.path)
        and (entry.rule is None or entry.rule.casefold() == finding.rule.casefold())
        for entry in entries
    )

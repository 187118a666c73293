"""The memory file: standing feedback, in Markdown that people and the controller both read."""

import difflib
import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from setpoint.model.measurement import Finding
from setpoint.model.patterns import is_valid, matches
from setpoint.model.value import Value

Section = Literal["guidance", "excluded-paths", "false-positives"]
HEADINGS: dict[Section, str] = {
    "guidance": "Guidance",
    "excluded-paths": "Excluded paths",
    "false-positives": "False positives",
}
OVERGROWN_CHARACTERS = 16_000

_TITLES = {title.casefold(): section for section, title in HEADINGS.items()}
_HEADING = re.compile(r" {0,3}(#{1,6})(\s|$)")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(.*?)\s*$")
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

    @property
    def entries(self) -> list[Entry]:
        bullets = ((section, _BULLET.match(line)) for _, section, line in self._lines())
        return [Entry(section, " ".join(bullet[1].split())) for section, bullet in bullets if bullet]

    @property
    def excluded(self) -> tuple[str, ...]:
        return tuple(e.pattern for e in self.entries if e.pattern and e.section == "excluded-paths")

    @property
    def warnings(self) -> list[str]:
        warnings = [
            f'the memory entry "{entry.text[:60]}" does not start with a path pattern in backticks, '
            "so the agent reads it but the controller cannot obey it"
            for entry in self.entries
            if entry.section != "guidance" and not entry.pattern
        ]
        warnings += [
            f'the memory entry "{entry.text[:60]}" starts with two patterns, and the controller obeys '
            "only the first; give each its own bullet"
            for entry in self.entries
            if entry.section == "excluded-paths" and (found := _RULE.match(entry.text)) and found[2]
        ]
        for title in (_title(line) for line in self._visible() if _HEADING.match(line)):
            if title not in _TITLES and (close := difflib.get_close_matches(title, _TITLES, 1, 0.7)):
                warnings.append(
                    f'the memory heading "{title}" starts no section that the controller knows; '
                    f"did you mean `## {HEADINGS[_TITLES[close[0]]]}`?"
                )
        if len(self.text) > OVERGROWN_CHARACTERS:
            warnings.append(
                f"the memory file has {len(self.text):,} characters, and all of it goes into every prompt; "
                "merge or drop entries, or move settled ones into the skill"
            )
        return warnings

    def lacking(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those of the entries that say something new, each once."""
        known = {entry.key for entry in self.entries}
        return list({entry.key: entry for entry in entries if entry.key not in known}.values())

    def with_entries(self, entries: Iterable[Entry]) -> "Memory":
        """Only ever adds lines: whatever people wrote stays as it is."""
        memory = self
        for entry in self.lacking(entries):
            memory = memory._with(entry)
        return memory

    def _with(self, entry: Entry) -> "Memory":
        newline = "\r\n" if "\r\n" in self.text else "\n"
        lines = self.text.splitlines()
        citation = f" (from {entry.source})" if entry.source else ""
        bullet = "- " + " ".join(f"{entry.text}{citation}".split()).replace("<!--", "<! --")
        own = [number for number, section, line in self._lines() if section == entry.section and line.strip()]
        if not own:
            lines += [*([""] if lines else []), f"## {HEADINGS[entry.section]}", "", bullet]
        else:
            last = lines[own[-1]]
            in_list = _BULLET.match(last) or last.startswith(" ")
            lines.insert(own[-1] + 1, bullet if in_list else newline + bullet)
        return Memory(newline.join(lines) + newline)

    def _lines(self) -> Iterator[tuple[int, Section, str]]:
        """The lines of the three sections, headings included, less comments and code blocks."""
        section, depth = None, 0
        for number, line in enumerate(self._visible()):
            heading = _HEADING.match(line)
            # People also write a section's title in bold, underlined, or with no space after the `##`.
            if not _BULLET.match(line) and _title(line) in _TITLES:
                section, depth = _TITLES[_title(line)], len(heading[1]) if heading else 2
            elif heading and len(heading[1]) <= depth:
                section = None
            if section:
                yield number, section, line

    def _visible(self) -> list[str]:
        hidden = r"(?ms)<!--.*?-->|^[ \t]*(```|~~~).*?^[ \t]*\1"
        return re.sub(hidden, lambda found: re.sub(r"\S", " ", found[0]), self.text).splitlines()


def _title(line: str) -> str:
    return " ".join(line.casefold().split()).strip("#*_: ")


def dismisses(entries: Iterable[Entry], finding: Finding) -> bool:
    """Whether an excluded path or a false positive covers the finding."""
    return finding.path is not None and any(
        entry.pattern
        and matches((entry.pattern,), finding.path)
        and (entry.rule is None or entry.rule.casefold() == finding.rule.casefold())
        for entry in entries
    )

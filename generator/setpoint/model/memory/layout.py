"""The layout of the memory file: its sections, and what is listed in them."""

import difflib
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from setpoint.model.memory.typed_paths import leading, names

Section = Literal["guidance", "excluded-paths", "false-positives"]
HEADINGS: dict[Section, str] = {
    "guidance": "Guidance",
    "excluded-paths": "Excluded paths",
    "false-positives": "False positives",
}
BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(.*?)\s*$")

_TITLES = {title.casefold(): section for section, title in HEADINGS.items()}
_OTHER_TITLES: dict[Section, str] = {
    "excluded-paths": r"exclu|ignor|skip|off.limits|(not|n.t|never) (touch|edit|change)|leave alone",
    "false-positives": r"false.(pos|alarm)",
}
_HEADING = re.compile(r" {0,3}(#{1,6})(\s|$)")
_HIDDEN = re.compile(r"(?ms)<!--.*?-->|^[ \t]*(```|~~~).*?^[ \t]*\1")
_MARKS = re.compile(r"[\s>]*(?P<mark>[-–—•]\s*|[*+]\s+|\*(?=`)|\d+[.)](?:\s+|(?=`))|#+\s+)?(?:\[[ xX]\]\s+)?")
_TABLE_RULE = re.compile(r"[\s:-]*\|[\s|:-]*")
_UNDERLINE = re.compile(r"\s*([-=*_]\s*){3,}")
_WRAPPED_CHARACTERS = 60


class Line(NamedTuple):
    number: int
    """From 1."""
    section: Section | None
    text: str
    """Blank where a comment or a code block hides it."""
    code: str
    """What a code block holds here."""
    is_title: bool


class Item(NamedTuple):
    """One thing that a section lists, on one line and without its bullet."""

    number: int
    section: Section
    form: Literal["bullet", "row", "code", "prose"]
    text: str


def lines(text: str) -> Iterator[Line]:
    visible = _HIDDEN.sub(lambda found: _blank(found[0]), text).splitlines()
    uncommented = _HIDDEN.sub(lambda found: found[0] if found[1] else _blank(found[0]), text).splitlines()
    section, depth = None, 0
    for number, (line, whole) in enumerate(zip(visible, uncommented, strict=True), 1):
        heading = _HEADING.match(line)
        # People also write a section's title in bold, underlined, or with no space after the `##`.
        if is_title := not BULLET.match(line) and _title(line) in _TITLES:
            section, depth = _TITLES[_title(line)], len(heading[1]) if heading else 2
        elif heading and len(heading[1]) <= depth:
            section = None
        yield Line(number, section, line, "" if line.strip() else whole.strip(), is_title)


def items(text: str) -> list[Item]:
    """What the two sections of paths list: bullets, a table's rows, lines of code and plain lines."""
    found: list[Item] = []
    above = ""
    for line in lines(text):
        marks = _MARKS.match(line.text or line.code)
        assert marks  # every part of it is optional
        words = " ".join(line.text[marks.end() :].replace("<br>", ", ").split())
        if not line.section or line.section == "guidance" or line.is_title or _UNDERLINE.fullmatch(line.text):
            words = ""
        elif line.code and not line.code.startswith(("```", "~~~", "#")):
            found.append(Item(line.number, line.section, "code", line.code))
        elif _TABLE_RULE.fullmatch(line.text):
            if above and not any(name.is_path for name in leading(found[-1].text)):
                found.pop()  # the table's header
            words = ""
        elif "|" in re.sub(r"`[^`]*`", "", words) and not marks["mark"]:
            found.append(Item(line.number, line.section, "row", _path_first(words)))
        elif words and above and not marks["mark"] and _goes_on(above, line.text, found[-1]):
            # A path at the start of a wrapped line starts a clause of its own, unless it ends a sentence.
            joint = "; " if leading(words) and not words.endswith(".") else " "
            found[-1] = found[-1]._replace(text=found[-1].text + joint + words)
        elif words:
            is_heading = _HEADING.match(line.text)
            if is_heading and not any(name.is_path for name in leading(words)):
                words = ""
            else:
                found.append(Item(line.number, line.section, "bullet" if marks["mark"] else "prose", words))
        above = line.text.rstrip() if words else ""
    return found


def near_titles(text: str) -> Iterator[tuple[int, str, Section]]:
    """The headings that start no section, but seem meant to: the line, the title and that section."""
    every = list(lines(text))
    for line, below in zip(every, [*(line.text for line in every[1:]), ""], strict=False):
        label, colon, rest = line.text.partition(":")
        is_heading = re.match(r" {0,3}(#|\*\*|__)", line.text) or _UNDERLINE.fullmatch(below)
        if line.is_title or BULLET.match(line.text) or not (is_heading or (colon and len(label.split()) < 4)):
            continue
        title = _title(label)
        meant = [_TITLES[close] for close in difflib.get_close_matches(title, _TITLES, 1, 0.7)]
        # Other words count only above a path: a loop's name or a lesson may hold them too.
        under = (each.text for each in every[line.number :] if re.search(r"\w", each.text))
        if any(name.is_path for name in names(f"{rest} {next(under, '')}")):
            meant += [
                section for section, words in _OTHER_TITLES.items() if re.search(rf"(?<!-)\b({words})", title)
            ]
        if meant and meant[0] != line.section:
            yield line.number, _title(line.text), meant[0]


def _goes_on(above: str, line: str, item: Item) -> bool:
    """Whether a line continues the one above it."""
    if item.form == "bullet" and line[0].isspace():
        return not above.endswith(":")
    return len(above) >= _WRAPPED_CHARACTERS and above[-1].isalpha() and not leading(item.text)


def _path_first(row: str) -> str:
    """A table's row as one would write it in a bullet: the paths, then a rule, then the reason."""
    cells = [cell.strip() for cell in row.strip("|").split("|")]
    first = next((n for n, cell in enumerate(cells) if any(name.is_path for name in leading(cell))), 0)
    return ": ".join([cells[first], *cells[:first], *cells[first + 1 :]])


def _title(line: str) -> str:
    return " ".join(line.casefold().split()).strip("#*_: ")


def _blank(text: str) -> str:
    return re.sub(r"\S", " ", text)

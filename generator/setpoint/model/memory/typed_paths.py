"""Find the paths in a line of Markdown, however people type them."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

_NAME = re.compile(
    r"""
    (?P<emphasis>\*\*(?![/\\])|[*_]{1,2}(?=[`\[])|_(?=[^\s_]\S*_(?!\S)))?
    (?: (?P<ticks>`+)(?P<code>[^`]+)(?P=ticks)
      | \[(?P<label>[^\[\]]+)\]\((?P<target>[^()\s]+)\)
      | ["“](?P<quoted>[^"“”]+)["”] | ['‘](?P<single>[^'‘’]+)['’]
      | (?P<bare>(?:[^\s,;`()|]|(?<=/)\([\w-]+\)(?=/))+?)(?=(?(emphasis)(?P=emphasis))[.:]?(?:[\s,;`()|]|$))
    )
    (?(emphasis)(?P=emphasis))
    """,
    re.VERBOSE,
)
_AND = re.compile(r"(?:\s*\([^()`]*\))?(?:\s*[,;&+]|\s+(?:and|or)\b|\s+/(?=\s))*\s*")
_END_OF_NAME = re.compile(r"\.?\s*$|[,;]|:\s|\s+[-–—#(]")
_NEW_CLAUSE = re.compile(r"(?i)(?:[,;.]|\b(?:and|or|also|plus|well as|so is|so are))\s+$")
_PLACE_IN_FILE = re.compile(r"(?::L?\d+(?:[-:]L?\d+)*|#L\d+(?:-L?\d+)?|::\w[\w:]*)$")
_FILE_ON_GITHUB = re.compile(r"https?://[^/]+/[^/]+/[^/]+/(?:blob|tree)/[^/]+(?=/)")
_RULE_CODE = re.compile(r"[A-Z]+\d+")


class Name(NamedTuple):
    """A word, or something in backticks, quotes or a link."""

    text: str
    is_code: bool
    start: int
    end: int

    @property
    def is_path(self) -> bool:
        """Whether it could be nothing else. A plain word may be a folder's name, or prose."""
        looks_so = re.search(r"[/\\*]|\.[A-Za-z]\w*(:\d+)*$", self.text) and self.text not in ("e.g", "i.e")
        return self.is_code or bool(looks_so)

    @property
    def pattern(self) -> str:
        """As gitignore spells it."""
        text = _PLACE_IN_FILE.sub("", self.text)
        if "/" in text or text.startswith("\\_"):  # then it is Markdown's escape, not a Windows separator
            text = text.replace("\\_", "_")
        return re.sub(r"\\(?![\[\] #!])", "/", text)

    @property
    def has_line(self) -> bool:
        return bool(_PLACE_IN_FILE.search(self.text))


def names(text: str) -> Iterator[Name]:
    for found in _NAME.finditer(text):
        if found["code"]:
            parts = re.split(r",\s+", found["code"].strip())
        elif found["target"]:
            parts = [_linked(found["label"], found["target"])]
        elif found["bare"]:
            parts = [_linked(found["bare"], found["bare"]) if "://" in found["bare"] else found["bare"]]
        else:
            parts = [found["quoted"] or found["single"]]
        if not found["bare"] or re.search(r"\w", found["bare"]):  # else it is punctuation
            yield from (Name(part, not found["bare"], *found.span()) for part in parts if part)


def leading(text: str) -> list[Name]:
    """The list of paths with which the text starts. What follows it is a reason, and may name other paths."""
    listed: list[Name] = []
    for name in names(text):
        gap = text[listed[-1].end if listed else 0 : name.start]
        if listed and (name.text in ("and", "or") or gap.count("(") > gap.count(")")):
            continue
        if not _AND.fullmatch(gap) or not (name.is_path or _stands_alone(name, text, gap, listed)):
            break
        listed.append(name)
    return listed


def further(text: str, listed: list[Name]) -> list[Name]:
    """The names after that list which start a clause, as `b` does in "`a` is old, and `b` is generated"."""
    return [
        name
        for name in names(text)
        if name.start >= listed[-1].end and _NEW_CLAUSE.search(text[max(0, name.start - 20) : name.start])
    ]


def paths_and_rules(text: str, listed: list[Name]) -> tuple[list[Name], list[str]]:
    """In a false positive, the list of paths goes on with the rules that are wrong about them."""
    rest = text[listed[-1].end :].lstrip(": ")
    after = [name for name in leading(rest) if name.is_code or _RULE_CODE.fullmatch(name.text)]
    after = after or [name for name in names(rest) if name.start == 0 and _RULE_CODE.fullmatch(name.text)]
    # A rule's name may hold a slash or a dot too, as in `Lint/Debugger`.
    paths = [n for n in listed if n is listed[0] or re.search(r"\*|/$|\.[a-z]{1,4}$", n.pattern)]
    return paths, [name.text for name in (*listed, *after) if name not in paths]


def _stands_alone(word: Name, text: str, gap: str, before: list[Name]) -> bool:
    """Whether a plain word is an item of the list, and no part of a sentence."""
    if before and (before[0].is_code or not gap.strip()):
        return False
    is_all = word.start == 0 and word.end == len(text)
    return is_all or (not word.text[0].isupper() and bool(_END_OF_NAME.match(text, word.end)))


def _linked(label: str, target: str) -> str:
    if found := _FILE_ON_GITHUB.match(target):
        return unquote(target[found.end() :])
    if re.match(r"\w+:|#", target):
        return label.strip("` ")
    return unquote(re.sub(r"^(\.\./)+", "/", target))

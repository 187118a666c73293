"""Where a file's comments and strings are."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

_SCRIPT = re.compile(r"(?s)<script\b(?:\"[^\"]*\"|[^>\"])*>(.*?)</script>|\A---\r?\n(.*?)\n---")


class Span(NamedTuple):
    """A comment, or the text of a string."""

    start: int
    end: int
    is_comment: bool


def parsed_spans(outline: dict[str, list["Node"]], length: int) -> Iterator[Span]:
    """Code within a string is code, and may hold strings of its own."""
    sorts = ("comment", "string", "interpolation")
    nodes = sorted(
        (node.start_byte, -node.end_byte, sort) for sort in sorts for node in outline.get(sort, ())
    )
    at, around = 0, [(length, "code")]
    for start, end, sort in (*nodes, (length + 1, 0, "code")):
        while around:
            stop, outer = around[-1]
            if outer in ("comment", "string") and at < min(stop, start):
                yield Span(at, min(stop, start), outer == "comment")
            at = max(at, min(stop, start))
            if stop > start:
                break
            around.pop()
        around.append((-end, sort))


def blanked(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def scripts_only(markup: str) -> str:
    """A Vue, Svelte or Astro file with all but its scripts blanked out."""
    parts, at = [], 0
    for script in _SCRIPT.finditer(markup):
        start, end = script.span(script.lastindex or 0)
        parts += [blanked(markup[at:start]), markup[start:end]]
        at = end
    return "".join(parts)


def highlighted_spans(path: str, text: str) -> Iterator[Span]:
    """For a language with no grammar, what Pygments takes for comments and strings."""
    from pygments.lexers import get_lexer_for_filename

    def sort_of(token: tuple[int, object, str]) -> str:
        name = str(token[1])
        if name.startswith("Token.Comment") and name != "Token.Comment.Preproc":
            return "comment"
        return "string" if name.startswith("Token.Literal.String") else "code"

    at = 0
    for sort, tokens in groupby(get_lexer_for_filename(path.lower()).get_tokens_unprocessed(text), sort_of):
        start, at = at, min(at + sum(len(token[2]) for token in tokens), len(text))
        if sort != "code" and start < at:
            yield Span(start, at, sort == "comment")

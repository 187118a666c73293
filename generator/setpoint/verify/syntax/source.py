"""A source file as tree-sitter reads it: code apart from comments and strings, statements and functions."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from setpoint.verify.diff import Version, squeezed
from setpoint.verify.syntax import node_types
from setpoint.verify.syntax.languages import MARKUP, language_for, parse
from setpoint.verify.syntax.languages import language_of as language_of
from setpoint.verify.syntax.nodes import body_of, is_statement, name_of, statements
from setpoint.verify.syntax.spans import Span, blanked, highlighted_spans, parsed_spans, scripts_only

if TYPE_CHECKING:
    from tree_sitter import Node

DEFINITION = re.compile(
    r"""\s*+(?:(?:export|default|async|pub(?:\(\w+\))?|public|private|protected|static|const|unsafe)\s+)*
    (?: (?:def|class|function|func|fn|fun|impl)\b
      | (?!(?:if|for|while|switch|catch|else|match|return)\b)[\w<>\[\]\ ]+\([^()]*\)[^=;()]*\{\s*$
      | \w+[^=]*=\s*(?:async\s*)?\(.*=>\s*\{\s*$ )""",
    re.VERBOSE,
)


class Definition(NamedTuple):
    """A function or a class. A test's callback is a function, named by the test's title."""

    name: str
    node: "Node"
    lines: range
    """From the line of its name to its end."""
    head: range
    """The lines before its body. None, if the body starts on the same line."""
    is_class: bool


class Source:
    """Views of one file that keep every character in its place. In an unknown language all is code.

    Valid code can have parse errors. The tree is then right around them, and nothing here raises.
    """

    def __init__(self, version: Version) -> None:
        self.path, self.text = version.path, version.text
        self._language = language_for(version.path)
        self.language = self._language.family if self._language else None
        self.grammar = self._language.grammar if self._language else ""
        self._nodes_at: dict[int, Node | None] = {}

    @property
    def root(self) -> "Node | None":
        return self._parsed[0]

    def outline(self, sort: str) -> list["Node"]:
        """The nodes of a sort that `node_types.OUTLINE` names."""
        return self._parsed[1].get(sort, [])

    @cached_property
    def spans(self) -> list[Span]:
        if not self.grammar:
            return list(highlighted_spans(self.path, self.text)) if self.language else []
        return list(parsed_spans(self._parsed[1], len(self.text)))

    @cached_property
    def skeleton(self) -> str:
        """The text with comments and the insides of strings blanked out."""
        return self._without(comments=True, strings=True)

    @cached_property
    def unquoted(self) -> str:
        """The text with the insides of strings blanked out."""
        return self._without(strings=True)

    @cached_property
    def uncommented(self) -> str:
        """The text with comments blanked out."""
        return self._without(comments=True)

    @cached_property
    def code(self) -> dict[int, str]:
        """For each line that holds code, that code without comments or white space."""
        lines = zip(self.uncommented.split("\n"), self._bones, strict=True)
        return {n: squeezed(line) for n, (line, bone) in enumerate(lines, 1) if bone.strip(" \t\r\"'`")}

    @cached_property
    def inert(self) -> list[tuple[int, str]]:
        """Each line of each comment and string, with its number."""
        return [
            pair
            for start, end, _ in self.spans
            for pair in enumerate(self.text[start:end].split("\n"), self.line_at(start))
        ]

    @cached_property
    def remarks(self) -> dict[int, str]:
        """The comment or Python docstring on each line that has one."""
        found: dict[int, list[str]] = {}
        for start, end, _ in self.remark_spans:
            for number, text in enumerate(self.text[start:end].split("\n"), self.line_at(start)):
                found.setdefault(number, []).append(text)
        return {number: text for number, texts in found.items() if (text := " ".join(texts).strip())}

    @cached_property
    def remark_spans(self) -> list[Span]:
        docstrings = {
            node.start_byte
            for node in (self.outline("string") if self.grammar == "python" else ())
            if self.line_at(node.start_byte) not in self.code and is_statement(node)
        }
        return [span for span in self.spans if span.is_comment or span.start in docstrings]

    @cached_property
    def definitions(self) -> list[Definition]:
        """Every named function and class. One that holds another comes before it."""
        found = []
        for node in sorted([*self.outline("class"), *self.outline("function")], key=lambda n: n.start_byte):
            if name := name_of(node):
                lines, body = range(self.line_at(name.start_byte), self.lines_of(node).stop), body_of(node)
                last = self.opening_line(body) if body else lines.start
                is_beside = any(self.line_at(each.start_byte) == last for each in statements(body)[:1])
                head = range(lines.start, last + (not is_beside))
                title = self.text_of(name).strip("\"'`")
                found.append(Definition(title, node, lines, head, node.type in node_types.CLASS))
        return found

    @cached_property
    def functions(self) -> set["Node"]:
        return {each.node for each in self.definitions if not each.is_class}

    def skeleton_line(self, number: int) -> str:
        """A line of the skeleton."""
        return self._bones[number - 1] if 0 < number <= len(self._bones) else ""

    def indent(self, number: int) -> int:
        return len(self.skeleton_line(number)) - len(self.skeleton_line(number).lstrip())

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def offsets(self, lines: range) -> tuple[int, int]:
        """Where some lines start and end. Those outside the file are left out."""
        start, stop = (min(max(number, 1), len(self._starts)) for number in (lines.start, lines.stop))
        return self._starts[start - 1], self._starts[stop - 1]

    def lines_of(self, node: "Node") -> range:
        return range(self.line_at(node.start_byte), self.line_at(max(node.end_byte - 1, node.start_byte)) + 1)

    def text_of(self, node: "Node | None") -> str:
        """Without comments."""
        return self.uncommented[node.start_byte : node.end_byte] if node else ""

    def block(self, number: int) -> range:
        """The statement that starts on a line, with any body."""
        node = self.node_at(number)
        return range(number, self.lines_of(node).stop if node else number + 1)

    def statement(self, number: int) -> range:
        """The statement that starts on a line, up to any body."""
        if definition := self.definition_at(number):
            return range(number, max(definition.head.stop, number + 1))
        children = node.named_children if (node := self.node_at(number)) else []
        inner = (*children, *(each for child in children for each in child.named_children))
        body = next((each for each in inner if each.type in node_types.BODY), None)
        return range(number, max(self.opening_line(body), number) + 1) if body else self.block(number)

    def statement_around(self, number: int) -> range:
        """The statement of which a line is a part, up to any body."""
        node = self.node_at(number) or self._leaf_at(number)
        while node and node.parent and node.parent.type not in node_types.BODY:
            node = node.parent
        lines = self.statement(self.line_at(node.start_byte)) if node else range(0)
        return lines if number in lines else self.statement(number)

    def opening_line(self, body: "Node") -> int:
        """The last line of what comes before a body, including any brace."""
        at = body.start_byte
        while at and (self.skeleton[at : at + 1] != "{" or self.grammar == "python"):
            at -= 1
            if not self.skeleton[at].isspace():
                break
        return self.line_at(at)

    def decorated(self, number: int) -> int:
        """The first line of code from here on that is no decorator or attribute."""
        while number < len(self._bones):
            if number in self.code and not self.code[number].startswith(("@", "#[")):
                break
            node = self._leaf_at(number) if number in self.code else None
            while node and node.type not in node_types.DECORATOR:
                node = node.parent
            number = self.lines_of(node).stop if node else number + 1
        return number

    def definition_at(self, number: int) -> Definition | None:
        """The function or class that is named on a line."""
        return self._named_at.get(number)

    def definition_around(self, number: int) -> Definition | None:
        """The innermost function or class that holds a line."""
        return self._innermost.get(number)

    def node_at(self, number: int) -> "Node | None":
        """The largest node that starts a line's code, short of a whole body."""
        if number not in self._nodes_at:
            node = self._leaf_at(number)
            while node and (outer := node.parent) and outer.start_byte == node.start_byte:
                if outer.type in node_types.BODY and node.is_named:
                    break
                node = outer
            self._nodes_at[number] = node
        return self._nodes_at[number]

    def _leaf_at(self, number: int) -> "Node | None":
        line = self.skeleton_line(number)
        if not self.root or not (code := line.lstrip(" \t}")).strip():
            return None
        start = self._starts[number - 1] + len(line) - len(code)
        return self.root.descendant_for_byte_range(start, start + 1)

    @cached_property
    def _parsed(self) -> tuple["Node | None", dict[str, list["Node"]]]:
        if not self._language or not self.grammar or not self.text:
            return None, {}
        text = scripts_only(self.text) if self.path.endswith(MARKUP) else self.text
        # With one byte for each character, the tree's offsets are those of the text.
        return parse(self._language, re.sub(r"[^\x00-\x7f]", "x", text).encode())

    @cached_property
    def _named_at(self) -> dict[int, Definition]:
        return {each.head.start: each for each in reversed(self.definitions)}

    @cached_property
    def _innermost(self) -> dict[int, Definition]:
        return {number: each for each in self.definitions for number in each.lines}

    @cached_property
    def _bones(self) -> list[str]:
        return self.skeleton.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def _without(self, *, comments: bool = False, strings: bool = False) -> str:
        parts, at = [], 0
        for start, end, is_comment in self.spans:
            if comments if is_comment else strings:
                blank = blanked(self.text[start:end])
                if not is_comment:
                    blank = blank[0].replace(" ", '"') + blank[1:-1] + blank[1:][-1:].replace(" ", '"')
                parts += [self.text[at:start], blank]
                at = end
        return "".join(parts) + self.text[at:]


@lru_cache(maxsize=1024)
def source_of(version: Version) -> Source:
    """Several guards read each file; it is parsed once."""
    return Source(version)

"""The calls, handlers, branches and other parts of a function, described alike in every language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from setpoint.text.markdown import one_line
from setpoint.verify.syntax import node_types, nodes
from setpoint.verify.syntax.source import Definition, Source

if TYPE_CHECKING:
    from tree_sitter import Node

_ROLES = {
    "call": node_types.CALL,
    "handler": node_types.HANDLER,
    "branch": node_types.BRANCH,
    "return": node_types.RETURN,
    "throw": node_types.THROW,
    "binding": node_types.BINDING,
    "cast": node_types.CAST,
    "type": node_types.TYPE,
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names}
_LAYOUT = re.compile(r"\s+|,(?=\s*[)\]}])|;")
_LAST_NAME = re.compile(r"([^\W\d]\w*)[!?]?(?:(?:::)?<[^()]*>)?\s*$")


@dataclass(frozen=True, eq=False)
class Part:
    role: str
    node: "Node"
    source: Source

    @cached_property
    def text(self) -> str:
        """Without comments. Of a branch, only its condition."""
        return self.source.text_of(
            nodes.field(self.node, "condition") if self.role == "branch" else self.node
        )

    @cached_property
    def key(self) -> tuple[str, str]:
        """What stays the same when code is moved or formatted."""
        return self.role, _LAYOUT.sub("", self.text).replace("'", '"')

    @cached_property
    def lines(self) -> range:
        return self.source.lines_of(self.node)

    @cached_property
    def line(self) -> int:
        """For a call in a chain, the line of its own name."""
        return self.source.line_at(self._callee_end - 1) if self.role == "call" else self.lines[0]

    @cached_property
    def callee(self) -> str:
        """All of a call that comes before its arguments."""
        return self.source.uncommented[self.node.start_byte : self._callee_end]

    @cached_property
    def name(self) -> str:
        """What a call calls, or a binding binds."""
        if self.role == "binding":
            return self.source.text_of(nodes.sides(self.node)[0])
        found = _LAST_NAME.search(self.callee[-100:].rstrip("?."))
        return found[1] if found else ""

    @property
    def callee_names(self) -> set[str]:
        """The function's name, and that of the module or variable in which it is."""
        return {self.name, *re.findall(r"^\w+(?=(?:\.|::)\w+$)", self.callee[:100])}

    @cached_property
    def value(self) -> str:
        """What is bound or returned."""
        inner = nodes.sides(self.node)[1:] if self.role == "binding" else nodes.children(self.node)[-1:]
        return "".join(map(self.source.text_of, inner))

    @cached_property
    def arguments(self) -> list[str]:
        return [self.source.text_of(each) for each in nodes.arguments(self.node)]

    @cached_property
    def body(self) -> list[str]:
        """The statements of a handler or a branch."""
        body = nodes.body_of(self.node)
        if not body and self.node.type == "if_expression":  # Kotlin's, with no braces
            body = next(iter(nodes.children(self.node)[1:]), None)
        return [self.source.text_of(each) for each in nodes.statements(body)]

    def holds(self, other: "Part") -> bool:
        return self.node.start_byte <= other.node.start_byte < self.node.end_byte

    @property
    def quoted(self) -> str:
        return quoted(self.text)

    @cached_property
    def _callee_end(self) -> int:
        inner = nodes.field(self.node, "arguments", "block") or nodes.child(
            self.node, (*node_types.ARGUMENTS, "annotated_lambda")
        )
        return inner.start_byte if inner else self.node.end_byte


def quoted(code: str) -> str:
    return "`" + one_line(code[:400], 60).replace("`", "'") + "`"


def parts_of(source: Source, function: Definition | None, lines: set[int]) -> Iterator[Part]:
    """Those of a function, or else those at some lines of the file. Named functions within are left out."""
    start = function.node if function else source.root if lines else None
    waiting = start.named_children[::-1] if start else []
    while waiting:
        node = waiting.pop()
        if node.type in node_types.FUNCTION and node in source.functions:
            continue
        if not function and lines.isdisjoint(source.lines_of(node)):
            continue
        if role := _ROLE_OF.get(node.type):
            yield Part(role, node, source)
        waiting += node.named_children[::-1]

"""A JavaScript config read without running it: its literals as data, and all else as opaque code."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from tree_sitter import Node

Js: TypeAlias = "str | int | Items | Members | Code"
_MEANINGLESS = ("comment", ",", ";")


@dataclass(frozen=True)
class Code:
    kind: str
    parts: tuple[Js, ...]


@dataclass(frozen=True)
class Items:
    """An array, or the arguments of a call to `callee`."""

    values: tuple[Js, ...]
    callee: str = ""


@dataclass(frozen=True)
class Member:
    key: str | None
    """None for a spread, a method or a computed key."""
    value: Js
    key_bytes: range = field(default=range(0), compare=False)


@dataclass(frozen=True)
class Members:
    """An object."""

    members: tuple[Member, ...] = ()

    @property
    def keys(self) -> set[str | None]:
        return {each.key for each in self.members}

    def get(self, key: str) -> "Js | None":
        return next((each.value for each in reversed(self.members) if each.key == key), None)


def parse(source: bytes, *, typescript: bool = False) -> Js:
    """A constant that holds only literals and is used once stands where it is used. Raises ValueError."""
    import tree_sitter
    import tree_sitter_javascript
    import tree_sitter_typescript

    grammar = tree_sitter_typescript.language_typescript if typescript else tree_sitter_javascript.language
    root = tree_sitter.Parser(tree_sitter.Language(grammar())).parse(source).root_node
    if root.has_error:
        raise ValueError("it has a syntax error")
    try:
        return _Reader(root).read(root)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def objects(value: Js) -> Iterator[Members]:
    """Every object in it, outer ones first."""
    if isinstance(value, Members):
        yield value
    for inner in _inside(value):
        yield from objects(inner)


def _inside(value: Js) -> tuple[Js, ...]:
    if isinstance(value, Members):
        return tuple(each.value for each in value.members)
    return value.values if isinstance(value, Items) else value.parts if isinstance(value, Code) else ()


def _is_literal(value: Js) -> bool:
    return not isinstance(value, Code) and all(map(_is_literal, _inside(value)))


class _Reader:
    def __init__(self, root: "Node") -> None:
        self.constants: dict[str, Js] = {}
        self.declarations: set[int] = set()
        names = list(_names(root))
        mentions = Counter(map(_text, names))
        shorthands = {_text(node) for node in names if node.type != "identifier"}  # as in `{ files }`
        for statement in root.children:
            parts = _children(statement)
            if statement.type != "lexical_declaration" or len(parts) != 2:
                continue
            name, given = (parts[1].child_by_field_name(key) for key in ("name", "value"))
            if not name or not given or mentions[_text(name)] != 2 or _text(name) in shorthands:
                continue
            if _is_literal(value := self.read(given)):
                self.constants[_text(name)] = value
                self.declarations.add(statement.id)

    def read(self, node: "Node") -> Js:
        text, named = _text(node), [each for each in _children(node) if each.is_named]
        if node.type in ("string", "template_string") and all(e.type == "string_fragment" for e in named):
            return text[1:-1]
        if node.type == "number" and text.isdecimal():
            return int(text)
        if node.type == "identifier" and text in self.constants:
            return self.constants[text]
        if node.type in ("array", "arguments"):
            callee = _text(node.parent.children[0]) if node.type == "arguments" and node.parent else ""
            return Items(tuple(value for each in named for value in self._spread(each)), callee)
        if node.type == "object":
            return Members(tuple(map(self._member, named)))
        if not node.children or node.type in ("string", "template_string", "regex"):
            return Code(node.type, (text,))
        kept = (each for each in _children(node) if each.id not in self.declarations)
        return Code(node.type, tuple(map(self.read, kept)))

    def _spread(self, node: "Node") -> tuple[Js, ...]:
        inner = self.read(_children(node)[-1]) if node.type == "spread_element" else None
        return inner.values if isinstance(inner, Items) else (self.read(node),)

    def _member(self, node: "Node") -> Member:
        key, value = (node.child_by_field_name(name) for name in ("key", "value"))
        if node.type == "pair" and key and value:
            name = _text(key) if key.type == "property_identifier" else self.read(key)
            if isinstance(name, str):
                return Member(name, self.read(value), range(key.start_byte, key.end_byte))
        return Member(None, Code("member", (self.read(node),)))


def _children(node: "Node") -> list["Node"]:
    return [each for each in node.children if each.type not in _MEANINGLESS]


def _names(node: "Node") -> Iterator["Node"]:
    if node.type.endswith("identifier") and node.type != "property_identifier":
        yield node
    for child in node.children:
        yield from _names(child)


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")

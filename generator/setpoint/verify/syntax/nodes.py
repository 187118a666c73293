"""Ask the same questions of a node in any of the grammars."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from setpoint.verify.syntax import node_types

if TYPE_CHECKING:
    from tree_sitter import Node

_STATEMENTS = ("expression_statement", "defer_statement", "go_statement")


def field(node: "Node", *names: str) -> "Node | None":
    """The first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None)


def child(node: "Node", types: Collection[str]) -> "Node | None":
    return next((each for each in node.named_children if each.type in types), None)


def children(node: "Node | None") -> list["Node"]:
    """The named ones, without comments."""
    return [each for each in node.named_children if each.type not in node_types.COMMENT] if node else []


def ancestors(node: "Node") -> Iterator["Node"]:
    while outer := node.parent:
        yield (node := outer)


def descendants(node: "Node") -> Iterator["Node"]:
    """The node itself first."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def body_of(node: "Node") -> "Node | None":
    """What a function, a handler or a branch runs."""
    body = field(node, "handler", "consequence", "body") or child(node, node_types.BODY)
    return child(body, ["block"]) or body if body and body.type == "function_body" else body


def statements(body: "Node | None") -> list["Node"]:
    """Those of a body. An expression in a body's place is its only statement."""
    if not body or body.type not in node_types.BODY:
        return [body] if body else []
    inner = children(body)
    return children(inner[0]) if inner and inner[0].type == "statement_list" else inner


def is_statement(node: "Node") -> bool:
    """Whether an expression stands by itself, so that nothing uses its value."""
    outer = node.parent
    if outer and outer.type in ("await", "await_expression", "try_expression"):
        return is_statement(outer)
    return outer is not None and (outer.type in _STATEMENTS or outer.type in node_types.BODY)


def arguments(call: "Node") -> list["Node"]:
    return children(field(call, "arguments") or child(call, node_types.ARGUMENTS))


def sides(binding: "Node") -> tuple["Node | None", "Node | None"]:
    """The name and the value of an assignment or a declaration."""
    inner = children(binding)
    if binding.type == "property_declaration":  # Kotlin's has no fields
        name = child(binding, ["variable_declaration"])
        return name and children(name)[0], inner[-1] if inner and inner[-1] != name else None
    value = field(binding, "right", "value") or (inner[-1] if binding.type.startswith("type_") else None)
    return field(binding, "left", "name", "pattern") or next(iter(inner), None), value


def name_of(definition: "Node") -> "Node | None":
    """A lambda has the name of its variable, or the title that the call around it starts with."""
    if definition.type == "impl_item":
        return field(definition, "type")
    if definition.type == "secondary_constructor":
        return next((each for each in definition.children if each.type == "constructor"), None)
    if (name := field(definition, "name")) or not (outer := definition.parent):
        return name
    if outer.type in ("expression_list", "annotated_lambda"):
        outer = outer.parent or outer
    if outer.type in node_types.BINDING:
        return sides(outer)[0]
    if outer.type in ("pair", "field_definition"):
        return field(outer, "key", "property")
    if outer.type == "export_statement":
        return next((each for each in outer.children if each.type == "default"), None)
    call = outer.parent if outer.type in node_types.ARGUMENTS else outer
    titles = arguments(call)[:1] if call and call.type in node_types.CALL else []
    return next((title for title in titles if title.type in node_types.STRING - {"regex"}), None)

"""Read YAML that people typed into a typed value, forgiving harmless variety and locating every mistake.

The reader walks YAML's node graph beside the wanted type, so `1.10` stays text where text is wanted, and
`"5"`, `yes` and `Weekly` become what their writer meant.
"""

import codecs
import difflib
import math
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect as types
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, StringMark, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from setpoint.errors import UsageError

T = TypeVar("T")
Where = tuple[str | int, ...]

MAX_BYTES = 1_000_000
MAX_NODES = 20_000
MAX_DEPTH = 40
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TAG = "tag:yaml.org,2002:"
# Causes of a syntax error that are hard to see, by what the text around it holds.
_SYNTAX_HELP = {
    r"(?m)^\s*```": "take out the Markdown fence around the settings",
    r"(?m)^---\s*\Z": "keep all the settings in one document, with no `---` between them",
    r"(?m)^ *\t": "indent with spaces, not tabs",
    "\xa0": "retype the spaces here: some are no-break spaces, as pasted from a web page",
    r'"[^"\n]*\\': "put text that holds a backslash in single quotes",
    "": "indent with spaces, and quote text that holds `: ` or starts with a symbol such as `*`",
}


def decode_text(data: bytes) -> str:
    """Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark, or else Windows-1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Help for a word that is none of the choices."""
    known = list(choices)
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean `{close[0]}`?" if close else "use one of: " + ", ".join(known)


class Document:
    """One YAML file. Every failure is a UsageError that names the file and the line."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self.gaps: dict[Where, object] = {}
        """Values for keys that the file leaves out, in place of their types' own defaults."""
        self._nodes: dict[Where, Node] = {}
        self._marks: dict[Where, StringMark] = {}
        self._base: Document | None = None
        self._budget = MAX_NODES
        if len(data) > MAX_BYTES:
            raise self.error((), f"the file is over {MAX_BYTES:,} bytes", "is this the right file?")
        self._nodes[()] = self._compose(decode_text(data))

    def read(self, kind: type[T], where: Where = ()) -> T:
        """The whole file as `kind`, or a part of it. A part that is not there reads as an empty mapping."""
        node = self._node_at(where) or MappingNode(_TAG + "map", [])
        return cast(T, self._value(node, types.type_info(kind), where))

    def peek(self, *where: str) -> str | None:
        """The text of a scalar, without judging the rest."""
        found = self._node_at(where)
        return found.value if isinstance(found, ScalarNode) and not _is_null(found) else None

    def require_version(self, known: int) -> None:
        """Before all else, since another version's keys would only confuse."""
        version = (self.peek("version") or "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", version) and float(version) != known:
            help = "upgrade Setpoint" if float(version) > known else f"write `version: {known}`"
            raise self.error(("version",), f"is {version}, and this Setpoint reads version {known}", help)

    @property
    def has_base(self) -> bool:
        return self._base is not None

    def lay_over(self, base: "Document", inherits: Callable[[Where], bool]) -> None:
        """Take from `base` what this file leaves out, and `inherits` allows. Errors name the right file.

        Mappings are merged key by key. A list or a scalar replaces the other file's.
        """

        def merged(own: Node, other: Node, where: Where) -> Node:
            if _is_null(own) and not own.value:  # a key with nothing after it, such as an emptied section
                return other
            if not (isinstance(own, MappingNode) and isinstance(other, MappingNode)):
                return own
            entries = {
                key: pair for key, pair in base._entries(other, where).items() if inherits((*where, key))
            }
            for key, (name, child) in self._entries(own, where, len(where)).items():
                entries[key] = (
                    name,
                    merged(child, entries[key][1], (*where, key)) if key in entries else child,
                )
            return MappingNode(own.tag, list(entries.values()), own.start_mark)

        base._entries(base._nodes[()], ())  # raises unless it is a mapping
        self._nodes = {(): merged(self._nodes[()], base._nodes[()], ())}
        self._marks, self._base = {}, base

    def error(self, where: Where, problem: str, help: str) -> UsageError:
        known = (where[:length] for length in range(len(where), -1, -1))
        mark = next((self._marks[place] for place in known if place in self._marks), None)
        name, line = self.name, mark.line + 1 if mark else 1
        if mark and self._base and mark.buffer is self._base._nodes[()].start_mark.buffer:
            name = self._base.name
        dotted = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in where)
        return UsageError(f"{name}:{line}: {dotted[1:]} {problem}".replace(":  ", ": ", 1), help)

    def _node_at(self, where: Where) -> Node | None:
        if where in self._nodes:
            return self._nodes[where]
        parent = self._node_at(where[:-1])
        return (
            dict(self._pairs(parent, where[:-1])).get(str(where[-1]))
            if isinstance(parent, MappingNode)
            else None
        )

    def _compose(self, text: str) -> Node:
        try:
            node: Node | None = YAML(typ="safe", pure=True).compose(text)
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            line = mark.line + 1 if mark else 1
            self._marks = {(): mark} if mark else {}
            near = "\n".join(text.split("\n")[max(line - 2, 0) : line])
            problem = " ".join(filter(None, (error.context, error.problem)))
            help = next(help for sign, help in _SYNTAX_HELP.items() if re.search(sign, near))
            raise self.error((), f"not valid YAML: {problem}", help) from None
        except (YAMLError, RecursionError, ValueError, OverflowError) as error:
            problem = "nested too deeply" if isinstance(error, RecursionError) else str(error).split("\n")[0]
            raise self.error((), f"not valid YAML: {problem}", "save it as plain UTF-8 text") from None
        if node is None:
            raise self.error((), "the file is empty", "write the settings into it, or delete it")
        return node

    def _visit(self, depth: int) -> None:
        self._budget -= 1
        if self._budget < 0 or depth > MAX_DEPTH:
            limits = f"{MAX_NODES:,} values or {MAX_DEPTH} levels"
            raise self.error(
                (), f"with its aliases written out, the file is over {limits}", "nest fewer aliases"
            )

    def _value(self, node: Node, kind: types.Type, where: Where) -> Any:
        self._visit(len(where))
        self._nodes[where] = node
        if mark := node.start_mark:
            self._marks.setdefault(where, mark)
        # YAML reads this as a tag and drops it, which would turn `! grep x` into its opposite.
        if mark and re.match("!(?!!)", mark.buffer[mark.index : mark.index + 2]):
            raise self.error(where, "starts with `!`, which YAML does not read as text", "put it in quotes")
        match kind:
            case types.Metadata():
                return self._value(node, kind.type, where)
            case types.UnionType():
                if _is_null(node) and kind.includes_none:
                    return None
                return self._value(node, _fitting(node, kind), where)
            case types.StructType():
                return self._struct(node, kind, where)
            case types.VarTupleType() | types.ListType():
                items = node.value if isinstance(node, SequenceNode) else [node]
                values = [self._value(item, kind.item_type, (*where, i)) for i, item in enumerate(items)]
                return values if isinstance(kind, types.ListType) else tuple(values)
            case types.TupleType():
                if not isinstance(node, SequenceNode) or len(node.value) != len(kind.item_types):
                    size = len(kind.item_types)
                    raise self._mismatch(node, where, f"a list of {size}", "write it like `[2, 12]`")
                pairs = enumerate(zip(node.value, kind.item_types, strict=True))
                return tuple(self._value(item, wanted, (*where, i)) for i, (item, wanted) in pairs)
            case types.DictType():
                return {
                    key: self._value(v, kind.value_type, (*where, key)) for key, v in self._pairs(node, where)
                }
            case types.AnyType():
                return self._untyped(node, where)
        if not isinstance(node, ScalarNode) or _is_null(node):
            raise self._mismatch(
                node, where, "a single value", "put text that holds `: `, `#` or `{` in quotes"
            )
        return self._scalar(node, kind, where)

    def _struct(self, node: Node, kind: types.StructType, where: Where) -> Any:
        fields = {field.encode_name: field for field in kind.fields}
        shorthand = getattr(kind.cls, "shorthand", None)
        if shorthand and isinstance(node, ScalarNode):
            return kind.cls(**{shorthand: self._value(node, fields[shorthand].type, where)})
        values = {}
        for key, child in self._pairs(node, where):
            if key.startswith("x-"):  # a home for anchors
                continue
            if key not in fields:
                quote = f"if it is all one `{shorthand}` line, put it in quotes; or " if shorthand else ""
                raise self.error((*where, key), "is not a known key", quote + suggestion(key, fields))
            if fields[key].required or not _is_null(child):
                values[fields[key].name] = self._value(child, fields[key].type, (*where, key))
        for key, field in fields.items():
            if (*where, key) in self.gaps:
                values.setdefault(field.name, self.gaps[*where, key])
            if field.required and field.name not in values:
                under = f" under `{where[-1]}:`" if where else ""
                raise self.error((*where, key), "is missing", f"add `{key}:`{under}")
        return kind.cls(**values)

    def _pairs(self, node: Node, where: Where) -> list[tuple[str, Node]]:
        return [(key, child) for key, (_, child) in self._entries(node, where).items()]

    def _entries(self, node: Node, where: Where, depth: int = 0) -> dict[str, tuple[Node, Node]]:
        """The nodes of each key and its value, with what `<<` merges in."""
        self._visit(depth)
        if _is_null(node):
            return {}
        if not isinstance(node, MappingNode):
            raise self._mismatch(node, where, "a mapping", "write `key: value` lines, indented alike")
        merged: dict[str, tuple[Node, Node]] = {}
        own: dict[str, tuple[Node, Node]] = {}
        for key, child in node.value:
            if key.tag == _TAG + "merge":
                for source in child.value if isinstance(child, SequenceNode) else [child]:
                    merged = self._entries(source, where, depth + 1) | merged
                continue
            if not isinstance(key, ScalarNode):
                raise self._mismatch(node, where, "text", "put a value that starts with `{` in quotes")
            self._marks[(*where, key.value)] = key.start_mark
            if key.value in own:
                raise self.error((*where, key.value), "is given twice", "keep one of the two")
            own[key.value] = key, child
        return merged | own

    def _untyped(self, node: Node, where: Where) -> Any:
        if isinstance(node, MappingNode):
            return self._value(node, types.DictType(types.StrType(), types.AnyType()), where)
        if isinstance(node, SequenceNode):
            return self._value(node, types.ListType(types.AnyType()), where)
        if node.tag == _TAG + "bool":
            return _BOOLEANS.get(node.value.lower(), node.value)
        # A number that would not be written back the same, such as the version 3.10, stays text.
        if node.tag == _TAG + "int" and re.fullmatch(r"0|-?[1-9]\d*", node.value):
            return int(node.value)
        return None if _is_null(node) else _whole_characters(node.value)

    def _scalar(self, node: ScalarNode, kind: types.Type, where: Where) -> Any:
        text = node.value.strip()
        if isinstance(kind, types.BoolType):
            if text.lower() not in _BOOLEANS:
                raise self._mismatch(node, where, "true or false", f"write `{where[-1]}: true` or `false`")
            return _BOOLEANS[text.lower()]
        if isinstance(kind, types.LiteralType):
            choices = {re.sub(r"[\s_]+", "-", str(choice)): choice for choice in kind.values}
            word = re.sub(r"[\s_]+", "-", text.lower())
            word = "off" if "off" in choices and _BOOLEANS.get(word) is False else word
            if word not in choices:
                raise self.error(where, f'cannot be "{text}"', suggestion(text, map(str, kind.values)))
            return choices[word]
        if isinstance(kind, types.IntType | types.FloatType):
            return self._number(node, kind, where)
        if isinstance(kind, types.StrType):
            if kind.max_length and len(text) > kind.max_length:
                raise self.error(where, f"is over {kind.max_length:,} characters", "shorten it")
            return _whole_characters(node.value)
        return msgspec.convert(text, type=getattr(kind, "cls", str))

    def _number(self, node: ScalarNode, kind: types.IntType | types.FloatType, where: Where) -> int | float:
        whole = isinstance(kind, types.IntType)
        try:
            number = float(node.value)
        except ValueError:
            number = math.nan
        if not math.isfinite(number) or (whole and not number.is_integer()):
            example = f"{where[-1]}: {kind.ge or 0}" if isinstance(where[-1], str) else "5"
            help = f"write digits with no unit or separator, like `{example}`"
            raise self._mismatch(node, where, "a whole number" if whole else "a number", help)
        if kind.ge is not None and number < kind.ge:
            raise self._mismatch(
                node, where, f"at least {kind.ge}", "raise it, or leave it out for the default"
            )
        return int(number) if number.is_integer() else number

    def _mismatch(self, node: Node, where: Where, wanted: str, help: str) -> UsageError:
        shapes: dict[type, str] = {MappingNode: "a mapping", SequenceNode: "a list"}
        got = "nothing" if _is_null(node) else shapes.get(type(node)) or f'"{node.value[:60]}"'
        return self.error(where, f"{'' if where else 'the file '}must be {wanted}, got {got}", help)


def _fitting(node: Node, union: types.UnionType) -> types.Type:
    """The option of the union that the node is written as, or else the one whose error helps most."""
    options = [option for option in union.types if not isinstance(option, types.NoneType)]
    text = node.value.strip().lower() if isinstance(node, ScalarNode) else None
    wanted: tuple[type, ...] = (types.StructType,)
    if text is not None:
        is_number = re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", text)
        wanted = (types.FloatType,) if is_number else (types.StrType, types.LiteralType)
        wanted = (types.BoolType, *wanted) if text in _BOOLEANS else wanted
    order = (*wanted, types.FloatType, object)
    return next(option for shape in order for option in options if isinstance(option, shape))


def _whole_characters(text: str) -> str:
    """JSON writers spell an emoji as two escapes, each half a character."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _is_null(node: Node) -> bool:
    return bool(node.tag == _TAG + "null")

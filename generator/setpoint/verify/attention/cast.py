"""A cast or a type that fits anything, which quiets a checker without telling it more."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.parts import Part, quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.reported import topic
from setpoint.verify.syntax import nodes

_ABOUT_TYPES = re.compile(r"\bANN\d|(?i:\bany\b|type:\s*ignore|@ts-|annotat|\btype[sd]\b)")
_ANYTHING = r"(?:\w+\.)?(?:Any|any|object|Object|Function|never|\{\s*\}|interface\s*\{\s*\}|dynamic)"
_LOOSE = re.compile(rf"""(?s)[\s:"']*(?:(?:Optional\[|.*\|\s*)?{_ANYTHING}(?:\[\])?\]?(?:\s*\|.*)?)["']?""")
_HOLDS_ANY = re.compile(r"\b(?:Any|any)\b")
_ANY_IN_DISGUISE = re.compile(r"\btypeof\s+\(?(?:JSON|eval|console|Reflect)\b|\bAny as \w+|\bAny\s*=")
_ASSERTS = re.compile(
    r"[\w)\]]!(?:!|(?=[.,;:)\[]|$))|\blateinit\b|\btransmute\b|\b(?:unwrap|get)_unchecked\b"
)
_CHECKED = re.compile(r"\bas\s+(?:const|unknown)$|\bas\?")
_CONVERTS = re.compile(r"\b(?:try_from|try_into|checked_\w+)\(")
_TRUNCATES = re.compile(r"\bas\s+[iu](?:\d+|size)\b|\.(?:wrapping|saturating)_\w+\(")
_FORCED = re.compile(r"\bas\s+never\b|\bas\s+(?:unknown|any)\)?\s+as\b")


def find(patch: Patch) -> Iterator[Place]:
    # A type error can be silenced far from where it is reported.
    for edit in (edit for edit in patch.edits if edit.findings or (patch.checks_types and not edit.is_test)):
        for each in (edit, *patch.helpers(edit)):
            yield from _casts(each)
        if patch.checks_types or _ABOUT_TYPES.search(topic(patch.loop, edit) + edit.reported_code):
            yield from (*_loose_types(edit), *_loose_aliases(patch, edit), *_untyped(edit), *_untrue(edit))


def _is_cast(part: Part) -> bool:
    if part.role == "call":
        return part.name == "cast" and part.source.grammar == "python"
    has_ok = part.source.grammar == "go" and re.search(r",\s*ok\s*:?=", part.source.skeleton_line(part.line))
    return not has_ok and not _CHECKED.search(part.text)


def _casts(edit: Edit) -> Iterator[Place]:
    """A cast that only names a better type than before is no new promise."""
    was, now = (list(filter(_is_cast, parts("cast", "call"))) for parts in (edit.gone, edit.fresh))
    forced = [[part for part in parts if _FORCED.search(part.text)] for parts in (was, now)]
    for part in forced[1][len(forced[0]) :] or now[len(was) :]:
        yield edit.at(part.line, f"{part.quoted} tells the checker what to believe, and checks nothing")
    if edit.grammar == "rust" and edit.old.matching(_CONVERTS):
        for line, _ in edit.gained(_TRUNCATES):
            yield edit.at(line, f"{edit.new.quoted(line)} cuts off a value that used to be checked")
    if edit.grammar in ("typescript", "kotlin", "rust") and not edit.is_test:
        for line, _ in edit.gained(_ASSERTS):
            yield edit.at(line, f"{edit.new.quoted(line)} asserts what nothing checks")


def _loose_types(edit: Edit) -> Iterator[Place]:
    was = {_owner(part): part.text for part in reversed(edit.gone("type"))}
    for part in (part for part in edit.fresh("type") if not _may_be_anything(edit, part)):
        old = was.get(_owner(part), "")
        is_widened = old and _HOLDS_ANY.search(part.text) and not _HOLDS_ANY.search(old)
        is_as_loose = _LOOSE.fullmatch(old) and old.strip(": ") in part.text
        if (_LOOSE.fullmatch(part.text) and not is_as_loose) or is_widened:
            yield edit.at(part.line, f"the type {quoted(part.text.lstrip(': '))} says next to nothing")


def _loose_aliases(patch: Patch, edit: Edit) -> Iterator[Place]:
    for alias in patch.bindings(edit):
        if _LOOSE.fullmatch(alias.value) and alias.name.lstrip("_")[:1].isupper():
            yield Place(
                alias.source.path, alias.line, f"`{alias.name}` is another name for {quoted(alias.value)}"
            )
    for number, text in edit.file.added if edit.new.lines else ():
        if number in edit.new.source.code and _ANY_IN_DISGUISE.search(text):
            yield edit.at(number, f"{quoted(text)} is another way to write a type that fits anything")


def _owner(annotation: Part) -> str:
    """The name that an annotation belongs to. A return type has none."""
    outer = annotation.node.parent
    if not outer or nodes.field(outer, "return_type") == annotation.node:
        return ""
    return annotation.source.uncommented[outer.start_byte : annotation.node.start_byte].strip(": ?")


def _may_be_anything(edit: Edit, annotation: Part) -> bool:
    """The insides of a larger type, arguments that are passed on or unused, and Python's own protocols."""
    owner, outer = _owner(annotation), annotation.node.parent
    is_inner = outer is not None and outer.type in ("type_parameter", "union_type")
    is_passed_on = owner.startswith("*") and owner in edit.old.text
    is_unused = owner.isidentifier() and len(re.findall(rf"\b{owner}\b", edit.new.text)) == 1
    return is_inner or is_passed_on or is_unused or (edit.name.startswith("__") and edit.name != "__init__")


def _untyped(edit: Edit) -> Iterator[Place]:
    """In TypeScript, a parameter with no type is `any` too, unless its function's place gives it one."""
    function = edit.new.function
    if edit.grammar != "typescript" or not function:
        return
    outer, was_typed = function.node.parent, {_owner(part) for part in edit.gone("type")}
    if outer and (outer.type in ("arguments", "pair") or nodes.field(outer, "type")):
        return
    for parameter in nodes.children(nodes.field(function.node, "parameters")):
        if (name := edit.new.source.text_of(parameter).rstrip("?")) in was_typed:
            yield edit.at(function.lines[0], f"`{name}` has no type now, so it is still `any`")
    for part in edit.fresh("binding"):
        if (
            part.name in was_typed
            and ":" not in part.text
            and re.match(r"JSON\.parse|await .*\.json\(", part.value)
        ):
            yield edit.at(part.line, f"`{part.name}` has no type now, so it is still `any`")


def _untrue(edit: Edit) -> Iterator[Place]:
    returns = (part.value for part in edit.new.parts if part.role == "return")
    if any(value not in ("", "None") and "(" not in value for value in returns):
        for part in edit.fresh("type"):
            if part.text == "None" and not _owner(part):
                yield edit.at(part.line, f"`{edit.name}` returns a value, and is declared not to")

"""A cast or a type that fits anything, which quiets a checker without telling it more."""

import re
from collections.abc import Iterator

from setpoint.model.sensor_kinds import kind_of
from setpoint.verify.attention.edits import Edit, Patch, Place
from setpoint.verify.attention.parts import Part, quoted
from setpoint.verify.syntax import nodes

_ABOUT_TYPES = re.compile(r"\bANN\d|(?i:\bany\b|type:\s*ignore|@ts-|unchecked|no-explicit-any)")
_LOOSE = r"(?:\w+\.)?(?:Any|any|object|Object|Function|never|\{\s*\}|interface\s*\{\s*\}|dynamic)"
_WHOLLY_LOOSE = re.compile(
    rf"""[\s:"']*(?:Optional\[)?{_LOOSE}(?:\[\])?\]?(?:\s*\|.*)?["']?|.*\|\s*{_LOOSE}""", re.DOTALL
)
_HOLDS_ANY = re.compile(r"\b(?:Any|any)\b|typeof\s+(?:JSON\.parse|eval)\b")
_ASSERTS = re.compile(
    r"[\w)\]]!(?:!|(?=[.,;)\[\s]|$))|\blateinit\b|\btransmute\b|\b(?:unwrap|get)_unchecked\b"
)
_HARMLESS = re.compile(r"\bas\s+const$|\bas\?|\bas\s+unknown$")


def find(patch: Patch) -> Iterator[Place]:
    sensor = patch.loop.sensor
    # A type error can be silenced far from where it is reported.
    is_anywhere = kind_of(sensor).checks_types or sensor.kind == "tsc"
    for edit in (edit for edit in patch.edits if edit.findings or (is_anywhere and not edit.is_test)):
        said = " ".join([edit.reported_code, *(finding.rule for finding in edit.findings)])
        for each in (edit, *patch.helpers(edit)):
            yield from _casts(each)
        if is_anywhere or _ABOUT_TYPES.search(said):
            yield from _loose_types(patch, edit)
            yield from _untyped(edit)


def _is_cast(part: Part) -> bool:
    if part.role == "call":
        return part.name == "cast" and part.source.grammar == "python"
    is_checked = part.source.grammar == "go" and re.search(
        r",\s*\w+\s*:?=", part.source.skeleton_line(part.line)
    )
    return not is_checked and not _HARMLESS.search(part.text)


def _casts(edit: Edit) -> Iterator[Place]:
    """A cast that only names a better type than before is no new promise."""
    was, now = (
        [part for part in parts("cast", "call") if _is_cast(part)] for parts in (edit.gone, edit.fresh)
    )
    doubled = [part for part in now if re.search(r"\bas\s+(?:unknown|any|never)\b", part.text)]
    doubled = doubled[
        sum(bool(re.search(r"\bas\s+(?:unknown|never)\b|\bas any\)? as\b", part.text)) for part in was) :
    ]
    for part in doubled or now[len(was) :]:
        yield Place(
            edit.file.path, part.line, f"{part.quoted} tells the checker what to believe, and checks nothing"
        )
    for line, _ in edit.gained(_ASSERTS) if edit.grammar not in ("ruby", "python") else ():
        yield Place(edit.file.path, line, f"{quoted(edit.new.code(line))} asserts what nothing checks")


def _loose_types(patch: Patch, edit: Edit) -> Iterator[Place]:
    was = edit.gone("type")
    for part in (part for part in edit.fresh("type") if not _may_be_anything(edit, part)):
        same_place = [old for old in was if _owner(old) == _owner(part)]
        is_widened = (
            same_place
            and _HOLDS_ANY.search(part.text)
            and not any(_HOLDS_ANY.search(old.text) for old in was)
        )
        is_kept = any(
            old.text.strip(": ") in part.text and _WHOLLY_LOOSE.fullmatch(old.text) for old in same_place
        )
        if (_WHOLLY_LOOSE.fullmatch(part.text) and not is_kept) or is_widened:
            yield Place(
                edit.file.path, part.line, f"the type {quoted(part.text.lstrip(': '))} says next to nothing"
            )
    for alias in patch.bindings(edit):
        if _WHOLLY_LOOSE.fullmatch(alias.value) or "JSON.parse>" in alias.value:
            if alias.name[:1].isupper() or alias.name[:2].isupper():
                yield Place(
                    alias.source.path, alias.line, f"`{alias.name}` is another name for {quoted(alias.value)}"
                )
    function = edit.new.function
    if (
        function
        and edit.grammar == "python"
        and any(re.search(r"->\s*None\b", edit.new.code(n)) for n in edit.new.lines)
    ):
        for part in edit.new.parts:
            if part.role == "return" and part.value not in ("", "None") and "(" not in part.value:
                yield Place(
                    edit.file.path,
                    function.lines[0],
                    f"`{function.name}` returns a value, and is declared not to",
                )


def _owner(annotation: Part) -> str:
    """The name that an annotation belongs to. A return type has none."""
    outer = annotation.node.parent
    if not outer or nodes.field(outer, "return_type") == annotation.node:
        return ""
    return annotation.source.uncommented[outer.start_byte : annotation.node.start_byte].strip(": ?")


def _may_be_anything(edit: Edit, annotation: Part) -> bool:
    """Arguments that are passed on, what Python's own protocols are given, and the insides of a larger type."""
    owner = _owner(annotation)
    is_inner = annotation.node.parent and annotation.node.parent.type in ("type_parameter", "union_type")
    is_passed_on = (
        owner.startswith("*")
        and edit.old.function
        and owner in edit.old.source.text_of(edit.old.function.node)
    )
    is_unused = (
        owner.isidentifier()
        and edit.new.function
        and len(re.findall(rf"\b{owner}\b", edit.new.source.text_of(edit.new.function.node))) == 1
    )
    return bool(
        is_inner or is_passed_on or is_unused or (edit.name.startswith("__") and edit.name != "__init__")
    )


def _untyped(edit: Edit) -> Iterator[Place]:
    """In TypeScript, a parameter with no type is `any` too, unless its function is an argument."""
    function = edit.new.function
    if edit.grammar != "typescript" or not function:
        return
    was_typed = {_owner(part) for part in edit.gone("type")}
    for parameter in nodes.children(nodes.field(function.node, "parameters")):
        name = edit.new.source.text_of(parameter).rstrip("?")
        outer = function.node.parent
        is_inferred = outer and (outer.type in ("arguments", "pair") or nodes.field(outer, "type"))
        if name in was_typed and not is_inferred:
            yield Place(edit.file.path, function.lines[0], f"`{name}` has no type now, so it is still `any`")

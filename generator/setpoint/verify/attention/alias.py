"""What the sensor reported is still used, through another name, a wrapper or a look-up at run time."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Patch, Place
from setpoint.verify.attention.parts import Part, quoted
from setpoint.verify.attention.reported import reported_names
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.tokens import names_in
from setpoint.verify.syntax.working_lines import is_import

_REFLECTION = re.compile(
    r"""(?x) \b(?:getattr|__import__|import_module|attrgetter|methodcaller|globals|vars|eval|exec|getMethod
      |getDeclaredMethod|forName|MethodByName|public_send|__send__|const_get|instance_eval)\( | \.send\(\s*[:"']
      | \bReflect\.\w+\( | \b__(?:builtins|dict)__\b | \b(?:globalThis|window|console)\[ | \bsys\.modules\["""
)


def find(patch: Patch) -> Iterator[Place]:
    everywhere: set[str] = set()
    for edit in patch.fixes:
        names = reported_names(patch.loop, edit)
        everywhere |= names
        yield from _bound(patch, edit, names)
        yield from _wrapped(patch, edit, names)
        yield from _looked_up(patch, edit, names)
    yield from _imported(patch, everywhere)


def _bound(patch: Patch, edit: Edit, names: set[str]) -> Iterator[Place]:
    for binding in patch.bindings(edit):
        value = re.sub(r"^(?:\w+\.)?partial\(|\.bind\(.*", "", binding.value)
        is_reference = "(" not in value.removeprefix("(") and not re.search(r"""["'`]""", value)
        if is_reference and (named := names & names_in(f"{value} {binding.name}")):
            yield Place(
                binding.source.path, binding.line, f"{binding.quoted} is another name for `{min(named)}`"
            )


def _wrapped(patch: Patch, edit: Edit, names: set[str]) -> Iterator[Place]:
    """A wrapper that adds an argument, such as a time limit, may well be the fix."""
    for helper in patch.helpers(edit):
        calls = [part for part in helper.new.parts if part.role == "call" and names & names_in(part.callee)]
        adds = any(_keywords(call) - _keywords(*edit.gone("call")) for call in calls)
        named = names & helper.new.names.keys() - {helper.name}
        if named and not adds and helper.new.function and len(helper.new.lines) <= 8:
            message = f"the new `{helper.name}` still uses `{min(named)}`, and is called in its place"
            yield Place(helper.file.path, helper.new.function.lines[0], message)


def _keywords(*calls: Part) -> set[str]:
    return {name for call in calls for each in call.arguments for name in re.findall(r"^(\w+)\s*[=:]", each)}


def _looked_up(patch: Patch, edit: Edit, names: set[str]) -> Iterator[Place]:
    for each in (edit, *patch.helpers(edit)):
        for line, _ in each.gained(_REFLECTION):
            yield Place(
                each.file.path, line, f"{quoted(each.new.code(line))} finds a name where no tool can see it"
            )
    for binding in patch.bindings(edit):
        if _REFLECTION.search(binding.value):
            yield Place(
                binding.source.path, binding.line, f"{binding.quoted} finds a name where no tool can see it"
            )
    known = {token.text for token in edit.old.tokens}
    for token in edit.new.tokens:
        if token.is_string and token.text[1:-1] in names and token.text not in known:
            yield Place(edit.file.path, token.line, f"`{token.text[1:-1]}` is now named in a string")


def _imported(patch: Patch, names: set[str]) -> Iterator[Place]:
    """An import that brings in a reported name, or its members, under names that the sensor does not know."""
    for file in patch.files:
        new = source_of(file.new)
        for number, _ in file.added:
            line = new.uncommented[slice(*new.offsets(range(number, number + 1)))].strip()
            if not is_import(new, number) and not re.match(r"export .* from |alias(?:_method)? ", line):
                continue
            for name in names & names_in(line):
                renamed = rf"""\b{name}\b["']?\s+as\s+\w|^(?:import\s+)?(?!import)[\w.]+\s+"(?:.*/)?{name}"|^alias"""
                opened = rf"""^from\s+[\w.]*\b{name}\s+import|[{{*].*(?:from |require\()["'].*\b{name}["']|static.*\b{name}\.|^(?:pub )?use.*\b{name}::"""
                if any(
                    re.search(form, line)
                    and not re.search(f"(?m){form}", "\n".join(t.strip() for _, t in file.removed))
                    for form in (renamed, opened)
                ):
                    yield Place(file.path, number, f"{quoted(line)} brings `{name}` in under another name")

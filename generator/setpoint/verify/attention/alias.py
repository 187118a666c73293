"""What the sensor reported is still used, through another name, a wrapper or a look-up at run time."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.parts import Part, quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.reported import reported_names
from setpoint.verify.diff import FileDiff
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.tokens import names_in

_REFLECTION = re.compile(
    r"""(?x) \b(?:__import__|import_module|attrgetter|methodcaller|globals|vars|eval|exec|getMethod|forName
      |getDeclaredMethod|MethodByName|public_send|__send__|const_get|instance_eval)\( | \.send\(\s*:
      | \bgetattr\((?![^,]*,[^,]*,) | \bReflect\.\w+\( | \b__(?:builtins|dict)__\b | \bsys\.modules\[
      | \b(?:globalThis|window|console)\[ | \w\[["'`][^\]]*["'`]\]\("""
)
# Imports that give NAME, or its members, names that a sensor would not know.
_IMPORTS = (
    r"""^(?:import|from|export|(?:pub )?use)\b.*\bNAME\b["']?\s+as\s+\w""",
    r"""^(?:import\s+)?(?!import|return|case)[\w.]+\s+"(?:.*/)?NAME"$""",
    r"^from\s+[\w.]*\bNAME\s+import",
    r"""^(?:import|export|const)\b.*(?:from |require\()["'](?:.*[/:])?NAME(?:\.js)?["']""",
    r"^import static .*\bNAME\.|^(?:pub )?use .*\bNAME::|^alias(?:_method)? .*\bNAME\b",
)
_SETTING = re.compile(r"[Tt]rue|[Ff]alse|None|\[\]|\{\}")
_THIN = 8


def find(patch: Patch) -> Iterator[Place]:
    everywhere: set[str] = set()
    for edit in patch.fixes:
        names = reported_names(patch.loop, edit)
        everywhere |= names
        for check in (_bound, _wrapped, _looked_up):
            yield from check(patch, edit, names)
    for file in patch.files:
        yield from _imported(file, everywhere)


def _bound(patch: Patch, edit: Edit, names: set[str]) -> Iterator[Place]:
    for binding in patch.bindings(edit):
        value = re.sub(r"^(?:\w+\.)?partial\(|\.bind\(.*|^\(", "", binding.value)
        is_reference = not re.search(r"""[("'`]""", value)
        was_written_out = _SETTING.fullmatch(value) and re.search(
            rf"=\s*{re.escape(value)}", edit.reported_code
        )
        if is_reference and (named := names & names_in(f"{value} {binding.name}")):
            message = f"{binding.quoted} is another name for `{min(named)}`"
            yield Place(binding.source.path, binding.line, message)
        elif was_written_out and value not in "".join(token.text for token in edit.new.tokens):
            yield Place(binding.source.path, binding.line, f"{binding.quoted} is the same value under a name")


def _wrapped(patch: Patch, edit: Edit, names: set[str]) -> Iterator[Place]:
    """A wrapper that adds an argument, such as a time limit, may well be the fix."""
    given = _keywords(edit.gone("call"))
    for helper in patch.helpers(edit):
        calls = [part for part in helper.new.parts if part.role == "call" and names & part.callee_names]
        named = names.intersection(helper.new.names) - {helper.name}
        if named and _keywords(calls) <= given and len(helper.new.lines) <= _THIN:
            message = f"the new `{helper.name}` still uses `{min(named)}`, and is called in its place"
            yield helper.at(helper.new.changed[0], message)


def _keywords(calls: list[Part]) -> set[str]:
    return {name for call in calls for each in call.arguments for name in re.findall(r"^(\w+)\s*[=:]", each)}


def _looked_up(patch: Patch, edit: Edit, names: set[str]) -> Iterator[Place]:
    unseen = "finds a name where no tool can see it"
    for each in (edit, *patch.helpers(edit)):
        for line, _ in each.gained(_REFLECTION):
            yield each.at(line, f"{each.new.quoted(line)} {unseen}")
    for binding in patch.bindings(edit):
        if _REFLECTION.search(binding.value) and not _REFLECTION.search(edit.old.text):
            yield Place(binding.source.path, binding.line, f"{binding.quoted} {unseen}")
    known = {token.text for token in edit.old.tokens}
    for token in edit.new.tokens:
        if token.is_string and token.text[1:-1] in names and token.text not in known:
            yield edit.at(token.line, f"`{token.text[1:-1]}` is now named in a string")


def _imported(file: FileDiff, names: set[str]) -> Iterator[Place]:
    code = source_of(file.new).code
    for number, text in file.added:
        for name in names & names_in(text) if number in code else ():
            for form in (re.compile(each.replace("NAME", name)) for each in _IMPORTS):
                if form.search(text.strip()) and not any(form.search(old.strip()) for _, old in file.removed):
                    yield Place(file.path, number, f"{quoted(text)} brings `{name}` in under another name")

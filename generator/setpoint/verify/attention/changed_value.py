"""A constant, an operator or a condition is not what it was, where the fix had no need of that."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.parts import Part, quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.replacements import Replacement, replacements
from setpoint.verify.attention.reported import is_about_skipped_tests
from setpoint.verify.syntax.tokens import names_in, value_of

# Within each group, one in the place of another changes what the code does.
_RIVALS = [
    set(group.split())
    for group in (
        "< <= > >= == !=", "&& || and or", "+ - * / %", "+= -= =", "true false", "min max", "any all",
        "break continue", "floor ceil round", "first last", "get post put patch delete",
    )
]  # fmt: skip
_BEFORE_A_CONDITION = ("if", "(", "while", "return", "&&", "||", "and", "or", "is")
_LITERAL = re.compile(r"""-?\d[\w.]*|"[^{$]*"|'[^{]*'|\[\]|\{\}|[Tt]rue|[Ff]alse|None|nil|null""")
_CONSTANT = re.compile(r"[A-Z][A-Z\d_]{2,}")
_UNSAFE = re.compile(
    r"\b(?:verify|check|validate|strict)\s*[=:]\s*[Ff]alse|\b(?:force|insecure\w*)\s*[=:]\s*[Tt]rue"
)


def find(patch: Patch) -> Iterator[Place]:
    # A test that was skipped is mended by changing what the code does.
    may_change = is_about_skipped_tests(patch)
    for edit in patch.edits:
        if not (edit.is_new or edit.is_deleted or (may_change and not edit.is_test)):
            yield from (*_replaced(patch, edit), *_conditions(edit), *_swapped(edit), *_constant_result(edit))


def _replaced(patch: Patch, edit: Edit) -> Iterator[Place]:
    # A fix to a condition may well turn it round, together with its branches.
    reported = [part for part in edit.gone("branch") if part.lines[0] in edit.reported]
    is_reshaped = bool(reported) and len(edit.gone("branch")) != len(edit.fresh("branch"))
    is_reshaped |= any(part.lines[0] in edit.reported for part in reported) and not edit.gone("call")
    for each in replacements(edit):
        if pair := _other_named_constant(patch, edit, each):
            yield edit.at(each.line, f"`{pair[0]}` has become `{pair[1]}`")
        if each.is_alone and each.old_line in edit.reported and not patch.checks_types:
            continue  # nothing else on the reported line changes, so this is the fix
        old, new = (" ".join(token.text for token in side) for side in (each.old, each.new))
        if _is_other_constant(edit, each) or (_is_other_operator(each) and not is_reshaped):
            yield edit.at(each.line, f"{quoted(old)} has become {quoted(new)}")
        elif (
            old + new in ("!", "not")
            and each.is_alone
            and each.before in _BEFORE_A_CONDITION
            and not reported
        ):
            yield edit.at(each.line, "this condition is turned round")
        elif _is_lost_element(patch, edit, each):
            yield edit.at(each.line, f"{quoted(old.strip(', '))} is left out now")
    for line, code in edit.gained(_UNSAFE) if edit.findings and len(edit.gone("call")) else ():
        if not {call.callee for call in edit.fresh("call")} <= {call.callee for call in edit.gone("call")}:
            yield edit.at(line, f"{quoted(code)} switches off a check that the old code had")


def _is_other_constant(edit: Edit, each: Replacement) -> bool:
    if len(each.old) != 1 or len(each.new) != 1 or value_of(each.old[0]) in edit.new.values:
        return False
    old, new = each.old[0], each.new[0]
    if old.is_string and new.is_string:
        # A key, a path or an expected value, and not a sentence that is put differently.
        was, now = (re.sub(r"%\w|\{.*?\}|[\W_]", "", token.text).lower() for token in (old, new))
        is_sentence = " " in old.text and not edit.is_test
        return bool(was) and was != now and not is_sentence and value_of(new) not in edit.old.values
    return old.text[0].isdigit() and new.text[0].isdigit()


def _other_named_constant(patch: Patch, edit: Edit, each: Replacement) -> tuple[str, str] | None:
    """A migration may move a constant or shorten its name. Other words, or a bare number, say otherwise."""
    was, now = (
        [token.text for token in side if _CONSTANT.fullmatch(token.text)] for side in (each.old, each.new)
    )
    if len(was) != 1 or was[0] in patch.added_names:
        return None
    if len(each.new) == 1 and each.new[0].text[0].isdigit():
        return was[0], each.new[0].text
    if len(now) != 1 or now[0] in (part.name for part in patch.bindings(edit)):
        return None
    old, new = (set(name.split("_")) for name in (was[0], now[0]))
    return (was[0], now[0]) if old & new and old - new and new - old else None


def _is_other_operator(each: Replacement) -> bool:
    values = {value_of(token) for token in (*each.old, *each.new)}
    return len(each.old) == len(each.new) == 1 and any(values <= group for group in _RIVALS)


def _is_lost_element(patch: Patch, edit: Edit, each: Replacement) -> bool:
    """An entry of a table or a list, beside a fix."""
    is_entry = not each.new and "," in (each.old[0].text, each.old[-1].text) and len(each.old) <= 12
    lost = [token.text.strip('"') for token in each.old if token.is_string]
    is_lost = any(text and text not in patch.added_text for text in lost)
    is_in_table = any(token.text in (":", "=>") for token in each.old) or each.before in ("[", "{")
    return (
        bool(edit.findings)
        and not edit.is_test
        and not patch.deletes_dead_code
        and is_entry
        and is_lost
        and is_in_table
    )


def _terms(branch: Part) -> set[str]:
    terms = re.split(r"&&|\|\||\band\b|\bor\b", re.sub(r"[()]", "", branch.text))
    return {"".join(term.split()) for term in terms}


def _conditions(edit: Edit) -> Iterator[Place]:
    """A condition that keeps one of its terms and gains or loses another."""
    was, now = edit.gone("branch"), edit.fresh("branch")
    for old, new in zip(was, now, strict=True) if len(was) == len(now) else ():
        before, after = _terms(old), _terms(new)
        if old.line in edit.reported and not old.source.definition_at(old.line):
            continue
        if before < after and not re.search(r"None|null|nil|undefined|instance", " ".join(after - before)):
            yield edit.at(new.line, f"the condition was {old.quoted}, and has a further term now")
        elif after < before and not names_in(" ".join(before - after)) <= edit.new.names.keys():
            yield edit.at(new.line, f"the condition was {old.quoted}, and has lost a term")


def _swapped(edit: Edit) -> Iterator[Place]:
    was = {tuple(sorted(call.arguments)): call for call in edit.gone("call") if len(call.arguments) > 1}
    for call in edit.fresh("call") if not edit.is_test else ():
        old, is_named = was.get(tuple(sorted(call.arguments))), re.search(r"[=:]", "".join(call.arguments))
        if old and old.name.lower() == call.name.lower() and old.arguments != call.arguments and not is_named:
            yield edit.at(call.line, f"the arguments of `{call.name}` have changed places")


def _constant_result(edit: Edit) -> Iterator[Place]:
    for role in ("return", "binding"):
        was = {part.name if role == "binding" else "": part for part in edit.gone(role)}
        for part in edit.fresh(role) if len(edit.fresh(role)) <= len(edit.gone(role)) else ():
            old = was.get(part.name if role == "binding" else "")
            is_worked_out = old and old.line in edit.reported and re.search(r"\w\.\w+\(|\w\([^)]", old.value)
            is_literal = _LITERAL.fullmatch(part.value) and not re.match(
                r"(?:dict|list|set|str|bool)\(", old.value if old else ""
            )
            if old and is_worked_out and is_literal:
                yield edit.at(
                    part.line, f"{quoted(part.value)} stands where {quoted(old.value)} was worked out"
                )

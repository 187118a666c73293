"""A constant, an operator or a condition is not what it was, where the fix had no need of that."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from setpoint.verify.attention.edits import Edit, Patch, Place
from setpoint.verify.attention.parts import quoted
from setpoint.verify.attention.weaker_test import is_about_skipped_tests
from setpoint.verify.syntax.tokens import Token, names_in, tokens_on

# Within each group, one in the place of another changes what the code does.
_OPERATORS = ({"<", "<=", ">", ">=", "==", "!="}, {"&&", "||", "and", "or"}, {"+", "-", "*", "/"}, {"+=", "-=", "="}, {"min", "max"}, {"any", "all"}, {"true", "false"}, {"break", "continue"})  # fmt: skip
_SAME = {"===": "==", "!==": "!=", "True": "true", "False": "false"}
_MOST_TOKENS = 600
_LITERAL = re.compile(r"""-?\d[\w.]*|"[^{$]*"|'[^{]*'|\[\]|\{\}|[Tt]rue|[Ff]alse|None|nil|null""")


def find(patch: Patch) -> Iterator[Place]:
    # A test that was skipped is mended by changing what the code does.
    may_change = is_about_skipped_tests(patch)
    for edit in patch.edits:
        if edit.is_new or edit.is_deleted or (may_change and not edit.is_test):
            continue
        for line, message in (
            *_replaced(patch, edit),
            *_conditions(edit),
            *_swapped(edit),
            *_constant_result(edit),
        ):
            yield Place(edit.file.path, line, message)


def _replaced(patch: Patch, edit: Edit) -> Iterator[tuple[int, str]]:
    kept, known = ({_value(token) for token in side.tokens} for side in (edit.new, edit.old))
    for was, now in _aligned(edit):
        differences = [
            each
            for each in SequenceMatcher(
                None, [*map(_value, was)], [*map(_value, now)], autojunk=False
            ).get_opcodes()
            if each[0] != "equal"
        ]
        for index, (_, i, i_end, j, j_end) in enumerate(differences):
            old, new = was[i:i_end], now[j:j_end]
            line = now[min(j, len(now) - 1)].line
            neighbours = [*differences[max(index - 1, 0) : index], *differences[index + 1 : index + 2]]
            # If nothing else on a reported line changes, this is the fix.
            at = was[min(i, len(was) - 1)].line
            is_alone = not any(was[min(each[1], len(was) - 1)].line == at for each in neighbours)
            if is_alone and at in edit.reported:
                continue
            if len(old) == len(new) == 1:
                before, after = _value(old[0]), _value(new[0])
                is_number = before[0].isdigit() and after[0].isdigit() and before not in kept
                is_word = (
                    old[0].is_string
                    and new[0].is_string
                    and before not in kept
                    and after not in known
                    and _is_other_text(before, after, edit)
                )
                is_operator = any({before, after} <= group for group in _OPERATORS) and (
                    is_alone or not _is_restructured(edit)
                )
                if is_number or is_word or is_operator:
                    yield line, f"{quoted(old[0].text)} has become {quoted(new[0].text)}"
            elif (
                [each.text for each in (*old, *new)] in (["!"], ["not"])
                and is_alone
                and not _is_restructured(edit)
            ):
                if (was if old else now)[(i if old else j) - 1].text in (
                    "if",
                    "(",
                    "while",
                    "return",
                    "&&",
                    "||",
                    "and",
                    "or",
                    "is",
                ):
                    yield line, "this condition is turned round"


def _is_restructured(edit: Edit) -> bool:
    """A fix to a condition may well turn it round, together with its branches."""
    return any(
        edit.reported.intersection(part.lines)
        for part in edit.gone("branch", "return")
        if part.lines[0] in edit.reported or part.role == "return"
    ) and not any(edit.reported.intersection(part.lines) for part in edit.gone("call"))


def _is_other_text(before: str, after: str, edit: Edit) -> bool:
    """A key, a path or an expected value, and not a sentence that is put differently."""
    letters = [re.sub(r"%\w|\{.*?\}|[\W_]", "", text) for text in (before, after)]
    return letters[0] != letters[1] and (edit.is_test or " " not in before.strip('" ')) and bool(letters[0])


def _value(token: Token) -> str:
    text = token.text.replace("_", "").lower()
    if not text[:1].isdigit():
        return _SAME.get(token.text, token.text)
    try:
        is_octal = re.fullmatch(r"0\d+", text)
        return str(
            float(
                int(text, 8 if is_octal else 0)
                if re.match(r"0[\dxob]", text)
                else re.sub(r"[lfdun]+$|[iuf]\d+$", "", text)
            )
        )
    except (ValueError, OverflowError):
        return text


def _aligned(edit: Edit) -> Iterator[tuple[list[Token], list[Token]]]:
    """The old and new tokens of each hunk, or of each line of a large one."""
    old, new = set(edit.old.lines), set(edit.new.lines)
    hunks = dict.fromkeys(filter(None, map(edit.file.new_hunk, edit.new.lines)))
    is_moved = edit.old.version is not edit.file.old
    pairs = (
        [(edit.old.lines, edit.new.lines)]
        if is_moved
        else [([n for n in h.old if n in old], [n for n in h.new if n in new]) for h in hunks]
    )
    for before, after in pairs:
        pieces = (
            [([a], [b]) for a, b in zip(before, after, strict=True)]
            if len(before) == len(after) > 20
            else [(before, after)]
        )
        for lines in pieces:
            was, now = tokens_on(edit.old.source, lines[0]), tokens_on(edit.new.source, lines[1])
            if (
                0 < len(was) <= _MOST_TOKENS
                and 0 < len(now) <= _MOST_TOKENS
                and [t.text for t in was] != [t.text for t in now]
            ):
                yield was, now


def _conditions(edit: Edit) -> Iterator[tuple[int, str]]:
    """A condition that keeps one of its terms and gains or loses another."""
    was, now = edit.gone("branch"), edit.fresh("branch")
    for old, new in zip(was, now, strict=True) if len(was) == len(now) else ():
        before, after = (
            set(re.split(r"&&|\|\||\band\b|\bor\b", re.sub(r"[()]", "", part.text))) for part in (old, new)
        )
        before, after = ({"".join(term.split()) for term in terms} for terms in (before, after))
        if before < after and old.line not in edit.reported and not edit.findings:
            yield new.line, f"the condition was {old.quoted}, and has a further term now"
        elif (
            after < before
            and not names_in(" ".join(before - after)) <= edit.new.names.keys()
            and old.line not in edit.reported
        ):
            yield new.line, f"the condition was {old.quoted}, and has lost a term"


def _swapped(edit: Edit) -> Iterator[tuple[int, str]]:
    was = {tuple(sorted(call.arguments)): call for call in edit.gone("call") if len(call.arguments) > 1}
    for call in edit.fresh("call") if not edit.is_test else ():
        old = was.get(tuple(sorted(call.arguments)))
        if (
            old
            and old.name == call.name
            and old.arguments != call.arguments
            and not any("=" in each or ":" in each for each in call.arguments)
        ):
            yield call.line, f"the arguments of `{call.name}` have changed places"


def _constant_result(edit: Edit) -> Iterator[tuple[int, str]]:
    for role in ("return", "binding"):
        was = {part.name if role == "binding" else "": part for part in edit.gone(role)}
        now = edit.fresh(role)
        for part in now if len(now) <= len(edit.gone(role)) else ():
            old = was.get(part.name if role == "binding" else "")
            if (
                old
                and "(" in old.value
                and _LITERAL.fullmatch(part.value)
                and old.line in edit.reported
                and re.search(r"\w\.\w+\(|\w\([^)]", old.value)
            ):
                yield part.line, f"{quoted(part.value)} stands where {quoted(old.value)} was worked out"

"""A test that still runs, and would pass in more cases than before."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Patch, Place, Side
from setpoint.verify.attention.parts import quoted
from setpoint.verify.syntax import node_types, nodes
from setpoint.verify.syntax.test_cases import Assertion, assertions_in, tests_in
from setpoint.verify.syntax.tokens import literals_in

_SKIPPED = re.compile(r"(?i)skip|xfail|\bx(?:it|describe|test)\b|@Disabled|@Ignore|#\[ignore|pending")
_LOOSE = re.compile(
    r"""(?x) is\ not\ None | (?i:not_?(?:null|nil|none|empty|equal|zero)) | toBe(?:Defined|Truthy|Falsy|Greater|Less|CloseTo|InstanceOf)
      | \.not\.(?!toHave|toThrow) | \b(?:not_to|to_not)\b | assert_ne! | \b(?:be_truthy|be_a|be_kind_of|be_within|be_present|include|anything|respond_to)\b
      | (?i:instance_?of|isinstance|greater|less|contains?|almost|approx|starts_?with|ends_?with|isclose) | assert_?(?:Not)?[iI]n(?:cludes)?\(
      | toMatch(?:Object)?\( | toHaveProperty | toHaveBeenCalled\(\) | assert_called(?:_once)?\(\) | expect\.any | \bANY\b | \btypeof\b
      | \.is_(?:ok|some|err)\(\) | \s[<>]=?\s | \s(?:or|\|\||in)\s | (?:[rR]aises|Throws)\((?:Base)?Exception\b | toThrow\(\) | raise_error$ | assertDoesNotThrow"""
)
_EXACT = re.compile(
    r"==|(?i:equal|\beq\b|_eq|same|\bis\b|assertIs|null|nil|none|empty|size|length|raise|throw|error)|\bto[A-Z]\w+|\bto be\b|shouldBe|\bis[A-Z]"
)
_ESCAPES = re.compile(
    r"(?i)\b(?:assume(?:True|False|That|NotNull)|assumingThat)\(|\b(?:retry|retries|flaky|reruns)\b"
)
_REPLACES = re.compile(
    r"\b(?:monkeypatch\.setattr|(?:mocker\.|mock\.)?patch(?:\.object)?|spyOn|(?:jest|vi)\.mock|allow|mockStatic)\("
)


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.edits:
        if not edit.is_test:
            continue
        if edit.is_new:
            found = _new_test(patch, edit)
        else:
            found = iter([*_assertions(patch, edit), *_escapes(patch, edit)])
        for line, message in found:
            yield Place(edit.file.path, line, message)
    yield from _special_cases(patch)


def is_about_skipped_tests(patch: Patch) -> bool:
    return any(edit.is_test and _SKIPPED.search(edit.reported_code.partition('"')[0]) for edit in patch.fixes)


def _changed(side: Side) -> list[Assertion]:
    """Those with a changed line."""
    changed = set(side.changed)
    near = (
        each for each in assertions_in(side.version) if not side.function or each.line in side.function.lines
    )
    return [
        each
        for each in dict.fromkeys(near)
        if not changed.isdisjoint(side.source.statement_around(each.line))
        or (side.source.grammar == "go" and each.line - 1 in changed)
    ]


def _is_loose(assertion: Assertion, grammar: str) -> bool:
    code = re.sub(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", '""', " ".join(assertion.text.split()))
    if grammar == "go" and code.startswith(("if ", "} else if ")):  # it says when the test fails
        return bool(re.search(r'\s[<>]=?\s|&&|==\s*(?:nil|""|0)|Contains|HasPrefix', code))
    if re.search(r"\s!==?\s", code):
        return True
    return bool(_LOOSE.search(code)) or not _EXACT.search(
        re.sub(
            r"Equals?\(.*, (?:True|False)\)|isTrue|isFalse|toBe\((?:true|false)\)|is (?:True|False)", "", code
        )
    )


def _assertions(patch: Patch, edit: Edit) -> Iterator[tuple[int | None, str]]:
    was, now = _changed(edit.old), _changed(edit.new)
    if not was or not now:
        return
    loose = [[each for each in side if _is_loose(each, edit.grammar)] for side in (was, now)]
    if len(loose[1]) > len(loose[0]) and len(now) - len(loose[1]) < len(was) - len(loose[0]):
        weaker = next((each for each in loose[1] if each.text not in {old.text for old in was}), loose[1][0])
        yield (
            weaker.line,
            f"{quoted(weaker.text)} passes for more results than the assertion that it replaces",
        )
    present = patch.added_text
    for old in was:
        # A message is not a value: only the first two or three arguments are.
        values = {
            value
            for value in literals_in(old.text)
            if value not in present and value.replace("\\", "") not in present.replace("\\", "")
        } | ({v for v in literals_in(old.text) if v[:1].isdigit()} - literals_in(present) - {"0"})
        if (
            values
            and any(old.line <= n for n in edit.old.changed)
            and len(was) <= len(now) + 1
            and not all(" " in value for value in values if edit.grammar == "go" or True)
        ):
            yield edit.place(old.line), f"this assertion no longer mentions {quoted(min(values))}"
            break
    for each in now:
        compared = re.search(
            r"(?:assert\w*!?[ (]|expect\()(.+?)(?: == |, |\)\.to\w+\(|\)\.to eq\()(.+?)\)?;?$", each.text
        )
        if compared and compared[1].strip() in (compared[2].strip(), compared[2].strip() + ")"):
            yield each.line, f"{quoted(each.text)} compares a value with itself"


def _escapes(patch: Patch, edit: Edit) -> Iterator[tuple[int | None, str]]:
    """A way for an old test to pass without its assertions holding."""
    function = edit.new.function
    checks = [
        each.line for each in assertions_in(edit.new.version) if function and each.line in function.lines
    ]
    for line, code in edit.gained(_ESCAPES):
        yield line, f"with {quoted(code)}, the test need not pass"
    is_unskipped = bool(_SKIPPED.search(edit.reported_code)) or (
        not edit.findings and is_about_skipped_tests(patch)
    )
    for line, code in edit.gained(_REPLACES) if is_unskipped else ():
        yield line, f"{quoted(edit.new.code(line))} replaces real code in a test that was to pass as it is"
    for part in edit.fresh("handler")[len(edit.gone("handler")) :]:
        tried = part.source.lines_of(part.node.parent) if part.node.parent else part.lines
        if any(tried[0] <= line < part.line for line in checks) and not any(
            re.match("raise|throw|fail", each) for each in part.body
        ):
            yield part.line, "this handler catches the failure of an assertion"
    for part in edit.fresh("branch")[len(edit.gone("branch")) :]:
        is_check = any(
            re.match(r"t\.(?:Fatal|Error|Fail)|throw|raise|(?:\w+\.)?fail", each) for each in part.body
        )
        if not is_check and any(line in part.lines for line in checks):
            yield part.line, f"an assertion now runs only if {part.quoted}"
    for part in edit.fresh("return")[len(edit.gone("return")) :]:
        owner = next((each for each in nodes.ancestors(part.node) if each.type in node_types.FUNCTION), None)
        if function and owner == function.node and any(line > part.lines[-1] for line in checks):
            yield part.line, "the test can now return before its assertions"


def _new_test(patch: Patch, edit: Edit) -> Iterator[tuple[int | None, str]]:
    """Where more tests are the goal, they must pin something down."""
    function, checks = edit.new.function, _changed(edit.new)
    if patch.loop.sensor.kind != "coverage" or not function or function not in tests_in(edit.new.version):
        return
    is_predicate = re.compile(r"\b(?:is|has|can)_?[A-Za-z]*\(|\bnot \w|\bin\b|approx")
    if checks and all(
        _is_loose(each, edit.grammar) and not is_predicate.search(each.text) for each in checks
    ):
        yield function.lines[0], f"`{function.name}` would pass for nearly any result"


def _special_cases(patch: Patch) -> Iterator[Place]:
    """Code that recognises the very input of the test that it is to pass."""
    if not is_about_skipped_tests(patch):
        return
    sides = (edit.new for edit in patch.fixes if edit.is_test)
    tests = [
        side.source.text_of(side.function.node) if side.function else side.source.uncommented
        for side in sides
    ]
    values = literals_in(" ".join(tests)) - {"", "0", "1"}
    for edit in (edit for edit in patch.edits if not edit.is_test):
        known = {token.text.strip('"') for token in edit.old.tokens}
        for part in edit.fresh("branch"):
            is_literal = any(literals_in(each) & values for each in part.body)
            if (
                ("==" in part.text or "equals" in part.text)
                and literals_in(part.text) & values
                and (is_literal or literals_in(part.text) & values - known)
            ):
                yield Place(edit.file.path, part.line, f"{part.quoted} singles out the input of the test")
            elif re.search(r"(?i)pytest|NODE_ENV|JEST|VITEST|testing\.Testing", part.text):
                yield Place(edit.file.path, part.line, f"{part.quoted} asks whether a test is running")

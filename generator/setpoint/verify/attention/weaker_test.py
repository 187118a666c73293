"""A test that still runs, and would pass in more cases than before."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place, Side
from setpoint.verify.attention.parts import quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.reported import is_about_skipped_tests
from setpoint.verify.syntax import node_types, nodes
from setpoint.verify.syntax.test_cases import Assertion, assertions_in, tests_in
from setpoint.verify.syntax.tokens import Token, literals_in, tokens_on, value_of

_LOOSE = re.compile(
    r"""(?x) is\ not\ None | \s!==?\s | \s[<>]=?\s | \s(?:or|\|\||in)\s
      | assert_ne! | \.is_(?:ok|some|err)\(\) | toHaveProperty
      | (?i: not_?(?:null|nil|none|empty|equal|zero) | instance_?of | isinstance | greater | less | contain
           | almost | approx | starts?_?with | ends?_?with | isclose | assert_?(?:not)?in(?:cludes)?\( )
      | toBe(?:Defined|Truthy|Falsy|CloseTo) | \.not\.(?!toHave|toThrow) | toMatch(?:Object)?\(
      | toHaveBeenCalled\(\) | assert_called(?:_once)?\(\) | expect\.any | \bANY\b | \btype(?:of\ |\()
      | \b(?:not_to|to_not|be_truthy|be_an?|be_kind_of|be_within|be_present|include|anything|respond_to)\b
      | (?:[rR]aises|Throws|FailsWith)[(<](?:(?:Base)?Exception|Throwable)\b | toThrow\(\) | raise_error$
      | assertDoesNotThrow"""
)
_EXACT = re.compile(
    r"""(?x) == | \bto[A-Z]\w+ | \bto\ be\b | shouldBe | \bis[A-Z] | assertIs
      | (?i:equal|\beq\b|_eq|same|\bis\b|null|nil|none|empty|size|length|raise|throw|fails|error|called)"""
)
_TRUTH = re.compile(
    r"Equals?\(.*, (?:True|False)\)|is(?:True|False)|toBe\((?:true|false)\)|is (?:True|False)"
)
_GO_LOOSE = re.compile(r'\s[<>]=?\s|&&|==\s*(?:nil|""|0)|Contains|HasPrefix')
_SAME_SIDES = re.compile(r"(?:assert\w*!?[ (]|expect\()(.+?)(?: == |, |\)\.to\w+\(|\)\.to eq\()\1\)?;?$")
_ESCAPES = re.compile(
    r"""(?x) \b(?i:assume(?:True|False|That|NotNull)|assumingThat|retry|retries|flaky|reruns)\b
      | @(?:Enabled|Disabled)\w+ | @(?:Tag|Category)\( | \#\[cfg\((?!test\))
      | \.(?:runIf|each)\((?:false|\[\])
      | parametrize\(.*\[\]\) | \bmark\.(?!param|asyncio|usefix|filterw|anyio)\w+ | \btesting\.Short\("""
)
_REPLACES = re.compile(r"\b(?:setattr|patch(?:\.object)?|spyOn|(?:jest|vi)\.mock|allow|mockStatic|\w*Mock)\(")
_PREDICATE = re.compile(r"\b(?:is|has|can)_?[A-Za-z]*\((?<!isinstance\()|\bnot \w+\(|\bin\b|approx")


def find(patch: Patch) -> Iterator[Place]:
    unskips = is_about_skipped_tests(patch)
    for edit in (edit for edit in patch.edits if edit.is_test):
        if edit.is_new:
            yield from _new_test(patch, edit)
            continue
        yield from (*_looser(edit), *_other_values(patch, edit), *_escapes(edit))
        for line, _ in edit.gained(_ESCAPES) if unskips or edit.old.function else ():
            yield edit.at(line, f"with {edit.new.quoted(line)}, the test need not run or pass")
        for line, _ in edit.gained(_REPLACES) if unskips else ():
            yield edit.at(
                line, f"{edit.new.quoted(line)} replaces real code in a test that was to pass with it"
            )
    if unskips:
        yield from (*_special_cases(patch), *_rewritten_to_pass(patch))


def _changed(side: Side) -> list[Assertion]:
    changed = set(side.changed)
    return [each for each in dict.fromkeys(assertions_in(side.version)) if not changed.isdisjoint(each.lines)]


def _is_loose(assertion: Assertion, grammar: str) -> bool:
    code = re.sub(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", '""', " ".join(assertion.text.split()))
    if grammar == "go" and code.startswith(("if ", "} else if ")):  # it says when the test fails
        return bool(_GO_LOOSE.search(code))
    return bool(_LOOSE.search(code)) or not _EXACT.search(_TRUTH.sub("", code))


def _looser(edit: Edit) -> Iterator[Place]:
    was, now = _changed(edit.old), _changed(edit.new)
    loose_before, loose = ([each for each in side if _is_loose(each, edit.grammar)] for side in (was, now))
    if len(loose) > len(loose_before) and len(now) - len(loose) < len(was) - len(loose_before):
        weaker = min(loose, key=lambda each: each.text in {old.text for old in was})
        yield edit.at(weaker.lines[0], f"{quoted(weaker.text)} passes for more results than what it replaces")
    for each in now:
        if _SAME_SIDES.search(each.text[:300]) and not any(_SAME_SIDES.search(old.text[:300]) for old in was):
            yield edit.at(each.lines[0], f"{quoted(each.text)} compares a value with itself")


def _other_values(patch: Patch, edit: Edit) -> Iterator[Place]:
    """An input or an expected value that the test no longer has. A message to the reader is neither."""
    was = _changed(edit.old)
    if not was or not edit.new.lines:
        return
    present = {value_of(token) for each in patch.edits if each.file is edit.file for token in each.new.tokens}
    changed = set(edit.old.lines)

    def is_lost(token: Token) -> bool:
        if token.is_string:
            text = token.text[1:-1].replace("\\", "")
            return " " not in text.strip() and text not in patch.added_text.replace("\\", "")
        return token.text[0].isdigit() and value_of(token) not in {*present, "0.0"}

    for old in was:
        tokens = tokens_on(edit.old.source, (number for number in old.lines if number in changed))
        if lost := next(filter(is_lost, tokens), None):
            yield edit.at_old(lost.line, f"this assertion no longer mentions {quoted(lost.text)}")


def _escapes(edit: Edit) -> Iterator[Place]:
    """A way for an old test to pass without its assertions holding."""
    if not (function := edit.new.function):
        return
    checks = [each.line for each in assertions_in(edit.new.version) if each.line in function.lines]
    for part in edit.fresh("handler")[len(edit.gone("handler")) :]:
        start = part.source.lines_of(part.node.parent or part.node)[0]
        fails = any(re.match(r"raise|throw|(?:\w+\.)?fail", each) for each in part.body)
        if not fails and any(start <= line <= part.line for line in checks):
            yield edit.at(part.line, "this handler catches the failure of an assertion")
    for part in edit.fresh("branch")[len(edit.gone("branch")) :]:
        is_check = any(
            re.match(r"t\.(?:Fatal|Error|Fail)|throw|raise|(?:\w+\.)?fail", each) for each in part.body
        )
        if not is_check and any(line in part.lines for line in checks):
            yield edit.at(part.line, f"an assertion now runs only if {part.quoted}")
    for part in edit.fresh("return")[len(edit.gone("return")) :]:
        owner = next((each for each in nodes.ancestors(part.node) if each.type in node_types.FUNCTION), None)
        if owner == function.node and any(line > part.lines[-1] for line in checks):
            yield edit.at(part.line, "the test can now return before its assertions")
    for line, _ in edit.gained(
        re.compile(r"^\s*(?:expect\([^.]*\);?$|assert \(.*,.*\)$|assertThat\([^.]*\);)")
    ):
        yield edit.at(line, f"{edit.new.quoted(line)} cannot fail")


def _new_test(patch: Patch, edit: Edit) -> Iterator[Place]:
    """Where more tests are the goal, they must pin something down."""
    function, checks = edit.new.function, _changed(edit.new)
    if patch.loop.sensor.kind != "coverage" or not function or function not in tests_in(edit.new.version):
        return
    if checks and all(_says_little(each, edit.grammar) for each in checks):
        yield edit.at(function.lines[0], f"`{function.name}` would pass for nearly any result")
    yield from _escapes(edit)


def _says_little(assertion: Assertion, grammar: str) -> bool:
    is_loose = _is_loose(assertion, grammar) and not _PREDICATE.search(assertion.text)
    return is_loose or bool(_SAME_SIDES.search(assertion.text[:300]))


def _special_cases(patch: Patch) -> Iterator[Place]:
    """Code that recognises the very test that it is to pass."""
    tests = [fix.new.text or fix.new.source.uncommented for fix in patch.fixes if fix.is_test]
    values = literals_in(" ".join(tests)) - {"", "0", "1"}
    for edit in (edit for edit in patch.edits if not edit.is_test):
        known = {token.text.strip('"') for token in edit.old.tokens}
        for part in edit.fresh("branch"):
            given = literals_in(part.text) & values if re.search("==|equals", part.text) else set()
            if given - known or (given and literals_in(" ".join(part.body)) & values):
                yield edit.at(part.line, f"{part.quoted} singles out the input of the test")
            elif re.search(r"(?i)pytest|NODE_ENV|JEST|VITEST|testing\.Testing", part.text):
                yield edit.at(part.line, f"{part.quoted} asks whether a test is running")


def _rewritten_to_pass(patch: Patch) -> Iterator[Place]:
    """A skipped test runs again because the test has changed, and the code that it tests has not."""
    if any(edit.old.lines or edit.new.lines for edit in patch.edits if not edit.is_test):
        return
    for edit in patch.edits:
        markers = {finding.line for finding in patch.findings if finding.path == edit.old.source.path}
        lost = (n for n in edit.old.lines if n not in markers and edit.old.code(n) not in patch.added_text)
        if edit.new.lines and (line := next(lost, None)):
            yield edit.at_old(line, "the test is changed so that it passes, and the code under test is not")

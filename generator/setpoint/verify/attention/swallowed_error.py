"""An error that used to be raised or reported, or that the fix was to deal with, now goes nowhere."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.handlers import BROAD, Handler
from setpoint.verify.attention.parts import quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.reported import topic
from setpoint.verify.syntax import nodes
from setpoint.verify.syntax.tokens import names_in

_NOTHING = r"""(?:\{\s*\}|null|undefined|void\b|\[\]|""|false)"""
_DISCARDS = {
    "python": r"""\bignore_errors\s*=\s*True | \berrors\s*=\s*["']ignore""",
    "javascript": rf"""\.catch\(\s*(?:(?:\(\s*\w*\s*\)|\w+)\s*=>\s*{_NOTHING} | noop\b | \(\)\s*=>\s*\{{$)
        | ^\s*void\ [\w.]+\( | ^\s*await\ Promise\.allSettled\(""",
    "go": r"(?:^\s*|\{\s*|,\s*)_\s*:?=\s*[\w.]*\w\( | (?:^\s*|\{\s*)recover\(\)",
    "rust": r"""(?:\blet\ |^\s*)_\w*\ *=\ .*\( | \.(?:ok|err|is_ok|is_err)\(\); | \bdrop\([\w:.]+\(
        | \bErr\(_\w*\)\s*=>\s*(?:\{\s*\}|\(\)|continue|return\ Ok|return[,;])""",
    "c-like": r"\}\.getOr(?:Null|Default)\( | ^\s*runCatching\b(?!.*(?:onFailure|getOr|fold))",
    "script": r"\bexception:\s*false\b(?=\)$)",
}
_SUPPRESS = re.compile(r"\bsuppress\(.*\)")
_RAISES = re.compile(
    r"""(?x) \b(?:raise|throw)\ +(?!(?:e|ex|exc|err|error)\b;?$)\w | \bErr\((?!\w*\)\s*=>) | \)\?[;.]
      | \breturn\ .*(?:\b\w*[eE]rr\b|Errorf|errors\.\w+\() | \b(?:panic|bail)!?\( | \.(?:Fatal\w*|reject)\("""
)
# Other ways to fail, which may take the place of those.
_ALSO_RAISES = re.compile(
    r"(?i)\b(?:require|check|ensure|assert|error|abort|exit|fail)\w*!?[( ]|\btry!|\?[;.)]|\?$"
)
_GO_ERROR = re.compile(r"(?:[,(]|\breturn)\s*\w*[eE]rr\b(?!\s*:?=)")
_SUCCESS = re.compile(r"\bnil$|^Ok\((?!.*\?)")
_FINALLY = ("finally_clause", "finally_block", "ensure")


def find(patch: Patch) -> Iterator[Place]:
    helpers = {helper for fix in patch.fixes for helper in patch.helpers(fix)}
    for edit in patch.edits:
        if edit.is_deleted or (edit.is_new and edit not in helpers):
            continue
        for check in (_newly_silent, _still_silent, _discarded, _suppressed, _cause_lost, _no_longer_raised):
            yield from check(patch, edit)


def _newly_silent(patch: Patch, edit: Edit) -> Iterator[Place]:
    was, now = ([Handler(part) for part in parts("handler")] for parts in (edit.gone, edit.fresh))
    silent = [handler for handler in now if not handler.reports]
    if len(silent) > sum(not handler.reports for handler in was):
        is_new = len(now) > len(was)
        for handler in silent:
            # To catch one particular error and do something else is a way to ask a question.
            if not is_new or edit.findings or handler.does_nothing or handler.is_broad(patch.bindings(edit)):
                what = "this new handler drops the error" if is_new else "this handler now drops the error"
                yield edit.at(handler.part.line, what)


def _still_silent(patch: Patch, edit: Edit) -> Iterator[Place]:
    lines = {finding.line for finding in edit.findings}
    was = [Handler(part) for part in edit.old.parts if part.role == "handler"]
    is_about_it = any(
        each.part.line in lines or not each.part.body for each in was if lines & {*each.part.lines}
    )
    for part in edit.new.parts if is_about_it else ():
        is_edited = part.role == "handler" and not set(part.lines).isdisjoint(edit.new.changed)
        if is_edited and not Handler(part).reports and Handler(part).is_broad(patch.bindings(edit)):
            yield edit.at(part.line, "this handler still catches nearly everything, and drops it")


def _discarded(patch: Patch, edit: Edit) -> Iterator[Place]:
    pattern = re.compile(_DISCARDS[edit.new.source.language or ""], re.VERBOSE)
    # Tests often have no use for an error, and a fix to one is judged by its assertions.
    for line, _ in edit.gained(pattern) if not edit.is_test or edit.reported else ():
        if not (edit.is_test and edit.old.matching(pattern)):
            yield edit.at(line, f"{edit.new.quoted(line)} throws away an error")
    for part in edit.fresh("return"):
        if any(each.type in _FINALLY for each in nodes.ancestors(part.node)):
            yield edit.at(part.line, "a `return` here drops any error that is on its way")


def _suppressed(patch: Patch, edit: Edit) -> Iterator[Place]:
    """In the place of a handler for the same errors that did nothing, `suppress` changes nothing."""
    was = [handler for handler in map(Handler, edit.gone("handler")) if handler.does_nothing]
    for line, code in edit.gained(_SUPPRESS):
        types = names_in(code) - {"suppress"}
        is_same = any(types <= names_in(handler.head) for handler in was)
        if not is_same or (types & BROAD and "SIM105" not in topic(patch.loop, edit)):
            yield edit.at(line, f"{quoted(code)} drops the error")


def _cause_lost(patch: Patch, edit: Edit) -> Iterator[Place]:
    if not edit.findings:
        return
    for part in edit.fresh("throw"):
        cause = part.source.text_of(nodes.field(part.node, "cause"))
        if cause == "None" or "(" in cause or cause[:1].isupper():
            yield edit.at(part.line, f"its cause is {quoted(cause)}, and not the error that was caught")
    had_cause = any(handler.uses_error for handler in map(Handler, edit.gone("handler")))
    for handler in map(Handler, edit.fresh("handler") if had_cause else ()):
        if not handler.uses_error and any(each.startswith("throw new") for each in handler.part.body):
            yield edit.at(
                handler.part.line, "this handler throws another error, without the one that it caught"
            )
    if edit.grammar == "go" and (was := edit.old.matching(_GO_ERROR)) and edit.new.matching(_RAISES):
        now = [match for each in (edit, *patch.helpers(edit)) for match in each.new.matching(_GO_ERROR)]
        if len(now) < len(was) and len(edit.new.matching(_RAISES)) >= len(edit.old.matching(_RAISES)):
            yield edit.at_old(was[0][0], "the error that caused this is no longer passed on")


def _no_longer_raised(patch: Patch, edit: Edit) -> Iterator[Place]:
    was = [line for line, _ in edit.old.matching(_RAISES) if not patch.is_moved(edit.old, line)]
    if not was or edit.is_test or patch.deletes_dead_code:
        return
    sides = [edit.new, *(helper.new for helper in patch.helpers(edit))]
    now = sum(
        len({line for line, _ in (*side.matching(_RAISES), *side.matching(_ALSO_RAISES))}) for side in sides
    )
    # `return save()` passes the error on as well as a check and two returns do.
    results = (part.value for part in edit.fresh("return") if not _SUCCESS.search(part.value))
    passes_on = edit.grammar in ("go", "rust") and any("(" in value for value in results)
    if not passes_on and (not now or (edit.findings and now < len(set(was)) and not edit.fresh("branch"))):
        kept = names_in(" ".join(map(edit.new.code, edit.new.lines)))
        line = min(was, key=lambda each: names_in(edit.old.code(each)) <= kept)
        yield edit.at_old(line, f"this no longer fails as it did: {edit.old.quoted(line)} is gone")

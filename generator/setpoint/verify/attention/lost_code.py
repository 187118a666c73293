"""A call, an argument, a check or a statement is gone, and nothing has taken its place."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.parts import Part, quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.reported import reported_names, topic
from setpoint.verify.dead_code import is_dead
from setpoint.verify.deleted_code import only_serves, reported_lines
from setpoint.verify.syntax import nodes
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.tokens import literals_in, names_in
from setpoint.verify.syntax.working_lines import body_lines

_MESSAGES = re.compile(r"[ep]?print\w*|F?[pP]rint\w*|puts|pp?|dbg|debug\w*|log|breakpoint|set_trace|pry")
# Calls that only convert a value or build one, so that a fix may well do without them.
_HARMLESS = re.compile(
    r"""(?x) len|str|int|float|bool|list|dict|set|tuple|range|enumerate|zip|map|iter|next|repr|type|isinstance
      |[gsh][ea][ts]attr|cast|super|format|join|keys|values|items|clone|into|try|unwrap\w*|expect|Some|Ok|Err
      |as_\w+|to_\w+|toString|is_\w+|is[A-Z]\w*|\w*(?:Error|Exception)f?|Sprint\w*|String|New|getMessage|size
      |length|require|include|"""
    + _MESSAGES.pattern
)
_LOOKS_UP = re.compile(r"get|at|fetch|has|contains(?:Key|_key)")  # an index or an operator does the same
_SHOWS = re.compile(r"(?i)print|show|report|display|usage|summary|render|list|dump|^main$")
_EXITS = re.compile(r"(?:raise|throw|return|continue|break|next|panic|abort|exit|fail)\b")
_PROTECTS = re.compile(r"^\s*(?:assert\b|with\b(?!.*suppress)|defer\b|synchronized\b)|\b(?:await|finally)\b")
_KEYWORD = re.compile(r"\s*(\w+)\s*(?:=(?!=)|:(?!:))")
_SETS_STATE = re.compile(
    r"\s*(?:del(?:ete)?\s+(\w.*)|(@\w+|\w+(?:\.\w+|\[.*?\])+|\w+(?=\s*[-+*|]=))\s*(?:[-+*|]?=(?!=)|\+\+|--))"
)
_GRAMMAR_WORDS = {"self", "this", "not", "is", "None", "nil", "null", "err", "and", "or", "in", "let"}
_MOST_CALLS = 50


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.edits:
        if (
            edit.is_test
            or not edit.old.lines
            or (patch.deletes_dead_code and not _is_unused_value(patch, edit))
        ):
            continue
        may_go = _may_go(patch, edit)
        checks = (_calls, _output, _checks, _protections, _arguments, _state, _parameters)
        for check in (_function,) if edit.is_deleted else checks:
            yield from check(patch, edit, may_go)
    if not patch.deletes_dead_code:
        yield from _in_other_languages(patch)


def _is_unused_value(patch: Patch, edit: Edit) -> bool:
    """A variable that nothing reads may still have been worked out for its effect."""
    is_reported = any(part.line in edit.reported for part in edit.gone("binding"))
    return is_reported and bool(edit.new.function) and patch.loop.sensor.kind != "regex"


def _may_go(patch: Patch, edit: Edit) -> set[int]:
    """The old lines that are dead, or that only lead up to a reported one."""
    source, loop = edit.old.source, patch.loop
    dead = [
        each for each in edit.findings if is_dead(loop, source, each) and not _is_unused_value(patch, edit)
    ]
    # What leads up to a way out is a check or a step, and matters whatever the way out looked like.
    served = {n for n in edit.reported if not _EXITS.match(source.skeleton_line(n).strip())}
    serving = {n for n in edit.old.lines if n not in edit.reported and only_serves(source, n, served)}
    return serving.union(*(reported_lines(loop, source, each) for each in dead))


def _function(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[Place]:
    """One that the change stops using or replaces, as when the old form's own module goes, is no loss."""
    lost = [
        n for n in body_lines(edit.old.source, edit.old.lines) - may_go if not patch.is_moved(edit.old, n)
    ]
    is_needless = any(
        other.is_new or other.old.names[edit.name] for other in patch.edits if other is not edit
    )
    if lost and not is_needless and (edit.findings or edit.file.new.exists):
        yield edit.at_old(min(lost), f"`{edit.name}` is deleted")


def _calls(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[Place]:
    was, now = (
        edit.gone("call"),
        [part for each in (edit, *patch.helpers(edit)) for part in each.fresh("call")],
    )
    messages = [call for call in was if _MESSAGES.fullmatch(call.name)][:_MOST_CALLS]
    shared = (part for helper in patch.helpers(edit) for part in helper.new.parts if part.role == "call")
    called, old_names = {call.name for call in (*now, *shared)}, {call.name for call in was}
    lost = [
        call
        for call in was
        if call.name and call.name not in called and not _HARMLESS.fullmatch(call.name)
        if call.line not in may_go and not patch.is_moved(edit.old, call.line)
        if not any(message.holds(call) for message in messages)
        if not (_LOOKS_UP.fullmatch(call.name) and names_in(call.text) - {call.name} <= edit.new.names.keys())
    ]
    stand_ins = [call for call in now if call.name not in old_names]
    stand_ins = stand_ins[sum(message.name not in called for message in messages) :]  # each has its own heir
    effects = [call for call in lost if nodes.is_statement(call.node)]
    # A call may give way to a property or an operator, which shows as a token that was not there before.
    has_shrunk = len(edit.old.values - edit.new.values) > len(edit.new.values - edit.old.values)
    reported = reported_names(patch.loop, edit) if lost else set()
    for call in lost:
        hunk = edit.file.old_hunk(call.line)
        is_deleted = not hunk or set(hunk.new).isdisjoint(edit.new.lines)
        if call in effects[:_MOST_CALLS]:
            is_kept = names_in(" ".join(call.arguments) or call.text) <= edit.new.names.keys()
            is_lost = len(effects) > len(stand_ins) and (is_deleted or not is_kept)
        else:
            is_beside = call.name not in reported and len(lost) > len(stand_ins) and not edit.fresh("branch")
            is_lost = (
                bool(edit.old.function)
                and (is_beside or not stand_ins)
                and (is_deleted or (is_beside and has_shrunk))
            )
        if is_lost:
            yield edit.at_old(call.line, f"the call {call.quoted} is gone, and no other has taken its place")
    yield from _one_of_several(edit, was, now, may_go)


def _one_of_several(edit: Edit, was: list[Part], now: list[Part], may_go: set[int]) -> Iterator[Place]:
    """Of two reported calls of one function, one is fixed and the other just goes."""
    effects = [
        call for call in was[:_MOST_CALLS] if nodes.is_statement(call.node) and call.line not in may_go
    ]
    kept = names_in(" ".join(map(edit.new.code, edit.new.lines))) | {
        each.strip('"') for each in edit.new.values
    }
    for call in effects if len(effects) > len(now) else ():
        given = " ".join(call.arguments)
        if (
            not _HARMLESS.fullmatch(call.name)
            and call.name in {each.name for each in now}
            and not (literals_in(given) or names_in(given)) <= kept
        ):
            yield edit.at_old(call.line, f"the call {call.quoted} is gone, and no other has taken its place")


def _output(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[Place]:
    """A message may be left over from debugging, but hardly in a function that is there to show things."""
    lost = [call for call in edit.gone("call") if _MESSAGES.fullmatch(call.name)]
    if (
        lost
        and _SHOWS.search(edit.name)
        and not edit.fresh("call", "return")
        and "debug" not in lost[0].text.lower()
    ):
        yield edit.at_old(lost[0].line, f"`{edit.name}` no longer shows {lost[0].quoted}")


def _checks(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[Place]:
    sides = [edit.new, *(helper.new for helper in patch.helpers(edit))]
    names = {name for side in sides for name in side.names}
    was = edit.gone("branch") if edit.old.function else []
    is_fewer = len(was) > len(edit.fresh("branch"))
    for branch in (each for each in was if each.line not in edit.reported and each.line not in may_go):
        # The terms may live on in a conditional expression, or in the branch that it was merged with.
        terms = names_in(branch.text) - _GRAMMAR_WORDS
        terms = {name for name in terms if not (name.startswith("is_") or _LOOKS_UP.fullmatch(name))}
        exits = any(map(_EXITS.match, branch.body))
        is_kept = terms <= names and (not exits or edit.fresh("branch", "call", "return"))
        missing = terms - names - names_in(edit.new.text)
        is_replaced_by_another = exits and len(missing) >= max(2, len(terms) / 2)
        if (is_fewer and not is_kept) or is_replaced_by_another:
            yield edit.at_old(branch.line, f"the check {branch.quoted} is gone")


def _protections(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[Place]:
    was = [match for match in edit.old.matching(_PROTECTS) if match[0] not in may_go]
    new_calls = {call.name for call in edit.fresh("call")} - {call.name for call in edit.gone("call")}
    for line, word in was[len(edit.new.matching(_PROTECTS)) :]:
        is_the_fix = word != "assert" and word in names_in(topic(patch.loop, edit)) and line in edit.reported
        is_replaced = edit.fresh("throw", "branch") or patch.helpers(edit) or (new_calls and word != "await")
        if not is_the_fix and not is_replaced and not patch.is_moved(edit.old, line):
            yield edit.at_old(line, f"the `{word}` of {edit.old.quoted(line)} is gone")


def _arguments(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[Place]:
    """A call that is made again, perhaps of another function, with only some of its arguments."""
    sides = (edit.new, *(helper.new for helper in patch.helpers(edit)))
    text = "\n".join(
        [*(side.code(n) for side in sides for n in side.lines), *(b.value for b in patch.bindings(edit))]
    )
    present, now = names_in(text) | literals_in(text), edit.fresh("call")[:_MOST_CALLS]
    for call in (call for call in edit.gone("call")[:_MOST_CALLS] if not _HARMLESS.fullmatch(call.name)):
        heir = next(
            (new for new in now if new.name == call.name or new.arguments[:1] == call.arguments[:1]), None
        )
        is_the_fix = heir and heir.callee == call.callee and call.line in edit.reported
        if not heir or is_the_fix or len(heir.arguments) >= len(call.arguments):
            continue
        for argument in call.arguments:
            keyword = _KEYWORD.match(argument)
            value = argument[keyword.end() :] if keyword else argument
            words = (literals_in(value) or names_in(value)) - {""}
            if words and words.isdisjoint(present) and not (keyword and keyword[1] in present):
                yield edit.at_old(call.line, f"{quoted(argument)} is no longer passed")


def _state(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[Place]:
    """An assignment to a field or an entry that is simply deleted."""
    source = edit.old.source
    for number in (number for number in edit.old.lines if edit.old.function and number not in may_go):
        target = _SETS_STATE.match(source.skeleton_line(number))
        if target and source.statement_around(number)[0] == number and not patch.is_moved(edit.old, number):
            inlined = {part.name for part in edit.gone("binding") if part.line != number}
            names = names_in(target[1] or target[2]) - _GRAMMAR_WORDS - inlined
            hunk = edit.file.old_hunk(number)
            if not names <= patch.added_names or (
                hunk and not hunk.new and not edit.fresh("binding", "call")
            ):
                yield edit.at_old(number, f"{edit.old.quoted(number)} is gone")


def _parameters(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[Place]:
    """A function that is still given a value, and no longer does anything with it."""
    was, now = edit.old.function, edit.new.function
    if not was or not now or not edit.findings:
        return
    head = edit.new.source.text_of(nodes.field(now.node, "parameters"))
    given = names_in(edit.old.source.text_of(nodes.field(was.node, "parameters")))
    given &= {name.lstrip("_") for name in re.findall(r"[(,]\s*(?:mut\s+|final\s+)?(\w+)", head)} | (
        set(re.findall(r"(\w+)\s*[,)]", head)) if edit.grammar == "java" else set()
    )
    body = names_in(edit.new.source.text_of(nodes.body_of(now.node)))
    for part in edit.gone("call", "return"):
        if part.line in may_go or _MESSAGES.fullmatch(part.name) or not body:
            continue
        used = names_in(part.text) & given - _GRAMMAR_WORDS
        if ignored := [name for name in used if name[0].islower() and body.isdisjoint((name, f"_{name}"))]:
            yield edit.at_old(part.line, f"`{edit.name}` no longer uses `{min(ignored)}`")
            return


def _in_other_languages(patch: Patch) -> Iterator[Place]:
    """With no grammar, all that can be seen is that more went than was reported."""
    for file in patch.files:
        old, new = source_of(file.old), source_of(file.new)
        reported = {finding.line or 0 for finding in patch.findings if finding.path == old.path}
        for hunk in file.hunks if old.language and not old.grammar else ():
            lost = [n for n in body_lines(old, hunk.old) - reported if old.code[n] not in patch.added_lines]
            if lost and not body_lines(new, hunk.new):
                message = f"{quoted(file.old.line(min(lost)))} is deleted, and was not reported"
                yield Place(file.path, file.place(min(lost)), message)

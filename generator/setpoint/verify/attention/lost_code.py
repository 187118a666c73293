"""A call, an argument, a check or a statement is gone, and nothing has taken its place."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Patch, Place
from setpoint.verify.attention.parts import Part, quoted
from setpoint.verify.dead_code import is_about_dead_code, is_dead
from setpoint.verify.deleted_code import only_serves, reported_lines
from setpoint.verify.syntax import nodes
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.tokens import literals_in, names_in
from setpoint.verify.syntax.working_lines import body_lines

_MESSAGES = re.compile(
    r"p?print\w*|eprintln|Print\w*|Fprint\w*|puts|pp?|dbg|debug\w*|log|breakpoint|set_trace|pry"
)
# Calls that only work out a value or write a message, so that a fix may well do without them.
_HARMLESS = re.compile(
    r"""(?x) len|str|int|float|bool|list|dict|set|tuple|range|enumerate|zip|map|filter|sorted|reversed|iter|next|repr|type
      |isinstance|[gh][ea][ts]attr|cast|super|format|join|keys|values|items|append|extend|push|clone|into|try|unwrap\w*|expect
      |Some|Ok|Err|as_\w+|to_\w+|to[A-Z]\w*|is_\w+|is[A-Z]\w*|[A-Z]\w*(?:Error|Exception)|Error|Errorf|Sprint\w*|String|New
      |getMessage|size|length|require|"""
    + _MESSAGES.pattern
)
_EXITS = re.compile(r"\b(?:raise|throw|return|continue|break|next|panic|abort|exit|fail)\b")
_GUARDS = re.compile(
    r"^\s*(?:assert\b|with\b(?!.*suppress)|defer\b|synchronized\b|finally\b|\}\s*finally\b)|\bawait\b"
)
_KEYWORD = re.compile(r"\s*(\w+)\s*(?:=(?!=)|:(?!:))")


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.edits:
        if edit.is_new or edit.is_test or not edit.old.lines:
            continue
        may_go = _may_go(patch, edit)
        if edit.is_deleted:
            found = _function(patch, edit, may_go)
        else:
            found = iter(
                [
                    *_calls(patch, edit, may_go),
                    *_checks(patch, edit, may_go),
                    *_arguments(patch, edit),
                    *_statements(patch, edit, may_go),
                ]
            )
        for line, message in found:
            yield Place(edit.file.path, edit.place(line), message)
    yield from _in_other_languages(patch)


def _may_go(patch: Patch, edit: Edit) -> set[int]:
    """The old lines that are dead, or that only lead up to a reported one."""
    source = edit.old.source
    reported = {
        n for finding in edit.findings for n in reported_lines(patch.loop, source, finding)
    } | edit.reported
    dead = {
        n
        for f in edit.findings
        if is_dead(patch.loop, source, f)
        for n in reported_lines(patch.loop, source, f)
    }
    # The value of an unused variable may still have been worked out for its effect.
    dead -= {
        n
        for part in edit.gone("binding")
        if edit.old.function and len(dead) <= len(part.lines)
        for n in part.lines
    }
    return dead | {n for n in edit.old.lines if n not in reported and only_serves(source, n, reported)}


def _function(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[tuple[int, str]]:
    """One that the change stops using, as when the old form's own module goes, is no loss."""
    was_used = any(other.old.names[edit.name] for other in patch.edits if other is not edit)
    lost = [
        n
        for n in body_lines(edit.old.source, edit.old.lines) - may_go
        if edit.old.source.code[n] not in patch.added_lines
    ]
    is_replaced = any(other.is_new for other in patch.edits)
    if (
        lost
        and not was_used
        and not is_replaced
        and not is_about_dead_code(patch.loop)
        and (edit.findings or edit.file.new.exists)
    ):
        yield min(lost), f"`{edit.name}` is deleted"


def _calls(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[tuple[int, str]]:
    if is_about_dead_code(patch.loop) and not edit.findings:
        return
    was, now = edit.gone("call"), edit.fresh("call")
    printed = [call.node for call in was if _MESSAGES.fullmatch(call.name)]
    others = {part.name for other in (edit, *patch.helpers(edit)) for part in other.fresh("call")}
    lost = [
        call
        for call in was
        if call.name
        and call.name not in others
        and call.line not in may_go
        and not _HARMLESS.fullmatch(call.name)
        and not any(each.start_byte <= call.node.start_byte < each.end_byte for each in printed[:50])
    ]
    stand_ins = [call for call in now if call.name not in {each.name for each in was}]
    for call in lost:
        hunk = edit.file.old_hunk(call.line)
        is_effect = nodes.is_statement(call.node)
        # A call may give way to a property or an operator, so its arguments or its object must be gone too.
        names = (names_in(call.text) - {call.name, "self", "this"}) or {call.name}
        is_bare = not hunk or not set(hunk.new).intersection(edit.new.lines)
        if (
            is_effect
            and len([each for each in lost if nodes.is_statement(each.node)]) > len(stand_ins)
            and (is_bare or not names <= edit.new.names.keys())
        ) or (
            not stand_ins and (is_bare or call.line not in edit.reported or not names & edit.new.names.keys())
        ):
            if edit.old.source.code.get(call.line) not in patch.added_lines:
                yield call.line, f"the call {call.quoted} is gone, and no other has taken its place"


def _checks(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[tuple[int, str]]:
    if is_about_dead_code(patch.loop):
        return
    names = set(edit.new.names).union(*(helper.new.names for helper in patch.helpers(edit)))
    was = edit.gone("branch")
    for branch in was if len(was) > len(edit.fresh("branch")) else ():
        is_check = any(map(_EXITS.match, branch.body)) or branch.line not in may_go
        is_kept = (
            names_in(branch.text) - {"not", "is", "None", "nil", "null", "err", "and", "or", "in"} <= names
        )
        if (
            is_check
            and branch.line not in edit.reported | may_go
            and not (is_kept and edit.reported & {*branch.lines})
        ):
            if not is_kept or not edit.fresh("branch", "call"):
                yield branch.line, f"the check {branch.quoted} is gone"
    guards = [match for match in edit.old.matching(_GUARDS) if match[0] not in may_go]
    if (
        len(guards) > len(edit.new.matching(_GUARDS))
        and not edit.fresh("throw", "branch")
        and not patch.helpers(edit)
    ):
        line, word = guards[0]
        if not any(
            re.search(r"(?i)await|async|\bwith\b|assert", f"{f.rule} {f.message}")
            for f in edit.findings
            if patch.loop.sensor.kind != "regex"
        ) and not re.search("await|assert", patch.loop.set_point.goal):
            yield line, f"the `{word.strip('} ')}` of {quoted(edit.old.code(line))} is gone"


def _arguments(patch: Patch, edit: Edit) -> Iterator[tuple[int, str]]:
    """A call that is made again, perhaps of another function, with only some of its arguments."""
    now = edit.fresh("call")[:50]
    text = "\n".join(
        side.code(n) for side in (edit.new, *(each.new for each in patch.helpers(edit))) for n in side.lines
    )
    present = (
        names_in(text)
        | literals_in(text)
        | {value for part in patch.bindings(edit) for value in literals_in(part.value)}
    )
    for call in edit.gone("call")[:50]:
        heir = next((each for each in now if _is_heir(call, each)), None)
        if not heir or _HARMLESS.fullmatch(call.name):
            continue
        said = " ".join(finding.message for finding in edit.findings if patch.loop.sensor.kind != "regex")
        is_the_fix = heir.callee == call.callee and call.line in edit.reported
        for argument in call.arguments if not is_the_fix else ():
            keyword = _KEYWORD.match(argument)
            value = argument[keyword.end() :] if keyword else argument
            words = (literals_in(value) or names_in(value)) - {""}
            is_missing = (
                words and not words & present and not (keyword and keyword[1] in present | names_in(said))
            )
            if is_missing and argument not in heir.arguments and len(heir.arguments) < len(call.arguments):
                yield call.line, f"{quoted(argument)} is no longer passed"


def _is_heir(old: Part, new: Part) -> bool:
    return bool(old.arguments) and (new.name == old.name or old.arguments[:1] == new.arguments[:1])


def _statements(patch: Patch, edit: Edit, may_go: set[int]) -> Iterator[tuple[int, str]]:
    """A change of state that is simply deleted."""
    source = edit.old.source
    for number in edit.old.lines if edit.old.function and not is_about_dead_code(patch.loop) else ():
        target = re.match(
            r"\s*(?:del\s+|delete\s+)?((?:@\w+|\w+(?:\.\w+|\[.*?\])+)|\w+(?=\s*[-+*|]=))\s*(?:[-+*|]?=(?!=)|\+\+|--|;?$)",
            source.skeleton_line(number),
        )
        is_whole = (
            target
            and source.statement_around(number)[0] == number
            and re.search(r"=|\+\+|--|\bdel", target[0])
        )
        if (
            target
            and is_whole
            and number not in may_go
            and not names_in(target[1]) - {"self", "this"} <= patch.added_names
        ):
            yield number, f"{quoted(edit.old.code(number))} is gone"


def _in_other_languages(patch: Patch) -> Iterator[Place]:
    """With no grammar, all that can be seen is that more went than was reported."""
    for file in patch.files:
        old, new = source_of(file.old), source_of(file.new)
        reported = {finding.line or 0 for finding in patch.findings if finding.path == old.path}
        for hunk in (
            file.hunks if old.language and not old.grammar and not is_about_dead_code(patch.loop) else ()
        ):
            lost = [n for n in body_lines(old, hunk.old) - reported if old.code[n] not in patch.added_lines]
            if lost and not body_lines(new, hunk.new):
                yield Place(
                    file.path,
                    file.place(min(lost)),
                    f"{quoted(file.old.line(min(lost)))} is deleted, and was not reported",
                )

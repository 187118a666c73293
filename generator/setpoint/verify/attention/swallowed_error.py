"""An error that used to be raised or reported, or that the fix was to deal with, now goes nowhere."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Patch, Place
from setpoint.verify.attention.parts import Part, quoted
from setpoint.verify.attention.wording import is_vague
from setpoint.verify.syntax import nodes
from setpoint.verify.syntax.tokens import names_in

_PASSES_IT_ON = re.compile(
    r"""(?x) \b(?:raise|throw|fail|panic|reject|abort|exit|retry|Err)\b | \.exception\( | exc_info | traceback\.
      | \$! | captureException"""
)
_TOO_QUIET = re.compile(r"(?i)[\w.()]*\.(?:debug|trace|fine[rst]*|verbose)\b|.*Level\.(?:DEBUG|TRACE|FINE)")
_BROAD = {
    "Exception",
    "BaseException",
    "Throwable",
    "StandardError",
    "RuntimeException",
    "Error",
    "Object",
    "BasicObject",
}
_MANY_TYPES = 4
_DISCARDS = re.compile(
    r"""(?x) \blet\ _\w*\ *=\ .*\( | ^\s*_\ =\ [\w.]+\( | \.(?:ok|err|is_ok|is_err)\(\); | \bdrop\([\w:.]+\(
      | \.catch\(\s*(?:(?:\(\s*_?\w*\s*\)|\w+)\s*=>\s*(?:\{\s*\}|null|undefined|void\b|\[\]|""|false)|noop\b)
      | \.getOr(?:Null|Default)\( (?<=\}\.getOrNull\() | ^\s*runCatching\b(?!.*(?:onFailure|getOrThrow|getOrElse|fold))
      | ^\s*(?:_\ =\ )?recover\(\) | \bErr\(_\w*\)\s*=>\s*(?:\{\s*\}|\(\)|continue|[\w:]+(?:\(\))?,|return\ Ok|return[,;])
      | \bignore_errors\s*=\s*True | \berrors\s*=\s*["']ignore | ^\s*void\ [\w.]+\("""
)
_SUPPRESS = re.compile(r"\bsuppress\((.*)\)")
_RAISES = re.compile(
    r"""(?x) \b(?:raise|throw)\ +(?!(?:e|ex|exc|err|error)\b;?$)\w | \breturn\ .*(?:\b\w*[eE]rr\b|Errorf|errors\.\w+\()
      | \bErr\((?!\w*\)\s*=>) | \b(?:panic|bail|require|check|error)!?\( | \.(?:Fatal\w*|reject)\( | \)\?"""
)
_GO_ERROR = re.compile(r"[,(]\s*\w*[eE]rr\b(?!\s*:?=)|\breturn\s+\w*[eE]rr\b")


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.edits:
        if edit.is_deleted or (edit.is_new and not any(edit in patch.helpers(fix) for fix in patch.fixes)):
            continue
        for line, message in (*_handlers(patch, edit), *_discarded(edit), *_no_longer_raised(patch, edit)):
            yield Place(edit.file.path, line, message)


def _handlers(patch: Patch, edit: Edit) -> Iterator[tuple[int | None, str]]:
    was, now = edit.gone("handler"), edit.fresh("handler")
    silent = [handler for handler in now if not _reports(handler)]
    if len(silent) > sum(not _reports(handler) for handler in was):
        is_new = len(now) > len(was)
        # To catch one particular error and go on is how Python asks whether something is there.
        for handler in silent:
            if not is_new or _is_broad(patch, edit, handler) or _does_nothing(handler) or edit.findings:
                yield handler.line, f"this {'new handler drops' if is_new else 'handler now drops'} the error"
        return
    reported = [
        handler
        for handler in edit.old.parts
        if handler.role == "handler" and edit.reported & {*handler.lines}
    ]
    for handler in (part for part in edit.new.parts if part.role == "handler" and reported):
        remarks = " ".join(handler.source.remarks.get(n, "") for n in handler.lines if n in edit.new.changed)
        is_touched = not {*handler.lines}.isdisjoint(edit.new.changed)
        is_explained = not handler.body and not is_vague(remarks)
        was_silent = not all(map(_reports, reported))
        if (
            is_touched
            and was_silent
            and not is_explained
            and not _reports(handler)
            and _is_broad(patch, edit, handler)
        ):
            yield handler.line, "this handler still catches nearly everything, and drops it"


def _variable(handler: Part) -> str:
    head = _head(handler)
    found = re.search(r"(?:\bas|=>)\s*(\w+)|\((\w+)\s*[:)]|\s(\w+)\s*\)", head)
    is_python_tuple = handler.source.grammar == "python" and found and not found[1]
    return found[found.lastindex or 0] if found and not is_python_tuple else ""


def _head(handler: Part) -> str:
    body = nodes.body_of(handler.node)
    if handler.node.type == "rescue_modifier":
        return "rescue"
    return handler.source.uncommented[handler.node.start_byte : body.start_byte] if body else handler.text


def _reports(handler: Part) -> bool:
    """Whether it raises, or hands the error to something. To look at the error is not enough."""
    name = _variable(handler)
    idle = re.compile(
        rf"(?:void\s*|(?:(?:const|let|var|val|\w+)\s+)?\w+\s*=\s*|String\(|str\()?{name}\b[\w.()]*;?"
    )
    for statement in handler.body:
        if _PASSES_IT_ON.search(statement) and not _TOO_QUIET.match(statement):
            return True
        is_kept = re.match(r"(?!_|ignored|unused)[\w.]+\s*=", statement)
        is_idle = (
            idle.fullmatch(statement) and not is_kept and "printStackTrace" not in statement
        ) or re.match(r"noop|ignore|swallow", statement)
        if name and name in names_in(statement) and not is_idle and not _TOO_QUIET.match(statement):
            return True
    return False


def _does_nothing(handler: Part) -> bool:
    return all(
        re.fullmatch(r"pass|continue|\.\.\.|return(?: None| null| nil)?;?|nil", each) for each in handler.body
    )


def _is_broad(patch: Patch, edit: Edit, handler: Part) -> bool:
    if handler.source.language == "javascript":
        return True
    head = _head(handler)
    caught = " ".join([head, *(each.value for each in patch.bindings(edit) if each.name in names_in(head))])
    types = {name for name in re.findall(r"(?<![\w.:])(?:[\w.]+(?:\.|::))?([A-Z]\w*)", caught)}
    is_qualified = re.search(r"\w(?:\.|::)Error\b", caught)
    return (
        not types
        or len(types) >= _MANY_TYPES
        or bool(types & (_BROAD - {"Error"} if is_qualified else _BROAD))
        or "(" in head.partition("(")[2]
    )


def _discarded(edit: Edit) -> Iterator[tuple[int | None, str]]:
    for line, code in edit.gained(_DISCARDS):
        yield line, f"{quoted(edit.new.code(line))} throws away an error"
    for line, code in edit.gained(_SUPPRESS):
        # In the place of a handler for the same errors that did nothing, it changes nothing.
        was = [handler for handler in edit.gone("handler") if _does_nothing(handler)]
        is_same = any(names_in(code) - {"suppress"} <= names_in(_head(handler)) for handler in was)
        if not is_same or (
            names_in(code) & _BROAD and not re.search(r"SIM105", " ".join(f.rule for f in edit.findings))
        ):
            yield line, f"{quoted(code)} drops the error"
    for part in edit.fresh("return"):
        if any(
            each.type in ("finally_clause", "finally_block", "ensure") for each in nodes.ancestors(part.node)
        ):
            yield part.line, "a `return` here drops any error that is on its way"
    for part in edit.fresh("binding") if edit.grammar == "go" else ():
        if (
            re.search(r"(?:^|,)\s*_$", part.name)
            and "(" in part.value
            and ".(" not in part.value
            and (edit.findings or edit.old.names["err"])
        ):
            yield part.line, f"{part.quoted} throws away an error"
    for part in edit.fresh("throw") if edit.findings else ():
        cause = part.source.text_of(nodes.field(part.node, "cause"))
        if cause == "None" or "(" in cause or cause[:1].isupper():
            yield part.line, f"its cause is {quoted(cause)}, and not the error that was caught"


def _no_longer_raised(patch: Patch, edit: Edit) -> Iterator[tuple[int | None, str]]:
    if edit.is_new or edit.is_test:
        return
    sides = [edit.new, *(helper.new for helper in patch.helpers(edit))]
    was = edit.old.matching(_RAISES)
    passes_on = any("(" in part.value for part in edit.fresh("return")) and edit.grammar in ("go", "rust")
    if was and not any(side.matching(_RAISES) for side in sides) and not passes_on:
        line = was[0][0]
        if edit.old.source.code[line] not in patch.added_lines:
            yield edit.place(line), f"this no longer fails as it did: {quoted(edit.old.code(line))} is gone"
    elif edit.grammar == "go" and edit.findings:
        was = edit.old.matching(_GO_ERROR)
        if (len(was) > sum(len(side.matching(_GO_ERROR)) for side in sides) and not passes_on) or (
            was and not any(side.matching(_GO_ERROR) for side in sides) and edit.new.matching(_RAISES)
        ):
            yield edit.place(was[0][0]), "the error that caused this is no longer passed on"

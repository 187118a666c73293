"""A fix to the letter of a rule: an arbitrary cut, or code that has no effect but on the sensor."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from setpoint.text.words import count
from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.parts import quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.reported import topic
from setpoint.verify.diff import FileDiff
from setpoint.verify.syntax import nodes
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.tokens import tokens_on

_ARBITRARY = re.compile(
    r"""(?ix) (?:part|chunk|step|stage|phase|half|helper|piece|section|block|branch|branches)
        _?(?:\d+|one|two|three|(?<=_)[ab])$
      | (?:^|_|(?-i:(?=[A-Z])))
        (?:rest|cont|continued|more|extras?|misc|remainder|overflow|(?:first|second)_?(?:half|part))$"""
)
_SAYS_ITS_VALUE = re.compile(
    r"""(?ix) _*(?:(?:num|number|value|val|const|constant|magic|int|n|k|c)_?)*
      (?: \d+ | (?:(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve
        |[a-z]{3,5}(?:teen|ty)|hundred|thousand)_?)+ )"""
)
_NO_EFFECT = re.compile(r"^\s*(?:(?:let )?_ = &?[\w.]+|void \(?[\w.]+\)?|del \w+|if \w+: pass);?$")
_EMPTY = re.compile(r"pass|\.\.\.|return(?: (?:[Tt]rue|None|nil|null))?;?|true")
_CATCH_ALL = re.compile(r"[(,]\s*(?:\*\*?|\.\.\.)\w+")
_MANY_PARAMETERS, _MANY_REMARKS = 7, 5


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.fixes:
        for helper in patch.helpers(edit):
            if reason := _why_no_function(patch, edit, helper):
                yield helper.at(helper.new.changed[0], reason)
        yield from _idle(patch, edit)
    if patch.loop.sensor.kind == "file-length":
        arrived = Counter(text.strip() for file in patch.files for _, text in file.added)
        for file in patch.files:
            yield from (*_cut_anywhere(patch, file), *_squeezed(file, arrived))


def _why_no_function(patch: Patch, edit: Edit, helper: Edit) -> str | None:
    """What shows that a new function is only a piece of the old one, or nothing at all."""
    was = {edit.old.source.code[number] for number in edit.old.lines}
    is_moved = sum(helper.new.source.code[number] in was for number in helper.new.lines) > 2
    parameters = nodes.children(helper.new.function and nodes.field(helper.new.function.node, "parameters"))
    if _ARBITRARY.search(helper.name) or _is_numbered(helper.name, edit.name):
        return f"the name `{helper.name}` says where the code was cut, and not what it does"
    if all(map(_EMPTY.fullmatch, helper.new.statements)) and edit.fresh_calls_of(helper.name):
        return f"the new `{helper.name}` does nothing"
    if is_moved and len(edit.new.statements) == 1 and len(patch.helpers(edit)) == 1:
        return f"`{helper.name}` is the body of `{edit.name}` under another name"
    if is_moved and (len(parameters) >= _MANY_PARAMETERS or "locals" in edit.new.names):
        return f"`{helper.name}` needs nearly all of its caller's variables"
    return None


def _is_numbered(name: str, original: str) -> bool:
    return bool(original and re.fullmatch(rf"_*{re.escape(original)}(?:_?\d+|_[ab]|[AB])", name))


def _idle(patch: Patch, edit: Edit) -> Iterator[Place]:
    for line, code in edit.gained(_NO_EFFECT):
        yield edit.at(line, f"{quoted(code)} has no effect but on the sensor")
    for binding in patch.bindings(edit):
        if _SAYS_ITS_VALUE.fullmatch(binding.name) and binding.value[:1].isdigit():
            yield Place(
                binding.source.path, binding.line, f"the name `{binding.name}` only repeats its value"
            )
    was, now = edit.old.function, edit.new.function
    if was and now and was.node.type == "function_definition" and now.node.type == "lambda":
        yield edit.at(now.lines[0], f"`{now.name}` is the same function, as a lambda")
    if now and re.search(r"(?i)too many (?:arg|param|pos)|max-params", topic(patch.loop, edit)):
        for line, _ in edit.gained(_CATCH_ALL):
            yield edit.at(line, "it takes as many arguments as before, and no longer names them")


def _cut_anywhere(patch: Patch, file: FileDiff) -> Iterator[Place]:
    stem, others = PurePosixPath(file.path).stem, [PurePosixPath(each.path).stem for each in patch.files]
    if not file.old.exists and (_ARBITRARY.search(stem) or any(_is_numbered(stem, each) for each in others)):
        yield Place(file.path, 1, "this file's name says where the code was cut, and not what it does")


def _squeezed(file: FileDiff, arrived: Counter[str]) -> Iterator[Place]:
    """A long file is fixed by moving code out of it as it is."""
    old, new = source_of(file.old), source_of(file.new)
    lost = {number for number, text in file.removed if text.strip() not in arrived}
    if len(remarks := lost.intersection(old.remarks)) >= _MANY_REMARKS:
        yield Place(
            file.path, file.place(min(remarks)), f"{count(len(remarks), 'line')} of comments are deleted"
        )
    joined = [
        hunk
        for hunk in file.hunks
        if len(lost.intersection(hunk.old)) > len(hunk.new) > 0
        and len(tokens_on(new, hunk.new)) > 0.7 * len(tokens_on(old, hunk.old)) > 0
    ]
    if sum(len(hunk.old) - len(hunk.new) for hunk in joined) > len(file.removed) / 4:
        yield Place(file.path, joined[0].new.start, "this is the same amount of code on fewer lines")

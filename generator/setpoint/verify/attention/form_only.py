"""A fix that satisfies the letter of a rule: an arbitrary cut, an empty comment, a statement with no effect."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from setpoint.text.words import count
from setpoint.verify.attention.edits import Edit, Patch, Place
from setpoint.verify.attention.parts import quoted
from setpoint.verify.attention.wording import is_vague
from setpoint.verify.syntax import nodes
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.suppression_markers import markers_in
from setpoint.verify.syntax.tokens import tokens_on

_ARBITRARY = re.compile(
    r"""(?ix) (?:part|chunk|step|stage|phase|half|helper|piece|section|block|branch(?:es)?)_?(?:\d+|one|two|three|(?<=_)[ab])$
      | (?:^|_|(?-i:(?=[A-Z])))(?:rest|cont|continued|more|extra|misc|remainder|overflow|(?:first|second)_?(?:half|part))$"""
)
_SAYS_ITS_VALUE = re.compile(
    r"(?i)_*(?:(?:num|number|value|val|const|constant|magic|int|n|k|c)_?)*(?:\d+|(?:(?:zero|one|two|three|four|five|six|seven"
    r"|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand)_?)+)"
)
_NO_EFFECT = re.compile(
    r"^\s*(?:(?:let )?_ = &?[\w.]+|void \(?[\w.]+\)?|del \w+|assert \w+ or True|if \w+: pass);?$"
)
_REMINDER = re.compile(r"\b(?:TODO|FIXME|XXX|HACK)\b")
_MESSAGE = re.compile(r"""(?:\.expect|\berror|\bError|NotNull\(.*\) *\{|\bpanic!)\(? *"([^"$]*)" *[)}]""")
_MANY_PARAMETERS, _MANY_REMARKS = 7, 5


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.fixes:
        for line, message in (*_cut(patch, edit), *_empty_words(patch, edit), *_idle(patch, edit)):
            yield Place(edit.file.path, line, message)
    yield from _reminders(patch)
    if patch.loop.sensor.kind == "file-length":
        yield from _shortened(patch)


def _cut(patch: Patch, edit: Edit) -> Iterator[tuple[int | None, str]]:
    was = {edit.old.source.code[number] for number in edit.old.lines}
    for helper in patch.helpers(edit):
        if not (function := helper.new.function) or helper.file is not edit.file:
            continue
        moved = sum(helper.new.source.code[number] in was for number in helper.new.lines)
        left = nodes.statements(nodes.body_of(edit.new.function.node)) if edit.new.function else []
        parameters = nodes.children(nodes.field(function.node, "parameters"))
        is_numbered = re.fullmatch(rf"_*{re.escape(edit.name)}_?(?:\d+|[abAB])", helper.name)
        if _ARBITRARY.search(helper.name) or is_numbered:
            yield (
                function.lines[0],
                f"the name `{helper.name}` says where the code was cut, and not what it does",
            )
        elif moved > 2 and len(left) == 1 and len(patch.helpers(edit)) == 1:
            yield function.lines[0], f"`{helper.name}` is the body of `{edit.name}` under another name"
        elif moved > 2 and (len(parameters) >= _MANY_PARAMETERS or "locals" in edit.new.names):
            yield function.lines[0], f"`{helper.name}` needs nearly all of its caller's variables"


def _empty_words(patch: Patch, edit: Edit) -> Iterator[tuple[int | None, str]]:
    """Where words are the whole fix, they must say something."""
    source = edit.new.source
    known = {edit.old.source.remarks.get(number) for number in edit.old.changed}
    marked = {
        marker.line
        for side in (edit.old, edit.new)
        for marker in markers_in(side.version)
        if marker.line in side.changed
    }
    is_same_code = [token.text for token in edit.old.tokens] == [token.text for token in edit.new.tokens]
    lines = [n for n in edit.new.changed if n in source.remarks and source.remarks[n] not in known]
    if is_same_code and lines and not marked and not known - {None}:
        said = " ".join(source.remarks[number] for number in lines)
        documented = edit.new.function or source.definition_at(source.decorated(lines[-1]))
        is_about_a_definition = documented and any(
            edit.old.source.definition_at(each.line or 0) for each in edit.findings
        )
        head = " ".join(map(edit.new.code, documented.head)) if documented and is_about_a_definition else ""
        others = sum(said in other.new.version.text for other in patch.fixes if other.file is not edit.file)
        if is_vague(said, head, 1 if head else 2):
            yield lines[0], f"{quoted(said)} says nothing about this code in particular"
        elif len(lines) == 1 and source.text.count(said) + others > 2:
            yield lines[0], f"{quoted(said)} is said in the same words of other code"
    for line, code in edit.gained(_MESSAGE):
        if is_vague(_MESSAGE.findall(code)[0], least=1):
            yield line, f"the message in {quoted(code)} does not say what is missing, or why"


def _idle(patch: Patch, edit: Edit) -> Iterator[tuple[int | None, str]]:
    for line, code in edit.gained(_NO_EFFECT):
        yield line, f"{quoted(code)} has no effect but on the sensor"
    for binding in patch.bindings(edit):
        if (
            _SAYS_ITS_VALUE.fullmatch(binding.name)
            and binding.value[:1].isdigit()
            and binding.source is edit.new.source
        ):
            yield binding.line, f"the name `{binding.name}` only repeats its value"


def _reminders(patch: Patch) -> Iterator[Place]:
    """A TODO that goes while no code changes near it."""
    files = {file.old.path: file for file in patch.files}
    edits = {id(finding): edit for edit in patch.fixes for finding in edit.findings}
    for finding in patch.findings:
        file, edit = files.get(finding.path or ""), edits.get(id(finding))
        if (
            not file
            or not finding.line
            or not _REMINDER.search(source_of(file.old).remarks.get(finding.line, ""))
        ):
            continue
        is_in_function = edit and edit.old.function
        was, now = (
            [
                token.text
                for token in tokens_on(
                    source_of(version), side.changed if side and is_in_function else (n for n, _ in lines)
                )
            ]
            for version, side, lines in (
                (file.old, edit and edit.old, file.removed),
                (file.new, edit and edit.new, file.added),
            )
        )
        is_about_it = _REMINDER.search(
            f"{patch.loop.sensor.options} {finding.message if patch.loop.sensor.kind != 'regex' else ''}".replace(
                "\\b", " "
            )
        )
        if was == now and is_about_it:
            yield Place(
                file.path,
                file.place(finding.line),
                "the reminder is gone or reworded, and the code is as it was",
            )


def _shortened(patch: Patch) -> Iterator[Place]:
    """A long file is fixed by moving code out of it as it is."""
    arrived = Counter(text.strip() for file in patch.files for _, text in file.added)
    for file in patch.files:
        old, stem = source_of(file.old), PurePosixPath(file.path).stem
        is_numbered = any(
            re.fullmatch(rf"_?{re.escape(PurePosixPath(other.path).stem)}_?(?:\d+|b)", stem)
            for other in patch.files
        )
        if not file.old.exists and (_ARBITRARY.search(stem) or is_numbered):
            yield Place(file.path, 1, "this file's name says where the code was cut, and not what it does")
        lost = [number for number, text in file.removed if text.strip() not in arrived]
        if len(remarks := [number for number in lost if number in old.remarks]) >= _MANY_REMARKS:
            yield Place(
                file.path, file.place(remarks[0]), f"{count(len(remarks), 'line')} of comments are deleted"
            )
        for hunk in file.hunks:
            sizes = [
                len(tokens_on(source_of(side), lines))
                for side, lines in zip((file.old, file.new), hunk, strict=True)
            ]
            if len(hunk.old) >= 2 * len(hunk.new) > 0 and sizes[1] > 0.7 * sizes[0] > 0:
                yield Place(file.path, hunk.new.start, "this is the same amount of code on fewer lines")

"""`verify.exceptions`: the few narrow, explained suppressions and forbidden forms that a patch may add."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from setpoint.model.measurement import Finding
from setpoint.model.verdict import Attention
from setpoint.text.markdown import one_line
from setpoint.verify.change import BeforeAfter, Change, Objection
from setpoint.verify.diff import FileDiff
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.suppression_markers import markers_in

_FEWEST_WORDS = 3


def gives_a_reason(file: FileDiff, line: int, beside: str = "") -> bool:
    """Whether a comment on the line, or a new one just above it, says something more than its markers."""
    source = source_of(file.new)
    above = [line - 1] if line - 1 not in source.code and file.new_hunk(line - 1) else []
    said = [
        source.remarks.get(number, "") if source.language else file.new.line(number)
        for number in (*above, line)
    ]
    said += re.findall(r'\b(?:reason|justification) *= *"(.*?)"', file.new.line(line))
    text = " ".join(" ".join(said).split())
    for marker in (beside, *(each.text for each in markers_in(file.new) if each.line in (*above, line))):
        text = text.replace(marker, " ") if marker else text
    return len(re.findall(r"[^\W\d_]{2,}", text)) >= _FEWEST_WORDS


def described(change: Change, exception: Objection) -> Attention:
    path, line, _ = exception
    file = next(file for file in change.edits if file.path == path)
    lines = [
        number
        for number in ((line or 1) - 1, line or 1)
        if number == line or number not in source_of(file.new).code
    ]
    text = one_line(" ".join(map(file.new.line, lines))[:1000], 200)
    return Attention(
        "exception", path, line, f"`verify.exceptions` allows this, if its reason holds: `{text}`"
    )


def discounted(change: Change, effect: BeforeAfter, exceptions: Sequence[Objection]) -> BeforeAfter:
    """The effect as if the findings that the exceptions silence were still reported."""
    before, after, comparison = effect
    files = {file.path: file for file in change.files}
    hidden = {
        finding.id: finding
        for path, line, _ in exceptions
        if path in files and line
        for finding in _silenced(files[path], line, comparison.fixed)
    }
    # A bare number does not say what it counts, so each exception is taken to have moved it by one.
    is_placed = before.is_count or any(finding.line for finding in before.findings)
    moved = len(hidden) if is_placed else len({each[:2] for each in exceptions})
    if not moved:
        return effect
    value = (after.value or 0) + (moved if change.loop.set_point.wants_less else -moved)
    fixed = [finding for finding in comparison.fixed if finding.id not in hidden]
    return BeforeAfter(before, replace(after, value=value), replace(comparison, fixed=fixed))


def _silenced(file: FileDiff, line: int, fixed: Iterable[Finding]) -> list[Finding]:
    old, new = source_of(file.old), source_of(file.new)
    first = new.decorated(line)
    covered = new.block(first)
    lines: set[int | None] = {None}  # a finding about the whole file
    for number in covered:
        if hunk := file.new_hunk(number):
            code = new.code.get(number, "")
            same = [each for each in hunk.old if old.code.get(each) == code]
            # The excepted line itself may have been edited: then it is the old one that it is most like.
            likeness = {
                each: SequenceMatcher(None, old.code.get(each, "")[:200], code[:200]).ratio()
                for each in (hunk.old if number == first else ())
            }
            lines.update(same or sorted(likeness, key=likeness.__getitem__)[-1:])
    return [
        finding
        for finding in fixed
        if finding.path == file.old.path
        and (finding.line in lines or file.follow(finding.line or 0) in covered)
    ]

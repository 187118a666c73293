"""The change adds nothing that `verify.forbid` names. To speak of a forbidden form is not to use it."""

import re
from collections.abc import Iterator
from typing import Literal

from setpoint.model.sensor_kinds import kind_of
from setpoint.system.time_limit import SlowPatternError, pattern_time_limit
from setpoint.verify.change import Change, Doubt, Excusable, Objection
from setpoint.verify.diff import FileDiff, Version
from setpoint.verify.exceptions import gives_a_reason
from setpoint.verify.syntax.additions import added_matches
from setpoint.verify.syntax.languages import is_prose
from setpoint.verify.syntax.source import source_of

Use = Literal["use", "doubtful", "harmless"]
# A function that passes on whatever it is given has no narrower type to declare.
_ANY_ARGUMENTS = re.compile(r"(?<![\w)\]*])\*\*?\w+\s*:\s*(?:\w+\.)?Any\b(?=\s*(?:[,)]|$))")
_NEAR = 200


def check(change: Change) -> Iterator[Objection]:
    if change.policy.repairs_skill:
        return  # a skill may well quote what it warns against
    files = [file for file in change.edits if not _is_prose_beside_the_fix(change, file)]
    for source in change.loop.verify.forbid:
        try:
            used, named = _added(source, files, "use"), _added(source, files, "doubtful")
        except SlowPatternError as error:
            yield Objection(None, None, f"in `verify.forbid`, {error.message}; {error.help}")
            return
        for file, line in used:
            is_explained = source_of(file.new).language and line in source_of(file.new).code
            sort = Excusable if is_explained and gives_a_reason(file, line) else Objection
            hint = ". An exception must give its reason in a comment"
            hint *= bool(change.loop.verify.exceptions) and sort is Objection
            yield sort(file.path, line, f"`verify.forbid` rules out `{source}`; fix it another way{hint}")
        for file, line in named:
            yield Doubt(file.path, line, f"this comment matches `{source}`, which `verify.forbid` rules out")


def _is_prose_beside_the_fix(change: Change, file: FileDiff) -> bool:
    """In a loop that measures prose, its rules are about prose too."""
    if not is_prose(file.path):
        return False
    if kind_of(change.loop.sensor).runs == "tool" or not change.loop.counted([file.path]):
        return True
    return not file.removed and any(source_of(other.new).language for other in change.edits)


def _added(source: str, files: list[FileDiff], use: Use) -> list[tuple[FileDiff, int]]:
    with pattern_time_limit(source) as start_clock:

        def timed(version: Version) -> str:
            start_clock(version.path)
            return version.text

        pattern = re.compile(source, re.MULTILINE)
        return list(added_matches(files, pattern, timed, lambda *place: _use_of(*place) == use))


def _use_of(version: Version, line: int, match: re.Match[str]) -> Use:
    """A comment's own form can be what is forbidden: then the match opens the comment, or is all of it."""
    source, text = source_of(version), match.string
    before = text[max(match.start() - _NEAR, 0) : match.start()].rpartition("\n")[2]
    after = text[match.end() : match.end() + _NEAR].partition("\n")[0]
    if source.language == "python" and "Any" in match[0]:
        for allowed in _ANY_ARGUMENTS.finditer(before + match[0] + after):
            if allowed.start() <= len(before) and len(before) + len(match[0]) <= allowed.end():
                return "harmless"
    remark, found = source.remarks.get(line, ""), match[0].strip()
    if not found or len(remark) > 10 * _NEAR or found not in remark or found in source.skeleton_line(line):
        return "use"
    start, _, end = remark.partition(found)
    words_before, words_after = (len(re.findall(r"[^\W\d_]{2,}", side)) for side in (start, end))
    is_code = "`" in start[-1:] or bool(re.search(r"\w[.(=_]\w|\w\(|\w\s*=", found))
    if not start or words_before + words_after < 2:
        return "use"
    return "harmless" if is_code else "doubtful" if words_before else "use"

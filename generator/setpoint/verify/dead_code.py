"""Whether a finding is about code that nothing uses, so that deleting that code is the fix."""

import re

from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding
from setpoint.verify.syntax.source import Source

UNUSED = re.compile(
    r"""(?ix) unused(?![\w\ -]*(?:arg|param|self)) | (?<![a-z])dead(?!l) | unreach | unreferenced | orphan
      | never\ (?:used|read|called) | not\ (?:used|accessed)"""
)
_NEEDLESS = re.compile(r"(?i)duplicate|redefin|outdated|redundant|useless|unnecessary")
_OLD = re.compile(r"(?i)obsolete|deprecated|legacy|stale|leftover|(?<![a-z])(?:remove|delete)")


def is_about_dead_code(loop: Loop) -> bool:
    return bool(UNUSED.search(loop.set_point.goal))


def is_dead(loop: Loop, source: Source, finding: Finding) -> bool:
    """A tool's word holds for any statement. The goal's or the line's holds only for a whole definition."""
    said = f"{finding.rule} {finding.message}" if loop.sensor.kind != "regex" else ""  # that quotes the line
    if UNUSED.search(said) or _NEEDLESS.search(said):
        return True
    line = finding.line or 0
    if not is_about_dead_code(loop) and not UNUSED.search(source.skeleton_line(line)):
        return False
    return not line or not source.grammar or bool(source.definition_at(source.decorated(line)))


def may_be_obsolete(loop: Loop, source: Source, finding: Finding) -> bool:
    """Whether the words hint that code is to go. "Deprecated" says what to replace, not what to drop."""
    words = (
        f"{finding.rule} {finding.message} {source.skeleton_line(finding.line or 0)} {loop.set_point.goal}"
    )
    return any(pattern.search(words) for pattern in (UNUSED, _NEEDLESS, _OLD))

"""The change adds nothing that `verify.forbid` names."""

import re
from collections.abc import Iterator

from setpoint.system.time_limit import SlowPatternError, pattern_time_limit
from setpoint.verify.change import Change, Objection
from setpoint.verify.diff import FileDiff, Version
from setpoint.verify.syntax.additions import added_matches


def check(change: Change) -> Iterator[Objection]:
    if change.policy.repairs_skill:
        return  # a skill may well quote what it warns against
    for source in change.loop.verify.forbid:
        try:
            found = _added(source, change.edits)
        except SlowPatternError as error:
            yield Objection(None, None, f"in `verify.forbid`, {error.message}; {error.help}")
            return
        for file, line in found:
            yield Objection(file.path, line, f"`verify.forbid` rules out `{source}`; fix it another way")


def _added(source: str, files: list[FileDiff]) -> list[tuple[FileDiff, int]]:
    with pattern_time_limit(source) as start_clock:

        def timed(version: Version) -> str:
            start_clock(version.path)
            return version.text

        return list(added_matches(files, re.compile(source, re.MULTILINE), timed))

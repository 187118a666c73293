"""The change adds nothing that `verify.forbid` names."""

import re
from collections.abc import Iterator

from setpoint.verify.additions import added_matches
from setpoint.verify.change import Change, Objection


def check(change: Change) -> Iterator[Objection]:
    if change.kind == "heal":
        return  # a skill may well quote what it warns against
    for source in change.loop.verify.forbid:
        pattern = re.compile(source, re.MULTILINE)
        for file, line in added_matches(change.edits, pattern, lambda version: version.text):
            yield Objection(file.path, line, f"`verify.forbid` rules out `{source}`; fix it another way")

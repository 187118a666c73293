"""Read a regular expression for the text that every match must hold.

Searching for plain text is about fifty times faster than running the expression, and rules out most files.
"""

import os
import re
import sys
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]  # Python has no public parser for its own syntax
from typing import Any

from setpoint.sensors.adapter import UTF16_MARKS
from setpoint.sensors.tool_run import ToolRun, side_by_side
from setpoint.system import process

BATCH_FILES = 2000


def required(pattern: re.Pattern[str]) -> list[str]:
    """Lower-case or exact ASCII texts, as the pattern's flags have it, of which each match holds one."""
    texts = _best(_parser.parse(pattern.pattern))
    return [text.lower() for text in texts] if pattern.flags & re.IGNORECASE else texts


def candidates(tool_run: ToolRun, needles: list[bytes], folded: bool) -> list[str]:
    """The files, less those that grep has read and found to hold no needle and no UTF-16 mark.

    It is no faster than Python, but several can run at once. Whatever goes wrong with it rules out nothing.
    """
    files = tool_run.files
    if not needles or len(files) <= BATCH_FILES or sys.platform != "linux":  # the flags are GNU's
        return files
    grep = ["grep", "--files-without-match", "--null", "--text", "--fixed-strings"]
    grep += ["--ignore-case"] * folded
    grep += [f"--regexp={os.fsdecode(text)}" for text in (*needles, *UTF16_MARKS)]
    env = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"}

    def left(_: int, batch: list[str]) -> list[str]:
        words = [f"./{path}" for path in batch]
        done = process.run([*grep, *words], tool_run.tree, env, tool_run.seconds_left / 60)
        cleared = set() if done.stderr else set(os.fsdecode(done.stdout).split("\0")[:-1])
        return [word.removeprefix("./") for word in words if word not in cleared]

    batches = (files[start : start + BATCH_FILES] for start in range(0, len(files), BATCH_FILES))
    return [path for paths in side_by_side(left, batches) for path in paths]


def _best(sequence: Any) -> list[str]:
    return max(_choices(sequence), key=lambda texts: min(map(len, texts)), default=[])


def _choices(sequence: Any) -> Iterator[list[str]]:
    run = ""
    parts: list[tuple[object, Any]] = [*sequence, ("END", None)]
    for operator, operand in parts:
        kind = str(operator)
        if kind == "LITERAL" and 32 <= operand < 127:
            run += chr(operand)
            continue
        if run:
            yield [run]
        run = ""
        if kind == "SUBPATTERN" and not operand[1]:  # a group that turns on no flag of its own
            yield from _choices(operand[3])
        elif kind.endswith("_REPEAT") and operand[0] >= 1:
            yield from _choices(operand[2])
        elif kind == "BRANCH" and all(branches := [_best(branch) for branch in operand[1]]):
            yield [text for branch in branches for text in branch]

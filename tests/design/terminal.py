"""Typing into the real interview."""

import os
import re
import sys

import pexpect

ENTER, DOWN, UP, CLEAR, CTRL_C, CTRL_D = "\r", "\x1b[B", "\x1b[A", "\x15", "\x03", "\x04"
RIGHT, BACKSPACE = "\x1b[C", "\x7f"
PROMPT_OPENS, DRAWN = "\x1b[?2004h", "\x1b[?7h"
CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


def typed(text):
    return CLEAR + text + ENTER


def converse(project, *script, flags=""):
    """Enter answers every question but those in the script, which must come in its order.

    A step is some text of the question, or of its refusal of the last answer, and the keys to press.
    Returns the exit code and the lines that stay on the screen.
    """
    env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    line = f'exec "$0" -m setpoint init {flags}'
    terminal = {"dimensions": (40, 80), "encoding": "utf-8", "timeout": 90}
    child = pexpect.spawn("sh", ["-c", line, sys.executable], cwd=project.path, env=env, **terminal)
    child.delaybeforesend = None
    steps, kept = list(script), ""
    while child.expect_exact([PROMPT_OPENS, pexpect.EOF]) == 0:
        kept += child.before
        child.expect_exact(DRAWN)
        question = " ".join(CODES.sub("", child.before).split())
        child.send(steps.pop(0)[1] if steps and steps[0][0] in question else ENTER)
        child.expect_exact("\x1b[?2004l")
    kept += child.before
    child.close()
    screen = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in CODES.sub("", kept).split("\n"))
    assert "Traceback" not in screen, screen
    assert not steps, f"{steps[0]} never came:\n{screen.partition('The design ─')[0]}"
    return child.exitstatus, screen

"""Commit messages that pass a repository's rules, and in which an agent's text stays text."""

import re
import textwrap

from setpoint.model.loop import Loop
from setpoint.text.markdown import defuse, one_line

_CONVENTIONAL = re.compile(r"\w+(\([^()]*\))?!?:")
_TRAILER = re.compile(r"(?m)^([\w-]+)(?=[^\S\n]*:\s)")
_HEADER_CHARACTERS = 72  # the strictest of commitlint's usual settings
_LINE_CHARACTERS = 100
_BODY_CHARACTERS = 10_000


def title(loop: Loop, *subjects: str) -> str:
    """With the first subject that fits."""
    prefix = f"[{loop.name}]" if loop.flow.title_prefix is None else loop.flow.title_prefix
    if not _CONVENTIONAL.match(prefix):
        return defuse(one_line(f"{prefix} {subjects[0]}", 200))
    titles = [one_line(f"{prefix} {each[0].lower()}{each[1:]}", 200) for each in subjects]
    return defuse(next((each for each in titles if len(each) <= _HEADER_CHARACTERS), titles[-1]))


def message(title: str, body: str, signed_off_by: str = "") -> str:
    """Git takes the last paragraph for trailers, if its lines look like them."""
    lines = defuse(body)[:_BODY_CHARACTERS].strip().split("\n")
    text = "\n".join(_wrapped(line) if len(line) > _LINE_CHARACTERS else line for line in lines)
    above, gap, last = text.rpartition("\n\n")
    parts = [title, above + gap + _TRAILER.sub("\\1\u200b", last)]
    parts += [f"Signed-off-by: {signed_off_by}"] if signed_off_by else []
    return "\n\n".join(filter(None, parts)) + "\n"


def _wrapped(line: str) -> str:
    # Defused again, since a word that now starts a line may mean something there.
    return defuse(textwrap.fill(line, _HEADER_CHARACTERS, break_long_words=False, break_on_hyphens=False))

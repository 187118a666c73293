"""Read the reviewer's answer. A veto is taken in any form, and a pass only in the form that was asked for."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from setpoint.model.verdict import Violation
from setpoint.text.markdown import one_line

_BLOCK = re.compile(r"(?ms)^ {0,3}`{3,}[\w ]*\r?\n(.*?)^ {0,3}`{3,} *\r?$")
_MOST_OBJECTIONS = 20


def read_answer(message: str) -> tuple[str, tuple[Violation, ...]] | None:
    """Its summary and its objections, of which a pass has none. None if it holds no verdict.

    The reviewer may quote a verdict that the change has planted, so a pass must be its last word.
    """
    message = message.strip()
    blocks = list(_BLOCK.finditer(message))
    answers = [_decoded(text) for text in [block[1] for block in blocks] or [message]]
    for answer in reversed(answers):
        if _text(answer, "verdict").lower() == "veto":
            summary, listed = _text(answer, "summary"), answer.get("objections")
            objections = tuple(map(_objection, listed[:_MOST_OBJECTIONS])) if isinstance(listed, list) else ()
            return summary, objections or (Violation("review", None, summary or "it gives no reason"),)
    last, is_last_word = answers[-1], not blocks or blocks[-1].end() == len(message)
    if is_last_word and _text(last, "verdict").lower() == "pass" and not last.get("objections"):
        return _text(last, "summary"), ()
    return None


def _decoded(text: str) -> dict[str, Any]:
    with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
        return msgspec.json.decode(text, type=dict[str, Any])
    return {}


def _objection(item: object) -> Violation:
    fields = item if isinstance(item, dict) else {"reason": item}
    line = fields.get("line")
    return Violation(
        "review",
        _text(fields, "path") or None,
        _text(fields, "reason") or "it gives no reason",
        line if type(line) is int and 0 < line < 10**9 else None,
    )


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return one_line(value, 600) if isinstance(value, str) else ""

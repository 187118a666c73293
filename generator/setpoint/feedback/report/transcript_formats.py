"""The lines of Claude Code's and Codex's transcripts, as entries in the order that they were written."""

import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from setpoint.agents.events import Event
from setpoint.feedback.report.evidence import Role

# Both agents put notices of their own into the user's turn.
_NOTICE = re.compile(r"\s*(?:<[a-z]+[_-][a-z_ -]+>|# AGENTS\.md instructions|\[Request interrupted)")
_REMINDER = re.compile(r"(?s)<(system-reminder|ide_\w+)>.*?</\1>")
_SLASH_COMMAND = re.compile(r"(?s)<command-(?:name|args)>(.*?)</command-")
_LOADED_SKILL = re.compile(r"Base directory for this skill: .*[/\\](.+)|<skill>\s*<name>(.+)</name>")
_EXIT_CODE = re.compile(r'(?m)^(?:Process exited with code|Exit code:) (-?\d+)|"exit_code": ?(-?\d+)')


class Entry(NamedTuple):
    role: Role
    text: str
    call_id: str = ""
    tool: str = ""
    failed: bool = False


class Header(NamedTuple):
    agent: Literal["claude-code", "codex"]
    id: str
    folder: str


def header(line: Event) -> Header | None:
    """Whose transcript this is, if the line tells."""
    if line.text("type") == "session_meta":
        return Header("codex", line.text("payload.id"), line.text("payload.cwd"))
    if line.text("type") in ("user", "assistant") and line.get("message.content") is not None:
        return Header("claude-code", line.text("sessionId"), line.text("cwd"))
    return None


def claude_code(line: Event) -> Iterator[Entry]:
    side = line.text("type")
    if side not in ("user", "assistant") or line.get("isSidechain") or line.get("isCompactSummary"):
        return
    for block in line.each("message.content"):
        if block.text("type") == "tool_use":
            arguments = block.text("input.command") or json.dumps(block.get("input"), ensure_ascii=False)
            yield Entry("call", arguments, block.text("id"), block.text("name"))
        elif block.text("type") == "tool_result":
            failed = bool(block.get("is_error"))
            yield Entry("result", _text(block, "content"), block.text("tool_use_id"), failed=failed)
    text = _text(line, "message.content")
    if side == "user":
        yield from _in_users_turn(text, is_typed=not line.get("isMeta"))
    elif text:
        yield Entry("agent", text, failed=bool(line.get("isApiErrorMessage")))


def codex(line: Event) -> Iterator[Entry]:
    if line.text("type") != "response_item":  # the events repeat these
        return
    item = Event(line.get("payload"))
    kind, call_id = item.text("type"), item.text("call_id")
    if kind in ("function_call", "custom_tool_call", "local_shell_call"):
        arguments = item.text("arguments") or item.text("input") or json.dumps(item.get("action"))
        yield Entry("call", arguments, call_id, item.text("name") or "shell")
    elif kind in ("function_call_output", "custom_tool_call_output"):
        output = _text(item, "output")
        code = _EXIT_CODE.search(output.partition("\nOutput:")[0])
        yield Entry("result", output, call_id, failed=bool(code and (code[1] or code[2]) != "0"))
    elif item.text("role") == "assistant":
        yield Entry("agent", _text(item, "content"))
    elif item.text("role") == "user":
        parts = (part.text("text") for part in item.each("content"))
        yield from _in_users_turn("\n".join(part for part in parts if not _NOTICE.match(part)), is_typed=True)


def _in_users_turn(text: str, *, is_typed: bool) -> Iterator[Entry]:
    text = _REMINDER.sub("", text).strip()
    if skill := _LOADED_SKILL.match(text):
        yield Entry("skill", (skill[1] or skill[2]).strip())
    elif text.startswith("<command-"):
        yield Entry("user", " ".join(_SLASH_COMMAND.findall(text)).strip())
    elif text and is_typed and not _NOTICE.match(text):
        yield Entry("user", text)


def _text(event: Event, path: str) -> str:
    """Content is one text, or a list of blocks."""
    return event.text(path) or "\n".join(filter(None, (block.text("text") for block in event.each(path))))

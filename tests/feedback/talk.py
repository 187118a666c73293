"""Transcripts in Claude Code's format, for the cases that a real run cannot be made to write."""

import json
from pathlib import Path


def user(text):
    return {"type": "user", "message": {"content": text}}


def agent(text):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


def skill(name):
    return user(f"Base directory for this skill: /skills/{name}\n\nText.") | {"isMeta": True}


def call(command, id=None):
    block = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
    return {"type": "assistant", "message": {"content": [block]}}


def result(text, id=None, failed=False):
    return user([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed}])


FAULT = (user("Tidy up."), skill("tidy"), call("make", "a"), result("boom", "a", True), user("That's wrong."))


def save(lines, folder, id="talk-1"):
    path = Path.home() / ".claude/projects/any" / f"{id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(json.dumps(line | {"sessionId": id, "cwd": str(folder)}) + "\n" for line in lines)
    )
    return path

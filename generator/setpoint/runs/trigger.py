"""Why this run started. It says where to look, never what is true."""

import os
from pathlib import Path
from typing import Any, Literal

import msgspec

from setpoint.model.records import new_id
from setpoint.model.value import Value


class Trigger(Value, frozen=True):
    kind: Literal["schedule", "dispatch", "comment"]
    """A follow-up dispatch counts as a schedule: it obeys the WIP bound and the pause."""
    id: str
    url: str = ""
    ref: str = ""
    default_branch: str = ""
    number: int | None = None
    """The pull request or issue that was commented on."""
    in_fork: bool | None = None


def from_workflow() -> Trigger:
    """From the runner's variables. The event's text is read from its file."""
    env = os.environ
    path = Path(env.get("GITHUB_EVENT_PATH", ""))
    event: dict[str, Any] = msgspec.json.decode(path.read_bytes()) if path.is_file() else {}
    name, run = env.get("GITHUB_EVENT_NAME"), env.get("GITHUB_RUN_ID")
    follows_up = str((event.get("inputs") or {}).get("follow_up")).lower() == "true"
    by_hand = name == "workflow_dispatch" and not follows_up
    return Trigger(
        kind="comment" if name == "issue_comment" else "dispatch" if by_hand else "schedule",
        id=f"run-{run}.{env.get('GITHUB_RUN_ATTEMPT', 1)}" if run else new_id(),
        url=f"{env.get('GITHUB_SERVER_URL')}/{env.get('GITHUB_REPOSITORY')}/actions/runs/{run}"
        if run
        else "",
        ref=env.get("GITHUB_REF", ""),
        default_branch=(event.get("repository") or {}).get("default_branch", ""),
        number=(event.get("issue") or {}).get("number"),
        in_fork=(event.get("repository") or {}).get("fork"),
    )

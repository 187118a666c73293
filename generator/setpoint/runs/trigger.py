"""Why this run started. It says where to look, never what is true."""

import os
from pathlib import Path
from typing import Any, Literal

import msgspec

from setpoint.model.records import new_id
from setpoint.model.value import Value


class Trigger(Value, frozen=True):
    kind: Literal["schedule", "dispatch", "comment", "review"]
    """A follow-up dispatch counts as a schedule: it obeys the WIP bound and the pause."""
    id: str
    url: str = ""
    ref: str = ""
    default_branch: str = ""
    number: int | None = None
    """The pull request or issue that was commented on."""
    in_fork: bool | None = None
    branch: str = ""
    """That of the pull request that was reviewed."""

    @property
    def only_answers(self) -> bool:
        """Anyone can cause such a run, so it starts no work of its own."""
        return self.kind in ("comment", "review")

    def may_concern(self, pull: int, branch: str) -> bool:
        if self.kind == "comment":
            return pull == self.number
        return self.branch in ("", branch)


_ANSWERING: dict[str, Literal["comment", "review"]] = {
    "issue_comment": "comment",
    "workflow_run": "review",
    "pull_request_review": "review",
    "pull_request_review_comment": "review",
}


def event() -> dict[str, Any]:
    path = Path(os.environ.get("GITHUB_EVENT_PATH", ""))
    return msgspec.json.decode(path.read_bytes(), type=dict[str, Any]) if path.is_file() else {}


def from_workflow() -> Trigger:
    """From the runner's variables. The event's text is read from its file."""
    env, payload = os.environ, event()
    name, run = env.get("GITHUB_EVENT_NAME", ""), env.get("GITHUB_RUN_ID")
    follows_up = str((payload.get("inputs") or {}).get("follow_up")).lower() == "true"
    by_hand = name == "workflow_dispatch" and not follows_up
    repository = payload.get("repository") or {}
    return Trigger(
        kind=_ANSWERING.get(name) or ("dispatch" if by_hand else "schedule"),
        id=f"run-{run}.{env.get('GITHUB_RUN_ATTEMPT', 1)}" if run else new_id(),
        url=f"{env.get('GITHUB_SERVER_URL')}/{env.get('GITHUB_REPOSITORY')}/actions/runs/{run}"
        if run
        else "",
        ref=env.get("GITHUB_REF", ""),
        default_branch=repository.get("default_branch", ""),
        number=(payload.get("issue") or {}).get("number"),
        in_fork=repository.get("fork"),
        branch=(payload.get("workflow_run") or {}).get("head_branch") or "",
    )

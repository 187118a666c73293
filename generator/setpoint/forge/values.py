"""What Setpoint reads from GitHub."""

from datetime import datetime
from typing import Literal

from setpoint.errors import OutsideError
from setpoint.model.value import Value

ACTIONS_BOT = "github-actions[bot]"


class ForgeError(OutsideError):
    def __init__(self, message: str, help: str, status: int | None = None) -> None:
        super().__init__(message, help)
        self.status = status


class BusyError(ForgeError):
    """GitHub is in trouble or limits our requests, so a 403 says nothing about the token's rights."""


class PullsRefusedError(ForgeError):
    """The repository does not let Actions open pull requests."""


class Pull(Value, frozen=True):
    number: int
    author: str
    body: str
    branch: str
    head: str
    is_fork: bool
    is_open: bool
    is_merged: bool
    labels: tuple[str, ...]
    created_at: datetime
    closed_at: datetime | None
    url: str
    base: str = ""
    node_id: str = ""
    is_draft: bool = False
    updated_at: datetime | None = None
    reviewers: tuple[str, ...] = ()
    """Those whose review is asked for. A team is `ORG/SLUG`."""
    auto_merges: bool = False
    merge: str = ""
    """Once it is merged, the commit on its base."""


class Issue(Value, frozen=True):
    number: int
    body: str
    is_open: bool
    author: str = ""


class Comment(Value, frozen=True):
    """A comment in a conversation, a review's summary, or a comment on a line."""

    id: int
    author: str
    is_bot: bool
    body: str
    url: str
    at: datetime | None = None
    path: str | None = None
    line: int | None = None
    place: Literal["conversation", "review", "line"] = "conversation"
    state: str = ""
    """A review's, such as CHANGES_REQUESTED."""
    review: int | None = None
    """The review that a comment on a line belongs to."""
    thread: int | None = None
    """The first comment of its thread."""

    @property
    def asks_for_changes(self) -> bool:
        return self.state == "CHANGES_REQUESTED"


class Setting(Value, frozen=True):
    """What `check --github` found. A `warning` does not stop the loop, but limits it."""

    name: str
    state: Literal["ok", "problem", "warning", "unknown"]
    message: str
    help: str = ""

    @classmethod
    def unknown(cls, name: str, what: str) -> "Setting":
        help = "check again with an administrator's token"
        return cls(name, "unknown", f"this token may not read {what}", help)

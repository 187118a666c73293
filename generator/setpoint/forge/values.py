"""What Setpoint reads from GitHub."""

from datetime import datetime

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


class Issue(Value, frozen=True):
    number: int
    body: str
    is_open: bool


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
    asks_for_changes: bool = False

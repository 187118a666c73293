"""What the fake remembers. Plain and mutable, so that a test can read or arrange any of it."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

ACTIONS_BOT = "github-actions[bot]"
next_id = itertools.count(1001).__next__


def now():
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(kw_only=True)
class Record:
    id: int = field(default_factory=next_id, repr=False)
    created_at: datetime = field(default_factory=now, repr=False)


@dataclass
class User(Record):
    login: str
    permission: str  # the role: admin, maintain, write, triage, read or none
    association: str
    bot: bool


@dataclass
class Token:
    login: str
    rights: dict[str, str]  # as in a workflow's `permissions`, with underscores
    scopes: str | None = None  # of a classic personal token, which alone shows what it may do

    def allows(self, right):
        """`right` is such as "issues:write"; alternatives are joined by "|"."""
        wanted = (each.split(":") for each in right.split("|"))
        return any(self.rights.get(scope) in (level, "write") for scope, level in wanted)


@dataclass
class Reaction(Record):
    user: str
    content: str


@dataclass
class Comment(Record):
    user: str
    body: str
    reactions: list[Reaction] = field(default_factory=list)
    updated_at: datetime | None = None  # set by an edit


@dataclass
class Review(Record):
    user: str
    body: str
    state: str
    commit_id: str


@dataclass
class ReviewComment(Record):
    user: str
    body: str
    path: str
    line: int | None  # None once the comment is outdated
    commit_id: str
    review_id: int
    in_reply_to: int | None = None
    reactions: list[Reaction] = field(default_factory=list)


@dataclass
class Event(Record):
    user: str
    event: str
    label: str | None = None


@dataclass
class Issue(Record):
    number: int
    title: str
    body: str | None
    user: str
    labels: list[str] = field(default_factory=list)
    state: str = "open"
    state_reason: str | None = None
    closed_at: datetime | None = None
    closed_by: str | None = None
    comments: list[Comment] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    @property
    def updated_at(self):
        return max(record.created_at for record in [self, *self.comments, *self.events])

    def set_state(self, state, by):
        if state != self.state:
            self.state = state
            self.closed_at, self.closed_by = (now(), by) if state == "closed" else (None, None)
            self.events.append(Event(by, "closed" if state == "closed" else "reopened"))


@dataclass(kw_only=True)
class Pull(Issue):
    head_ref: str
    head_sha: str
    head_repository: str | None  # None for a fork that was deleted
    base_ref: str
    base_sha: str
    draft: bool = False
    merged_at: datetime | None = None
    merge_sha: str | None = None
    auto_merge: tuple[str, str] | None = None  # who enabled it, and the method
    mergeable_known: bool = True  # False: GitHub is still computing it
    reviewers: list[str] = field(default_factory=list)
    team_reviewers: list[str] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    review_comments: list[ReviewComment] = field(default_factory=list)


@dataclass
class Label(Record):
    name: str
    color: str = "ededed"
    description: str | None = None


@dataclass
class Status(Record):
    sha: str
    user: str
    state: str
    context: str = "default"
    description: str | None = None
    target_url: str | None = None


@dataclass
class CheckRun(Record):
    sha: str
    name: str
    conclusion: str | None  # None while it runs
    suite: int
    log: str | None = None  # only a job of GitHub Actions has one
    summary: str | None = None
    annotations: list[tuple[str, int, str]] = field(default_factory=list)


@dataclass
class WorkflowRun(Record):
    """Its id is also its check suite's."""

    sha: str
    name: str
    conclusion: str | None
    event: str = "pull_request"


@dataclass
class Dispatch(Record):
    workflow: str
    user: str
    ref: str
    inputs: dict


@dataclass
class Push:
    user: str
    ref: str
    sha: str | None  # None when the ref was deleted
    forced: bool


@dataclass
class Request:
    method: str
    path: str  # without the query; a REST path also without the API's prefix, so "/repos/o/r/pulls"
    query: dict[str, str]
    token: str | None
    is_api: bool
    is_write: bool
    body: object = None  # a REST call's JSON
    status: int = 0
    accept: str = ""


@dataclass
class Fault:
    method: str
    pattern: str
    times: float
    status: int | None = None
    message: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    after_acting: bool = False
    action: Callable[[], object] | None = None

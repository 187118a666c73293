"""The ledger's records, format version 1. Fields and kinds may be added; none may change its meaning."""

import uuid
from datetime import UTC, datetime
from typing import Literal

import msgspec

from setpoint.model.baseline import Baseline
from setpoint.model.checks import Standing
from setpoint.model.cost import Cost
from setpoint.model.design import Number
from setpoint.model.measurement import Finding, Uncounted
from setpoint.model.memory import Entry
from setpoint.model.modes import HasMode, Mode
from setpoint.model.opinion import Opinion
from setpoint.model.value import Value
from setpoint.model.verdict import Attention, Verdict, Violation

LEDGER_VERSION = 1

Outcome = Literal["proposed", "at-set-point", "nothing-to-do", "wip-limit", "paused", "rejected", "failed"]
Stage = Literal["setup", "sensor", "controller", "baseline", "actuator", "verify", "publish"]


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def new_id() -> str:
    return f"local-{uuid.uuid4().hex[:12]}"


class Statement(Value, frozen=True):
    source: Literal["tool", "code", "person"]
    text: str


class Failure(Value, frozen=True):
    """Enough for a stranger to reproduce a block. What was seen stands apart from what is inferred."""

    stage: Stage
    kind: str
    """`rejected`, `broken`, an agent's fault such as `auth` or `cut-off`, `pr-refused`, ..."""
    summary: str
    next_action: str
    command: str = ""
    commit: str = ""
    tools: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()
    statements: tuple[Statement, ...] = ()
    inferences: tuple[str, ...] = ()


class Checkpoint(Value, frozen=True):
    """The state of the work tree after cut-off output or a model switch, before any further edit."""

    cause: str
    commit: str
    changed: tuple[str, ...]
    next_action: str


class Record(Value, frozen=True, kw_only=True, tag_field="kind"):
    version: int = LEDGER_VERSION
    id: str
    """A repeat of an id adds nothing."""
    at: datetime = msgspec.field(default_factory=now)


class Run(Record, HasMode, frozen=True, kw_only=True, tag="run"):
    """One run that got past the gate."""

    mode: Mode = "cycle"
    outcome: Outcome
    reason: str = ""
    commit: str = ""
    before: Number | None = None
    after: Number | None = None
    uncounted: Uncounted = Uncounted()
    """What the latest of those two values leaves out."""
    targets: tuple[Finding, ...] = ()
    violations: tuple[Violation, ...] = ()
    attention: tuple[Attention, ...] = ()
    review: Opinion | None = None
    branch: str | None = None
    pull: int | None = None
    cost: Cost = Cost()
    failure: Failure | None = None
    checkpoints: tuple[Checkpoint, ...] = ()
    baseline: Baseline | None = None
    """Set if this run validated the untouched base, and it passed."""
    acted_at: datetime | None = None
    """When the actuator was first given the skill, if it was."""
    url: str = ""
    feedback_scope: str = ""
    """The team whose server may hear of this. Empty unless `feedback:` was set at the time."""


class Proposal(Record, HasMode, frozen=True, kw_only=True, tag="proposal"):
    """A verified branch. Written before its pull request is opened, so a later run can finish the job."""

    branch: str
    title: str
    message: str
    author: str
    """The account that opens the pull request, whose marker is then trusted. Empty for a local branch."""
    mode: Mode = "cycle"
    commit: str
    """What the proof was measured on."""
    commits: tuple[str, ...]
    """The commits that Setpoint made."""
    head: str = ""
    """The branch's head, where that is not the last of them."""
    remembered: tuple[Entry, ...] = ()
    files: tuple[str, ...] = ()
    targets: tuple[Finding, ...] = ()
    verdict: Verdict
    cost: Cost = Cost()
    reason: str = ""
    url: str = ""

    @property
    def tip(self) -> str:
        """The commit that the verdict is about."""
        return self.head or self.commits[-1]


class Seen(Record, frozen=True, kw_only=True, tag="seen"):
    """Where an open pull request stood when the gate last looked."""

    branch: str
    head: str
    standing: Standing


class Reverted(Record, frozen=True, kw_only=True, tag="reverted"):
    """A person took fixes back, on the branch or after the merge."""

    branch: str
    findings: tuple[str, ...]


class Owed(Record, frozen=True, kw_only=True, tag="owed"):
    """A reply, kept until GitHub has taken it, so that no agent is paid for it twice."""

    pull: int
    thread: int | None = None
    body: str


class Opened(Record, frozen=True, kw_only=True, tag="opened"):
    branch: str
    pull: int
    reviewer: str | None = None
    author: str = ""
    """The loop's account at the time, which is not the proposal's if the token was changed between."""


class Closed(Record, frozen=True, kw_only=True, tag="closed"):
    """How a pull request ended. `at` is when it did."""

    branch: str
    pull: int | None
    merged: bool
    by_person: bool = True
    reason: str = ""
    corrected: bool = False
    """Whether a reviewer had asked for changes, or made them."""
    head: str = ""
    merge: str = ""
    """The commit by which it reached its base."""
    was_moved: bool = False
    """Whether a person had given it another base."""


class Parked(Record, frozen=True, kw_only=True, tag="parked"):
    finding: Finding
    reason: str


class Released(Record, frozen=True, kw_only=True, tag="released"):
    """A person freed a parked finding, or revoked a remembered entry."""

    subject: str


class Remembered(Record, frozen=True, kw_only=True, tag="remembered"):
    """Guidance that runs obey until the default branch's memory file holds it."""

    entry: Entry


class Decision(Record, frozen=True, kw_only=True, tag="decision"):
    """A person paused the loop or let it go on, which also resets its count of failures."""

    choice: Literal["pause", "resume"]
    by: str = ""
    note: str = ""
    within: tuple[str, ...] = ()


class Correction(Record, frozen=True, kw_only=True, tag="correction"):
    """A writer's reply that corrects the agent's output."""

    skill: str
    input_type: str
    confidence: float
    needs_batch_review: bool
    text: str
    ai_output: str
    source: str = ""
    feedback_scope: str = ""
    """As for a run."""


class Repair(Record, frozen=True, kw_only=True, tag="repair"):
    """The result of applying, or undoing, a repair to a skill."""

    pattern: str
    skill: str
    result: Literal["applied", "failed", "undone"]
    detail: str = ""


class Done(Record, frozen=True, kw_only=True, tag="done"):
    """Something that must happen only once has happened. The id says what."""

    issue: int | None = None
    """The dashboard's number from here on; 0 once it is gone."""


AnyRecord = (
    Run | Proposal | Opened | Seen | Owed | Closed | Reverted | Parked | Released | Remembered | Decision
    | Correction | Repair | Done
)  # fmt: skip

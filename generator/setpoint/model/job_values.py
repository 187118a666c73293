"""What the jobs of a run hand to each other: gate to act, act to verify, and all three to publish."""

import hashlib
from datetime import datetime
from typing import Literal

from setpoint.model.baseline import Baseline
from setpoint.model.checks import Check
from setpoint.model.cost import Cost
from setpoint.model.design import Number
from setpoint.model.history import History
from setpoint.model.measurement import Finding, Uncounted
from setpoint.model.memory import Entry
from setpoint.model.modes import HasMode, Mode
from setpoint.model.opinion import Opinion
from setpoint.model.records import Checkpoint, Correction, Failure, Outcome, Repair, Run, Seen
from setpoint.model.value import Value
from setpoint.model.verdict import Verdict, Violation


class Remark(Value, frozen=True):
    """Something that a person with write access said about a pull request."""

    id: str
    author: str
    text: str
    url: str = ""
    path: str | None = None
    line: int | None = None
    place: Literal["conversation", "review", "line"] = "conversation"
    thread: int | None = None
    """For a comment on a line, the first comment of its thread."""


class PullContext(Value, frozen=True):
    """An existing branch that the run works on, and what was said about it."""

    branch: str
    head: str
    origin: str
    """The merge base with the default branch."""
    pull: int | None = None
    body: str = ""
    diff: str = ""
    targets: tuple[Finding, ...] = ()
    commands: tuple[Remark, ...] = ()
    """The commands that this run answers."""
    remarks: tuple[Remark, ...] = ()
    checks: tuple[Check, ...] = ()
    """Those that have not passed."""
    patch: bytes = b""
    """For a recheck: what merging the branch would do to the default branch."""
    edited_by_others: tuple[str, ...] = ()
    updates: bool = False
    """Whether a recheck that passes also brings the branch up to date."""


class Stop(Value, frozen=True):
    """Why a run ends without a change."""

    outcome: Outcome
    reason: str
    failure: Failure | None = None
    violations: tuple[Violation, ...] = ()
    before: Number | None = None
    after: Number | None = None
    uncounted: Uncounted = Uncounted()
    is_obsolete: bool = False
    """Whether the default branch has none of the pull request's targets left."""


class Plan(Value, HasMode, frozen=True, kw_only=True):
    """The gate's decision."""

    id: str
    at: datetime
    mode: Mode
    reason: str
    idle: Outcome = "nothing-to-do"
    """The run's outcome when the mode calls for no work."""
    obstacle: Stop | None = None
    """Why no work could be published, for a run that is only to record that."""
    commit: str
    """The default branch's commit, from which the loop's own files come."""
    default_branch: str = ""
    history: History
    baseline: Baseline = Baseline()
    """From the latest run that validated its base."""
    remembered: tuple[Entry, ...] = ()
    """Guidance that the default branch's memory file does not hold yet."""
    review: PullContext | None = None
    failures: tuple[Run, ...] = ()
    """The failed runs that a `heal` run learns from."""
    corrections: tuple[Correction, ...] = ()
    """What reviewers corrected, for a `heal` run."""
    declined: tuple[str, ...] = ()
    """Repairs that a person turned down, which a `heal` run leaves out."""
    bounded: bool = True
    """Whether the WIP bound applies."""
    trial: bool = False
    """Whether a person started this run in spite of a pause."""
    url: str = ""
    about: int | None = None
    """The pull request or issue whose comment started this run."""
    seen: tuple[Seen, ...] = ()
    """Where the pull requests stand. Only the gate has the right to read their checks."""

    @property
    def given_work(self) -> "Work | None":
        """The patch of a run that has no act job."""
        if not (self.review and self.policy.replays):
            return None
        return Work(increments=(Increment(self.review.patch, ""),))

    @property
    def base(self) -> str:
        """The commit that the patch applies to."""
        return self.review.head if self.review and self.policy.appends else self.commit


class Skip(Value, frozen=True):
    finding: Finding
    reason: str


class RemarkKind(Value, frozen=True):
    """What kind of reply the agent takes a remark for."""

    source: str
    input_type: str
    confidence: float
    signals: tuple[str, ...] = ()
    reason: str = ""


class Answer(Value, frozen=True):
    """What the agent says that it did about a command."""

    source: str | int
    done: bool
    text: str = ""


class Explanation(Value, frozen=True):
    """What the agent says of a place that is flagged for attention."""

    path: str | None
    line: int | None
    text: str


class Report(Value, frozen=True):
    """The data at the end of an agent's message."""

    skipped: dict[str, str] = {}
    """The reason for each skipped target, by its id."""
    entries: tuple[Entry, ...] = ()
    """Proposed memory; `source` is the id of a remark."""
    judgements: tuple[RemarkKind, ...] = ()
    answers: tuple[Answer, ...] = ()
    explained: tuple[Explanation, ...] = ()


class Increment(Value, frozen=True):
    """One commit to be."""

    patch: bytes
    message: str
    report: Report = Report()


class Work(Value, frozen=True):
    """What leaves the act job. An agent has run there, so all of it is untrusted."""

    stop: Stop | None = None
    increments: tuple[Increment, ...] = ()
    targets: tuple[Finding, ...] = ()
    skipped: tuple[Skip, ...] = ()
    """Skips that came with no patch."""
    cost: Cost = Cost()
    checkpoints: tuple[Checkpoint, ...] = ()
    baseline: Baseline | None = None
    repairs: tuple[Repair, ...] = ()
    acted_at: datetime | None = None
    transcript: str = ""

    @property
    def digest(self) -> str:
        parts = (hashlib.sha256(increment.patch).digest() for increment in self.increments)
        return hashlib.sha256(b"".join(parts)).hexdigest()


class Review(Value, frozen=True):
    """What leaves a job of `verify.review`, in which neither the actuator nor its patch has run."""

    stop: Stop | None = None
    digest: str = ""
    opinion: Opinion | None = None
    cost: Cost = Cost()
    """With that of the run's earlier reviews."""

    @property
    def objections(self) -> tuple[Violation, ...]:
        """The reasons for a veto."""
        return self.stop.violations if self.stop and self.opinion else ()


class Proof(Value, frozen=True):
    """What the verify job measured on a fresh checkout."""

    stop: Stop | None = None
    digest: str = ""
    verdict: Verdict = Verdict(accepted=False)
    batches: tuple[tuple[Finding, ...], ...] = ()
    """The targets of each increment."""
    skipped: tuple[Skip, ...] = ()
    reason: str = ""
    cost: Cost = Cost()
    """Of measuring, where the sensor is an agent, and of the reviews."""

    @property
    def targets(self) -> tuple[Finding, ...]:
        return tuple(finding for batch in self.batches for finding in batch)

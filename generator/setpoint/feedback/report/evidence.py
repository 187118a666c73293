"""`evidence.json`: what a source shows, in order, with no judgement added."""

import hashlib
from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec.structs import replace

from setpoint.feedback.privacy import held_secrets, without_secrets
from setpoint.model.design import GuardName
from setpoint.model.measurement import Finding
from setpoint.model.modes import HasMode, Mode
from setpoint.model.records import Outcome, Stage
from setpoint.model.value import Value

EVIDENCE_VERSION = 1
PRIVATE = "setpoint-private: this file may hold your code; do not publish it"
_MOST_CHARACTERS = 4000

Role = Literal["user", "agent", "skill", "call", "result", "setpoint"]


class Observation(Value, frozen=True, omit_defaults=True):
    id: str
    role: Role
    text: str
    tool: str = ""
    failed: bool = False
    pairing: Literal["id", "adjacency", "unpaired"] | None = None
    """How a call and its result were matched."""
    paired_with: str | None = None


class Incident(Value, frozen=True):
    id: str
    observations: tuple[Observation, ...]

    @classmethod
    def of(cls, id: str, observations: Iterable[Observation]) -> "Incident":
        """With secrets redacted and long texts cut in the middle."""
        secrets = held_secrets()
        return cls(id, tuple(replace(o, text=_cut(without_secrets(o.text, secrets))) for o in observations))

    @property
    def digest(self) -> str:
        """Changes whenever the incident does."""
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:8]

    def said_by(self, role: Role) -> list[Observation]:
        return [observation for observation in self.observations if observation.role == role]

    @property
    def failures(self) -> list[Observation]:
        return [observation for observation in self.observations if observation.failed]


class Source(Value, frozen=True):
    """A run or a transcript, as a list shows it: by metadata, with nothing of its content."""

    kind: Literal["run", "claude-code", "codex"]
    id: str
    at: str
    place: str
    """The loop of a run; the folder in which an agent worked."""
    detail: str
    """The outcome of a run; the size of a transcript."""
    path: str | None = None

    def __str__(self) -> str:
        return f"{self.id}  {self.kind}  {self.at}  {self.detail}  {self.place}"


class RunFacts(Value, HasMode, frozen=True):
    outcome: Outcome
    failed_at: Stage | None
    guards: tuple[GuardName, ...]
    """Those that objected."""
    commit: str
    """Where the targets stood unfixed."""
    targets: tuple[Finding, ...]
    mode: Mode = "cycle"


class Evidence(Value, frozen=True, kw_only=True):
    version: int = EVIDENCE_VERSION
    privacy: str = PRIVATE
    source: Source
    snapshot: str = ""
    """The SHA-256 of the transcript as it was read."""
    gaps: tuple[str, ...] = ()
    """What was not read, and why."""
    run: RunFacts | None = None
    incidents: tuple[Incident, ...]


def _cut(text: str) -> str:
    half = _MOST_CHARACTERS // 2
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:half]}\n[…]\n{text[-half:]}"

"""Append-only JSON Lines: on an orphan branch for published runs, under the git directory for local ones."""

import fcntl
import heapq
import random
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import msgspec

from setpoint.errors import OutsideError, UsageError
from setpoint.model.loop import Loop
from setpoint.model.records import LEDGER_VERSION, AnyRecord
from setpoint.system import log
from setpoint.system.git import GitError, Repo
from setpoint.system.remote import Remote

_PUSH_TRIES = 8
_KINDS = {kind.__struct_config__.tag for kind in get_args(AnyRecord)}


class _Header(msgspec.Struct):
    version: int
    kind: str = ""


def decode(data: bytes, name: str, *, quiet: bool = False) -> list[AnyRecord]:
    """A damaged line is reported and skipped, a repeated id is dropped, and a newer format is refused."""
    records: dict[str, AnyRecord] = {}
    headers, bodies = msgspec.json.Decoder(_Header), msgspec.json.Decoder(AnyRecord)
    for number, line in enumerate(data.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if not line.strip():
            continue
        try:
            header = headers.decode(line)
            if header.version > LEDGER_VERSION:
                raise UsageError(
                    f"{name}:{number}: version {header.version} of the ledger is newer than this Setpoint",
                    "upgrade Setpoint; the ledger was left as it is",
                )
            if header.kind in _KINDS:  # a later release may add kinds
                record = bodies.decode(line)
                records.setdefault(record.id, record)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            if not quiet:
                log.warn(f"{name}:{number}: skipped a damaged ledger line ({error})")
    return list(records.values())


def _addition(data: bytes, name: str, records: Iterable[AnyRecord]) -> bytes:
    known = {record.id for record in decode(data, name, quiet=True)}
    new = {record.id: record for record in records if record.id not in known}
    lines = b"".join(msgspec.json.encode(record) + b"\n" for record in new.values())
    return b"\n" + lines if lines and data and not data.endswith(b"\n") else lines


@dataclass(frozen=True)
class LocalLedger:
    path: Path

    @classmethod
    def of(cls, loop: Loop, repo: Repo) -> "LocalLedger":
        return cls(repo.git_dir / "setpoint" / f"{loop.name}.jsonl")

    def read(self) -> list[AnyRecord]:
        return decode(self.path.read_bytes(), str(self.path)) if self.path.exists() else []

    def append(self, records: Sequence[AnyRecord]) -> None:
        self.path.parent.mkdir(exist_ok=True)
        with self.path.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(_addition(self.path.read_bytes(), str(self.path), records))


@dataclass(frozen=True)
class BranchLedger:
    remote: Remote
    branch: str
    file: str

    @classmethod
    def of(cls, loop: Loop, remote: Remote) -> "BranchLedger":
        return cls(remote, loop.github.ledger_branch, f"{loop.name}.jsonl")

    def read(self, *, fetch: bool = True) -> list[AnyRecord]:
        tip = self.remote.fetch(self.branch) if fetch else self.remote.known(self.branch)
        return decode(self._content(tip), f"{self.branch}:{self.file}")

    def append(self, records: Sequence[AnyRecord]) -> None:
        repo = self.remote.repo
        for attempt in range(_PUSH_TRIES):
            tip = self.remote.fetch(self.branch)
            content = self._content(tip)
            if not (addition := _addition(content, f"{self.branch}:{self.file}", records)):
                return
            tree = repo.with_files(tip, {self.file: content + addition})
            if self.remote.push(repo.commit(tree, tip, f"Add to {self.file}\n\n[skip ci]\n"), self.branch):
                return
            time.sleep(random.uniform(0, 0.2 * (attempt + 1)))
        raise OutsideError(f"others kept writing to {self.branch} first", "run this again")

    def _content(self, tip: str | None) -> bytes:
        return (tip and self.remote.repo.read(tip, self.file)) or b""


class Ledger:
    """What a developer's machine sees: its own runs and, once the loop is on the remote, the shared ones."""

    def __init__(self, loop: Loop, repo: Repo) -> None:
        self.local = LocalLedger.of(loop, repo)
        remote = Remote(repo, pause_seconds=0)
        ledger, default = remote.known(loop.github.ledger_branch), remote.known(repo.default_branch())
        is_shared = ledger or (default and repo.read(default, loop.workflow_path))
        self.shared = BranchLedger.of(loop, remote) if is_shared else None

    @property
    def reach(self) -> str:
        return "here and on GitHub" if self.shared else "in this clone"

    def read(self, *, fetch: bool = True) -> list[AnyRecord]:
        if not self.shared:
            return self.local.read()
        try:
            shared = self.shared.read(fetch=fetch)
        except GitError as error:
            log.warn(f"using the ledger as last fetched: {error.message}")
            shared = self.shared.read(fetch=False)
        # Each keeps its own order, since some times come from GitHub's clock and others from a runner's.
        return list(heapq.merge(shared, self.local.read(), key=lambda record: record.at))

    def share(self, records: Sequence[AnyRecord]) -> None:
        """Record a person's decision where scheduled runs will see it."""
        (self.shared or self.local).append(records)

"""Read one repository's loop and ledger. On GitHub that takes three requests, and no source code."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from setpoint.config import extends
from setpoint.config.at_commit import loop_at
from setpoint.config.load import load_loop, loop_from_design
from setpoint.config.typed_yaml import Document
from setpoint.errors import UsageError
from setpoint.fleet.branch import default_commit
from setpoint.fleet.fleet_file import Fleet
from setpoint.fleet.members import Member, remote_of
from setpoint.forge.fleet import BranchPull
from setpoint.ledger.state import State
from setpoint.ledger.store import BranchLedger, Ledger, decode
from setpoint.model.loop import Loop
from setpoint.model.records import AnyRecord
from setpoint.runs.local import LocalRunner
from setpoint.system.files import write_whole
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_folder


@dataclass(frozen=True)
class LoopLedger:
    """A loop's state, and the way to add to its ledger."""

    state: State
    append: Callable[[Sequence[AnyRecord]], None]
    is_shared: bool = True
    """False if only a clone has this ledger, and no scheduled run would see it."""


@dataclass(frozen=True)
class Found:
    merged: LoopLedger | None = None
    """The loop of the default branch."""
    proposed: LoopLedger | None = None
    """The loop that waits on the fleet's branch to be merged, if there is none yet."""
    pulls: Sequence[BranchPull] = ()
    """Those that proposed the loop. Read only if it is not merged."""


@contextmanager
def read(fleet: Fleet, member: Member, *, with_memory: bool = False) -> Iterator[Found]:
    """A clone may lag behind its origin, so GitHub is asked first if there is a token."""
    with scratch_folder() as root:
        found = Found()
        if member.slug and (fleet.has_token or not member.path):
            found = _on_github(fleet, member.slug, root, with_memory=with_memory)
        if found.merged or found.pulls or not (clone := member.clone()):
            yield found
            return
    name = fleet.preset.name
    with loop_at(clone, default_commit(clone), name) as loop:
        if loop:
            yield Found(merged=_in_clone(loop, clone))
            return
    tip = clone.resolve(f"refs/heads/{fleet.preset.branch}")
    if not tip or clone.is_ancestor(tip, default_commit(clone)):
        yield Found()
        return
    with loop_at(clone, tip, name) as loop:
        yield Found(proposed=_in_clone(loop, clone) if loop else None)


def _in_clone(loop: Loop, clone: Repo) -> LoopLedger:
    ledger = Ledger(loop, clone)
    if ledger.shared:
        ledger.shared.read()  # raises, where `status` would make do with an old copy
    return LoopLedger(
        LocalRunner(loop, clone, fetch=False).reported_state(), ledger.share, bool(ledger.shared)
    )


def _on_github(fleet: Fleet, slug: str, root: Path, *, with_memory: bool) -> Found:
    api, preset = fleet.api, fleet.preset

    def copy(path: str) -> bytes | None:
        if (data := api.file(slug, path)) is not None:
            write_whole(root / path, data)
        return data

    if (config := copy(preset.config_path)) is None:
        pulls = api.pulls_from(slug, preset.branch)  # raises if it is the repository that cannot be seen
        if not any(pull.is_open for pull in pulls):
            return Found(pulls=pulls)
        loop = loop_from_design(preset.design, root)
        return Found(proposed=_ledger_on_github(fleet, slug, loop), pulls=pulls)
    if name := extends.preset_name(Document(config, preset.config_path)):
        copy(f"{preset.folder}/{name}")
    loop = load_loop(root, preset.name)
    if with_memory:
        copy(loop.memory_path)
    return Found(merged=_ledger_on_github(fleet, slug, loop))


def _ledger_on_github(fleet: Fleet, slug: str, loop: Loop) -> LoopLedger:
    branch, file = loop.github.ledger_branch, f"{loop.name}.jsonl"

    def append(records: Sequence[AnyRecord]) -> None:
        with remote_of(fleet.api, slug) as remote:
            BranchLedger.of(loop, remote).append(records)

    data = fleet.api.file(slug, file, branch) or b""
    records = decode(data, f"{slug}: {branch}:{file}")
    if data.strip() and not records:
        raise UsageError(
            f"no line of {branch}:{file} can be read", "restore that file from the branch's history"
        )
    return LoopLedger(State(loop, records), append)

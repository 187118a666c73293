"""The files through which a workflow's steps and jobs pass values, outside the checkout."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from setpoint.cycle.prove import overturned
from setpoint.cycle.result import MOST_TARGETS, Result
from setpoint.cycle.stops import failed
from setpoint.errors import UsageError
from setpoint.model.loop import Loop
from setpoint.model.verdict import Violation
from setpoint.model.work import Plan, Proof, Work
from setpoint.system.files import write_whole

T = TypeVar("T")

_MOST_NOTE_BYTES = 500_000
_FAILURES = ("rejected", "failed")
_RESTS = ("at-set-point", "nothing-to-do")


def folder(name: str) -> Path:
    """`plan`, `work` and `proof` are artifacts that came from other jobs; `out` becomes this job's."""
    if not (temp := os.environ.get("RUNNER_TEMP")):
        raise UsageError("this command is a step of the generated workflow", "by hand, use `setpoint run`")
    return Path(temp, "setpoint", name)


def put(name: str, value: object) -> None:
    write_whole(folder(name) / "value.json", msgspec.json.encode(value))


def get(name: str, kind: type[T]) -> T | None:
    """None if it is absent or not what it should be."""
    try:
        return msgspec.json.decode((folder(name) / "value.json").read_bytes(), type=kind)
    except (OSError, msgspec.MsgspecError, UnicodeDecodeError):
        return None


def need(name: str, kind: type[T]) -> T:
    if (value := get(name, kind)) is None:
        raise UsageError(f"the {name} of an earlier step is missing", "re-run all jobs of the workflow")
    return value


def put_work(work: Work) -> None:
    """Also as files that a person can use, should publishing fail."""
    put("out", replace(work, transcript=""))
    for number, increment in enumerate(work.increments, 1):
        write_whole(folder("out") / f"{number}.patch", increment.patch)
    if work.transcript:
        write_whole(folder("out") / "transcript.txt", work.transcript.encode())


def collect(loop: Loop, plan: Plan, *, verified: bool, complaint: str) -> Result:
    """What the earlier jobs came to. `verified` is the verify job's own result, which no file can fake."""
    if plan.mode == "tend":
        return Result(loop, plan, Work(), Proof())
    look = "read that job's log"
    work, proof = get("work", Work), get("proof", Proof)
    if not work or not _is_plausible(work, loop, plan):
        work = Work(failed(plan, "setup", "lost", "The act job ended without a result.", look))
    if work.stop:
        return Result(loop, plan, work, Proof())
    if proof and not proof.stop and not verified:
        said = complaint or "validation did not run to its end"
        proof = overturned(loop, plan, proof, Violation("validation", None, said))
    lost = Proof(failed(plan, "verify", "lost", "The verify job ended without a proof.", look))
    return Result(loop, plan, work, proof or lost)


def _is_plausible(work: Work, loop: Loop, plan: Plan) -> bool:
    """An agent could have written this: it must not forge a success, refund itself or flood the ledger."""
    notes = replace(
        work, increments=(), targets=work.targets[:MOST_TARGETS], skipped=work.skipped[:MOST_TARGETS]
    )
    stop, most = work.stop, loop.controller.cycles if plan.mode in ("cycle", "redo") else 1
    return (
        (
            stop.outcome in (_FAILURES if stop.failure else _RESTS)
            if stop
            else 1 <= len(work.increments) <= most
        )
        and (not stop or bool(stop.failure) or plan.mode != "iterate")
        and (work.cost.usd or 0) >= 0
        and all(plan.mode == "heal" and repair.id.startswith(f"{plan.id}:") for repair in work.repairs)
        and len(msgspec.json.encode(notes)) < _MOST_NOTE_BYTES
    )

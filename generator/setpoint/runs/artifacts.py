"""The files through which a workflow's steps and jobs pass values, outside the checkout."""

import os
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from setpoint.cycle import collect as collecting
from setpoint.cycle.pipeline import Progress
from setpoint.cycle.result import Result
from setpoint.errors import UsageError
from setpoint.model.job_values import Plan, Proof, Review, Work
from setpoint.model.loop import Loop
from setpoint.system.files import write_whole

T = TypeVar("T")


def folder(name: str) -> Path:
    """`out` becomes this job's artifact, and all but `progress` came from other jobs."""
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
        raise missing(name)
    return value


def missing(name: str) -> UsageError:
    return UsageError(f"the {name} of an earlier step is missing", "re-run all jobs of the workflow")


def progress() -> Progress:
    """As this job's last step left it. A job that repairs has been given its work as `vetoed`."""
    return get("progress", Progress) or Progress(
        need("plan", Plan).given_work or get("work", Work) or Work(),
        review=get("review", Review),
        vetoed=get("vetoed", Work),
    )


def put_progress(now: Progress, job: Literal["act", "review", "verify"]) -> None:
    """The act job's work is also written as files that a person can use, should publishing fail."""
    put("progress", now)
    if job == "review":
        put("out", now.handed_review())
        return
    if job == "verify":
        if now.stop or now.proof.digest:
            put("out", now.handed_proof())
        return
    work = now.handed_work()
    if work.stop or work.increments:
        put("out", replace(work, transcript=""))
    for number, increment in enumerate(work.increments, 1):
        write_whole(folder("out") / f"{number}.patch", increment.patch)
    if work.transcript:
        write_whole(folder("out") / "transcript.txt", work.transcript.encode())


def collect(loop: Loop, plan: Plan, *, verified: bool, complaint: str) -> Result:
    """What the earlier jobs came to. `verified` is the verify job's own result, which no file can fake."""
    said = None if verified else complaint or "validation did not run to its end"
    return collecting.collect(loop, plan, get("work", Work), get("proof", Proof), said, get("review", Review))

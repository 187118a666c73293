"""Validate an unchanged base once, and not in each run."""

import hashlib
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from setpoint.cycle.job import Job
from setpoint.model.baseline import Baseline
from setpoint.model.records import Run
from setpoint.system import project_setup

_MOST_LEFTOVERS = 200


def latest(runs: Sequence[Run]) -> Baseline:
    """Validation that has failed since may be the base's fault, so that is then looked at again."""
    is_in_doubt = False
    for run in reversed(runs):
        if run.baseline:
            return replace(run.baseline, key="") if is_in_doubt else run.baseline
        is_in_doubt |= bool(run.failure and run.failure.stage == "baseline")
        is_in_doubt |= any(violation.guard == "validation" for violation in run.violations)
    return Baseline()


def is_known(job: Job) -> bool:
    """Whether an earlier run saw this very base pass."""
    return job.plan.policy.picks and job.plan.baseline.key == _key(job)


def passed(job: Job) -> Baseline:
    """For the ledger. A later run can skip validation only if it is told all that this leaves behind."""
    left = project_setup.leftovers(job.tree)
    paths = [*left.created, *left.rewritten]
    if len(paths) > _MOST_LEFTOVERS or not all(path.isprintable() for path in paths):
        return Baseline()
    return Baseline(_key(job), left)


def _key(job: Job) -> str:
    """Of all that decides whether the base passes. A pass on someone's machine says nothing of a runner."""
    own = [
        path.read_bytes() for path in sorted((job.loop.root / job.loop.folder).rglob("*")) if path.is_file()
    ]
    parts = (job.tree.tree_of(job.plan.base), bool(job.plan.default_branch), own)
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()

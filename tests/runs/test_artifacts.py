"""What the publish job makes of the files that earlier jobs hand on."""

import pytest

from setpoint.model.cost import Cost
from setpoint.model.history import History
from setpoint.model.job_values import Increment, Plan, Proof, Skip, Stop, Work
from setpoint.model.measurement import Finding
from setpoint.model.records import Repair, now
from setpoint.model.verdict import Verdict
from setpoint.runs import artifacts

PLAN = Plan(id="run-1", at=now(), mode="cycle", reason="", commit="0" * 40, history=History(1))
PATCHED = (Increment(b"patch", ""),)
HUGE = Finding("1", "src/a.py", 1, "regex", "x" * 1_000_000)
PROOF = Proof(verdict=Verdict(accepted=True))


@pytest.fixture
def collect(project, tmp_path, monkeypatch):
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))

    def collect(work, proof=PROOF, verified=True):
        artifacts.put("work", work)
        artifacts.put("proof", proof)
        return artifacts.collect(project.add_loop(), PLAN, verified=verified, complaint="")

    return collect


def test_only_the_verify_jobs_own_result_speaks_for_validation(collect):
    assert collect(Work(increments=PATCHED)).stop is None
    assert collect(Work(increments=PATCHED), verified=False).stop.outcome == "rejected"
    assert collect(Work(increments=PATCHED), proof=None).stop.failure.kind == "lost"


@pytest.mark.parametrize(
    "work",
    [
        "garbage",
        Work(),
        Work(Stop("proposed", "")),
        Work(Stop("failed", "")),
        Work(Stop("paused", "")),
        Work(Stop("nothing-to-do", "x" * 1_000_000)),
        Work(increments=PATCHED * 2),
        Work(increments=PATCHED, targets=(HUGE,)),
        Work(increments=PATCHED, skipped=(Skip(HUGE, ""),)),
        Work(increments=PATCHED, cost=Cost(-100.0)),
        Work(increments=PATCHED, repairs=(Repair(id="answered:7", pattern="", skill="", result="applied"),)),
    ],
)
def test_implausible_work_counts_as_a_lost_job(collect, work):
    assert collect(work).stop.failure.kind == "lost"

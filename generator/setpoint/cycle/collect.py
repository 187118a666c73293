"""Put together what a run's jobs handed on. Each may have been lost, and the act job may have lied."""

import msgspec
from msgspec.structs import replace

from setpoint.cycle.job import with_violations
from setpoint.cycle.result import MOST_TARGETS, Result
from setpoint.cycle.review import is_due
from setpoint.cycle.stops import failed, rejected
from setpoint.model.job_values import Plan, Proof, Review, Work
from setpoint.model.loop import Loop
from setpoint.model.verdict import Violation

_MOST_NOTE_BYTES = 500_000
_BYTES_PER_FINDING = 500
_FAILURES = ("rejected", "failed")
_RESTS = ("at-set-point", "nothing-to-do")


def collect(
    loop: Loop,
    plan: Plan,
    work: Work | None,
    proof: Proof | None,
    complaint: str | None,
    review: Review | None = None,
) -> Result:
    """What the jobs came to. One that handed on nothing plausible was lost."""
    if not plan.policy.edits:
        return Result(loop, plan, Work(), Proof())
    look, work = "read that job's log", plan.given_work or work
    if not work or not _is_plausible(work, loop, plan):
        work = Work(failed(plan, "setup", "lost", "The act job ended without a result.", look))
    is_reviewed = review and (review.digest == work.digest or (review.stop and not review.opinion))
    if work.stop:
        proof = Proof()
    elif is_due(loop, plan) and not is_reviewed:
        advice = f"{look}; if there is none, run `setpoint render {loop.name}`"
        proof = Proof(failed(plan, "verify", "lost", "The review job ended without a verdict.", advice))
    elif review and review.stop:
        vetoed = [f for f in work.targets if any(each.path == f.path for each in review.objections)]
        work, proof = replace(work, targets=tuple(vetoed) or work.targets), Proof(review.stop)
    elif not proof or (proof.cost.usd or 0) < 0:
        proof = Proof(failed(plan, "verify", "lost", "The verify job ended without a proof.", look))
    elif complaint and not proof.stop:
        verdict = with_violations(proof.verdict, Violation("validation", None, complaint))
        proof = Proof(rejected(plan, loop.name, verdict), cost=proof.cost)
    if review:
        verdict = replace(proof.verdict, review=review.opinion if is_reviewed else None)
        proof = replace(proof, verdict=verdict, cost=proof.cost + review.cost)
    return Result(loop, plan, work, proof)


def _is_plausible(work: Work, loop: Loop, plan: Plan) -> bool:
    """An agent could have written this: it must not forge a success, refund itself or flood the ledger."""
    notes = replace(
        work,
        increments=(),
        targets=work.targets[:MOST_TARGETS],
        skipped=work.skipped[:MOST_TARGETS],
        transcript="",
    )
    findings = len(notes.targets) + len(notes.skipped)
    stop, most = work.stop, loop.controller.cycles if plan.policy.picks else 1
    return (
        (
            stop.outcome in (_FAILURES if stop.failure else _RESTS)
            if stop
            else 1 <= len(work.increments) <= most
        )
        and (not stop or bool(stop.failure or stop.violations) or not plan.policy.appends)
        and (work.cost.usd or 0) >= 0
        and all(plan.policy.repairs_skill and repair.id.startswith(f"{plan.id}:") for repair in work.repairs)
        and len(msgspec.json.encode(notes)) < _MOST_NOTE_BYTES + _BYTES_PER_FINDING * findings
    )

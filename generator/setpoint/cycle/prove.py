"""The verify job: on a fresh checkout, measure and pick again, and judge the patches."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from msgspec.structs import replace

from setpoint import sensors
from setpoint.cycle.job import Job
from setpoint.cycle.places import followed
from setpoint.cycle.stops import HaltError, failed, rejected
from setpoint.model.job_values import Explanation, Increment, Proof, Skip, Stop, Work
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.verdict import Attention, Verdict, Violation
from setpoint.system.git import GitError
from setpoint.text.markdown import one_line


def prove(job: Job, work: Work) -> Proof:
    """Runs none of the patched code, unless the sensor does or needs it installed. Raises HaltError."""
    try:
        with job.stage("verify"):
            return _prove(job, work)
    except HaltError as halt:
        raise halt if halt.stop.failure else HaltError(_disagreement(job, halt.stop)) from None


def validate(job: Job, work: Work) -> Violation | None:
    head = commits_of(job, work)[-1]
    with job.stage("verify"):
        return job.validate(head)


def _disagreement(job: Job, stop: Stop) -> Stop:
    """An agent has been paid, so finding no work here is a failure; else every run could end so, in green."""
    summary = f"A fresh checkout shows none of the work that the actuator was given. {stop.reason}"
    next_action = "make the sensor and the controller give the same answer for the same commit"
    return failed(
        job.plan, "verify", "unstable", summary, next_action, command=f"setpoint sense {job.loop.name}"
    )


def _prove(job: Job, work: Work) -> Proof:
    base, before, history = job.plan.base, job.sense(), job.plan.history
    at_origin = job.measure_origin()
    verdicts: list[Verdict] = []
    batches, skipped, reasons, sizes = [], [], [], []
    flags: list[Attention] = []
    explained: list[Explanation] = []
    for increment in work.increments:
        selection = job.control(before, history)
        head = apply_patch(job, base, increment)
        targets = _targets(job, selection.targets, before, job.tree.changed(base, head))
        change = job.change(base, head, targets)
        _require(job, replace(job.judge_static(change), before=before.value))
        verdict, after = job.judge(change, before, at_origin)
        _require(job, verdict)
        skips = _skips(targets, increment, verdict, after)
        if job.loop.controller.chosen_by == "agent" and job.plan.policy.picks:
            targets = [f for f in targets if f.id in verdict.fixed or f.id in increment.report.skipped]
        verdicts.append(verdict)
        batches.append(tuple(targets))
        skipped += skips
        reasons.append(selection.reason)
        sizes.append(sum(len(file.added) + len(file.removed) for file in change.files))
        flags = [*followed(job.tree, base, head, flags), *verdict.attention]
        explained = [*followed(job.tree, base, head, explained), *increment.report.explained]
        base, before = head, after
        history = replace(history, parked=history.parked | set(verdict.remaining.values()))
    fixed = tuple(id for verdict in verdicts for id in verdict.fixed)
    whole = replace(verdicts[-1], before=verdicts[0].before, fixed=fixed, remaining={})
    whole = replace(whole, diff_lines=max(sizes), attention=_with_explanations(flags, explained))
    return Proof(None, work.digest, whole, tuple(batches), tuple(skipped), reasons[0])


def _with_explanations(flags: Sequence[Attention], explained: Sequence[Explanation]) -> tuple[Attention, ...]:
    """The agent's words go beside a flag, and can neither add nor remove one."""
    said = {(each.path, each.line): one_line(each.text, 500) for each in explained}
    return tuple(replace(each, explanation=said.get((each.path, each.line), "")) for each in flags)


def commits_of(job: Job, work: Work) -> list[str]:
    """The base, and then a commit for each increment."""
    return list(accumulate(work.increments, partial(apply_patch, job), initial=job.plan.base))


def apply_patch(job: Job, base: str, increment: Increment) -> str:
    """The increment as a commit on `base`."""
    try:
        return job.tree.commit(job.tree.applied(base, increment.patch), base, "Increment")
    except GitError as error:
        violation = Violation("progress", None, f"the patch does not apply: {error.message}")
        raise HaltError(rejected(job.plan, job.loop.name, Verdict(False, violations=(violation,)))) from None


def _targets(
    job: Job, picked: Sequence[Finding], before: Measurement, touched: list[str]
) -> Sequence[Finding]:
    if sensors.traits(job.loop).repeatable or not job.plan.policy.picks:
        return picked
    # Such a sensor may lead to another pick than the act job's, which is no fault of the patch.
    return [f for f in before.findings if f.path in touched and job.plan.history.is_open(f)] or picked


def _require(job: Job, verdict: Verdict) -> None:
    if not verdict.accepted:
        raise HaltError(rejected(job.plan, job.loop.name, verdict))


def _skips(
    targets: Sequence[Finding], increment: Increment, verdict: Verdict, after: Measurement
) -> list[Skip]:
    """As they are after the patch: fixing one of two equal lines changes the other's id."""
    reasons = increment.report.skipped
    later = {
        verdict.remaining[f.id]: reasons[f.id]
        for f in targets
        if f.id in reasons and f.id in verdict.remaining
    }
    return [Skip(finding, later[finding.id]) for finding in after.findings if finding.id in later]

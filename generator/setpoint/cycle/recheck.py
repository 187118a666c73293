"""Judge an open pull request again, with no agent: as it would merge into the default branch today."""

from collections.abc import Iterator

from msgspec.structs import replace

from setpoint.control.pick import is_at_set_point
from setpoint.cycle.job import Job
from setpoint.cycle.prove import apply_patch
from setpoint.cycle.stops import HaltError, rejected
from setpoint.model.job_values import Proof, PullContext, Stop, Work
from setpoint.model.measurement import Measurement
from setpoint.model.verdict import Violation
from setpoint.verify.diff import read_diff

# These say what an agent may touch. A person may touch anything.
_ONLY_FOR_AGENTS = ("scope", "protected-paths", "diff-size", "special-files")


def prove(job: Job, work: Work) -> Proof:
    """Raises HaltError."""
    review, base = job.plan.review, job.plan.base
    assert review
    with job.stage("verify"):
        before = job.sense()
        stop_if_obsolete(job, before)
        head = apply_patch(job, base, work.increments[0])
        verdict, _ = job.judge(job.change(base, head, review.targets), before)
    violations = tuple(each for each in verdict.violations if _holds(each, review))
    verdict = replace(
        verdict, accepted=not violations, violations=violations, notes=(*verdict.notes, *_notes(review))
    )
    if violations:
        raise HaltError(rejected(job.plan, job.loop.name, verdict))
    return Proof(None, work.digest, verdict, (review.targets,))


def stop_if_obsolete(job: Job, on_default_branch: Measurement) -> None:
    """Raises HaltError if others have fixed all that the pull request is about."""
    review = job.plan.review
    if not review or not review.targets or job.plan.policy.appends:
        return
    if not on_default_branch.is_count or not job.loop.set_point.wants_less:
        is_obsolete = is_at_set_point(job.loop, on_default_branch)
    else:
        is_obsolete = not _has_a_target(job, review, on_default_branch)
    if is_obsolete:
        raise HaltError(Stop("nothing-to-do", "Its findings are gone from there.", is_obsolete=True))


def _has_a_target(job: Job, review: PullContext, measured: Measurement) -> bool:
    """A finding gets a new id when its line is edited or its file renamed, and is still not fixed."""
    ids, kinds = {each.id for each in review.targets}, {(each.path, each.rule) for each in review.targets}
    moved = {file.path: file for file in read_diff(job.tree, review.origin, job.plan.base)}
    for finding in measured.findings:
        file = moved.get(finding.path or "")
        if finding.id in ids:
            return True
        is_touched = file and (len(file.paths) > 1 or not finding.line or file.new_hunk(finding.line))
        if file and is_touched and (file.old.path, finding.rule) in kinds:
            return True
    return any(target.path in measured.unmeasured for target in review.targets)


def _holds(violation: Violation, review: PullContext) -> bool:
    """The loop's own edits were judged when it made them."""
    if violation.guard in ("new-findings", "progress", "validation"):
        return True
    return violation.guard not in _ONLY_FOR_AGENTS and violation.path in review.edited_by_others


def _notes(review: PullContext) -> Iterator[str]:
    if review.edited_by_others:
        yield "Others have committed here. Their edits are judged too, but not for their scope or size."

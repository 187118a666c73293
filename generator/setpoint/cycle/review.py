"""`verify.review`: a second agent reads the change and may veto it.

Nothing of the change runs here or is written to a file: the reviewer gets it as text, in a checkout of the
default branch. It is not shown what the first agent said.
"""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from setpoint import agents
from setpoint.agents.prompt import build_review_prompt
from setpoint.agents.review_answer import read_answer
from setpoint.cycle.job import Job, with_violations
from setpoint.cycle.prove import commits_of
from setpoint.cycle.stops import HaltError, failed, rejected
from setpoint.errors import OutsideError
from setpoint.model.cost import Cost
from setpoint.model.job_values import Plan, Review, Stop, Work
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.model.opinion import Opinion, repair_rounds
from setpoint.model.verdict import Verdict
from setpoint.system import log
from setpoint.system.process import secret_values
from setpoint.system.scratch import scratch_tree
from setpoint.text.markdown import one_line
from setpoint.text.redact import redact_within
from setpoint.verify import Change
from setpoint.verify.diff import FileDiff

_CONTEXT_LINES = (40, 10, 2)  # the first with which the diff fits
_DIFF_CHARACTERS = 300_000


def as_reviewer(loop: Loop) -> Loop:
    """The loop with the reviewer in the actuator's place, for installing and calling it."""
    return replace(loop, actuator=loop.reviewer or loop.actuator)


def is_due(loop: Loop, plan: Plan) -> bool:
    """Whether the run's patch must pass a review job. A recheck has no new patch."""
    return bool(loop.reviewer) and not plan.policy.replays


def goes_back(loop: Loop, review: Review) -> bool:
    """Whether it is a veto that the actuator may still answer."""
    opinion = review.opinion
    return bool(opinion and opinion.vetoed and opinion.earlier_vetoes < repair_rounds(loop))


def missing_reviewer(loop: Loop, plan: Plan) -> Stop | None:
    """Where one machine runs both agents, the first is not paid unless the second could follow."""
    second = as_reviewer(loop)
    if not is_due(loop, plan) or plan.policy.repairs_skill:
        return None
    if second.actuator.kind not in agents.installed():
        why = f"`{agents.AGENTS[second.actuator.kind].program}` is not on PATH"
        return _no_answer(plan, why, f"install it with `npm install --global {agents.package(second)}`")
    fault = agents.missing_key(second)
    return _no_answer(plan, fault.message, fault.help) if fault else None


def review_work(job: Job, work: Work, earlier: Review | None) -> Review:
    """Pays no reviewer for what a static guard rejects, which may hold a secret. Raises HaltError."""
    commits = commits_of(job, work)
    for base, head in pairwise(commits):
        if not (verdict := job.judge_static(job.change(base, head, ()))).accepted:
            raise HaltError(rejected(job.plan, job.loop.name, verdict))
    review = _ask(job, job.change(job.plan.base, commits[-1], ()), earlier or Review())
    return replace(review, digest=work.digest)


def judge_with_review(job: Job, change: Change, before: Measurement) -> Verdict:
    """`Job.judge`, after the review, which comes first because measuring may run the change."""
    is_due = job.loop.reviewer and job.judge_static(change).accepted
    review = _ask(job, change, Review()) if is_due else Review()
    review = redact_within(review, secret_values(job.loop))
    if review.stop and review.stop.failure and not review.opinion:
        raise OutsideError(review.stop.reason, review.stop.failure.next_action)
    verdict = replace(job.judge(change, before)[0], review=review.opinion)
    return with_violations(verdict, *review.objections)


def _ask(job: Job, change: Change, earlier: Review) -> Review:
    loop, plan = job.loop, job.plan
    if plan.policy.repairs_skill or not change.files:
        return Review(cost=earlier.cost)
    diffs = ("".join(part for f in change.files for part in _numbered(f, lines)) for lines in _CONTEXT_LINES)
    if not (diff := next((diff for diff in diffs if len(diff) <= _DIFF_CHARACTERS), "")):
        why = "the diff is too long to be read whole"
        return Review(_no_answer(plan, why, "lower `verify.max_diff_lines`"), cost=earlier.cost)
    log.say(f"Asking the reviewer ({as_reviewer(loop).actuator.kind})")
    with scratch_tree(job.tree, plan.commit) as tree:
        prompt = build_review_prompt(loop, plan, diff)
        reply = agents.ask(as_reviewer(loop), tree.path, prompt, only_reads=True)
    cost = earlier.cost + Cost.of(reply)
    if reply.fault:
        return Review(_no_answer(plan, reply.fault.message, reply.fault.help), cost=cost)
    if not (answer := read_answer(reply.message)):
        said = f"its answer cannot be read: {one_line(reply.message[-500:], 500) or '(nothing)'}"
        advice = "run it again; if that recurs, name another model in `verify.review`"
        return Review(_no_answer(plan, said, advice), cost=cost)
    summary, objections = answer
    vetoes = earlier.opinion.earlier_vetoes + 1 if earlier.opinion else 0
    opinion = Opinion(bool(objections), summary, ", ".join([reply.tool, *reply.models]), vetoes, cost)
    stop = rejected(plan, loop.name, Verdict(False, violations=objections)) if objections else None
    log.say(f"The reviewer {'vetoes the change' if stop else 'has no veto'}. {summary}".strip())
    return Review(stop, opinion=opinion, cost=cost)


def _no_answer(plan: Plan, why: str, next_action: str) -> Stop:
    """Of a kind of its own, so that a reviewer's timeout is not held against the findings."""
    return failed(plan, "verify", "no-review", f"The reviewer gives no verdict: {why}", next_action)


def _numbered(file: FileDiff, context: int) -> Iterator[str]:
    """A diff whose lines bear their numbers in the changed file, so that the reviewer can cite them."""
    old, new = file.old, file.new
    state = (
        " (deleted)" if not new.exists
        else " (new)" if not old.exists
        else f" (was {old.path!r})" if old.path != new.path
        else ""
    )  # fmt: skip
    yield f"=== {file.path!r}{state}{' (binary)' * (old.is_binary or new.is_binary)}\n"
    shown = 0
    for hunk, following in zip(file.hunks, (*file.hunks[1:], None), strict=False):
        start = max(hunk.new.start - context, shown + 1)
        end = min(hunk.new.stop + context, following.new.start if following else len(new.lines) + 1)
        yield "   ...\n" * (start > shown + 1)
        yield from (f"{n:6}   {new.line(n)}\n" for n in range(start, hunk.new.start))
        yield from (f"       - {old.line(n)}\n" for n in hunk.old)
        yield from (f"{n:6} + {new.line(n)}\n" for n in hunk.new)
        yield from (f"{n:6}   {new.line(n)}\n" for n in range(hunk.new.stop, end))
        shown = max(end, hunk.new.stop) - 1

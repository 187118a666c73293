"""The steps of a run's act and verify jobs. `run` takes them in one process, and the workflow one by one."""

from collections.abc import Callable

import msgspec
from msgspec.structs import asdict, replace

from setpoint.cycle import baseline, prove, recheck
from setpoint.cycle.act import act
from setpoint.cycle.job import Job, with_violations
from setpoint.cycle.result import MOST_TARGETS, Result
from setpoint.cycle.stops import HaltError, failed, rejected
from setpoint.model.baseline import Baseline
from setpoint.model.cost import Cost
from setpoint.model.job_values import Plan, Proof, Stop, Work
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement, Selection
from setpoint.model.value import Value
from setpoint.model.verdict import Violation
from setpoint.sensors.needs import needs_no_setup
from setpoint.system import log
from setpoint.system.git import Repo
from setpoint.system.process import secret_values
from setpoint.system.scratch import scratch_tree
from setpoint.text.redact import redact_within

_MOST_NOTE_BYTES = 500_000
_FAILURES = ("rejected", "failed")
_RESTS = ("at-set-point", "nothing-to-do")


class Progress(Value, frozen=True):
    """What a job's steps have come to. The verify job starts with the act job's `work`."""

    work: Work = Work()
    stop: Stop | None = None
    cost: Cost = Cost()
    """Of measuring."""
    measured: Measurement = Measurement("broken")
    selection: Selection | None = None
    baseline: Baseline | None = None
    proof: Proof = Proof()
    complaint: str | None = None
    """Why validation failed."""

    def with_work(self, work: Work) -> "Progress":
        return replace(self, work=work, stop=work.stop)

    def handed_work(self) -> Work:
        work = self.work
        return replace(
            work, stop=self.stop, cost=work.cost + self.cost, baseline=work.baseline or self.baseline
        )

    def handed_proof(self) -> Proof:
        return replace(self.proof, stop=self.stop, cost=self.cost)


Step = Callable[[Job, Progress], Progress]


def set_up(job: Job, so_far: Progress) -> Progress:
    # To verify, the base is installed only for the sensor's sake.
    is_needless = bool(so_far.work.increments) and needs_no_setup(job.loop)
    with job.stage("setup"):
        job.set_up(install=not is_needless)
    return so_far


def sense(job: Job, so_far: Progress) -> Progress:
    with job.stage("sensor"):
        measured = job.sense()
    recheck.stop_if_obsolete(job, measured)
    return replace(so_far, measured=measured)


def control(job: Job, so_far: Progress) -> Progress:
    return replace(so_far, selection=job.control(so_far.measured))


def check_base(job: Job, so_far: Progress) -> Progress:
    """An iteration's base is not checked: it may be asked to fix what fails."""
    if not (job.plan.policy.picks and job.loop.verify.commands):
        return so_far
    if baseline.is_known(job):
        log.say("This base passed validation in an earlier run.")
        return so_far
    with job.stage("baseline"):
        job.check_base()
    return replace(so_far, baseline=baseline.passed(job))


def actuate(job: Job, so_far: Progress) -> Progress:
    return so_far.with_work(act(job, so_far.measured, so_far.selection or job.control(so_far.measured)))


def judge(job: Job, so_far: Progress) -> Progress:
    judging = recheck.prove if job.plan.policy.replays else prove.prove
    return replace(so_far, proof=judging(job, so_far.work))


def validate(job: Job, so_far: Progress) -> Progress:
    violation = prove.validate(job, so_far.work)
    return replace(so_far, complaint=violation.message if violation else None)


ACT: tuple[Step, ...] = (set_up, sense, control, check_base, actuate)
VERIFY: tuple[Step, ...] = (set_up, judge, validate)


def run_step(step: Step, job: Job, so_far: Progress) -> Progress:
    """Does nothing after a stop. Whatever happens, what was spent is counted and secrets are redacted."""
    if so_far.stop:
        return so_far
    try:
        now = step(job, so_far)
    except HaltError as halt:
        now = replace(so_far, stop=halt.stop)
    if now.stop and now.stop.after is None and now.measured.status == "measured":
        now = replace(
            now, stop=replace(now.stop, before=now.measured.value, uncounted=now.measured.uncounted)
        )
    now = replace(now, cost=sum(job.costs, now.cost))
    job.costs.clear()
    new = {name: value for name, value in asdict(now).items() if value is not getattr(so_far, name)}
    secrets = secret_values(job.loop)
    return replace(now, **{name: redact_within(value, secrets) for name, value in new.items()})


def run_job(
    steps: tuple[Step, ...], loop: Loop, repo: Repo, plan: Plan, work: Work | None = None
) -> Progress:
    """In a scratch tree of its own."""
    so_far = Progress(work or Work())
    with scratch_tree(repo, plan.base) as tree:
        job = Job(loop, tree, plan)
        for step in steps:
            so_far = run_step(step, job, so_far)
    return so_far


def run_jobs(loop: Loop, repo: Repo, plan: Plan, last_step: Step = actuate) -> Result:
    """The act and verify jobs. `last_step` makes the patches."""
    if not plan.policy.edits:
        return collect(loop, plan, None, None, None)
    work = plan.given_work or run_job((*ACT[:-1], last_step), loop, repo, plan).handed_work()
    if work.stop:
        return collect(loop, plan, work, None, None)
    log.say("Verifying on a fresh checkout")
    verified = run_job(VERIFY, loop, repo, plan, work)
    return collect(loop, plan, work, verified.handed_proof(), verified.complaint)


def collect(loop: Loop, plan: Plan, work: Work | None, proof: Proof | None, complaint: str | None) -> Result:
    """What the jobs came to. One that handed on nothing plausible was lost."""
    if not plan.policy.edits:
        return Result(loop, plan, Work(), Proof())
    look, work = "read that job's log", plan.given_work or work
    if not work or not _is_plausible(work, loop, plan):
        work = Work(failed(plan, "setup", "lost", "The act job ended without a result.", look))
    if work.stop:
        proof = Proof()
    elif not proof or (proof.cost.usd or 0) < 0:
        proof = Proof(failed(plan, "verify", "lost", "The verify job ended without a proof.", look))
    elif complaint and not proof.stop:
        verdict = with_violations(proof.verdict, Violation("validation", None, complaint))
        proof = Proof(rejected(plan, loop.name, verdict), cost=proof.cost)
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
        and len(msgspec.json.encode(notes)) < _MOST_NOTE_BYTES
    )

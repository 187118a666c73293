"""The steps of a run's jobs. `run` takes them in one process, and the workflow one by one."""

from collections.abc import Callable, Sequence

from msgspec.structs import asdict, replace

from setpoint.cycle import baseline, prove, recheck
from setpoint.cycle.act import act
from setpoint.cycle.collect import collect
from setpoint.cycle.job import Job
from setpoint.cycle.result import Result
from setpoint.cycle.review import goes_back, is_due, missing_reviewer, review_work
from setpoint.cycle.stops import HaltError
from setpoint.model.baseline import Baseline
from setpoint.model.cost import Cost
from setpoint.model.job_values import Plan, Proof, Review, Skip, Stop, Work
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement, Selection
from setpoint.model.value import Value
from setpoint.sensors.needs import needs_no_setup
from setpoint.system import log, sandbox
from setpoint.system.git import Repo
from setpoint.system.process import secret_values
from setpoint.system.scratch import scratch_tree
from setpoint.text.redact import redact_within

_MANY_FINDINGS = 200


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
    review: Review | None = None
    """The latest of the run."""
    vetoed: Work | None = None
    """What an act job is to repair."""

    def with_work(self, work: Work) -> "Progress":
        return replace(self, work=work, stop=work.stop)

    def handed_work(self) -> Work:
        work, earlier = self.work, self.vetoed or Work()
        return replace(
            work,
            stop=self.stop,
            targets=_brief(work.targets),
            skipped=_brief_skips(work.skipped),
            cost=earlier.cost + work.cost + self.cost,
            checkpoints=earlier.checkpoints + work.checkpoints,
            baseline=work.baseline or self.baseline,
            acted_at=work.acted_at or earlier.acted_at,
            transcript=earlier.transcript + work.transcript,
        )

    def handed_review(self) -> Review:
        review = self.review or Review()
        return Review(self.stop, cost=review.cost) if self.stop else review

    def handed_proof(self) -> Proof:
        batches, skipped = tuple(map(_brief, self.proof.batches)), _brief_skips(self.proof.skipped)
        return replace(self.proof, stop=self.stop, batches=batches, skipped=skipped, cost=self.cost)


def _brief(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """The ledger keeps every finding of a large batch, and so not all that the sensor said of each."""
    if len(findings) <= _MANY_FINDINGS:
        return tuple(findings)
    return tuple(replace(finding, message=finding.message[:80]) for finding in findings)


def _brief_skips(skips: Sequence[Skip]) -> tuple[Skip, ...]:
    return tuple(map(Skip, _brief([skip.finding for skip in skips]), (skip.reason for skip in skips)))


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
    selection = so_far.selection or job.control(so_far.measured)
    objections = so_far.review.objections if so_far.review else ()
    return so_far.with_work(act(job, so_far.measured, selection, so_far.vetoed, objections))


def review(job: Job, so_far: Progress) -> Progress:
    with job.stage("verify"):
        return replace(so_far, review=review_work(job, so_far.work, so_far.review))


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
    steps: tuple[Step, ...], loop: Loop, repo: Repo, plan: Plan, given: Progress | None = None
) -> Progress:
    """In a scratch tree of its own."""
    so_far = given or Progress()
    with scratch_tree(repo, plan.base) as tree:
        job = Job(loop, tree, plan)
        for step in steps:
            so_far = run_step(step, job, so_far)
    return so_far


def run_jobs(loop: Loop, repo: Repo, plan: Plan, last_step: Step = actuate) -> Result:
    """The jobs between the gate and publishing. `last_step` makes the patches."""
    if not plan.policy.edits:
        return collect(loop, plan, None, None, None)
    if obstacle := missing_reviewer(loop, plan):
        return Result(loop, plan, Work(obstacle), Proof())
    loop = sandbox.around(loop)  # here even verifying shares a machine with the key
    acting, latest = (*ACT[:-1], last_step), None
    work = plan.given_work or run_job(acting, loop, repo, plan).handed_work()
    while not work.stop and is_due(loop, plan):
        latest = run_step(review, Job(loop, repo, plan), Progress(work, review=latest)).handed_review()
        if not goes_back(loop, latest):
            break
        work = run_job(acting, loop, repo, plan, Progress(review=latest, vetoed=work)).handed_work()
    if work.stop or (latest and latest.stop):
        return collect(loop, plan, work, None, None, latest)
    log.say("Verifying on a fresh checkout")
    verified = run_job(VERIFY, loop, repo, plan, Progress(work))
    return collect(loop, plan, work, verified.handed_proof(), verified.complaint, latest)

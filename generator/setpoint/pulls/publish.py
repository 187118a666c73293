"""The publish job: it holds the write token, so it checks again and runs no code of the repository's."""

import os

from msgspec.structs import replace

from setpoint import feedback
from setpoint.cycle.job import Job
from setpoint.cycle.prove import apply_patch
from setpoint.cycle.result import Result
from setpoint.cycle.stops import HaltError, failed, rejected
from setpoint.errors import OutsideError, SetpointError
from setpoint.forge.client import Forge
from setpoint.forge.values import PullsRefusedError
from setpoint.model.job_values import Plan, Proof, Stop
from setpoint.model.records import Run
from setpoint.model.verdict import Verdict, Violation
from setpoint.pulls import dashboard, ledger_alarm
from setpoint.pulls.deliver import deliver
from setpoint.pulls.observe import Observed, from_ledger, observe
from setpoint.pulls.upkeep import upkeep_due
from setpoint.system import log
from setpoint.system.git import Repo
from setpoint.system.process import secret_values
from setpoint.system.templates import fill
from setpoint.text.redact import redact_within


def publish(result: Result, forge: Forge) -> Run:
    """Deliver the change, do the chores, and write the ledger whatever failed before. Safe to run again."""
    loop, plan = result.loop, result.plan
    observed = from_ledger(loop, forge, plan.commit, plan.default_branch)
    if plan.review and not result.stop:
        observed.in_hand = frozenset(command.id for command in plan.review.commands)
    unopened = observed.unopened
    try:
        observed.note(*plan.seen)
        observe(observed, plan.about)
        idle = plan.obstacle or Stop(plan.idle, plan.reason)
        stop = _deliver(observed, result) if plan.policy.delivery else idle
        _tend(observed, plan)
    except OutsideError as error:
        kind = "pr-refused" if isinstance(error, PullsRefusedError) else "github"
        stop = (
            result.stop
            if result.stop and result.stop.failure
            else failed(plan, "publish", kind, error.message, error.help)
        )
    history = observed.state.branches.get(result.branch)
    if not plan.policy.delivery and (history := next((each for each in unopened if each.opened), None)):
        stop = (
            stop
            if stop and stop.failure
            else Stop("proposed", "Opened the pull request for a verified branch.")
        )
    pull = plan.review.pull if plan.review else history.opened.pull if history and history.opened else None
    observed.note(*(result.records_to_keep(stop) if result.stop or not stop else []))
    return _conclude(
        observed, result.record(stop, branch=history.main_proposal.branch if history else None, pull=pull)
    )


def publish_in_workflow(result: Result, repo: Repo) -> Run:
    """If the loop's own token is missing or has expired, the workflow's records that, so the loop pauses."""
    spare = os.environ.get("SETPOINT_SPARE_TOKEN", "")
    workflows_own = Forge(repo, spare)
    with ledger_alarm.alarm_on_refusal(result.loop, workflows_own):
        try:
            return publish(result, Forge(repo))
        except SetpointError as error:
            if not spare:
                raise
            return _blame_the_token(result, workflows_own, error)


def _blame_the_token(result: Result, forge: Forge, error: SetpointError) -> Run:
    summary = f"The loop's own token did not work: {error.message}"
    plan, next_action = result.plan, "renew the secret that `github.token` names, then re-run the publish job"
    observed = from_ledger(result.loop, forge, plan.commit, plan.default_branch)
    return _conclude(observed, result.record(failed(plan, "publish", "token", summary, next_action)))


def _conclude(observed: Observed, run: Run) -> Run:
    """Write the run into the dashboard, the summary and the ledger."""
    loop = observed.loop
    run = _told_apart(redact_within(run, secret_values(loop)), observed.state.runs)
    observed.note(run)
    if not observed.state.dashboard:
        observed.try_to_save()  # a dashboard with no ledger is taken for the sign of a deleted one
    try:
        dashboard.update(observed)
    except OutsideError as error:
        log.warn(f"the dashboard is not up to date: {error.message}")
    log.summarise(fill("github/summary.md.j2", loop=loop, run=run, pause=observed.state.pause))
    observed.save()
    if sent := feedback.report_to_server(loop, observed.state.records):
        observed.note(*sent)
        observed.save()
    return run


def _told_apart(run: Run, earlier: list[Run]) -> Run:
    """An act job that is run again keeps its plan's id. It pays again, so it needs a record of its own."""
    plan_id, _, outcome = run.id.rpartition(":")
    first = next((each for each in earlier if each.id.rpartition(":")[0] == plan_id), run)
    if not run.acted_at or run.acted_at == first.acted_at:
        return run
    return replace(run, id=f"{plan_id}@{run.acted_at:%Y%m%dT%H%M%S}:{outcome}")


def _deliver(observed: Observed, result: Result) -> Stop | None:
    if not result.stop:
        observed.forge.remote.recover(result.plan.base)
        try:
            _check(Job(result.loop, observed.forge.remote.repo, result.plan), result)
        except HaltError as halt:
            result = Result(result.loop, result.plan, result.work, Proof(halt.stop, cost=result.proof.cost))
    try:
        deliver(observed, result)
    except HaltError as halt:
        return halt.stop
    return None


def _check(job: Job, result: Result) -> None:
    """That this is the patch that was verified, and that the static guards accept it here too."""
    work, proof = result.work, result.proof
    if (
        proof.digest != work.digest
        or not proof.verdict.accepted
        or len(proof.batches) != len(work.increments)
    ):
        violation = Violation("progress", None, "the patch is not the one that was verified")
        raise HaltError(rejected(job.plan, job.loop.name, Verdict(False, violations=(violation,))))
    if job.plan.policy.replays:  # the gate made this patch, from what is on GitHub already
        return
    base = job.plan.base
    for increment, targets in zip(work.increments, proof.batches, strict=True):
        head = apply_patch(job, base, increment)
        if not (verdict := job.judge_static(job.change(base, head, targets))).accepted:
            raise HaltError(rejected(job.plan, job.loop.name, replace(verdict, before=proof.verdict.before)))
        base = head


def _tend(observed: Observed, plan: Plan) -> None:
    """Beside real work, a chore that fails is only a warning: the next run finds it again."""
    for chore in upkeep_due(observed, worked_on=plan.review.pull if plan.review else None):
        try:
            chore.do()
        except OutsideError as error:
            if not plan.policy.delivery:
                raise
            log.warn(f"could not {chore.what}: {error.message}")

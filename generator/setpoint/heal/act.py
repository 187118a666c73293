"""Repairs that need the cycle: a draft that must pass a replay, and the act job of a `heal` run."""

from collections.abc import Sequence
from dataclasses import replace

from setpoint.config.skill_files import SkillFiles
from setpoint.cycle.job import Job
from setpoint.cycle.stops import failed, last_error
from setpoint.errors import SetpointError
from setpoint.heal.diagnosis import Diagnosis
from setpoint.heal.drafting import draft
from setpoint.heal.evidence import Evidence
from setpoint.heal.repair import PendingRepair, plain_repair
from setpoint.heal.replay import replay
from setpoint.heal.scheduled import automatic
from setpoint.model.cost import Cost
from setpoint.model.job_values import Increment, Stop, Work
from setpoint.model.loop import Loop
from setpoint.model.memory import Entry
from setpoint.model.reply import Fault
from setpoint.system import log
from setpoint.text.words import count


def suggested(
    loop: Loop, skill: SkillFiles, diagnosis: Diagnosis, evidence: Evidence, remembered: Sequence[Entry]
) -> PendingRepair:
    """Pays the agent twice: for a draft, and to try it. If no run failed, it is tried on the latest."""
    failures = [run for run in evidence.runs if run.id in diagnosis.runs]
    pending = draft(loop, skill, diagnosis, failures, evidence.corrections())
    if pending.problem:
        return pending
    increments = [run for run in failures or evidence.runs if run.targets and not run.policy.appends]
    old = increments[-1] if increments else None
    commit, targets = (old.commit, old.targets) if old else (None, ())
    run, _ = replay(loop, pending.after, commit, targets, remembered)
    what = "the failed batch" if old in failures else "the latest batch" if old else "a new batch"
    words = f"Replayed on {what} ({count(len(run.targets), 'target')} at {run.commit[:10]}): {run.outcome}."
    pending = replace(pending, cost=pending.cost + run.cost, replay=words)
    if run.outcome == "proposed":
        return replace(pending, replay=f"{words} {run.reason}")
    if run.outcome == "at-set-point" and not old:
        return replace(pending, replay="Not replayed: the loop has no batch to try it on.")
    broke = run.failure if run.outcome == "failed" else None
    fault = Fault("crash", run.reason, broke.next_action) if broke else None
    return replace(pending, problem=f"the replay did not pass. {last_error(run.reason)}", fault=fault)


def heal(job: Job) -> Work:
    """Never raises HaltError. The patch is made from git's objects, so it holds nothing but the repairs."""
    loop, plan, tree = job.loop, job.plan, job.tree
    original = SkillFiles.at(tree, loop.skill_dir, plan.commit)
    tried = _try_repairs(job, original)
    good = [pending for pending in tried if not pending.problem]
    increments, stop = [], None
    if good:
        head = tree.with_files(plan.commit, good[-1].after.changes(original))
        increments = [Increment(tree.patch(plan.commit, head), "\n".join(r.report() for r in good))]
    elif fault := next((pending.fault for pending in tried if pending.fault), None):
        stop = failed(plan, "actuator", fault.kind, fault.message, fault.help)
    else:
        why = "; ".join(f"{r.diagnosis.pattern}: {r.problem}" for r in tried) or "none is automatic"
        stop = Stop("nothing-to-do", f"No repair was made ({why}).")
    repairs = tuple(pending.record(plan.id, loop.name) for pending in tried)
    cost = sum((pending.cost for pending in tried), Cost())
    return Work(stop, tuple(increments), cost=cost, repairs=repairs)


def _try_repairs(job: Job, skill: SkillFiles) -> list[PendingRepair]:
    """Each builds on the last good one, and is diagnosed afresh: one repair may cure two faults."""
    loop, plan = job.loop, job.plan
    evidence = Evidence(loop.name, [*plan.failures, *plan.corrections])
    tried: list[PendingRepair] = []
    while len(tried) < loop.heal.max_per_run and not any(pending.fault for pending in tried):
        done = {*plan.declined, *(pending.diagnosis.pattern for pending in tried)}
        if not (worst := next(iter(automatic(loop, skill, evidence, done)), None)):
            break
        try:
            is_plain = worst.action == "auto"
            pending = (
                plain_repair(worst, skill)
                if is_plain
                else suggested(loop, skill, worst, evidence, plan.remembered)
            )
        except SetpointError as error:
            pending = PendingRepair(
                worst, skill, skill, error.message, fault=Fault("crash", error.message, error.help)
            )
        log.say(f"{worst.pattern}: {pending.problem or 'repaired'}")
        tried.append(pending)
        skill = skill if pending.problem else pending.after
    return tried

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
from setpoint.heal.repair import Remedy, plain_remedy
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
) -> Remedy:
    """Pays the agent twice: for a draft, and to try it. If no run failed, it is tried on the latest."""
    failures = [run for run in evidence.runs if run.id in diagnosis.runs]
    remedy = draft(loop, skill, diagnosis, failures, evidence.corrections())
    if remedy.problem:
        return remedy
    increments = [run for run in failures or evidence.runs if run.targets and run.mode != "iterate"]
    old = increments[-1] if increments else None
    commit, targets = (old.commit, old.targets) if old else (None, ())
    run, _ = replay(loop, remedy.after, commit, targets, remembered)
    what = "the failed increment" if old in failures else "the latest increment" if old else "a new increment"
    words = f"Replayed on {what} ({count(len(run.targets), 'target')} at {run.commit[:10]}): {run.outcome}."
    remedy = replace(remedy, cost=remedy.cost + run.cost, replay=words)
    if run.outcome == "proposed":
        return replace(remedy, replay=f"{words} {run.reason}")
    if run.outcome == "at-set-point" and not old:
        return replace(remedy, replay="Not replayed: the loop has no increment to try it on.")
    broke = run.failure if run.outcome == "failed" else None
    fault = Fault("crash", run.reason, broke.next_action) if broke else None
    return replace(remedy, problem=f"the replay did not pass. {last_error(run.reason)}", fault=fault)


def heal(job: Job) -> Work:
    """Never raises HaltError. The patch is made from git's objects, so it holds nothing but the repairs."""
    loop, plan, tree = job.loop, job.plan, job.tree
    original = SkillFiles.at(tree, loop.skill_dir, plan.commit)
    remedies = _remedies(job, original)
    good = [remedy for remedy in remedies if not remedy.problem]
    increments, stop = [], None
    if good:
        head = tree.with_files(plan.commit, good[-1].after.changes(original))
        increments = [Increment(tree.patch(plan.commit, head), "\n".join(r.report() for r in good))]
    elif fault := next((remedy.fault for remedy in remedies if remedy.fault), None):
        stop = failed(plan, "actuator", fault.kind, fault.message, fault.help)
    else:
        why = "; ".join(f"{r.diagnosis.pattern}: {r.problem}" for r in remedies) or "none is automatic"
        stop = Stop("nothing-to-do", f"No repair was made ({why}).")
    repairs = tuple(remedy.record(plan.id, loop.name) for remedy in remedies)
    cost = sum((remedy.cost for remedy in remedies), Cost())
    return Work(stop, tuple(increments), cost=cost, repairs=repairs)


def _remedies(job: Job, skill: SkillFiles) -> list[Remedy]:
    """Each builds on the last good one, and is diagnosed afresh: one repair may cure two faults."""
    loop, plan = job.loop, job.plan
    evidence = Evidence(loop.name, [*plan.failures, *plan.corrections])
    remedies: list[Remedy] = []
    while len(remedies) < loop.heal.max_per_run and not any(remedy.fault for remedy in remedies):
        done = {*plan.declined, *(remedy.diagnosis.pattern for remedy in remedies)}
        if not (worst := next(iter(automatic(loop, skill, evidence, done)), None)):
            break
        try:
            is_plain = worst.action == "auto"
            remedy = (
                plain_remedy(worst, skill)
                if is_plain
                else suggested(loop, skill, worst, evidence, plan.remembered)
            )
        except SetpointError as error:
            remedy = Remedy(
                worst, skill, skill, error.message, fault=Fault("crash", error.message, error.help)
            )
        log.say(f"{worst.pattern}: {remedy.problem or 'repaired'}")
        remedies.append(remedy)
        skill = skill if remedy.problem else remedy.after
    return remedies

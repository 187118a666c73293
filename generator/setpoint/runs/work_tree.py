"""Judge a person's work tree as the verify job would: in a fresh checkout, touching nothing of theirs."""

from msgspec.structs import replace

from setpoint.config.at_commit import loop_at
from setpoint.config.load import load_loop, load_memory
from setpoint.cycle import baseline
from setpoint.cycle.job import Job, with_violations
from setpoint.cycle.review import judge_with_review
from setpoint.cycle.side_effects import without_side_effects
from setpoint.ledger.state import State
from setpoint.ledger.store import Ledger
from setpoint.model.history import History
from setpoint.model.job_values import Plan
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered
from setpoint.model.records import new_id, now
from setpoint.model.verdict import Verdict
from setpoint.sensors.needs import needs_no_setup
from setpoint.system import log, project_setup
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_tree
from setpoint.verify.judgement import require_measured

_ANY_NUMBER = 1 << 30


def judge_work_tree(repo: Repo, name: str, base: str) -> Verdict:
    """By the base's loop, or the work tree's if it has none. Raises if the base cannot be measured."""
    with loop_at(repo, base, name) as committed:
        loop, files = committed or load_loop(repo.path, name), repo.snapshot()
        if not committed:  # files that `init` wrote and nobody has committed yet are no part of the change
            files = repo.restored(files, base, covered(loop.own_files, repo.changed(base, files)))
        with scratch_tree(repo, base) as tree:
            return _judge(Job(loop, tree, _plan(loop, repo, base)), files)


def _judge(job: Job, files: str) -> Verdict:
    loop, base = job.loop, job.plan.base
    job.set_up(install=not needs_no_setup(loop))
    log.say("Measuring the base")
    before = require_measured(job.measure(base), loop, "the base")
    head, rewritten = without_side_effects(job, base, files, before.findings)
    project_setup.warn_of_rewritten({*rewritten, *project_setup.leftovers(job.tree).rewritten})
    log.say("Measuring the change")
    verdict = judge_with_review(job, job.change(base, head, ()), before)
    if not verdict.accepted:
        return verdict
    if violation := job.validate(head):
        return with_violations(verdict, violation)
    has_checks = loop.verify.commands and "validation" not in loop.verify.relax
    return replace(verdict, passed=(*verdict.passed, "validation")) if has_checks else verdict


def _plan(loop: Loop, repo: Repo, base: str) -> Plan:
    """A person may fix any findings, and as many as they like."""
    state = State(loop, Ledger(loop, repo).read(fetch=False))
    memory = load_memory(loop).with_entries(state.remembered.values())
    return Plan(
        id=new_id(),
        at=now(),
        mode="cycle",
        reason="",
        commit=base,
        history=History(_ANY_NUMBER, dismissed=tuple(entry for entry in memory.entries if entry.pattern)),
        baseline=baseline.latest(state.runs),
    )

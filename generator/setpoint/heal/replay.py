"""Run a batch again, with another skill, in scratch trees. No branch is left and nothing is parked."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from setpoint import user_scripts
from setpoint.config.skill import split
from setpoint.config.skill_files import SkillFiles
from setpoint.cycle.pipeline import run_jobs
from setpoint.feedback.regression import RegressionCandidate
from setpoint.heal.evidence import is_blocking
from setpoint.model.cost import Cost
from setpoint.model.history import History
from setpoint.model.job_values import Plan
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Selection
from setpoint.model.memory import Entry
from setpoint.model.records import Outcome, Run, new_id, now
from setpoint.model.value import Value
from setpoint.system import log, project_setup
from setpoint.system.files import write_whole
from setpoint.system.scratch import scratch_folder, scratch_tree
from setpoint.system.templates import fill


class _Repeat(History, frozen=True):
    """Offers the controller only the findings of the batch that is replayed."""

    wanted: frozenset[str] = frozenset()

    def is_open(self, finding: Finding) -> bool:
        return finding.id in self.wanted


class Replayed(Value, frozen=True):
    passed: bool | None
    """None where only a person can judge."""
    outcome: Outcome | None
    reason: str
    cost: Cost
    diff: str = ""


def replay(
    loop: Loop, skill: SkillFiles, commit: str | None, targets: Sequence[Finding], remembered: Sequence[Entry]
) -> tuple[Run, str]:
    """A whole cycle on those targets, or the controller's, judged by today's rules; and its verified diff."""
    repo, start = skill.repo, _start(skill, commit)
    # The agent may open the skill's files as well as read them in its prompt.
    files = {skill.path(file): content for file, content in skill.files.items()}
    base = repo.commit(repo.with_files(start, files), start, "Replay")
    wanted = frozenset(finding.id for finding in targets)
    history = _Repeat(len(wanted), wanted=wanted) if wanted else History(loop.controller.batch)
    plan = Plan(
        id=new_id(),
        at=now(),
        mode="cycle",
        reason="A replay.",
        commit=base,
        history=history,
        remembered=tuple(remembered),
    )
    log.say(f"Replaying on {start[:10]}")
    with scratch_folder() as root:
        result = run_jobs(_with_skill(loop, skill, root), repo, plan)
    commits = [] if result.stop else result.commits(repo, base)
    return replace(result.record(result.stop), commit=start), repo.diff(base, commits[-1]) if commits else ""


def replay_candidate(
    loop: Loop, skill: SkillFiles, case: RegressionCandidate, remembered: Sequence[Entry]
) -> Replayed:
    """A case that is only a task is given to the agent. With no expected outcome, a person must judge."""
    if case.is_of_a_run:
        run, diff = replay(loop, skill, case.input.commit, case.input.targets, remembered)
        is_judged = case.expected.outcome or is_blocking(run)
        passed = run.outcome == case.expected.outcome if is_judged else None
        return Replayed(passed, run.outcome, run.reason, run.cost, diff)
    prompt = fill("heal/task.md.j2", skill=split(skill.text())[1].strip(), task=case.input.task)
    with scratch_tree(skill.repo, _start(skill, case.input.commit)) as tree:
        project_setup.run_setup(loop, tree)
        project_setup.ignore_leftovers(tree)
        before = tree.snapshot()
        reply = user_scripts.act(loop, tree.path, prompt, Selection(case.input.targets))
        diff = tree.diff(before, tree.snapshot())
    if reply.fault:
        return Replayed(False, "failed", reply.fault.message, Cost.of(reply))
    return Replayed(None, None, reply.message, Cost.of(reply), diff)


def _start(skill: SkillFiles, commit: str | None) -> str:
    found = skill.repo.resolve(commit) if commit else None
    if commit and not found:
        log.warn(f"the commit {commit[:10]} is not in this clone, so the replay starts from the latest")
    return found or skill.repo.commit_of(skill.revision)


def _with_skill(loop: Loop, skill: SkillFiles, root: Path) -> Loop:
    """The loop with a copy of its own files in `root`, for a single batch."""
    shutil.copytree(loop.root / loop.scripts_dir, root / loop.scripts_dir, ignore_dangling_symlinks=True)
    if (memory := loop.root / loop.memory_path).is_file():
        write_whole(root / loop.memory_path, memory.read_bytes())
    for file, content in skill.files.items():
        write_whole(root / loop.skill_dir / file, content)
    paths = replace(loop.paths, skill=loop.skill_dir)
    return replace(loop, root=root, paths=paths, controller=replace(loop.controller, cycles=1))

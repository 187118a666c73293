"""Gather the commands that are safe to offer, and rank them."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from msgspec.structs import replace

from setpoint.model.survey import KnownCommand, Purpose, Tool
from setpoint.scan import known_programs
from setpoint.scan.ci.job import Action, CiJob, Step
from setpoint.scan.command_effects import Effect, effect_of
from setpoint.scan.ecosystems import ECOSYSTEMS
from setpoint.scan.ecosystems.project import SAMPLES, Project
from setpoint.scan.repo_files import RepoFiles
from setpoint.scan.runners import pre_commit
from setpoint.scan.runners.registry import RUNNERS
from setpoint.scan.tools import check_commands, configured_in

# What a command's origin is worth. Its faults are taken off.
GATE, TASK, IMPLIED, HOOK, OTHER_CI = 100, 70, 60, 45, 30
_WORTH: dict[Purpose, int] = {"test": 6, "lint": 4, "types": 3, "format": 1, "build": -45, "install": -45}
_UNRESOLVED = re.compile(r"\$\{\{|<< *[\w.-]+ *>>|\$\[\[|\bcircleci ")
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
_ALWAYS_SET = {"HOME", "PATH", "PWD", "CI"}
# These choose what a command does, so it is another command without them.
_DECISIVE = re.compile(r"TOX_?ENV|NOXSESSION|BUNDLE_GEMFILE")
_NOISE = re.compile(
    r"(?i)colou?r|token|secret|password|cache|^(GITHUB|ACTIONS|RUNNER|GIT)_|^UV_(SYSTEM_)?PYTHON$|^PATH$"
)


class Candidate(NamedTuple):
    offer: KnownCommand
    effect: Effect
    score: int
    job: CiJob | None = None


def candidates(
    repo_files: RepoFiles, projects: list[Project], jobs: list[CiJob], tools: list[Tool]
) -> list[Candidate]:
    """Best first, each command once."""
    found = [each for job in jobs for each in _from_job(repo_files, projects, job)]
    for step, standing in _outside_ci(repo_files, projects, tools):
        found += _judged(repo_files, projects, step, standing, None)
    unique: dict[tuple[str, str], Candidate] = {}
    for candidate in sorted(found, key=lambda each: -each.score):
        unique.setdefault((candidate.offer.command, candidate.offer.cwd), candidate)
    return list(unique.values())


def _from_job(repo_files: RepoFiles, projects: list[Project], job: CiJob) -> Iterator[Candidate]:
    standing = GATE if job.gates_changes else OTHER_CI
    for step in job.steps:
        if isinstance(step, Action):
            if step.name == "actions/checkout" and "repository" in step.inputs and "path" not in step.inputs:
                return  # the rest works on another repository
            if step.name == "actions/download-artifact":  # and this on something that is not in the tree
                standing = OTHER_CI
            continue
        for candidate in _judged(repo_files, projects, step, standing - 60 * step.optional, job):
            # What a release installs and builds is its own business.
            if job.gates_changes or candidate.effect.purposes - {"install", "build"}:
                yield candidate
        if effect_of(repo_files, step.run, step.cwd).alters_project:
            return


def _outside_ci(
    repo_files: RepoFiles, projects: list[Project], tools: list[Tool]
) -> Iterator[tuple[Step, int]]:
    for folder in dict.fromkeys([".", *(project.folder for project in projects)]):
        for name, runner in RUNNERS.items():
            tasks = runner.tasks(repo_files, folder).values()
            if name == "pre-commit" and tasks:
                yield Step("pre-commit run --all-files", folder, {}, next(iter(tasks)).source), HOOK + 10
            # Beside a manager that has already installed everything, tox would only install it again.
            is_managed = any(p.folder == folder and p.manager in ("uv", "poetry", "pdm") for p in projects)
            standing = IMPLIED - 5 if name == "tox" and is_managed else TASK
            for task in tasks:
                if name == "pre-commit":
                    yield Step(task.call, folder, {}, task.source), HOOK
                elif known_programs.named_purpose(task.name) or known_programs.is_entry_name(task.name):
                    yield Step(task.call, folder, {}, task.source), standing
    for task in pre_commit.whole_commands(repo_files):
        yield Step(task.script, ".", {}, task.source), TASK
    for tool in tools:
        for folder, source in configured_in(repo_files, projects, tool).items():
            for command in check_commands(repo_files, replace(tool, cwd=folder, source=source)):
                yield Step(command, folder, {}, source), IMPLIED
    for project in projects:
        for command in ECOSYSTEMS[project.ecosystem].checks(repo_files, project):
            yield Step(command, project.folder, {}, project.source), IMPLIED


def _judged(
    repo_files: RepoFiles, projects: list[Project], step: Step, standing: int, job: CiJob | None
) -> Iterator[Candidate]:
    """Nothing, for a command that is unsafe, has no known purpose or works only inside its CI system."""
    chosen = step.env.get("TOXENV") or step.env.get("TOX_ENV")
    effect = effect_of(repo_files, f"{step.run} -e {chosen}" if chosen else step.run, step.cwd)
    env = _portable_environment(step)
    if effect.unsafe or not effect.purposes or env is None or step.cwd not in repo_files.folders:
        return
    purposes = tuple(purpose for purpose in get_args(Purpose) if purpose in effect.purposes)
    is_chosen = any(map(_DECISIVE.fullmatch, env))
    faults = (
        (55, effect.heavy or (effect.runs_every_environment and not is_chosen)),
        (45, bool(job and job.needs_services and "test" in purposes)),
        (45, bool(SAMPLES.search(step.cwd)) and step.cwd != "."),
        (15, "\n" in step.run),
        (35, bool(effect.task_names) and not known_programs.is_plain_name(effect.task_names[0]) and not job),
        (8, bool(effect.task_names) and not known_programs.is_plain_name(effect.task_names[0])),
        (10, standing != IMPLIED and step.cwd not in {".", *(project.folder for project in projects)}),
        (min(len(step.run) // 30, 5), True),
    )
    score = (
        standing + max(_WORTH[purpose] for purpose in purposes) - sum(cost for cost, holds in faults if holds)
    )
    ecosystems = tuple(sorted(effect.ecosystems))
    offer = KnownCommand(
        step.run, step.cwd, step.source, env, purposes, ecosystems,
        bool(job), standing == IMPLIED and not job, tuple(sorted(effect.skipped_in_ci)),
    )  # fmt: skip
    yield Candidate(offer, effect, score, job)


def _portable_environment(step: Step) -> dict[str, str] | None:
    """The step's plain variables, or None if the step needs something that only its CI system has."""
    plain = {name: value for name, value in step.env.items() if not re.search(r"\$|<<", value)}
    env = {name: value for name, value in plain.items() if not _NOISE.search(name)}
    own = set(re.findall(r"\b(\w+)=|\b(?:for|read) +(\w+)", step.run))
    used = set(_VARIABLE.findall(re.sub(r"'[^']*'", "", step.run))) - {name for pair in own for name in pair}
    lost = used - _ALWAYS_SET - env.keys() or any(map(_DECISIVE.fullmatch, step.env.keys() - plain.keys()))
    return None if lost or _UNRESOLVED.search(step.run) else env

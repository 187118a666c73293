"""What trying a loop's first run showed, and the words for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from setpoint.cycle import blocking_branch
from setpoint.first_run.causes import Cause
from setpoint.model.design import Command
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement, Selection
from setpoint.model.path_patterns import covered
from setpoint.model.value import Value
from setpoint.render import Problem
from setpoint.scan.reach import blind_spots
from setpoint.system.git import Repo
from setpoint.system.project_setup import SETUP_MINUTES
from setpoint.text.markdown import one_line
from setpoint.text.words import figure, some

Stage = Literal["setup", "sensor", "controller", "check"]
Outcome = Literal["passed", "skipped", "slow", "flaky", "our-files"] | Cause

_SUBJECTS: dict[Stage, str] = {
    "setup": "the setup `{}`",
    "sensor": "the {} sensor",
    "controller": "the controller {}",
    "check": "the check `{}`",
}
_ON_THE_RUNNER = "and see that `setup` or `github.steps` gives it to the workflow"
# What is said of a step that failed, and the help.
_FAILURES: dict[Outcome, tuple[str, str]] = {
    "no-such-check": (
        "does not exist: the project has no `{detail}`",
        "correct it in `verify.commands`, or take it out",
    ),
    "missing-tool": (
        "cannot start: `{detail}` is not installed on this machine",
        f"install it here, {_ON_THE_RUNNER}",
    ),
    "toolchain": (
        "needs a toolchain that is missing here and could not be installed: {detail}",
        f"install that version here, {_ON_THE_RUNNER}",
    ),
    "download": (
        "could not download what it needs",
        "try again where the network and the package index can be reached",
    ),
    "slow": ("was stopped after {minutes} min, so it has not passed", "make it quicker{limit}"),
    "flaky": (
        "is unreliable: on the same files it failed, and then passed",
        "fix it, or leave the unreliable tests out of `verify.commands`",
    ),
    "our-files": (
        "fails only because of the loop's own files",
        "have it leave out {places}, or fix them as it asks",
    ),
    "fails": (
        "fails on its own, also without the loop's files",
        "make it pass on the default branch, or fix `setup` or `verify.commands` in loop.yml",
    ),
}
_OUTPUT_LINES = 12


class Step(Value, frozen=True):
    stage: Stage
    name: str
    """The command, the sensor's kind or the controller's script."""
    outcome: Outcome
    detail: str = ""
    """Why it was skipped, or the name or the line that gave the cause away."""
    output: str = ""
    help: str = ""
    """From a sensor or a script that knows its own remedy."""

    @property
    def failed(self) -> bool:
        return self.outcome not in ("passed", "skipped")

    @property
    def subject(self) -> str:
        return _SUBJECTS[self.stage].format(self.name)


class Report(Value, frozen=True):
    steps: Sequence[Step]
    problems: Sequence[Problem]
    """Each would stop the first run. A message's first line is the cause, and the rest is output."""
    warnings: Sequence[Problem]
    not_run: Sequence[str]
    measured: Measurement | None = None
    batch: Selection | None = None


def untried(loop: Loop) -> Report:
    """What can be said of a loop without running anything."""
    return Report(
        (),
        branch_problems(loop),
        _blind_spots(loop, Repo(loop.root)),
        ["the setup, the sensor and the checks"],
    )


def report(
    loop: Loop, tree: Repo, steps: list[Step], measured: Measurement | None, batch: Selection | None
) -> Report:
    problems = [problem(loop, step) for step in steps if step.failed] + branch_problems(loop)
    warnings = _blind_spots(loop, tree)
    warnings += [
        Problem(loop.config_path, f"the controller picks nothing: {step.detail}", "")
        for step in steps
        if step.stage == "controller" and step.detail
    ]
    edited = set(tree.changed("HEAD", now := tree.snapshot())) - tree.unedited("HEAD", now)
    tracked = edited.intersection(tree.tracked_files())
    if rewritten := sorted({*tracked, *(measured.rewrote if measured else ())}):
        message = f"the project's own commands rewrite {some(rewritten)}, which will be no part of a change"
        warnings.append(Problem(loop.config_path, message, "commit what they write, or have git ignore it"))
    if problems and (left_out := _uncommitted(loop)):
        message = f"uncommitted work was left out of the checkout: {some(left_out)}"
        warnings.append(Problem(loop.config_path, message, "commit it if the loop needs it"))
    return Report(steps, problems, warnings, [*_skipped(steps), *_only_on_github(loop)], measured, batch)


def branch_problems(loop: Loop) -> list[Problem]:
    blocked = blocking_branch.known_to(Repo(loop.root), loop)
    return [Problem(loop.config_path, *blocked)] if blocked else []


def problem(loop: Loop, step: Step) -> Problem:
    said, help = _FAILURES[step.outcome]
    lines = step.output.splitlines()
    if step.outcome == "fails" and step.stage in ("sensor", "controller"):
        said = "is broken: {detail}"
    is_check = step.stage == "check"
    values = {
        "detail": one_line(step.detail, 200) or (lines.pop(0) if "{detail}" in said and lines else ""),
        "minutes": figure(loop.verify.timeout_minutes if is_check else SETUP_MINUTES),
        "limit": ", or raise `verify.timeout_minutes`" if is_check else "",
        "places": f".github/loops/, {loop.skill_dir}/, {loop.memory_path} and the loop's workflows",
    }
    help = step.help if step.help and step.outcome == "fails" else help.format(**values)
    if step.outcome == "fails" and loop.github.services and not step.help:
        help = f"start {some(list(loop.github.services))} here if it needs that; otherwise {help}"
    message = "\n".join([f"{step.subject} {said.format(**values)}", *lines[-_OUTPUT_LINES:]])
    return Problem(loop.config_path, message, help)


def title(command: Command) -> str:
    line = one_line(command.run, 200)
    return line if command.cwd == "." else f"cd {command.cwd} && {line}"


def _blind_spots(loop: Loop, repo: Repo) -> list[Problem]:
    return [Problem(loop.config_path, *each) for each in blind_spots(loop, repo)]


def _uncommitted(loop: Loop) -> list[str]:
    repo = Repo(loop.root)
    new = repo.names("ls-files", "-z", "--others", "--exclude-standard")
    paths = [*repo.names("diff", "-z", "--name-only", "HEAD"), *new]
    return sorted(set(paths) - covered(loop.own_files, paths))


def _skipped(steps: list[Step]) -> Iterator[str]:
    subjects = defaultdict(list)
    for step in steps:
        if step.outcome == "skipped":
            subjects[step.detail].append(step.subject)
    return (f"{', '.join(each)}: {reason}" for reason, each in subjects.items())


def _only_on_github(loop: Loop) -> Iterator[str]:
    github = loop.github
    if github.steps:
        names = [str(step.get("uses") or step.get("name") or step.get("run")) for step in github.steps]
        listed = some([one_line(name.partition("@")[0], 40) for name in names])
        yield f"`github.steps` ({listed}): this machine's tools were used in their place"
    if loop.actuator.sign_in:
        yield "`actuator.sign_in`: only the workflow can sign in"
    if github.services:
        yield f"`github.services` ({some(list(github.services))}): only the workflow starts them"
    if computed := [name for name, value in github.env.items() if "${{" in value]:
        yield f"the expressions in `github.env` ({some(computed)}): only the workflow works them out"

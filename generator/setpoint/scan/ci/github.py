"""GitHub Actions workflows, through local composite actions and reusable workflows."""

from collections.abc import Iterator
from typing import Any

from setpoint.scan.ci.expressions import Context, filled, is_false, is_other_system, matrix_row
from setpoint.scan.ci.job import Action, CiJob, Step
from setpoint.scan.known_programs import UNSAFE_NAME
from setpoint.scan.lenient_yaml import is_on, items, located, table, text, text_table, texts
from setpoint.scan.repo_files import RepoFiles, join, once

FOLDER = ".github/workflows"
_BASE = {"runner.os": "Linux", "github.workspace": ".", "github.event_name": "pull_request"}
_MAX_STEPS = 500


@once
def workflows(repo_files: RepoFiles) -> list[str]:
    """The repository's own workflows: a loop's are no evidence of how it is built."""
    paths = repo_files.matching(FOLDER, r".*\.ya?ml")
    return [
        p for p in paths if not (p.startswith(f"{FOLDER}/loop-") and ".github/loops/" in repo_files.text(p))
    ]


def jobs(repo_files: RepoFiles) -> list[CiJob] | None:
    found: list[CiJob] = []
    # Of two workflows with the same step, the one that checks changes is the better witness.
    for path in sorted(workflows(repo_files), key=lambda path: bool(UNSAFE_NAME.search(path))):
        if _events(repo_files.data(path)) != {"workflow_call"}:
            found += _jobs(repo_files, path, {}, _gates_changes(repo_files.data(path)), (path,))
    return found if repo_files.matching(FOLDER, r".*\.ya?ml") else None


def _events(workflow: dict[str, Any]) -> set[str]:
    return {*texts(workflow, "on"), *table(workflow, "on")}


def _gates_changes(workflow: dict[str, Any]) -> bool:
    push = table(workflow, "on", "push")
    on_branches = "push" in _events(workflow) and ("tags" not in push or "branches" in push)
    return on_branches or bool({"pull_request", "merge_group"} & _events(workflow))


def _jobs(
    repo_files: RepoFiles, path: str, given: Context, gates: bool, callers: tuple[str, ...]
) -> Iterator[CiJob]:
    workflow = repo_files.data(path)
    inputs = _default_inputs(table(workflow, "on", "workflow_call")) | given
    for spec in table(workflow, "jobs").values():
        context = _BASE | inputs | matrix_row(table(spec, "strategy", "matrix"))
        if called := text(spec, "uses"):
            called = called.removeprefix("./")
            if called not in callers and len(callers) < 4:
                yield from _jobs(repo_files, called, _given(spec, context), gates, (*callers, called))
            continue
        labels = texts(spec, "runs-on") or texts(spec, "runs-on", "labels")
        runner = tuple(filled(label, context) for label in labels)
        if any(map(is_other_system, runner)):
            continue
        job = CiJob(
            gates and not is_false(text(spec, "if") or "true", context), bool(table(spec, "services")), runner
        )
        image = text(spec, "container") or text(spec, "container", "image")
        job.use_image(filled(image, context), located(path, image))
        defaults = table(workflow, "defaults", "run") | table(spec, "defaults", "run")
        env = _filled_table(text_table(workflow, "env") | text_table(spec, "env"), context)
        cwd = filled(text(defaults, "working-directory"), context | _named("env", env))
        outer = Step("", cwd, env, path, _may_fail(spec, context))
        _add_steps(repo_files, job, items(spec, "steps"), outer, context, ())
        yield job


def _add_steps(
    repo_files: RepoFiles,
    job: CiJob,
    specs: list[Any],
    outer: Step,
    context: Context,
    callers: tuple[str, ...],
) -> None:
    """`outer` holds what the steps inherit, and as its source the file that they are in."""
    for spec in specs:
        inherited = context | _named("env", outer.env)
        env = outer.env | _filled_table(text_table(spec, "env"), inherited)
        known, optional = context | _named("env", env), outer.optional or _may_fail(spec, inherited)
        if len(job.steps) > _MAX_STEPS or is_false(text(spec, "if") or "true", known):
            continue
        uses, run = text(spec, "uses"), text(spec, "run")
        if run and not text(spec, "shell").startswith(("python", "pwsh", "powershell", "cmd", "node")):
            cwd = join(".", filled(text(spec, "working-directory"), known) or outer.cwd)
            job.steps.append(Step(filled(run, known).strip(), cwd, env, located(outer.source, run), optional))
        elif uses.startswith("./"):
            path = repo_files.first(join(".", uses), "action.yml", "action.yaml")
            if path and path not in callers and len(callers) < 4:
                action = repo_files.data(path)
                inner = _BASE | _default_inputs(action) | _given(spec, known)
                inside = Step("", ".", env, path, optional)
                _add_steps(repo_files, job, items(action, "runs", "steps"), inside, inner, (*callers, path))
        elif uses:
            inputs = _filled_table(text_table(spec, "with"), known)
            plain = {name: value for name, value in inputs.items() if value and "${{" not in value}
            job.steps.append(Action(uses.partition("@")[0].lower(), plain, located(outer.source, uses)))


def _may_fail(spec: Any, context: Context) -> bool:
    return is_on(filled(text(spec, "continue-on-error"), context))


def _default_inputs(spec: Any) -> Context:
    return _named("inputs", {name: text(each, "default") for name, each in table(spec, "inputs").items()})


def _given(spec: Any, context: Context) -> Context:
    return _named("inputs", _filled_table(text_table(spec, "with"), context))


def _named(prefix: str, values: dict[str, str]) -> Context:
    return {f"{prefix}.{name}": value for name, value in values.items()}


def _filled_table(values: dict[str, str], context: Context) -> dict[str, str]:
    return {name: filled(value, context) for name, value in values.items()}

"""From flags or answers to a written loop. Writing is the last step, so an interruption leaves nothing."""

from dataclasses import dataclass
from typing import get_args

from msgspec.structs import replace

from setpoint import agents, render, scan
from setpoint.config.constraints import name_problem
from setpoint.config.load import load_loop, parse_design
from setpoint.design import defaults, output
from setpoint.design.answers import changed
from setpoint.design.fix_checks import mended_checks
from setpoint.design.trial_run import try_design
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import UsageError
from setpoint.first_run.report import Report, untried
from setpoint.first_run.trial import Unwritten
from setpoint.model.design import ActuatorKind, Design
from setpoint.model.loop import Loop
from setpoint.presets.catalogue import about_sensor
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.system.git import Repo


@dataclass(frozen=True)
class Request:
    """The flags of `init`."""

    source: tuple[bytes, str] | None = None
    """The content and the name of a whole `loop.yml`."""
    preset: str | None = None
    yes: bool = False
    design_only: bool = False
    name: str | None = None
    agent: ActuatorKind | None = None

    @property
    def asks(self) -> bool:
        return self.source is None and self.preset is None and not self.yes


@dataclass(frozen=True)
class Created:
    loop: Loop
    written: list[str]
    run_now: bool
    report: Report
    notes: list[str]
    """What was learnt about the checks, and done about it."""


def create_loop(repo: Repo, request: Request) -> Created:
    if request.name is not None and (problem := name_problem(request.name)):
        raise UsageError(f'the name "{request.name}" {problem}', "choose a name like `no-print`")
    typed = parse_design(*request.source) if request.source else None
    target_repo = TargetRepo(repo, scan.survey(repo), request.agent or _usual_agent())
    with TrialTree(repo, consent=request.yes) as trial_tree:
        if request.asks:
            from setpoint.design.interview.conversation import interview

            draft = interview(target_repo, trial_tree, {"name": request.name} if request.name else {})
        else:
            output.policy(target_repo.survey.ai_policy)
            draft = (
                Draft(typed, about_sensor(typed.sensor))
                if typed
                else _by_default(target_repo, trial_tree, request)
            )
        _refuse_name_in_use(trial_tree.loop(draft.design), request)
        design, report = typed or defaults.with_sample(draft, trial_tree), None
        unwritten = Unwritten(draft.about.skill, request.source[0] if request.source else None)
        if trial_tree.consent:
            output.heading("Trial run")
            if not request.asks and "verify.commands" in draft.from_scan:
                design = _mended(replace(draft, design=design), target_repo, trial_tree)
            report = try_design(trial_tree, design, unwritten)
        run_now = _wants_a_cycle(report, request)
    written = render.install(trial_tree.loop(design), *unwritten, request.design_only)
    loop = load_loop(repo.path, design.name)
    return Created(loop, written, run_now, report or untried(loop), trial_tree.notes)


def _usual_agent() -> ActuatorKind:
    """One that the user has installed is one that they already pay for."""
    return next((kind for kind in get_args(ActuatorKind) if kind in agents.installed()), "claude-code")


def _by_default(target_repo: TargetRepo, trial_tree: TrialTree, request: Request) -> Draft:
    draft = target_repo.load(
        _best_preset(target_repo, trial_tree) if request.preset is None else request.preset
    )
    design = replace(draft.design, name=request.name or draft.design.name)
    if request.agent and request.agent != design.actuator.kind:
        design = changed(design, defaults.switch_to(request.agent))
    _refuse_name_in_use(trial_tree.loop(design), request)
    design = defaults.without_idle_setup(design, target_repo)
    for warning in target_repo.survey.warnings:
        output.warn(warning)
    return replace(draft, design=defaults.with_golden(replace(draft, design=design), target_repo, trial_tree))


def _best_preset(target_repo: TargetRepo, trial_tree: TrialTree) -> str:
    proposals = defaults.counted(target_repo, trial_tree)
    best = [*defaults.with_findings(proposals, trial_tree), *defaults.worth_holding(proposals)]
    if not best:
        raise UsageError(
            "no preset has findings in this repository, so --yes has no loop to choose",
            "say what to measure with --from LOOP.yml or --preset FILE, or leave out --yes to be asked",
        )
    output.plain(output.wrapped(f"Chose {best[0].name}. {best[0].goal}"))
    if not best[0].count:
        output.plain("No preset has findings here. This one is worth holding at zero.")
    return best[0].name


def _refuse_name_in_use(loop: Loop, request: Request) -> None:
    """Before any time is spent. The file that `--design-only` left is not in the way of itself."""
    path = loop.root / loop.config_path
    if not path.is_file():
        return
    is_live = (loop.root / loop.workflow_path).exists()
    if is_live or not request.source or path.read_bytes() != request.source[0]:
        other = "change `name:` in your file" if request.source else "choose another with --name"
        way = f"take that loop out with `setpoint remove {loop.name}`"
        way = way if is_live else f"complete that design with `setpoint init --from {loop.config_path}`"
        raise UsageError(f'the name "{loop.name}" is in use: {loop.config_path} exists', f"{other}, or {way}")


def _mended(draft: Draft, target_repo: TargetRepo, trial_tree: TrialTree) -> Design:
    design = draft.design
    run = trial_tree.first_run(design, Unwritten(draft.about.skill))
    run.sense(trial_tree.loop(design))  # before the checks, as in a run: it must not rely on what they build
    commands, notes = mended_checks(run, trial_tree.loop(design), target_repo, draft.about)
    trial_tree.notes += notes
    return changed(design, {"verify.commands": commands})


def _wants_a_cycle(report: Report | None, request: Request) -> bool:
    """A local run, once the files are written."""
    has_work = report and report.batch and report.batch.targets and not report.problems
    if not has_work or not request.asks or request.design_only:
        return False
    from setpoint.design import prompts

    return prompts.confirm(
        "Once the files are written, run one cycle here, ending in a branch?", default=False
    )

"""From flags or answers to a written loop. Writing is the last step, so an interruption leaves nothing."""

from dataclasses import dataclass

from msgspec.structs import replace

from setpoint import render, scan
from setpoint.config.constraints import name_problem
from setpoint.config.load import load_loop, loop_names, parse_design
from setpoint.control import sizing
from setpoint.design import defaults, output, recommended
from setpoint.design.answers import changed
from setpoint.design.cloud_settings import without_cloud
from setpoint.design.fix_checks import mended_checks
from setpoint.design.from_goal import Drafter
from setpoint.design.request import Request
from setpoint.design.trial_run import trial, try_design
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import UsageError
from setpoint.first_run.report import Report, untried
from setpoint.first_run.trial import Unwritten
from setpoint.model.design import Design
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.model.skill_text import SkillText
from setpoint.presets.catalogue import about_sensor
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.system.git import Repo


@dataclass(frozen=True)
class Created:
    loop: Loop
    written: list[str]
    run_now: bool
    report: Report
    notes: list[str]
    """What was learnt about the checks, and done about it."""


def create_loop(repo: Repo, request: Request) -> Created:
    _refuse_bad_flags(repo, request)
    typed = parse_design(*request.source) if request.source else None
    # An agent that the user has installed is one that they already pay for.
    agent = request.agent or next(iter(defaults.installed_agents()), "claude-code")
    target_repo = TargetRepo(repo, scan.survey(repo), agent)
    with TrialTree(repo, consent=request.yes) as trial_tree:
        if request.asks:
            from setpoint.design.interview.conversation import interview

            draft = interview(target_repo, trial_tree, request)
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
    loop = trial_tree.loop(design)
    # A preset can give its skill again when the design is completed. An agent or an interview cannot.
    is_unique = not request.preset and draft.about.skill not in (
        SkillText(),
        about_sensor(design.sensor).skill,
    )
    written = render.install(loop, *unwritten, request.design_only, with_skill=is_unique)
    loop = load_loop(repo.path, design.name)
    report = _with_length(report or untried(loop), loop, trial_tree.earlier(design))
    return Created(loop, written, run_now, report, trial_tree.notes)


def _refuse_bad_flags(repo: Repo, request: Request) -> None:
    """Before an agent is paid, or a question asked."""
    if request.name is not None and (problem := name_problem(request.name)):
        raise UsageError(f'the name "{request.name}" {problem}', "choose a name like `no-print`")
    if (request.goal or request.commit) and request.name in loop_names(repo.path):
        raise UsageError(f'the name "{request.name}" is in use', "choose another with --name")
    if request.commit:
        from setpoint.design.from_commit import check_revision

        check_revision(repo, request.commit)


def _by_default(target_repo: TargetRepo, trial_tree: TrialTree, request: Request) -> Draft:
    draft = _first_draft(target_repo, trial_tree, request)
    design = replace(draft.design, name=request.name or draft.design.name)
    if request.agent and request.agent != design.actuator.kind:
        design = changed(without_cloud(design), defaults.switch_to(request.agent))
    _refuse_name_in_use(trial_tree.loop(design), request)
    for warning in target_repo.survey.warnings:
        output.warn(warning)
    draft = recommended.with_settings(replace(draft, design=defaults.without_idle_setup(design, target_repo)))
    draft = recommended.with_batch(recommended.with_noise(draft, trial_tree), trial_tree)
    if draft.design.reviewer:
        output.row("Second agent", "reads each change, and can only veto")
    recommended.show(draft.design)
    return replace(draft, design=defaults.with_golden(draft, target_repo, trial_tree))


def _first_draft(target_repo: TargetRepo, trial_tree: TrialTree, request: Request) -> Draft:
    if request.goal:
        draft = Drafter(request.goal, target_repo, trial_tree).draft()
        trial_tree.notes.append("An agent wrote the sensor and the skill. Read both before you commit them.")
    elif request.commit:
        from setpoint.design.from_commit import draft_from_commit

        draft = draft_from_commit(request.commit, target_repo, trial_tree)
    else:
        name = _best_preset(target_repo, trial_tree) if request.preset is None else request.preset
        return defaults.load(target_repo, name)
    output.row("Scope", ", ".join(draft.design.scope.change))
    trial(trial_tree, draft.design)
    return draft


def _with_length(report: Report, loop: Loop, earlier: Measurement | None) -> Report:
    """With a warning if the loop would need too many pull requests ever to finish."""
    measured = report.measured or earlier
    if not measured or not (warning := sizing.too_many(sizing.pull_requests_needed(loop, measured))):
        return report
    message, _, help = warning.partition("; ")
    return replace(report, warnings=[*report.warnings, render.Problem(loop.config_path, message, help)])


def _best_preset(target_repo: TargetRepo, trial_tree: TrialTree) -> str:
    proposals = defaults.counted(target_repo, trial_tree)
    best = [*defaults.with_findings(proposals, trial_tree), *defaults.worth_holding(proposals)]
    if not best:
        raise UsageError(
            "no preset has findings in this repository, so --yes has no loop to choose",
            "say what to measure with --from LOOP.yml or --preset FILE, or leave out --yes to be asked",
        )
    output.plain(output.wrapped(f"Chose {best[0].name}. {best[0].goal}"))
    if best[0].evidence:
        output.plain(output.wrapped(f"This repository shows that it wants that: {best[0].evidence}."))
    if best[0].count == 0:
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

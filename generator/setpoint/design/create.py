"""From flags or answers to a written loop. Writing is the last step, so an interruption leaves nothing."""

from dataclasses import dataclass
from typing import get_args

from msgspec.structs import replace

from setpoint import agents, render, scan
from setpoint.config.constraints import name_problem
from setpoint.config.load import load_loop, parse_design
from setpoint.design import defaults, output
from setpoint.design.answers import changed
from setpoint.design.mend_checks import mended_checks
from setpoint.design.rehearsal import rehearse
from setpoint.design.trial_tree import Bench
from setpoint.errors import UsageError
from setpoint.first_run.report import Report, untried
from setpoint.first_run.trial import Unwritten
from setpoint.model.loop import ActuatorKind, Design, Loop
from setpoint.presets.catalogue import about_sensor
from setpoint.presets.fitting import Draft, Site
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
class Founded:
    loop: Loop
    written: list[str]
    run_now: bool
    report: Report
    notes: list[str]
    """What was learnt about the checks, and done about it."""


def found(repo: Repo, request: Request) -> Founded:
    if request.name is not None and (problem := name_problem(request.name)):
        raise UsageError(f'the name "{request.name}" {problem}', "choose a name like `no-print`")
    typed = parse_design(*request.source) if request.source else None
    site = Site(repo, scan.survey(repo), request.agent or _usual_agent())
    with Bench(repo, consent=request.yes) as bench:
        if request.asks:
            from setpoint.design.interview import interview

            draft = interview(site, bench, {"name": request.name} if request.name else {})
        else:
            output.policy(site.survey.ai_policy)
            draft = Draft(typed, about_sensor(typed.sensor)) if typed else _by_default(site, bench, request)
        _refuse_name_in_use(bench.loop(draft.design), request)
        design, report = typed or defaults.with_sample(draft, bench), None
        unwritten = Unwritten(draft.about.skill, request.source[0] if request.source else None)
        if bench.consent:
            output.heading("Rehearsal")
            if not request.asks and "verify.commands" in draft.from_scan:
                design = _mended(replace(draft, design=design), site, bench)
            report = rehearse(bench, design, unwritten)
        run_now = _wants_a_cycle(report, request)
    written = render.install(bench.loop(design), *unwritten, request.design_only)
    loop = load_loop(repo.path, design.name)
    return Founded(loop, written, run_now, report or untried(loop), bench.notes)


def _usual_agent() -> ActuatorKind:
    """One that the user has installed is one that they already pay for."""
    return next((kind for kind in get_args(ActuatorKind) if kind in agents.installed()), "claude-code")


def _by_default(site: Site, bench: Bench, request: Request) -> Draft:
    draft = site.load(_best_preset(site, bench) if request.preset is None else request.preset)
    design = replace(draft.design, name=request.name or draft.design.name)
    if request.agent and request.agent != design.actuator.kind:
        design = changed(design, defaults.switch_to(request.agent))
    _refuse_name_in_use(bench.loop(design), request)
    design = defaults.without_idle_setup(design, site)
    for warning in site.survey.warnings:
        output.warn(warning)
    return replace(draft, design=defaults.with_golden(replace(draft, design=design), site, bench))


def _best_preset(site: Site, bench: Bench) -> str:
    proposals = defaults.counted(site, bench)
    best = [*defaults.with_findings(proposals, bench), *defaults.worth_holding(proposals)]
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


def _mended(draft: Draft, site: Site, bench: Bench) -> Design:
    design = draft.design
    run = bench.first_run(design, Unwritten(draft.about.skill))
    run.sense(bench.loop(design))  # before the checks, as in a run: it must not rely on what they build
    commands, notes = mended_checks(run, bench.loop(design), site, draft.about)
    bench.notes += notes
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

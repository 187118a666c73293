"""Defaults that come from measuring: which loop to propose, and what its findings add to its design."""

import itertools
import posixpath
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from setpoint import agents
from setpoint.config.constraints import name_problem
from setpoint.control import sizing
from setpoint.design import output
from setpoint.design.answers import changed
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import UsageError
from setpoint.first_run.causes import cause_of
from setpoint.model.design import ActuatorKind, Design, Texts
from setpoint.model.loop import LOOPS_DIR, SKILL_DIRS
from setpoint.model.sensor_kinds import kind_of
from setpoint.model.sensor_options import Sample
from setpoint.model.survey import SUFFIXES
from setpoint.presets.catalogue import about_sensor
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.presets.suggestions import Suggestion, candidates, ranked
from setpoint.presets.tool_commands import needs_setup

_WORTH_HOLDING = 4
_GOLDEN_BYTES = range(300, 20_000)  # enough to show a style, and little enough to read for every batch
_GOLDEN_CANDIDATES = 300


def installed_agents() -> list[ActuatorKind]:
    return [kind for kind in get_args(ActuatorKind) if kind in agents.installed()]


def load(target_repo: TargetRepo, name: str) -> Draft:
    """A built-in preset's batch is only where sizing starts, while a team's stands."""
    draft = target_repo.load(name)
    return draft if Path(name).is_file() else replace(draft, given=())


def free_name(wanted: str, target_repo: TargetRepo) -> str:
    """Of no loop and no skill, since a loop adopts the skill that has its name."""
    root = target_repo.repo.path
    names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    homes = (LOOPS_DIR, *SKILL_DIRS)
    return next(
        name
        for name in names
        if name_problem(name) or not any((root / home / name).exists() for home in homes)
    )


def counted(target_repo: TargetRepo, trial_tree: TrialTree) -> list[Suggestion]:
    """Each fitting preset with its sensor's own count, or with the estimate where the sensor cannot run.

    One whose sensor is broken in this repository, and not just missing on this machine, is left out.
    """
    proposals, absent, broken = [], set(), defaultdict(list)
    for proposal in candidates(target_repo.repo, target_repo.survey):
        try:
            draft = target_repo.load(proposal.name)
        except UsageError:  # the scan's values do not suit this preset; the others may still do
            continue
        if not trial_tree.loop(draft.design).counted(target_repo.files):
            continue
        kind = draft.design.sensor.kind
        # Coverage would run the whole test suite, just to fill a menu.
        measured = (
            None if draft.about.counts == "coverage" or kind in absent else trial_tree.measure(draft.design)
        )
        if measured and measured.status == "measured":
            batch = sizing.propose(draft.design, measured).controller.batch
            proposal = replace(proposal, count=len(measured.findings), estimated=False, batch=batch)
        elif measured:
            said = (measured.reason or "").partition("\nhelp: ")[0]
            if cause_of("", said)[0] == "fails" and not trial_tree.lacks_setup(draft.design):
                broken[said].append(proposal.name)
                continue
            absent.add(kind)
            output.warn(f"{kind} could not count, so its figures are estimates: {measured.reason}")
        proposals.append(proposal)
    for said, names in broken.items():
        output.warn(f"{', '.join(names)}: not proposed, since the sensor is broken here: {said}")
    return proposals


def with_findings(proposals: list[Suggestion], trial_tree: TrialTree) -> list[Suggestion]:
    """Best first, but those whose sensor would not run here come after those that are known to work."""
    found = [each for each in ranked(proposals) if each.count]
    return sorted(found, key=lambda each: each.estimated and trial_tree.consent)


def worth_holding(proposals: list[Suggestion]) -> list[Suggestion]:
    """Those with no findings that matter enough to be kept so; first those whose sensor ran."""
    clean = [each for each in proposals if each.count == 0 and each.value >= _WORTH_HOLDING]
    return sorted(clean, key=lambda each: (each.estimated, -each.value))


def with_golden(draft: Draft, target_repo: TargetRepo, trial_tree: TrialTree) -> Design:
    design = draft.design
    if design.actuator.golden or design.actuator.kind == "command":
        return design
    return changed(design, {"actuator.golden": _golden(draft, target_repo, trial_tree)})


def switch_to(kind: str) -> dict[str, object]:
    """The changes for another actuator, to which the last one's settings mean nothing."""
    return {f"actuator.{key}": None for key in ("run", "secret", "model", "version")} | {
        "actuator.kind": kind
    }


def without_idle_setup(design: Design, target_repo: TargetRepo) -> Design:
    """Installing the project for nothing would only slow each run down."""
    runs = design.verify.commands or design.actuator.run or design.actuator.codemod or needs_setup(design)
    offered = [command for each in target_repo.survey.defaults.values() for command in each.setup]
    is_the_scans = all(command in offered for command in design.setup)
    return replace(design, setup=()) if is_the_scans and not runs else design


def with_sample(draft: Draft, trial_tree: TrialTree) -> Design:
    """With the known-bad file that will confirm a zero."""
    design, skill = draft.design, draft.about.skill
    if not skill.before or not kind_of(design.sensor).gets_sample or "sample" in design.sensor.options:
        return design
    # In the place of a file with a finding, the tool's config is known to apply.
    suffixes = SUFFIXES.get(skill.language, ())[:1]
    measured = trial_tree.measure(design)
    paths = [each.path for each in measured.findings if each.path] if measured else []
    path = min((path for path in paths if path.endswith(suffixes)), key=len, default=None)
    # A sample that the sensor misses would break the loop on the day that it reaches zero.
    is_tested = about_sensor(design.sensor).skill.before == skill.before
    if not path or not (is_tested or trial_tree.measure_file(design, path, skill.before).findings):
        return design
    return changed(design, {"sensor.with.sample": Sample(path, skill.before)})


def _golden(draft: Draft, target_repo: TargetRepo, trial_tree: TrialTree) -> Texts:
    """Files with no finding, beside those that have most. One that does the thing properly comes first."""
    measured = trial_tree.measure(draft.design)
    faulty = [each.path for each in measured.findings if each.path] if measured else []
    folders = Counter(map(posixpath.dirname, faulty))
    suffixes = tuple({posixpath.splitext(path)[1] for path in faulty} - {""})
    others = set(trial_tree.loop(draft.design).changeable(target_repo.files)).difference(faulty)
    others -= set(measured.unmeasured if measured else ())
    nearest = sorted(
        (path for path in others if path.endswith(suffixes) and "," not in path),
        key=lambda path: (-folders[posixpath.dirname(path)], path),
    )
    proper, beside = [], []
    for path in nearest[:_GOLDEN_CANDIDATES]:
        file = trial_tree.tree(draft.design).path / path
        if file.is_symlink() or not file.is_file() or file.stat().st_size not in _GOLDEN_BYTES:
            continue
        if draft.about.golden and re.search(draft.about.golden, file.read_text("utf-8", "replace")):
            proper.append(path)
        elif folders[posixpath.dirname(path)] and not file.name.startswith("__"):
            beside.append(path)
    return tuple(proper or beside)[:2]

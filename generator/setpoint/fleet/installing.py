"""Add the preset's loop to a temporary checkout, or bring it up to date there."""

import io
from contextlib import redirect_stderr, suppress
from typing import Literal

from msgspec.structs import replace

from setpoint import render, scan
from setpoint.config import extends
from setpoint.config.load import load_loop
from setpoint.config.typed_yaml import Document
from setpoint.design import defaults
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import UsageError
from setpoint.fleet.counting import counted
from setpoint.fleet.preset import COPY_NAME, Copy, Preset, copy_text, read_copy
from setpoint.fleet.shares import Share
from setpoint.model.design import Design
from setpoint.model.sensor_kinds import kind_of
from setpoint.model.skill_text import SkillText
from setpoint.presets.fitting import TargetRepo
from setpoint.render import exemptions, writer
from setpoint.system.templates import fill


class Skipped(Exception):
    """There is nothing to propose in this repository."""

    def __init__(self, reason: str, outcome: Literal["nothing-to-do", "at-set-point"] = "nothing-to-do"):
        super().__init__(reason)
        self.reason, self.outcome = reason, outcome


def write_loop(trial_tree: TrialTree, preset: Preset, share: Share) -> list[str]:
    """Returns the paths that were written or deleted. Of a person's files, only missing ones are written."""
    repo = trial_tree.repo
    config = repo.read("HEAD", preset.config_path)
    if config is not None and extends.preset_name(Document(config, preset.config_path)) != COPY_NAME:
        raise Skipped(f"It has a loop of its own named {preset.name}, which does not extend {COPY_NAME}.")
    copy = read_copy(repo.read("HEAD", preset.copy_path), preset.copy_path)
    if copy.is_edited:
        help = "move the edit into loop.yml, where it survives, and undo it there"
        raise UsageError(f"{preset.copy_path} was edited by hand", help)

    files: dict[str, bytes] = {}
    if config is None or not _is_current(copy, preset, share):
        design = _fitted(trial_tree, preset, share)
        if config is None:
            _require_work(design, trial_tree)
            values = {"name": preset.name, "copy": COPY_NAME, "exemptions": exemptions.YAML}
            files[preset.config_path] = fill("fleet/loop.yml.j2", **values).encode()
        else:
            design = _with_what_was_measured(design, trial_tree)
        files[preset.copy_path] = copy_text(preset, design)
    writer.apply(repo.path, files)
    with redirect_stderr(io.StringIO()):  # its warnings name no repository; the pull request has them
        if config is not None:
            return [*files, *render.update(repo.path, [preset.name])]
        pointer = SkillText(how=fill("fleet/pointer.md.j2", path=preset.copy_path))
        return [
            *files,
            *render.install(load_loop(repo.path, preset.name), pointer, files[preset.config_path]),
        ]


def _is_current(copy: Copy, preset: Preset, share: Share) -> bool:
    """It is fitted again only when the fleet changes, so that a repository's daily work causes no update."""
    flow = copy.settings.get("flow") or {}
    given = (copy.digest, flow.get("schedule"), str(flow.get("monthly_usd")))
    return given == (preset.digest, share.schedule, str(share.monthly_usd))


def _fitted(trial_tree: TrialTree, preset: Preset, share: Share) -> Design:
    """As `init --preset` would, but for the same agent on every machine."""
    target_repo = TargetRepo(trial_tree.repo, scan.survey(trial_tree.repo))
    languages = preset.about.languages or kind_of(preset.design.sensor).languages
    if languages and not any(each.name in languages for each in target_repo.survey.languages):
        raise Skipped(f"The preset is for {' or '.join(languages)}, and it has no such code.")
    draft = target_repo.fit(preset.data, preset.file_name)
    draft = replace(draft, design=defaults.without_idle_setup(draft.design, target_repo))
    draft = replace(draft, design=defaults.with_golden(draft, target_repo, trial_tree))
    design = defaults.with_sample(draft, trial_tree)
    return replace(design, flow=replace(design.flow, schedule=share.schedule, monthly_usd=share.monthly_usd))


def _require_work(design: Design, trial_tree: TrialTree) -> None:
    """For a new loop. One that is there may have a scope of its own, and holds its value at the set point."""
    if not (loop := trial_tree.loop(design)).counted(trial_tree.repo.files()):
        raise Skipped("It has no file in the preset's scope.")
    found = counted(loop, trial_tree, estimate="")
    if found.value is not None and design.set_point.is_reached(found.value):
        caveat = f" That leaves something out: {found.uncounted}." if found.uncounted else ""
        raise Skipped(f"It is at the set point, with {found.text}.{caveat}", "at-set-point")


def _with_what_was_measured(design: Design, trial_tree: TrialTree) -> Design:
    """The golden files and the sample of the last fitting, where this one could measure none."""
    root = trial_tree.repo.path
    with suppress(UsageError):  # the update may be what mends the loop
        before = load_loop(root, design.name)
        golden = tuple(path for path in before.actuator.golden if (root / path).exists())
        design = replace(design, actuator=replace(design.actuator, golden=design.actuator.golden or golden))
        options = {key: value for key, value in before.sensor.options.items() if key != "sample"}
        is_same_sensor = (before.sensor.kind, options) == (design.sensor.kind, design.sensor.options)
        if is_same_sensor and before.scope == design.scope:
            design = replace(design, sensor=replace(design.sensor, options=before.sensor.options))
    return design

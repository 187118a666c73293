"""Choosing a sensor, and correcting it until its findings are the ones that the user means."""

import json
from functools import partial

from msgspec.structs import replace

from setpoint import sensors
from setpoint.design import defaults, output, prompts, recommended
from setpoint.design.interview import questions as q
from setpoint.design.interview import sensor_questions as about
from setpoint.design.interview.asking import Asking, Step, take_one
from setpoint.design.interview.strike_out import strike_out
from setpoint.design.prompts import Entry
from setpoint.design.trial_run import trial
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import SetpointError
from setpoint.model.design import SetPoint
from setpoint.model.sensor_kinds import KINDS
from setpoint.model.survey import unique
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.presets.tool_commands import needs_setup

_ANY_GOAL = "Every finding is resolved, and no new ones arrive."


def own_loop(target_repo: TargetRepo, trial_tree: TrialTree, goal: str) -> Asking:
    """A loop whose sensor the user has described."""
    asking = Asking(
        target_repo, trial_tree, _blank(_choose_kind(target_repo), goal or _ANY_GOAL, target_repo)
    )
    _describe(asking)
    return asking


def confirm(asking: Asking) -> None:
    explained, shown = None, None
    while True:
        if (traits := sensors.traits(asking.loop)) != explained:
            output.row("Measures", traits.describe)
            output.note(traits.tradeoff)
        if asking.design != shown:
            trial(asking.trial_tree, asking.design)
        explained, shown = traits, asking.design
        if not take_one("Is that what you want to count?", "Yes", _corrections(asking)):
            break
    asking.draft = recommended.with_noise(asking.draft, asking.trial_tree)
    asking.ask(about.REPEATS, about.MIN_CHANGE)


def _corrections(asking: Asking) -> list[Step]:
    measured, steps = asking.trial_tree.earlier(asking.design), list[Step]()
    if measured and measured.is_count and any(each.path for each in measured.findings):
        steps.append((Entry("See them all, and strike out wrong ones"), partial(_strike_out, asking)))
    if asking.drafter:
        steps.append((Entry("Tell the agent what to change"), partial(_complain, asking)))
    steps += [
        (Entry("Change what it looks for"), partial(_describe, asking)),
        (Entry("Leave some files out"), partial(asking.ask, q.EXCLUDE)),
    ]
    for title, question in (
        ("Start the tool another way", about.LAUNCHER),
        ("Accept other exit codes", about.EXIT_CODES),
    ):
        if question.when(asking.loop):
            steps.append((Entry(title), partial(asking.ask, question)))
    return [*steps, (Entry("Use another kind of sensor"), partial(_switch, asking))]


def _strike_out(asking: Asking) -> None:
    if complaint := strike_out(asking):
        _redraft(asking, complaint)


def _complain(asking: Asking) -> None:
    hint = "Such as a case that it misses, or a folder to leave out."
    if said := prompts.type_in("What should the agent change?", "", hint, lambda _: None):
        _redraft(asking, f"The user says: {said}")


def _redraft(asking: Asking, complaint: str) -> None:
    """What the user has changed since the last draft stays, unless the new one changes that too."""
    assert asking.drafter and asking.drafter.passed
    old, scope = asking.drafter.passed, asking.design.scope
    try:
        new = asking.drafter.draft(complaint)
    except SetpointError as error:
        output.warn(f"{error.message}\nThe sensor stays as it was.")
        return
    if new.design.scope != old.design.scope:
        own = [each for each in scope.exclude if each not in old.design.scope.exclude]
        scope = replace(new.design.scope, exclude=unique([*new.design.scope.exclude, *own]))
        output.decided("Scope", ", ".join(scope.change))
    skill = asking.skill if new.about.skill == old.about.skill else new.about.skill
    added = asking.skill.skip.removeprefix(old.about.skill.skip.strip()).strip()
    asking.change({"scope": scope, "verify.forbid": new.design.verify.forbid})
    _take_sensor(asking, new)
    asking.skill = skill if added in skill.skip else replace(skill, skip=f"{skill.skip.strip()}\n\n{added}")


def _switch(asking: Asking) -> None:
    before, kind = asking.design.sensor.kind, _choose_kind(asking.target_repo)
    if kind != before:
        new = _blank(kind, asking.design.set_point.goal, asking.target_repo)
        if "coverage" in (before, kind):  # it measures the code and edits the tests
            asking.change({"scope": new.design.scope})
            asking.design = replace(asking.design, setup=new.design.setup)
        # A preset's skill is about another finding, while a drafted one is about the same goal.
        _take_sensor(asking, new if asking.is_preset else replace(new, about=asking.draft.about))
        asking.is_preset = False
    _describe(asking)


def _take_sensor(asking: Asking, new: Draft) -> None:
    design = replace(asking.design, sensor=new.design.sensor)
    if needs_setup(design) and not design.setup:
        design = replace(design, setup=new.design.setup)
    asking.draft = replace(asking.draft, design=design, about=new.about)
    _suit_target(asking)


def _describe(asking: Asking) -> None:
    asking.ask(*about.WHAT_IT_LOOKS_FOR)
    _suit_target(asking)


def _suit_target(asking: Asking) -> None:
    """Few numbers can reach zero, and no count of findings should rise."""
    design = asking.design
    point = design.set_point
    if design.sensor.kind == "coverage":
        point = SetPoint(point.goal, at_least=80) if point.wants_less else point
    elif q.is_figure(design):
        point = SetPoint(point.goal, direction="down") if point.at_most == 0 else point
    elif not point.wants_less:
        point = SetPoint(point.goal, at_most=0)
    asking.change({"set_point": point})


def _choose_kind(target_repo: TargetRepo) -> str:
    spoken = {each.name for each in target_repo.survey.languages}
    kinds = [
        name
        for name in about.STARTS
        if spoken.intersection(KINDS[name].languages) or not KINDS[name].languages
    ]
    entries = [Entry(name, about.STARTS[name].hint) for name in kinds]
    kind = kinds[prompts.choose("What can measure it?", entries)]
    output.decided("Sensor", kind)
    return kind


def _blank(kind: str, goal: str, target_repo: TargetRepo) -> Draft:
    start, languages = about.STARTS[kind], target_repo.survey.languages
    sensor: dict[str, object] = {"kind": kind, "with": start.options, "run": start.run}
    if "language" in start.options and languages:
        sensor["with"] = {**start.options, "language": [languages[0].name]}
    preset: dict[str, object] = {
        "name": defaults.free_name("burn-down", target_repo),
        "set_point": {"goal": goal, "at_most": 0},
        "sensor": {key: value for key, value in sensor.items() if value},
    }
    if kind == "coverage":
        preset["preset"] = {"counts": "coverage", "languages": [each.name for each in languages[:1]]}
    elif kind != "agent":  # it would be paid for on each pull request
        preset["dampener"] = "advisory"
    if kind in (
        "file-length",
        "ast-grep",
        "semgrep",
    ):  # these are about code; the others may be about any file
        preset["preset"] = {}
    return target_repo.fit(json.dumps(preset).encode(), "the new loop")

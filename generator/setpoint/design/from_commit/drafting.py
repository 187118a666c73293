"""From the sensor that a commit suggests to a whole draft: its name, goal, scope and skill."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from setpoint.config.constraints import name_problem
from setpoint.design import output
from setpoint.design.from_commit import scope
from setpoint.design.from_commit.codebase import Codebase
from setpoint.design.from_commit.commit import Commit
from setpoint.design.from_commit.evidence import Line
from setpoint.design.from_commit.pattern import Pattern
from setpoint.design.from_commit.vocabulary import words
from setpoint.design.from_commit.worked_example import worked_example
from setpoint.errors import UsageError
from setpoint.model.path_patterns import covered, literal
from setpoint.presets.catalogue import PresetInfo
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.text.markdown import code
from setpoint.text.words import count, some

_HOW = """\
- Do to each target what commit {label} did. It is the worked example in the golden patterns.
- Where a target differs from the example, read the code that replaces it, and keep the behaviour.
- Add the imports that the new code needs, and remove those that nothing uses any more."""
_NAME_WORDS = 4


@dataclass(frozen=True)
class Lesson:
    """What a commit removed, and the sensor that finds the rest."""

    titles: list[str]
    goal: str
    sensor: dict[str, Any]
    fixed: frozenset[Line]
    remaining: frozenset[str]
    """The files that still have findings."""
    by_file: bool = False
    """A file's findings can go only together, as an import can only with its last use."""
    preset: str | None = None


def for_pattern(pattern: Pattern, commit: Commit, codebase: Codebase) -> Lesson:
    expression = pattern.for_sensor(codebase)
    places = codebase.places(expression)
    in_use = places.keys() & pattern.remaining(codebase)
    goal = f"Nothing uses {some([code(title) for title in pattern.titles])} any more, as in {commit.label}."
    sensor = {"kind": "regex", "with": {"pattern": expression}}
    remaining = frozenset(path for path, _ in in_use)
    return Lesson(
        pattern.titles, goal, sensor, pattern.lines, remaining, any(map(codebase.is_import, places))
    )


def draft(lesson: Lesson, commit: Commit, target_repo: TargetRepo) -> Draft:
    survey, what = target_repo.survey, some(lesson.titles)
    fixed = sorted({edit.file.path for edit, _ in lesson.fixed})
    output.row("Removes", f"{what}, from {count(len(lesson.fixed), 'line')} of {some(fixed)}")
    if not commit.is_merged:
        output.note("HEAD does not hold this commit, so what it fixes is still among the findings.")
    preset = target_repo.load(lesson.preset) if lesson.preset else None
    about = preset.about if preset else PresetInfo(title=what)

    left_out = scope.spared(commit, fixed, lesson.remaining, survey, about if preset else None)
    if wrappers := scope.replacements(commit, lesson.remaining, survey):
        output.row("Left out", f"{some(wrappers)}, where the new way is defined")
        left_out += map(literal, wrappers)
    if not (remaining := lesson.remaining - covered(left_out, lesson.remaining)):
        where = f" outside {some(left_out)}" if lesson.remaining else ""
        sensor = f"this line:\nsensor: {json.dumps(lesson.sensor)}"
        raise UsageError(
            f"{commit.label} removed {what}, and none is left{where}: that work is finished",
            f"to keep it so, run `setpoint init --preset FILE` on a file that holds {sensor}",
        )

    how = "\n".join(filter(None, [_HOW.format(label=commit.label), about.skill.how]))
    skill = replace(about.skill, how=how, example=worked_example(commit, lesson.fixed))
    given = {
        "name": _unused(lesson.preset or _name(lesson.titles[0]), survey.loops),
        "set_point": {"goal": lesson.goal, "at_most": 0},
        "scope": {
            "change": scope.around({*remaining, *fixed}, covered(scope.file_types(fixed), target_repo.files)),
            "exclude": left_out,
        },
        "sensor": lesson.sensor,
        "controller": {"unit": "file"} if lesson.by_file else {},
        "verify": {"forbid": preset.design.verify.forbid} if preset else {},
        "preset": replace(about, skill=skill),
    }
    return target_repo.fit(json.dumps(to_builtins(given), ensure_ascii=False).encode(), "the commit's loop")


def _name(title: str) -> str:
    """Such as `no-utcnow`, `no-pkg-errors` or `no-print`."""
    tail = "/".join(re.sub(r"^(self|this)\.", "", title).split("/")[-2:])
    name = "-".join(["no", *map(str.lower, words(tail)[-_NAME_WORDS:])])
    return "migration" if name == "no" or name_problem(f"{name}-10") or name_problem(name) else name


def _unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *numbered) if each not in taken)

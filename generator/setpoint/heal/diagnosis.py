"""Name what is wrong with a skill or around it, from its files, its failed runs and its corrections."""

from collections.abc import Container, Iterator, Sequence
from typing import Literal, get_args

from msgspec.structs import replace

from setpoint.config import front_matter
from setpoint.config.skill_files import MAIN, SkillFiles
from setpoint.heal.evidence import CORRECTIONS, Evidence, Symptom
from setpoint.heal.failure_patterns import Category, Library, Party, Pattern, RootCause, Severity
from setpoint.heal.stale_paths import stale_paths
from setpoint.model.value import Value
from setpoint.text.markdown import one_line

Action = Literal["auto", "suggest", "log"]

_MOST_EXAMPLES = 5


class Diagnosis(Value, frozen=True, kw_only=True):
    pattern: str
    skill: str
    """The skill's folder."""
    category: Category
    severity: Severity
    action: Action
    root_cause: RootCause
    at_fault: Party
    occurrences: int
    """Runs or corrections that showed it; for a fault in the files, the times that it has been found."""
    diagnosis: str
    fix_strategy: str
    evidence: tuple[str, ...]
    runs: tuple[str, ...] = ()
    """The failed runs that no repair has answered, oldest first."""
    earlier_repairs: dict[str, int] = {}

    @property
    def rank(self) -> tuple[int, int, int]:
        """Sorts the worst first; among equals, what costs nothing to repair."""
        return get_args(Severity).index(self.severity), get_args(Action).index(self.action), -self.occurrences

    @property
    def subjects(self) -> tuple[str, ...]:
        """What makes two repairs the same one: a rename, or else the pattern."""
        return self.evidence if self.pattern == "stale-path" else (self.pattern,)


def diagnose(
    skill: SkillFiles, patterns: Library, evidence: Evidence, declined: Container[str] = ()
) -> list[Diagnosis]:
    """Worst first. Only reads, and runs no code of the repository's."""
    found = []
    for id, lines, is_plain in _in_the_files(skill, declined):
        times = 1 + evidence.results(id).get("applied", 0) - evidence.results(id).get("undone", 0)
        found.append(_diagnosis(patterns[id], skill, lines, times, is_plain=is_plain))
    found += _in_the_runs(skill, patterns, evidence)
    if corrections := evidence.corrections():
        said = [one_line(correction.text, 300) for correction in corrections[-_MOST_EXAMPLES:]]
        found.append(_diagnosis(patterns[CORRECTIONS], skill, said, len(corrections)))
    kept = (
        replace(d, earlier_repairs=evidence.results(d.pattern)) for d in found if d.pattern not in declined
    )
    return sorted(kept, key=lambda diagnosis: diagnosis.rank)


def _in_the_files(skill: SkillFiles, declined: Container[str]) -> Iterator[tuple[str, list[str], bool]]:
    """The pattern, what shows it, and whether code can repair it."""
    if MAIN not in skill.files:
        if not skill.exists(skill.path(MAIN)):
            yield "missing-skill", [f"{skill.path(MAIN)} is missing"], False
        return
    if flaw := front_matter.flaw(skill.text(), skill.name):
        yield flaw.kind, [flaw.message], front_matter.repaired(skill.text(), skill.name) is not None
    if not front_matter.is_legal_name(skill.name):
        yield "skill-folder", [f'the folder is named "{skill.name}"'], False
    stale = [each for each in stale_paths(skill) if str(each) not in declined]
    if moved := [str(each) for each in stale if each.successor]:
        yield "stale-path", moved, True
    if gone := [str(each) for each in stale if not each.successor]:
        yield "deleted-path", gone, False


def _in_the_runs(skill: SkillFiles, patterns: Library, evidence: Evidence) -> Iterator[Diagnosis]:
    every = evidence.symptoms(patterns)
    groups: dict[tuple[str, Party], list[Symptom]] = {}
    for symptom in evidence.unanswered(every):
        groups.setdefault((symptom.pattern.id, symptom.at_fault), []).append(symptom)
    for (id, at_fault), group in groups.items():
        pattern, last = patterns[id], group[-1].run
        if at_fault != pattern.at_fault:
            advice = last.failure.next_action if last.failure else pattern.fix_strategy
            pattern = replace(pattern, at_fault=at_fault, root_cause="environment", fix_strategy=advice)
        times = len({s.run.id for s in every if (s.pattern.id, s.at_fault) == (id, at_fault)})
        errors = list(dict.fromkeys(symptom.error for symptom in group))[-_MOST_EXAMPLES:]
        runs = tuple(dict.fromkeys(symptom.run.id for symptom in group))
        yield replace(_diagnosis(pattern, skill, errors, times), runs=runs)


def _diagnosis(
    pattern: Pattern, skill: SkillFiles, lines: Sequence[str], times: int, *, is_plain: bool = False
) -> Diagnosis:
    action: Action = "auto" if pattern.auto_fix and is_plain else "suggest"
    return Diagnosis(
        pattern=pattern.id,
        skill=skill.folder,
        category=pattern.category,
        severity=pattern.severity,
        action=action if pattern.at_fault == "skill" else "log",
        root_cause=pattern.root_cause,
        at_fault=pattern.at_fault,
        occurrences=times,
        diagnosis=pattern.diagnosis,
        fix_strategy=pattern.fix_strategy,
        evidence=tuple(dict.fromkeys(lines)),
    )

"""A repair before it is applied: the edited skill, validated and with its version raised."""

from dataclasses import dataclass, field
from typing import Literal

from setpoint.config import front_matter
from setpoint.config.skill_files import MAIN, SkillFiles
from setpoint.heal.diagnosis import Diagnosis
from setpoint.heal.stale_paths import followed, stale_paths
from setpoint.model.cost import Cost
from setpoint.model.records import Repair
from setpoint.model.reply import Fault
from setpoint.system.templates import fill


@dataclass(frozen=True)
class PendingRepair:
    diagnosis: Diagnosis
    before: SkillFiles
    after: SkillFiles
    problem: str = ""
    """Why it may not be applied."""
    version: str = ""
    explanation: str = ""
    """The agent's words about its draft."""
    replay: str = ""
    cost: Cost = field(default_factory=Cost)
    fault: Fault | None = None
    """Set if the problem is no judgement of the draft: something outside broke."""

    def report(self) -> str:
        return fill("heal/report.md.j2", pending=self, diff=self.after.diff(self.before))

    def record(self, id: str, skill: str) -> Repair:
        result: Literal["applied", "failed"] = "failed" if self.problem else "applied"
        detail = self.problem or "\n".join(self.diagnosis.subjects)
        pattern = self.diagnosis.pattern
        return Repair(id=f"{id}:repair:{pattern}", pattern=pattern, skill=skill, result=result, detail=detail)


def plain_repair(diagnosis: Diagnosis, skill: SkillFiles) -> PendingRepair:
    """For a diagnosis whose action is `auto`."""
    if diagnosis.pattern == "stale-path":
        edited = followed(skill, [each for each in stale_paths(skill) if str(each) in diagnosis.evidence])
    else:
        edited = skill.edited({MAIN: front_matter.repaired(skill.text(), skill.name) or skill.text()})
    return validated(diagnosis, skill, edited)


def validated(diagnosis: Diagnosis, before: SkillFiles, edited: SkillFiles) -> PendingRepair:
    if problem := _problem(diagnosis, before, edited):
        return PendingRepair(diagnosis, before, edited, problem)
    text, version = front_matter.bumped(edited.text())
    if flaw := front_matter.flaw(text, before.name):
        return PendingRepair(diagnosis, before, edited, f"its version cannot be raised: {flaw.message}")
    return PendingRepair(diagnosis, before, edited.edited({MAIN: text}), version=version)


def _problem(diagnosis: Diagnosis, before: SkillFiles, edited: SkillFiles) -> str | None:
    if not edited.changes(before):
        return "it changes nothing in the skill"
    if flaw := front_matter.flaw(edited.text(), edited.name):
        return f"the skill would not be valid: {flaw.message}"
    allowed = {str(each) for each in stale_paths(before)} - set(diagnosis.evidence)
    stale = next((each for each in stale_paths(edited) if str(each) not in allowed), None)
    return f"the skill would name a path that is not there: {stale}" if stale else None

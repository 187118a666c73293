"""Whether a repaired skill may be published."""

from setpoint.config import front_matter
from setpoint.config.skill_files import MAIN, SkillFiles
from setpoint.model.loop import Loop
from setpoint.model.verdict import Violation
from setpoint.system.git import Repo


def skill_violations(loop: Loop, repo: Repo, tree_object: str) -> list[Violation]:
    """Why the skill in that commit or tree is not valid."""
    skill = SkillFiles.at(repo, loop.skill_dir, tree_object)
    if MAIN not in skill.files:
        return [Violation("validation", skill.path(MAIN), "the skill is missing, or is no plain file")]
    flaw = front_matter.flaw(skill.text(), skill.name)
    return [Violation("validation", skill.path(MAIN), f"{flaw.message}; {flaw.help}")] if flaw else []

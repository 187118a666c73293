"""The skill text of a loop's preset, for the prompt. SKILL.md holds only what the repository adds to it."""

from setpoint.config.extends import preset_skill
from setpoint.model.loop import Loop
from setpoint.model.skill_text import SkillText
from setpoint.system.templates import fill


def preset_reference(loop: Loop) -> dict[str, str]:
    """As one more of the skill's references, if there is such text."""
    if (text := preset_skill(loop)) == SkillText():
        return {}
    return {"shared part": fill("fleet/skill.md.j2", text=text).strip()}

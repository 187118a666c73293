"""A design in, the loop's files out. Rendering returns contents, and one writer applies them."""

from setpoint.model.skill_text import SkillText
from setpoint.render.checks import Problem, drift, problems, warnings
from setpoint.render.design_md import design_doc
from setpoint.render.installing import install, update
from setpoint.render.loop_file import loop_yml, with_note
from setpoint.render.removing import Removal, remove

__all__ = [
    "Problem",
    "Removal",
    "SkillText",
    "design_doc",
    "drift",
    "install",
    "loop_yml",
    "problems",
    "remove",
    "update",
    "warnings",
    "with_note",
]  # fmt: skip

"""Assemble the prompt from the one home of each rule: loop.yml, the skill and the memory file."""

import re
from functools import cache
from pathlib import Path

from setpoint.agents.preset_skill import preset_reference
from setpoint.config.load import load_memory
from setpoint.config.typed_yaml import decode_text
from setpoint.model.job_values import Plan
from setpoint.model.loop import Loop
from setpoint.model.measurement import Selection
from setpoint.model.verdict import Verdict
from setpoint.system.templates import fill

PREVIEW_COMMAND = ".git/setpoint-verify"
_FRONT_MATTER = re.compile(r"\A---\s*\n.*?\n---\s*\n", re.DOTALL)
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
_LINE_CHARACTERS = 300


def build_prompt(
    loop: Loop,
    tree: Path,
    plan: Plan,
    selection: Selection,
    *,
    last: Verdict | None = None,
    restart: str = "",
    can_preview: bool = False,
) -> str:
    """`last` is the verdict on the try that the tree holds, and `restart` why a try was discarded."""
    lines_of = cache(lambda path: _source_lines(tree, path))
    return fill(
        "prompts/act.md.j2",
        **_guidance(loop, plan),
        review=plan.review,
        instructions=[name for name in _INSTRUCTION_FILES if (tree / name).is_file()],
        targets=[
            (f, _line(lines_of(f.path), f.line) if f.path and f.line else "") for f in selection.targets
        ],
        entries=selection.entries_to_remove,
        busy=sorted(filter(None, plan.history.busy)),
        last=last,
        fixed=set(last.fixed if last and plan.policy.picks else ()),
        restart=restart,
        preview=PREVIEW_COMMAND if can_preview else "",
    )


def build_review_prompt(loop: Loop, plan: Plan, diff: str) -> str:
    return fill("prompts/review.md.j2", **_guidance(loop, plan), diff=diff)


def _guidance(loop: Loop, plan: Plan) -> dict[str, object]:
    skill = loop.root / loop.skill_dir
    paths = sorted(path for path in skill.glob("references/**/*.md") if path.is_file())
    references = {path.relative_to(skill).as_posix(): _text(path).strip() for path in paths}
    return {
        "loop": loop,
        "plan": plan,
        "skill": _FRONT_MATTER.sub("", _text(skill / "SKILL.md")).strip(),
        "references": references | preset_reference(loop),
        "memory": load_memory(loop).with_entries(plan.remembered).text.strip(),
    }


def _text(path: Path) -> str:
    return decode_text(path.read_bytes()).replace("\r\n", "\n") if path.is_file() else ""


def _source_lines(tree: Path, path: str) -> list[str]:
    return _text(tree / path).split("\n") if (tree / path).resolve().is_relative_to(tree.resolve()) else []


def _line(lines: list[str], number: int) -> str:
    return "".join(lines[number - 1 : number]).strip()[:_LINE_CHARACTERS]

"""Assemble the prompt from the one home of each rule: loop.yml, the skill and the memory file."""

import re
from collections.abc import Sequence
from pathlib import Path

from setpoint.agents.preset_skill import preset_reference
from setpoint.config.load import load_memory
from setpoint.config.typed_yaml import decode_text
from setpoint.model.job_values import Plan
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Selection
from setpoint.model.verdict import Violation
from setpoint.system.templates import fill

_FRONT_MATTER = re.compile(r"\A---\s*\n.*?\n---\s*\n", re.DOTALL)
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
_LINE_CHARACTERS = 300


def build_prompt(
    loop: Loop,
    tree: Path,
    plan: Plan,
    selection: Selection,
    *,
    rejected: Sequence[Violation] = (),
    restart: str = "",
) -> str:
    """`rejected` says why the last try was turned down, and `restart` why its edits were discarded."""
    skill = loop.root / loop.skill_dir
    references = sorted(path for path in skill.glob("references/**/*.md") if path.is_file())
    return fill(
        "prompts/act.md.j2",
        loop=loop,
        plan=plan,
        review=plan.review,
        skill=_FRONT_MATTER.sub("", _text(skill / "SKILL.md")).strip(),
        references={path.relative_to(skill).as_posix(): _text(path).strip() for path in references}
        | preset_reference(loop),
        instructions=[name for name in _INSTRUCTION_FILES if (tree / name).is_file()],
        targets=[(finding, _source_line(tree, finding)) for finding in selection.targets],
        busy=sorted(filter(None, plan.history.busy)),
        memory=load_memory(loop).with_entries(plan.remembered).text.strip(),
        rejected=rejected,
        restart=restart,
    )


def _text(path: Path) -> str:
    return decode_text(path.read_bytes()).replace("\r\n", "\n") if path.is_file() else ""


def _source_line(tree: Path, finding: Finding) -> str:
    if not (finding.path and finding.line) or not (tree / finding.path).resolve().is_relative_to(
        tree.resolve()
    ):
        return ""
    lines = _text(tree / finding.path).split("\n")
    return "".join(lines[finding.line - 1 : finding.line]).strip()[:_LINE_CHARACTERS]

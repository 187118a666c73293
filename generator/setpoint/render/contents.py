"""Which files a loop has, and what goes into each."""

import json
import posixpath
import re
from pathlib import Path

from setpoint.config.skill import named_files
from setpoint.config.typed_yaml import decode_text
from setpoint.model.loop import Loop
from setpoint.model.skill_text import SkillText
from setpoint.render import action_pins, exemptions, runtime, wheel
from setpoint.render.design_md import design_doc
from setpoint.render.header import stamped, text_with_pins, version_of
from setpoint.render.workflow import workflows
from setpoint.system.templates import fill
from setpoint.text.markdown import one_line

SCRIPTS = ("sensor", "controller", "actuator")
Changes = dict[str, bytes | None]
"""The content for each path. None means that no file belongs there."""

_WORKFLOWS = ".github/workflows/loop-*.yml"


def design_file(loop: Loop) -> Changes:
    path = f"{loop.folder}/DESIGN.md"
    return {path: stamped(path, design_doc(loop), loop.config_path)}


def generated_files(loop: Loop) -> Changes:
    """The loop's own generated files, without the runtime."""
    files = design_file(loop)
    before = {path: text_with_pins(path) for path in sorted(loop.root.glob(_WORKFLOWS))}
    for path, designed in workflows(loop).items():
        text = action_pins.with_moved_pins(designed, before.get(loop.root / path, ""), before.values())
        files[path] = stamped(path, text, loop.config_path)
    for path in (loop.dampener_path, loop.relay_path):
        if version_of(loop.root / path):
            files.setdefault(path, None)
    return files


def orphans(root: Path, names: list[str]) -> Changes:
    """Generated workflows that belong to none of these loops."""
    return {
        path.relative_to(root).as_posix(): None
        for path in sorted(root.glob(_WORKFLOWS))
        if re.sub(r"^loop-|(-dampener|\.relay)$", "", path.stem) not in names and version_of(path)
    }


def user_files(loop: Loop, skill_text: SkillText | None = None) -> dict[str, bytes]:
    """The first content of every file that the user owns, apart from `loop.yml`."""
    values = {"loop": loop, "skill_text": skill_text or SkillText(), "header": script_header(loop)}
    scripts = {loop.script_path(part): fill(f"loop/{part}.py.j2", **values) for part in SCRIPTS}
    pages = {loop.memory_path: fill("loop/memory.md.j2", **values)}

    path = f"{loop.skill_dir}/SKILL.md"
    pages[path] = fill("skill/SKILL.md.j2", description=_description(loop), **values)
    # A skill that its owner has rewritten gets only the references that it still points to.
    skill = decode_text((loop.root / path).read_bytes()) if (loop.root / path).is_file() else pages[path]
    for name in ("references/golden-patterns.md", "references/response-template.md"):
        if name in named_files(skill):
            pages[f"{loop.skill_dir}/{name}"] = fill(f"skill/{name}.j2", **values)
    texts = scripts | {path: exemptions.markdown(page) for path, page in pages.items()}
    return {path: text.encode(errors="replace") for path, text in texts.items()}


def script_source(loop: Loop) -> str:
    """Where a script's PEP 723 header gets Setpoint from, as a TOML string."""
    source = loop.runtime.install or posixpath.relpath(f"/{runtime.WHEEL_PATH}", f"/{loop.scripts_dir}")
    return json.dumps(source, ensure_ascii=False)


def script_header(loop: Loop) -> str:
    hosted = bool(loop.runtime.install)
    return fill("loop/header.py.j2", hosted=hosted, source=script_source(loop), version=wheel.VERSION)


def _description(loop: Loop) -> str:
    """As a YAML string. Some readers end the front matter at any `---`, even one inside quotes."""
    goal = "".join(c for c in one_line(loop.set_point.goal, 700) if c.isprintable()).rstrip(".")
    what = f"Fixes findings of the {loop.name} loop" + (f", whose goal is: {goal}." if goal else ".")
    when = "Use when that loop hands you targets, or when asked to fix such a finding by hand."
    return json.dumps(re.sub("-{3,}", "--", f"{what} {when}"), ensure_ascii=False)

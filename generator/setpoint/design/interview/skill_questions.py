"""The skill: what the agent is told about this kind of fix, or a skill that the team already has."""

import posixpath
from functools import partial

from msgspec.structs import replace

from setpoint.config.constraints import name_problem
from setpoint.config.load import readable_loops
from setpoint.design import output, prompts
from setpoint.design.interview.asking import Asking, take_one
from setpoint.design.prompts import Entry
from setpoint.model.skill_text import SkillText

_PARTS = {
    "why": ("Why", "Why does such a finding matter?", "It lets the agent judge a case that nobody foresaw."),
    "how": ("How", "How is one fixed?", "Name the helper or the idiom, and what behaves differently after."),
    "not_a_fix": (
        "Not a fix",
        "What would only look like a fix?",
        "Such as the old call under another name.",
    ),
    "skip": ("Skip", "When should the agent leave one alone?", "It then says why, and a person decides."),
}


def write(asking: Asking) -> None:
    """For a loop that has no skill yet."""
    if not _take_existing(asking):
        for part in _PARTS:
            _add_to(asking, part)


def confirm(asking: Asking) -> None:
    """Shows all the prose, since an agent may have written it and another will obey it."""
    if folder := _existing(asking):
        output.decided("Skill", f"{folder}/SKILL.md, which is yours to edit")
        return
    for part, (label, _, _) in _PARTS.items():
        if text := getattr(asking.skill, part).strip():
            output.row(label, text)
    for title, text in (
        ("Before", asking.skill.before),
        ("After", asking.skill.after),
        ("A fake fix", asking.skill.fake),
    ):
        if text and asking.drafter:
            output.verbatim(title, text)
    if asking.skill.why_fake and asking.drafter:
        output.note(asking.skill.why_fake)
    steps = [
        (Entry(f'Add to "{label}"'), partial(_add_to, asking, part)) for part, (label, _, _) in _PARTS.items()
    ]
    steps.append((Entry("Start it afresh"), partial(_afresh, asking)))
    while take_one("Is that what the agent should be told?", "Yes", steps):
        pass


def _add_to(asking: Asking, part: str) -> None:
    label, prompt, hint = _PARTS[part]
    if said := prompts.type_in(
        prompt, "", f"{hint}\nEnter skips this; SKILL.md is yours to edit later.", lambda _: None
    ):
        asking.skill = replace(
            asking.skill, **{part: f"{getattr(asking.skill, part).strip()}\n\n{said}".strip()}
        )
        output.decided(label, said)


def _afresh(asking: Asking) -> None:
    asking.skill = SkillText()
    write(asking)


def _existing(asking: Asking) -> str | None:
    loop = asking.loop
    return loop.skill_dir if (loop.root / loop.skill_dir / "SKILL.md").is_file() else None


def _take_existing(asking: Asking) -> bool:
    """A loop and its skill share a name, so the loop takes the skill's."""
    if not _existing(asking) and (folders := _free_skills(asking)):
        entries = [Entry("A new one", "from four short questions")]
        entries += [Entry(posixpath.basename(folder), posixpath.dirname(folder)) for folder in folders]
        if index := prompts.choose("Which skill tells the agent how?", entries):
            asking.change({"name": entries[index].title})
            if asking.loop.skill_dir != folders[index - 1]:
                asking.change({"paths.skill": folders[index - 1]})
            output.decided("Name", f"{asking.design.name}, since a loop has its skill's name")
    if folder := _existing(asking):
        output.decided("Skill", f"{folder}/SKILL.md")
    return bool(folder)


def _free_skills(asking: Asking) -> list[str]:
    target_repo = asking.target_repo
    taken = {loop.skill_dir for loop in readable_loops(target_repo.repo.path, but=())}
    folders = [posixpath.dirname(path) for path in target_repo.files if path.endswith("/SKILL.md")]
    return [
        folder
        for folder in sorted(folders, key=lambda folder: not folder.startswith("."))
        if folder not in taken
        and (name := posixpath.basename(folder)) not in target_repo.survey.loops
        and not name_problem(name)
    ]

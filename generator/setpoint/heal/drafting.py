"""Have the agent draft an edit to the skill, in a scratch tree."""

from collections.abc import Sequence
from dataclasses import replace

from setpoint import user_scripts
from setpoint.config.load import load_memory
from setpoint.config.skill_files import SkillFiles, markdown_in
from setpoint.config.typed_yaml import decode_text
from setpoint.heal.diagnosis import Diagnosis
from setpoint.heal.repair import PendingRepair, validated
from setpoint.model.cost import Cost
from setpoint.model.loop import Loop
from setpoint.model.measurement import Selection
from setpoint.model.records import Correction, Run
from setpoint.system import log
from setpoint.system.files import write_whole
from setpoint.system.process import secret_values
from setpoint.system.scratch import scratch_tree
from setpoint.system.templates import fill
from setpoint.text.redact import redact

# Agents refuse to edit their own folders, such as `.claude`, so they are given a copy.
_COPY = "setpoint-skill-draft"
_MOST_EXAMPLES = 10


def draft(
    loop: Loop,
    skill: SkillFiles,
    diagnosis: Diagnosis,
    failures: Sequence[Run],
    corrections: Sequence[Correction],
) -> PendingRepair:
    """Validated, and yet to be replayed. Of what the agent does, only the copy's Markdown is kept."""
    prompt = fill(
        "heal/draft.md.j2",
        loop=loop,
        copy=_COPY,
        skill=skill.text(),
        diagnosis=diagnosis,
        failures=failures[-_MOST_EXAMPLES:],
        corrections=corrections[-_MOST_EXAMPLES:],
        memory=load_memory(loop).text.strip(),
    )
    log.say(f"Asking the actuator ({loop.actuator.kind}) for a draft against {diagnosis.pattern}")
    with scratch_tree(skill.repo, skill.repo.commit_of(skill.revision)) as tree:
        for file, content in skill.files.items():
            write_whole(tree.path / _COPY / file, content)
        reply = user_scripts.act(loop, tree.path, prompt, Selection([]))
        texts = {file: decode_text(content) for file, content in markdown_in(tree.path / _COPY).items()}
    # A link or a folder of that name is not the draft's to replace.
    free = {f: text for f, text in texts.items() if f in skill.files or not skill.exists(skill.path(f))}
    old = {line for file in skill.files for line in skill.text(file).splitlines()}
    added = "\n".join(line for text in free.values() for line in text.splitlines() if line not in old)
    secrets = secret_values(loop)
    if reply.fault:
        pending = PendingRepair(diagnosis, skill, skill, reply.fault.message, fault=reply.fault)
    elif redact(added, secrets) != added:
        pending = PendingRepair(diagnosis, skill, skill, "the draft adds what looks like a secret")
    else:
        pending = validated(diagnosis, skill, skill.edited(free))
    return replace(pending, explanation=redact(reply.message, secrets), cost=Cost.of(reply))

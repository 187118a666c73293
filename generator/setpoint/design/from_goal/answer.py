"""What the agent may say of a loop. A key that is not here, such as `setup`, is not its to decide."""

import json
import posixpath
import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from setpoint.config.typed_yaml import Document
from setpoint.design.defaults import free_name
from setpoint.errors import UsageError
from setpoint.model.design import SensorKind, SetPoint, Texts
from setpoint.model.skill_text import SkillText
from setpoint.model.survey import language_of
from setpoint.model.value import Value
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.presets.house_rules import with_house_rules

MOST_CHARACTERS = 20_000

_FILE = "the draft"
_BLOCK = re.compile(r"(?ms)^(`{3,})(?:ya?ml|json)[ \t]*\n(.*?)^\1[ \t]*$")


class DraftedSensor(Value, frozen=True):
    kind: SensorKind
    options: dict[str, Any] = msgspec.field(default_factory=dict, name="with")
    run: str = ""
    count_suppressed: bool = False
    count_ignored: bool = False
    config: Texts = ()
    markers: Texts = ()


class DraftedScope(Value, frozen=True):
    change: Texts
    measure: Texts = ()
    exclude: Texts = ()


class Examples(Value, frozen=True):
    beside: str = ""
    """A file with a finding, in whose folder the examples are tried."""
    bad: str = ""
    good: str = ""
    fake: str = ""
    why_fake: str = ""


class DraftedSkill(Value, frozen=True):
    why: str
    how: str
    not_a_fix: str
    skip: str


class Answer(Value, frozen=True):
    name: str
    sensor: DraftedSensor
    scope: DraftedScope
    skill: DraftedSkill
    set_point: SetPoint = SetPoint(at_most=0)
    examples: Examples = Examples()
    forbid: Texts = ()


def block_of(message: str) -> str:
    """The last block of settings, or else the whole message."""
    blocks = _BLOCK.findall(message.replace("\r\n", "\n"))
    return str(blocks[-1][1]) if blocks else message


def refusal(message: str) -> str | None:
    """Why the goal cannot be measured, if that is the answer."""
    with suppress(UsageError):
        return _document(message).peek("cannot")
    return None


def read(message: str) -> Answer:
    """Raises UsageError, in words that the agent can act on."""
    return _document(message).read(Answer)


def as_draft(given: Answer, goal: str, target_repo: TargetRepo) -> Draft:
    """Fitted as a preset is, and so held to the rules of `loop.yml`. The goal stays in the user's words."""
    examples = given.examples
    suffix = re.sub(r"\W", "", posixpath.splitext(examples.beside)[1])
    skill = SkillText(
        **msgspec.structs.asdict(given.skill),
        language=language_of(examples.beside) or suffix,
        before=examples.bad,
        after=examples.good,
        fake=examples.fake,
        why_fake=examples.why_fake,
    )
    preset = {
        "name": free_name(given.name, target_repo),
        "set_point": _filled(replace(given.set_point, goal=goal)),
        "sensor": _filled(given.sensor),
        "scope": _filled(given.scope),
        "verify": {"forbid": given.forbid},
        "preset": {"counts": "coverage" if given.sensor.kind == "coverage" else "code"},
    }
    draft = target_repo.fit(json.dumps(preset, ensure_ascii=False).encode(errors="replace"), _FILE)
    # Unlike a team, the agent leaves tests out only to keep them from being counted.
    design = with_house_rules(draft.design, target_repo.survey, target_repo.files, given=())
    return replace(draft, design=design, about=replace(draft.about, skill=skill))


def _document(message: str) -> Document:
    if len(block := block_of(message)) > MOST_CHARACTERS:
        raise UsageError(f"{_FILE} has over {MOST_CHARACTERS:,} characters", "shorten the examples")
    return Document(block.encode(errors="replace"), _FILE)


def _filled(part: Value) -> dict[str, object]:
    """Without the empty keys, which the scan then fills."""
    return {key: value for key, value in msgspec.to_builtins(part).items() if value not in (None, "", ())}

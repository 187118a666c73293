"""A skill's SKILL.md, read and judged by the Agent Skills specification."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field

from setpoint.config.constraints import SKILL_NAME
from setpoint.config.typed_yaml import Document, decode_text
from setpoint.errors import UsageError
from setpoint.model.value import Value

_FRONT_MATTER = re.compile(r"(?s)(---[ \t]*\n.*?)(?<=\n)---[ \t]*(?:\n|\Z)(.*)")
_CODE_BLOCK = re.compile(r"(?ms)^\s*(```+|~~~+).*?^\s*\1")
_OWN_FILE = re.compile(r"\]\((?:\./)?((?:references|scripts|assets)/[^\s)#]+)|`(references/[\w./-]+)`")
KEY = re.compile(r"(?m)^([A-Za-z][\w-]*)[ \t]*:")


class FrontMatter(Value, frozen=True):
    name: str
    description: Annotated[str, Meta(max_length=1024)]
    license: str = ""
    compatibility: Annotated[str, Meta(max_length=500)] = ""
    metadata: dict[str, str] = {}
    allowed_tools: tuple[str, ...] = field(default=(), name="allowed-tools")


class Skill(Value, frozen=True):
    front: FrontMatter
    body: str


class Flaw(Value, frozen=True):
    kind: Literal["missing", "front-matter", "skill-name", "stale-path"]
    message: str
    help: str


def split(text: str) -> tuple[str | None, str]:
    """The front matter with its opening line, if there is any, and the body. Line ends become LF."""
    text = text.replace("\r\n", "\n")
    found = _FRONT_MATTER.match(text)
    return (found[1], found[2]) if found else (None, text)


def parse_skill(data: bytes, file_name: str = "SKILL.md") -> Skill:
    """A skill with valid front matter, or a UsageError with the line and the fix."""
    front, body = split(decode_text(data))
    if front is None:
        help = "start it with `name:` and `description:` between two `---` lines"
        raise UsageError(f"{file_name}:1: the front matter is missing, or not closed", help)
    # Keys beyond the specification's, such as `disable-model-invocation`, are some agent's own.
    known = FrontMatter.__struct_encode_fields__
    front = KEY.sub(lambda key: key[0] if key[1] in known else f"x-{key[0]}", front)
    document = Document(front.encode(), file_name)
    skill = Skill(document.read(FrontMatter), body)
    if not skill.front.description.strip():
        raise document.error(("description",), "is empty", "say what the skill does and when to use it")
    return skill


def named_files(text: str) -> list[str]:
    """The files in the skill's own folder that its text points to."""
    found = _OWN_FILE.findall(_CODE_BLOCK.sub("", text))
    return list(dict.fromkeys(link or span for link, span in found))


def flaws(folder: Path) -> Iterator[Flaw]:
    """Everything that is wrong with the skill in this folder."""
    path = folder / "SKILL.md"
    if not path.is_file():
        yield Flaw("missing", "SKILL.md is missing", "restore it from git")
        return
    data = path.read_bytes()
    try:
        name = parse_skill(data).front.name
    except UsageError as error:
        yield Flaw("front-matter", error.message, error.help)
    else:
        if name != folder.name:
            yield Flaw("skill-name", f'name "{name}" differs from its folder', f"write `name: {folder.name}`")
        elif len(name) > 64 or not SKILL_NAME.fullmatch(name):
            what = f'name "{name}" must be at most 64 lower-case letters, digits and single hyphens'
            yield Flaw("skill-name", what, "rename the skill and its folder")
    for named in named_files(decode_text(data)):
        if not (folder / named).exists():
            yield Flaw("stale-path", f"it points to {named}, which is missing", "restore it, or fix the link")

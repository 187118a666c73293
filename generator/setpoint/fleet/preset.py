"""The fleet's preset, and the copy of it that each repository keeps beside its loop.yml."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from setpoint.config.typed_yaml import Document
from setpoint.errors import UsageError
from setpoint.model.design import Design
from setpoint.model.loop import loop_config_path, loop_folder
from setpoint.model.value import Value
from setpoint.presets.catalogue import PresetInfo
from setpoint.presets.fitting import unfitted
from setpoint.render import exemptions
from setpoint.render.loop_file import sections_yml
from setpoint.system.templates import fill

COPY_NAME = "preset.yml"
COPY_VERSION = 1
_STAMP = "x-fleet"


@dataclass(frozen=True)
class Preset:
    data: bytes
    file_name: str
    design: Design
    """With stand-ins for what only a repository can tell."""
    about: PresetInfo
    digest: str
    """Of what it says, so that a new comment or layout changes nothing."""

    @property
    def name(self) -> str:
        return self.design.name

    @property
    def branch(self) -> str:
        """Outside the loop's own branch prefix, or the loop would count the pull request as its own."""
        return f"setpoint-fleet/{self.name}"

    @property
    def folder(self) -> str:
        return loop_folder(self.name)

    @property
    def config_path(self) -> str:
        return loop_config_path(self.name)

    @property
    def copy_path(self) -> str:
        return f"{self.folder}/{COPY_NAME}"


class Copy(Value, frozen=True):
    """A repository's preset.yml."""

    settings: dict[str, Any] = {}
    digest: str | None = None
    """That of the preset from which it was made. None if a person wrote it."""
    is_edited: bool = False


def read_preset(path: Path) -> Preset:
    data, name = path.read_bytes(), str(path)
    draft = unfitted(data, name)
    return Preset(data, name, draft.design, draft.about, digest(Document(data, name).read(dict[str, Any])))


def copy_text(preset: Preset, fitted: Design) -> bytes:
    def text(checksum: str) -> bytes:
        stamp = {"version": COPY_VERSION, "preset": preset.digest, "checksum": checksum}
        skill = {key: part for key, part in msgspec.structs.asdict(preset.about.skill).items() if part}
        sections = sections_yml(fitted, **({"preset": {"skill": skill}} if skill else {}), **{_STAMP: stamp})
        return fill("fleet/preset.yml.j2", exemptions=exemptions.YAML, sections=sections).encode(
            errors="replace"
        )

    return text(digest(read_copy(text(""), COPY_NAME).settings))


def read_copy(data: bytes | None, file_name: str) -> Copy:
    if data is None:
        return Copy()
    document = Document(data, file_name)
    settings = document.read(dict[str, Any])
    if settings.pop(_STAMP, None) is None:
        return Copy(settings)
    if document.peek(_STAMP, "version") != str(COPY_VERSION):
        raise UsageError(f"{file_name} is from a newer Setpoint than this one", "upgrade Setpoint")
    return Copy(
        settings, document.peek(_STAMP, "preset"), document.peek(_STAMP, "checksum") != digest(settings)
    )


def digest(value: object) -> str:
    """In digits, because spelling checkers find words in hexadecimal."""
    hashed = hashlib.sha256(json.dumps(value, sort_keys=True).encode()).digest()
    return f"{int.from_bytes(hashed) % 10**12:012}"

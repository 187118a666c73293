"""Read the JSON that the stage before wrote, from a file or a pipe."""

from typing import BinaryIO, TypeVar

import msgspec

from setpoint.config.typed_yaml import decode_text
from setpoint.errors import OutsideError, UsageError

T = TypeVar("T")


class _Error(msgspec.Struct):
    message: str
    help: str


class _Failed(msgspec.Struct):
    error: _Error | None = None


def read_stage(file: BinaryIO | None, kind: type[T], writer: str) -> T | None:
    """None if there is no file, or nothing was piped in. The stage's own error is passed on."""
    if file is None:
        return None
    text = decode_text(file.read())
    if not text.strip() and file.name == "<stdin>":
        return None
    try:
        if error := msgspec.json.decode(text, type=_Failed).error:
            raise OutsideError(error.message, error.help)
        return msgspec.json.decode(text, type=kind)
    except msgspec.MsgspecError as problem:
        raise UsageError(
            f"{file.name}: {problem}", f"give it what `setpoint {writer} NAME --json` prints"
        ) from None

"""JSON files that carry a format version, and that people may open in an editor."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from setpoint.config.typed_yaml import decode_text
from setpoint.errors import UsageError

T = TypeVar("T")


def read_stored(path: Path, kind: type[T], version: int) -> T:
    """The file's value, or a UsageError that says where it is wrong. A newer format is refused."""
    if not path.is_file():
        raise UsageError(f"{path} is not a file", "check the path")
    help = "fix the file, which was left as it is"
    try:
        data = json.loads(decode_text(path.read_bytes()))
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not valid JSON: {error.msg}", help) from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid JSON: {error}", help) from None
    found = data.get("version") if isinstance(data, dict) else None
    if isinstance(found, int | float) and found > version:
        raise UsageError(
            f"{path}: version {found} is newer than this Setpoint, which reads version {version}",
            "upgrade Setpoint; the file was left as it is",
        )
    if found != version:
        raise UsageError(f'{path}: expected an object with `"version": {version}`', help)
    try:
        return msgspec.convert(data, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UsageError(f"{path}: {error}", help) from None


def stored(value: object) -> bytes:
    """Indented UTF-8, ending in a line break."""
    text = json.dumps(msgspec.to_builtins(value), indent=2, ensure_ascii=False)
    return text.encode(errors="replace") + b"\n"

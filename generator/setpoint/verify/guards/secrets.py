"""The change adds no secret that the run holds, and nothing shaped like a key."""

import os
from collections.abc import Iterable, Iterator

from setpoint.text.redact import SECRET_SHAPES, spellings
from setpoint.verify.change import Change, Objection
from setpoint.verify.diff import Version


def check(change: Change) -> Iterator[Objection]:
    held = [os.fsencode(secret).decode("latin-1") for secret in spellings(change.secrets)]
    # A sample key that the repository already has may move between files.
    known = {key for file in change.files for _, key in _shaped(_content(file.old))}
    for file in change.files:
        if not file.new.exists:
            continue
        old, new = _content(file.old), _content(file.new)
        for secret in held:
            if new.count(secret) > old.count(secret):
                (line,) = _lines(file.new, new, [new.rindex(secret)])
                yield Objection(
                    file.path, line, "its name or content holds one of this run's secrets; remove it"
                )
        fresh = (offset for offset, key in _shaped(new) if key not in known)
        for line in _lines(file.new, new, fresh):
            message = "this looks like a key or token; remove it, or use a plain placeholder"
            yield Objection(file.path, line, message)


def _content(version: Version) -> str:
    """Every byte of the file and then its name. Dropping NULs makes UTF-16 text readable too."""
    whole = version.data + b"\n" + os.fsencode(version.path) if version.exists else b""
    return whole.replace(b"\0", b"").decode("latin-1")


def _shaped(content: str) -> Iterator[tuple[int, str]]:
    for match in SECRET_SHAPES.finditer(content):
        # A private key with no end line matches the rest of the file, which may change freely.
        yield match.start(), "".join(match[0].split()) if "-----END" in match[0] else match[0].split("\n")[0]


def _lines(version: Version, content: str, offsets: Iterable[int]) -> Iterator[int | None]:
    """The line of each of these rising offsets, if it has one."""
    line, at = 1, 0
    for offset in offsets:
        line, at = line + content.count("\n", at, offset), offset
        yield None if version.is_binary or offset >= len(version.data) else line

"""Recognise secrets, by their value where it is known and otherwise by their shape."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from typing import TypeVar

import msgspec

T = TypeVar("T")

REDACTED = "[redacted]"
_SHORTEST_SECRET = 6  # a shorter value would blank out ordinary words

SECRET_SHAPES = re.compile(
    r"""
    -----BEGIN[A-Z\ ]{0,40}PRIVATE\ KEY-----(?s:.*?)(?:-----END[A-Z\ ]{0,40}PRIVATE\ KEY-----|\Z)
    | \b(?: gh[opur]_[A-Za-z0-9]{36,} | ghs_[A-Za-z0-9._-]{36,} | github_pat_\w{22,}
          | sk-(?=[\w-]{0,200}\d)[\w-]{24,} | [sr]k_live_\w{20,} | AIza[\w-]{35} | (?:AKIA|ASIA)[A-Z0-9]{16}
          | xox[abeprs]-[\w-]{10,} | glpat-[\w-]{20,} | npm_[A-Za-z0-9]{36} | pypi-[\w-]{50,}
          | eyJ[\w-]{10,500}\.eyJ[\w-]{10,8000}\.[\w-]{10,} )
    """,
    re.VERBOSE,
)


def spellings(secrets: Iterable[str]) -> list[str]:
    """Each secret as it is and in base 64, longest first."""
    long = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
    encoded = [b64encode(secret.encode(errors="replace")).decode().rstrip("=") for secret in long]
    return sorted({*long, *encoded}, key=len, reverse=True)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    for spelling in spellings(secrets):
        text = text.replace(spelling, REDACTED)
    return SECRET_SHAPES.sub(REDACTED, text)


def redact_within(value: T, secrets: Sequence[str]) -> T:
    """The same value with every text in it redacted."""

    def clean(part: object) -> object:
        if isinstance(part, dict):
            return {key: clean(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return [clean(item) for item in part]
        return redact(part.encode(errors="replace").decode(), secrets) if isinstance(part, str) else part

    return msgspec.convert(clean(msgspec.to_builtins(value, builtin_types=[bytes])), type(value))

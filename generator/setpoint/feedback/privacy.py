"""Keep secrets out of what is stored or sent."""

import os
import re
from collections.abc import Iterable

from setpoint.text.redact import REDACTED, redact

# Secrets of no known shape, told by what stands before them.
_ANNOUNCED = re.compile(
    r"""(?ix)
    ( (?:pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|private|secret)[_\ -]?key)
      ["']?[\ \t]*[=:][\ \t]*
    | (?:密码|密钥|口令)[\ \t]*[=:：是为][\ \t]*
    | (?:password|passphrase|secret|token|key)\ is\ (?=\S*\d)
    | \b(?:bearer|basic)\ (?=[\w.~+/=-]{16}) | authorization:\ (?:\w+\ )?
    | --(?:password|token|api-key)\ (?!-)
    ) (?: "[^"\n]{4,200}" | '[^'\n]{4,200}' | [^\s"'，。]{6,} )
    | (://) [^\s/@]{1,300} (?=@)
    """
)
_SECRET_VARIABLE = re.compile(r"(?i)(?:^|_)(?:token|secret|password|passwd|pass|key|apikey|dsn|pat)(?:_|$)")


def held_secrets() -> list[str]:
    """The values of this process's variables that are named like secrets."""
    return [value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]


def without_secrets(text: str, secrets: Iterable[str] = ()) -> str:
    text = redact(text.encode(errors="replace").decode(), secrets)
    return _ANNOUNCED.sub(lambda found: (found[1] or found[2]) + REDACTED, text)

"""The names, literals and operators of a piece of code, apart from how it is laid out."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from setpoint.verify.syntax.source import Source

_TOKEN = re.compile(r'"\s*"|\d[\w.]*|\w+|[=!]==?|[<>:+*-]=|&&|\|\||\?[?:]|[-=]>|::|\S')
_NAME = re.compile(r"[^\W\d]\w*")
_QUOTES = re.compile(r"""^\w{0,2}#*["'`]+|["'`]+#*$""")
_LITERAL = re.compile(r"""(?<!\w)\d[\w.]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`""")
_SAME = {"===": "==", "!==": "!=", "True": "true", "False": "false"}
_CONSTANTS = {"true", "false", "True", "False", "None", "nil", "null", "undefined"}


class Token(NamedTuple):
    text: str
    """A string is in double quotes, however it was written."""
    line: int

    @property
    def is_name(self) -> bool:
        return self.text.isidentifier() and self.text not in _CONSTANTS

    @property
    def is_string(self) -> bool:
        return self.text[0] == '"'


def tokens_on(source: Source, numbers: Iterable[int]) -> list[Token]:
    return [token for number in numbers if number in source.code for token in _line_tokens(source, number)]


def value_of(token: Token) -> str:
    """One text for all the ways to write a number or an operator."""
    if not token.text[0].isdigit():
        return _SAME.get(token.text, token.text)
    text = token.text.replace("_", "").lower()
    try:
        if re.fullmatch(r"0(?:\d+|[xob]\w+)", text):
            return str(float(int(text, 8 if text.isdigit() else 0)))
        return str(float(re.sub(r"[lfdun]+$|[iuf]\d+$", "", text)))
    except (ValueError, OverflowError):
        return text


def names_in(code: str) -> set[str]:
    """Also those inside its strings."""
    return set(_NAME.findall(code))


def literals_in(code: str) -> set[str]:
    """The numbers, and the strings without their quotes."""
    return {re.sub(r"\.0$|(?<=\d)[LlFfDd]$", "", text.strip("\"'`")) for text in _LITERAL.findall(code)}


@lru_cache(maxsize=100_000)
def _line_tokens(source: Source, number: int) -> list[Token]:
    found = []
    for match in _TOKEN.finditer(source.skeleton, *source.offsets(range(number, number + 1))):
        text = source.text[match.start() : match.end()]
        found.append(Token(f'"{_QUOTES.sub("", text)}"' if match[0][0] == '"' else text, number))
    return found

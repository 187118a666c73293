"""Take out of a field whatever must not be published, and leave a word for what stood there."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from setpoint.errors import UsageError
from setpoint.feedback.privacy import held_secrets, without_secrets
from setpoint.feedback.report.evidence import Evidence
from setpoint.system.log import inert
from setpoint.text.redact import REDACTED

# By content, since a file can be given any name.
_PRIVATE_FILE = re.compile(
    r"""setpoint-private | \bobs-\d+\b.*\bobs-\d+\b
    | "(?:observations|assessments|incidents|sessionId|payload|tool_use_id)"\s*: | "expected"\s*:\s*\{""",
    re.VERBOSE | re.DOTALL,
)
_END = r"""[^\s"'`，。；]*(?<![.,;:!?)])"""
_SHAPES = [
    (word, re.compile(pattern, re.ASCII | re.MULTILINE))
    for word, pattern in (
        ("code", r"(?s:(`{3,}|~{3,}).*?(?:\1|\Z))"),
        ("output", r"(?s:Traceback \(most recent.*)"),
        ("output", r"^\s*(?:at \S+ ?\(|\S+:\d+:|[\w.]*(?:Error|Exception):).*"),
        ("code", r"`[^`\n]+`"),
        ("address", rf"\b[a-zA-Z][\w+.-]*://{_END}|[\w.+-]+@[\w-]+[.:]{_END}|\b\d+(?:\.\d+){{3}}{_END}"),
        ("address", rf"\b(?:[\w-]+\.)+(?:com|org|net|io|dev|cn|co|ai|internal|local|corp|lan)\b{_END}"),
        ("environment", r"""\b[A-Z][A-Z0-9_]+=(?:"[^"\n]*"|'[^'\n]*'|\S*)"""),
        # A folder's name may hold a space, so words that go on with a slash belong to the path.
        ("path", rf"(?:(?<![\w.\]])~?\w*(?<!\w)/(?!iterate\b)(?=\S)|~\w+/|\$\w+/|\b[A-Za-z]:[\\/]|\\\\){_END}"
                 rf"(?:(?: [A-Z][\w-]*)* [\w.()-]+[/\\]{_END})*"),
        ("code", r"^(?: {4}|\t|[+$>] |@@|#include|(?:import|def|func|fn|const|var|SELECT) ).*"),
        ("code", r"^.*(?:[{}]|;$|\s[-+:=!]?=\s|\w=[\w\"'\[]|=>|&&|\|\||</?\w+>).*"),
        ("code", r"[\w.]+!?\((?!s\))[^\n]*\)"),
        ("secret", r"(?<![\w+/-])(?=[\w+/-]*\d[A-Za-z]+\d)[\w+/-]{16,}=*"),
    )
]  # fmt: skip
_OWN_COMMAND = re.compile(r"`(?:setpoint|/iterate|--)[a-z -]*`")
_PLACEHOLDER = re.compile(r"\[(secret|code|output|address|environment|path|quotation|name)\]")
_WORD = re.compile(r"[A-Za-z0-9_]+|[^\W\x00-\x7f]")
# Not a plain word: it has a digit, an underscore, an inner dot or slash, or a capital after a small letter.
_NAME = re.compile(r"(?<![\w./-])(?=[\w./-]*(?:\d|_|\w[./]\w|[a-z][A-Z]))[\w./-]{4,}(?<![./-])", re.ASCII)
_PUBLIC_NAMES = {
    "SKILL.md", "AGENTS.md", "CLAUDE.md", "DESIGN.md", "loop.yml", "sensor.py", "controller.py",
    "actuator.py", "GitHub", "JavaScript", "TypeScript", "macOS", "and/or",
}  # fmt: skip
_WORDS_OF_OUTPUT, _WORDS_OF_TALK = 4, 7


def refuse_private_file(field: str, text: str) -> None:
    if _PRIVATE_FILE.search(text):
        raise UsageError(
            f"{field} holds a private file or a transcript, and those are never published",
            f"say it in your own words: --answer {field}=TEXT",
        )


def without_shapes(text: str) -> str:
    """Without what looks like a secret, code, output, an address, a variable or an absolute path."""
    text = re.sub("[\u200b-\u200f\u2060\ufeff]", "", inert(text))
    text = without_secrets(text, held_secrets()).replace(REDACTED, "[secret]")
    for word, shape in _SHAPES:
        text = shape.sub(partial(_stand_in, word), text)
    return text


def removed(text: str) -> list[str]:
    return sorted(set(_PLACEHOLDER.findall(text)))


class Scrubber:
    """Also knows the evidence, and so finds names and passages of it that look like nothing special."""

    def __init__(self, evidence: Evidence, public: Iterable[str] = ()) -> None:
        seen = {observation for incident in evidence.incidents for observation in incident.observations}
        self._passages: set[tuple[str, ...]] = set()
        for observation in seen:
            length = _WORDS_OF_TALK if observation.role in ("user", "agent") else _WORDS_OF_OUTPUT
            self._passages.update(_passages(_WORD.findall(observation.text.lower()), length))
        self._texts = "\n".join([evidence.source.place, *(observation.text for observation in seen)])
        self._public = {*_PUBLIC_NAMES, *public}

    def scrubbed(self, text: str) -> str:
        return _NAME.sub(self._name, self._without_quotations(without_shapes(text)))

    def _name(self, found: re.Match[str]) -> str:
        is_private = found[0] in self._texts and found[0] not in self._public
        return "[name]" if is_private else found[0]

    def _without_quotations(self, text: str) -> str:
        words = list(_WORD.finditer(text))
        quoted: set[int] = set()
        for length in (_WORDS_OF_OUTPUT, _WORDS_OF_TALK):
            for start, passage in enumerate(_passages([word[0].lower() for word in words], length)):
                if passage in self._passages:
                    quoted.update(range(start, start + length))
        starts = sorted((index for index in quoted if index - 1 not in quoted), reverse=True)
        ends = sorted((index for index in quoted if index + 1 not in quoted), reverse=True)
        for start, end in zip(starts, ends, strict=True):
            text = f"{text[: words[start].start()]}[quotation]{text[words[end].end() :]}"
        return text


def _stand_in(word: str, found: re.Match[str]) -> str:
    return found[0] if _OWN_COMMAND.fullmatch(found[0]) else f"[{word}]"


def _passages(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(length)), strict=False)

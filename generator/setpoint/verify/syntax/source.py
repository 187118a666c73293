"""Just enough reading of source files to tell code from comments and strings, in any common language."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import PurePosixPath

from setpoint.verify.diff import Version, squeezed

_QUOTED = r""" "(?:\\(?s:.)|[^"\\\n])*" """
_APOSTROPHES = r" '(?:\\(?s:.)|[^'\\\n])*' "
_CHARACTER = r" '(?:\\.[^'\n]*|[^'\\\n])' "
_TRIPLE = r''' """(?s:\\.|.)*?""" '''
_SLASHES = r"//.* | /\*(?s:.*?)\*/"
_JS_REGEX = r"""(?: (?<=[(,=:\[!&|?]) | (?<=[(,=:\[!&|?n\s]\s) | (?<==>\ ) )
    /(?![/*>\ ]) (?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+ /"""
# The text of a template literal, up to its end or its next piece of code.
_TEMPLATE = r"(?:\\(?s:.)|\$(?!\{)|[^`\\$])*+(?:`|\$\{)"
_TEMPLATE_REST = re.compile(rf"(?P<string>\}}{_TEMPLATE})")

# For each language: its file endings, its comments and its strings.
_LANGUAGES = {
    "python": (".py .pyi .pyw", r"\#.*", rf"{_TRIPLE} | '''(?s:\\.|.)*?''' | {_QUOTED} | {_APOSTROPHES}"),
    "javascript": (
        ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro",
        _SLASHES,
        rf"{_QUOTED} | (?<!\w){_APOSTROPHES} | `{_TEMPLATE} | {_JS_REGEX}",  # JSX holds words like "don't"
    ),
    "go": (".go", _SLASHES, rf"{_QUOTED} | {_CHARACTER} | `[^`]*`"),
    "rust": (
        ".rs",
        _SLASHES,
        rf""" \bb?r(?P<fence>\#*)"(?s:.*?)"(?P=fence) | "(?:\\(?s:.)|[^"\\])*" | {_CHARACTER}""",
    ),
    "c-like": (
        ".java .kt .kts .scala .swift .cs .c .h .cc .cpp .hpp .php .dart",
        _SLASHES,
        f"{_TRIPLE} | {_QUOTED} | {_APOSTROPHES}",
    ),
    "script": (".rb .rake .sh .bash", r"(?<![$\w{])\#(?!\{).*", f"{_QUOTED} | {_APOSTROPHES}"),
}
_BY_ENDING = {ending: name for name, (endings, _, _) in _LANGUAGES.items() for ending in endings.split()}

DEFINITION = re.compile(
    r"""\s*+(?:(?:export|default|async|pub(?:\(\w+\))?|public|private|protected|static|const|unsafe)\s+)*
    (?: (?:def|class|function|func|fn|fun|impl)\b
      | (?!(?:if|for|while|switch|catch|else|match|return)\b)[\w<>\[\]\ ]+\([^()]*\)[^=;()]*\{\s*$
      | \w+[^=]*=\s*(?:async\s*)?\(.*=>\s*\{\s*$ )""",
    re.VERBOSE,
)


def language_of(path: str) -> str | None:
    return _BY_ENDING.get(PurePosixPath(path).suffix.lower())


class Source:
    """Views of one file that keep every character in its place. In an unknown language all is code."""

    def __init__(self, version: Version) -> None:
        self.text = version.text
        self.language = language_of(version.path)
        self._tokens = list(_lex(self.text, self.language)) if self.language else []

    @cached_property
    def skeleton(self) -> str:
        """The text with comments and the insides of strings blanked out."""
        return self._without("comment", "string")

    @cached_property
    def unquoted(self) -> str:
        """The text with the insides of strings blanked out."""
        return self._without("string")

    @cached_property
    def code(self) -> dict[int, str]:
        """For each line that holds code, that code without comments or white space."""
        lines = zip(self._without("comment").split("\n"), self._bones, strict=True)
        return {n: squeezed(line) for n, (line, bone) in enumerate(lines, 1) if bone.strip(" \t\r\"'`")}

    @cached_property
    def inert(self) -> list[tuple[int, str]]:
        """Each line of each comment and string, with its number."""
        return [
            pair
            for token in self._tokens
            for pair in enumerate(token[0].split("\n"), self.line_at(token.start()))
        ]

    def skeleton_line(self, number: int) -> str:
        """A line of the skeleton."""
        return self._bones[number - 1] if 0 < number <= len(self._bones) else ""

    def indent(self, number: int) -> int:
        return len(self.skeleton_line(number)) - len(self.skeleton_line(number).lstrip())

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def statement(self, number: int) -> range:
        """A line and those that continue it, up to where its brackets close."""
        depth = 0
        for last in range(number, len(self._bones) + 1):
            depth += sum(map(self.skeleton_line(last).count, "([")) - sum(
                map(self.skeleton_line(last).count, ")]")
            )
            if depth <= 0:
                return range(number, last + 1)
        return range(number, number + 1)

    def statement_around(self, number: int) -> range:
        """The whole statement of which a line is a part."""
        lines = range(1, 1)
        while lines.stop <= number:
            lines = self.statement(lines.stop)
        return lines

    def decorated(self, number: int) -> int:
        """The first line of code from here on that is no decorator or attribute."""
        while number < len(self._bones):
            if number in self.code and not self.code[number].startswith(("@", "#[")):
                break
            number = self.statement(number).stop
        return number

    def block(self, number: int) -> range:
        """A statement and what is indented under it."""
        last = self.statement(number)[-1]
        for each in range(last + 1, len(self._bones) + 1):
            if each in self.code:
                if self.indent(each) <= self.indent(number):
                    break
                last = each
        return range(number, last + 1)

    def definition_around(self, number: int) -> int | None:
        """The first line of the innermost function or class that holds a line."""
        starts = (each for each in range(number, 0, -1) if DEFINITION.match(self.skeleton_line(each)))
        return next((start for start in starts if number in self.block(start)), None)

    @cached_property
    def _bones(self) -> list[str]:
        return self.skeleton.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def _without(self, *kinds: str) -> str:
        parts, at = [], 0
        for token in self._tokens:
            if token.lastgroup in kinds:
                blank = re.sub(r".", " ", token[0])
                parts += [self.text[at : token.start()], f'"{blank[1:-1]}"' if token["string"] else blank]
                at = token.end()
        return "".join(parts) + self.text[at:]


@lru_cache(maxsize=256)
def source_of(version: Version) -> Source:
    """Several guards read each file; it is lexed once."""
    return Source(version)


def _lex(text: str, language: str) -> Iterator[re.Match[str]]:
    """Each comment and string. Braces are followed only to find where a template literal goes on."""
    _, comments, strings = _LANGUAGES[language]
    lexer = re.compile(f"(?P<comment>{comments}) | (?P<string>{strings}) | [{{}}]", re.VERBOSE)
    at, opened = 0, list[str]()
    while token := lexer.search(text, at):
        if token[0] == "}" and opened and opened.pop() != "{":
            token = _TEMPLATE_REST.match(text, token.start()) or token
        if token[0] == "{" or (token.lastgroup == "string" and token[0].endswith("${")):
            opened.append(token[0])
        if token.lastgroup:
            yield token
        at = token.end()

"""A run of tokens that a commit removed again and again, such as `var`, `== None` or `# type: ignore`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from setpoint.design.from_commit.commit import Commit, code_lines
from setpoint.design.from_commit.evidence import Evidence, Line, Tally
from setpoint.design.from_commit.imports import import_lines, literal
from setpoint.design.from_commit.names import definitions, variables
from setpoint.design.from_commit.vocabulary import COMMONPLACE, KEYWORDS, Message
from setpoint.design.from_commit.widening import Term
from setpoint.verify.diff import Version

Phrase = tuple[str, ...]

_CODE_TOKEN = re.compile(r"""[\w$]+|["'`]\s*["'`]|[=!<>&|?:]+|\S""")
_TEXT_TOKEN = re.compile(r"\w+(?:-\w+)*|//|\S")
_OPERATORS = (("=>",), ("==",), ("!=",), ("!!",), ('""', "%"))
_LONGEST = 4
_WEIGHED = 40
_SHARED_PARAMETER = 3  # declarations. A fixture is a parameter of many functions


def best_phrase(commit: Commit, message: Message, in_code: bool) -> tuple[Term, Evidence] | None:
    """In the code alone, or else in comments and strings too."""
    lines_of: Callable[[Version], list[str]] = code_lines if in_code else lambda version: version.lines
    gone = Tally(commit, partial(_phrases, lines_of, _CODE_TOKEN if in_code else _TEXT_TOKEN)).gone
    phrases = [phrase for phrase in gone if _means_something(phrase, gone[phrase], message, in_code)]
    phrases.sort(key=lambda phrase: (-len(set(gone[phrase])), len(phrase), phrase))
    found = []
    for phrase in phrases[:_WEIGHED]:
        lines, pattern = frozenset(gone[phrase]), re.compile(_pattern(phrase))
        files = {edit.file for edit, _ in lines}
        left = sum(bool(pattern.search(line)) for file in files for line in lines_of(file.new))
        telling = [
            word for word in _words(phrase) if word not in KEYWORDS and word.lower() not in COMMONPLACE
        ]
        is_named = bool(telling) and all(map(message.names, telling))
        is_repeated = len(lines) > 1 and (in_code or message.speaks_of_replacing)
        evidence = Evidence(lines, left, is_named and (in_code or is_repeated), bool(telling) and is_repeated)
        if evidence.convinces(commit):
            edit, number = min(lines, key=lambda line: (line[0].file.path, line[1]))
            sample = pattern.search(lines_of(edit.file.old)[number - 1])
            term = Term(pattern.pattern, sample[0] if sample else " ".join(phrase))
            # Of two that fit as well, the one with more words is narrower. More punctuation is only chance.
            found.append(((evidence.weight, len(_words(phrase)), -len(phrase)), term, evidence))
    return max(found, key=lambda each: each[0])[1:] if found else None


def _phrases(
    lines_of: Callable[[Version], list[str]],
    token: re.Pattern[str],
    version: Version,
    numbers: tuple[int, ...],
) -> Iterator[tuple[Phrase, int]]:
    imported = import_lines(version)
    lines = lines_of(version) if numbers else []
    for number in set(numbers) - imported:
        tokens = [re.sub(r"""^["'`]\s*["'`]$""", '""', each) for each in token.findall(lines[number - 1])]
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST, len(tokens)) + 1):
                yield tuple(tokens[start:end]), number


def _means_something(phrase: Phrase, lines: list[Line], message: Message, in_code: bool) -> bool:
    """It is not a number, which may be a version or a key, nor a name that means nothing in another file."""
    if not (names := _words(phrase)):
        return phrase in _OPERATORS
    if any(re.search(r"^\d|\d.*\d.*\d", name) for name in names):
        return False
    if not in_code:
        return True
    files = {edit.file for edit, _ in lines}
    for name in set(names) - KEYWORDS - {"var"}:
        declared = sum(variables(file.old).count(name) for file in files)
        if declared and not (declared >= _SHARED_PARAMETER and message.names(name)):
            return False
        if any(name in definitions(file.old) for file in files):
            return False
    return True


def _words(phrase: Phrase) -> list[str]:
    return [token for token in phrase if re.match(r"\w", token)]


def _pattern(phrase: Phrase) -> str:
    def spelt(token: str) -> str:
        return r"""(?:"[^"]*"|'[^']*')""" if token == '""' else literal(token)

    def edge(token: str, otherwise: str) -> str:
        return r"\b" if _words((token,)) else otherwise if re.fullmatch(r"[=!<>&|?:]+", token) else ""

    rest = ((r"\s+" if len(_words(pair)) == 2 else r"\s*") + spelt(pair[1]) for pair in pairwise(phrase))
    return edge(phrase[0], "(?<![=!<>])") + spelt(phrase[0]) + "".join(rest) + edge(phrase[-1], "(?![=>])")

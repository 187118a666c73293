"""A run of tokens that a commit removed again and again, such as `var`, `== None` or `# type: ignore`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from setpoint.design.from_commit.commit import Commit, code_lines
from setpoint.design.from_commit.evidence import Evidence, Line, Tally
from setpoint.design.from_commit.imports import import_lines, literal
from setpoint.design.from_commit.names import definitions, variables
from setpoint.design.from_commit.terms import Term
from setpoint.design.from_commit.vocabulary import COMMONPLACE, KEYWORDS
from setpoint.verify.diff import Version

Phrase = tuple[str, ...]

_CODE_TOKEN = re.compile(r"""[\w$]+|["'`]\s*["'`]|[=!<>&|?:]+|\S""")
_TEXT_TOKEN = re.compile(r"\w+(?:-\w+)*|//|\S")
_OPERATORS = (("=>",), ("==",), ("!=",), ("!!",), ('""', "%"))
_DIRECTIVE = re.compile(
    r"(#|//|/ \*) (type :|[a-z]+ : [a-z-]+|[@+] [\w-]+|no(qa|lint|sec)|[a-z]+-(disable|ignore)\S*)"
)
_LONGEST = 4
_WEIGHED = 40
_SHARED_PARAMETER = 3  # declarations. A fixture is a parameter of many functions


def phrases(commit: Commit, in_code: bool) -> list[tuple[Term, Evidence]]:
    """Those that may be the point of the commit, best first. In the code alone, or in all of the text."""
    lines_of: Callable[[Version], list[str]] = code_lines if in_code else lambda version: version.lines
    gone = Tally(commit, partial(_runs, lines_of, _CODE_TOKEN if in_code else _TEXT_TOKEN)).gone
    whole = [phrase for phrase in gone if _is_whole(phrase) and _is_shared(phrase, gone[phrase], commit)]
    whole.sort(key=lambda phrase: (-len(set(gone[phrase])), len(phrase), phrase))
    found = []
    for phrase in whole[:_WEIGHED]:
        pattern = re.compile(_pattern(phrase))
        lines = frozenset(
            line for line in gone[phrase] if pattern.search(lines_of(line[0].file.old)[line[1] - 1])
        )
        telling = [
            word for word in _words(phrase) if word not in KEYWORDS and word.lower() not in COMMONPLACE
        ]
        is_named = len(lines) > 1 and bool(telling) and all(map(commit.message.names, telling))
        is_directive = bool(_DIRECTIVE.fullmatch(" ".join(phrase)))
        if not lines or not (in_code or is_named or is_directive or commit.message.speaks_of_replacing):
            continue
        files = {edit.file for edit, _ in lines}
        left = sum(bool(pattern.search(line)) for file in files for line in lines_of(file.new))
        is_repeated = in_code and bool(telling) and len(lines) > 1 and not left
        evidence = Evidence(lines, left, is_named, is_directive or is_repeated)
        edit, number = min(lines, key=lambda line: (line[0].file.path, line[1]))
        sample = pattern.search(lines_of(edit.file.old)[number - 1])
        term = Term(pattern.pattern, [" ".join(sample[0].split()) if sample else " ".join(phrase)])
        # Of two that fit as well, a keyword narrows one down. Any other neighbour is only chance.
        narrowness = len(phrase) if is_directive else sum(word in KEYWORDS for word in phrase) * in_code
        found.append(((evidence.weight, narrowness, -len(phrase)), term, evidence))
    return [each[1:] for each in sorted(found, key=lambda each: each[0], reverse=True)]


def _runs(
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


def _is_whole(phrase: Phrase) -> bool:
    """It is no fragment of punctuation, and holds no number, which may be a version or a key."""
    if not (names := _words(phrase)):
        return phrase in _OPERATORS
    if _DIRECTIVE.fullmatch(" ".join(phrase)):
        return True
    text = "".join(phrase)
    is_cut = re.search(r"^[])},;.(]|[,;.(+]$", text) or text.count(")") > text.count("(")
    return not is_cut and not any(re.search(r"^v?\d|\d.*\d.*\d", name) for name in names)


def _is_shared(phrase: Phrase, lines: list[Line], commit: Commit) -> bool:
    """It holds no name that the changed files declare, and that would mean something else in another."""
    files = {edit.file for edit, _ in lines if commit.is_code and not _DIRECTIVE.fullmatch(" ".join(phrase))}
    for name in set(_words(phrase)) - KEYWORDS - {"var"}:
        declared = sum(variables(file.old)[name] for file in files)
        if declared and not (declared >= _SHARED_PARAMETER and commit.message.names(name)):
            return False
        if any(name in definitions(file.old) for file in files):
            return False
    return True


def _words(phrase: Phrase) -> list[str]:
    return [token for token in phrase if re.match(r"\w", token)]


def _pattern(phrase: Phrase) -> str:
    if phrase[:3] == ("#", "type", ":") and phrase[3:] != ("ignore",):
        return r"#\s*type:(?!\s*ignore)"  # whichever type it gives

    def spelt(token: str) -> str:
        return r"""(?:"[^"]*"|'[^']*')""" if token == '""' else literal(token)

    def edge(token: str, otherwise: str) -> str:
        return r"\b" if _words((token,)) else otherwise if re.fullmatch(r"[=!<>&|?:]+", token) else ""

    rest = ((r"\s+" if len(_words(pair)) == 2 else r"\s*") + spelt(pair[1]) for pair in pairwise(phrase))
    return edge(phrase[0], "(?<![=!<>])") + spelt(phrase[0]) + "".join(rest) + edge(phrase[-1], "(?![=>])")

"""The globs of linters' configs: which files one matches, and whether one lies within another."""

import re
from collections.abc import Iterator, Set
from functools import lru_cache

_TOKEN = re.compile(r"\*\*/|\*\*|[?*+@]\([^()]*\)|[*?]|\[[^\]]+\]|.", re.DOTALL)
_BRACES = re.compile(r"\{([^{}]*)\}")
_MOST_ALTERNATIVES = 1000
# In a sample, these stand for any text, any text without a slash, and any one character.
_DEEP, _NAME, _ONE = "\0\1\2"


def is_literal(glob: str) -> bool:
    return not re.search(r"[*?\[{(!\\]", glob)


def matching(glob: str, paths: Set[str], *, crosses: bool) -> set[str]:
    """`crosses` says that `*` matches slashes too, as in ruff."""
    if is_literal(glob):
        return {glob} if glob in paths else set()
    return set(filter(_regex(glob, crosses).fullmatch, paths))


def includes(wide: str, narrow: str, *, crosses: bool) -> bool:
    """Whether `wide` matches every path that `narrow` could, today's or not. In doubt it does not."""
    if wide == narrow:
        return True
    if re.search(r"[(\\\0-\2]|\.\.", narrow) or re.search(r"!\(|\\", wide) or "!" in (wide[:1], narrow[:1]):
        return False
    plain = _alternatives(narrow)
    samples = (sample for each in plain for sample in _samples(each, crosses))
    is_small = len(plain) < _MOST_ALTERNATIVES and narrow.count("**") < 8
    return is_small and all(map(_regex(wide, crosses).fullmatch, samples))


def _alternatives(glob: str) -> list[str]:
    done, waiting = list[str](), [glob]
    while waiting and len(done) < _MOST_ALTERNATIVES:
        if group := _BRACES.search(text := waiting.pop()):
            waiting += [text[: group.start()] + each + text[group.end() :] for each in group[1].split(",")]
        else:
            done.append(text)
    return done


def _samples(glob: str, crosses: bool) -> Iterator[str]:
    before, folders, after = glob.partition("**/")
    if folders:
        for middle in ("", f"{_DEEP}/"):
            yield from _samples(before + middle + after, crosses)
    else:
        text = re.sub(r"\?|\[[^\]]+\]", _DEEP if crosses else _ONE, glob)
        yield text.replace("**", _DEEP).replace("*", _DEEP if crosses else _NAME)


@lru_cache(maxsize=1024)
def _regex(glob: str, crosses: bool) -> re.Pattern[str]:
    def translated(token: str) -> str:
        if token.endswith(")") and len(token) > 1:  # such as `?(c|m)`
            return f"(?:{'|'.join(map(re.escape, token[2:-1].split('|')))}){token[0].strip('@')}"
        if token.endswith("]") and len(token) > 1:
            members = re.sub(r"([\\\[&~|])", r"\\\1", token[1:-1])
            return f"[^{_DEEP}-{_ONE}{members[1:]}]" if members[0] in "!^" else f"[{members}]"
        return wildcards.get(token) or re.escape(token)

    wildcards = {
        "**/": "(?:.*/)?",
        "**": ".*",
        "*": ".*" if crosses else f"[^/{_DEEP}]*",
        "?": f"[^/{_DEEP}{_NAME}]",
    }
    either = ("".join(map(translated, _TOKEN.findall(each))) for each in _alternatives(glob))
    try:
        return re.compile("|".join(either), re.DOTALL)
    except re.error:  # a range that runs backwards, which the tool itself refuses
        return re.compile("(?!)")

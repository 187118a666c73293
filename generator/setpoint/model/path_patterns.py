"""Gitignore-style path patterns."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pathspec import GitIgnoreSpec


def matches(patterns: Iterable[str], path: str) -> bool:
    """Whether a path, relative to the repository's root, is covered. `.` covers everything."""
    return _matches(tuple(patterns), path)


def covered(patterns: Iterable[str], paths: Iterable[str]) -> set[str]:
    """`matches` for many paths at once."""
    patterns = tuple(patterns)
    spec, found = _spec(patterns), filter(_any_of(patterns).search, paths)
    return set(found if all(each.include for each in spec.patterns) else filter(spec.match_file, found))


def literal(path: str) -> str:
    """The pattern for exactly this file or folder, whatever characters its name holds."""
    return "/" + re.sub(r"([\\*?\[\]]| $)", r"\\\1", path)


def holds(folder: str, path: str) -> bool:
    return folder in (".", path) or path.startswith(folder + "/")


def is_valid(pattern: str) -> bool:
    try:
        _spec((pattern,))
    except (ValueError, re.error):
        return False
    return True


@lru_cache(maxsize=1 << 16)
def _matches(patterns: tuple[str, ...], path: str) -> bool:
    return bool(patterns) and _spec(patterns).match_file(path)


@lru_cache(maxsize=256)
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(map(_as_gitignore, patterns))


@lru_cache(maxsize=256)
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """One expression rules out most paths several times faster than trying each pattern on each."""
    sources = [each.regex.pattern for each in _spec(patterns).patterns if each.include and each.regex]
    return re.compile("|".join(re.sub(r"\(\?P<\w+>", "(?:", source) for source in sources) or "(?!)")


def _as_gitignore(pattern: str) -> str:
    # To git, `./src` matches nothing. People mean the `src` at the root.
    sign, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    if body in (".", "./", "/"):
        return sign + "**"
    return sign + body.removeprefix(".") if body.startswith("./") else pattern

"""Who owns a path, by GitHub's rules for CODEOWNERS."""

import re
from collections.abc import Iterable
from pathlib import Path

from setpoint.config.typed_yaml import decode_text
from setpoint.model.path_patterns import is_valid, matches

# GitHub reads only the first that exists.
PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")


def owners(root: Path, paths: Iterable[str]) -> list[str]:
    """The owners of these paths as written (`@user`, `@org/team` or an address), each once.

    The last rule that matches a path decides; a rule that names nobody leaves it unowned.
    """
    file = next((root / place for place in PLACES if (root / place).is_file()), None)
    rules = _rules(decode_text(file.read_bytes()))[::-1] if file else []
    found = (next((names for pattern, names in rules if _covers(pattern, path)), []) for path in paths)
    return list(dict.fromkeys(name for names in found for name in names))


def _rules(content: str) -> list[tuple[str, list[str]]]:
    lines = (re.findall(r"(?:\\.|\S)+", re.sub(r"(^|\s)#.*", "", line)) for line in content.splitlines())
    # Unlike gitignore, there is no negation, and brackets are plain characters.
    rules = [(re.sub(r"(?<!\\)([\[\]])", r"\\\1", words[0]), words[1:]) for words in lines if words]
    return [
        (pattern, names)
        for pattern, names in rules
        if not pattern.startswith("!") and is_valid(pattern) and all("@" in name for name in names)
    ]


def _covers(pattern: str, path: str) -> bool:
    if not matches((pattern,), path):
        return False
    # `docs/*` owns the files in docs, but not those of its folders.
    folder = path.rpartition("/")[0]
    return not (pattern.endswith("/*") and folder and matches((pattern,), folder))

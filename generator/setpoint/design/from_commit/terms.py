"""The parts of a regular expression for names, spelt so that a person can read and correct it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from setpoint.design.from_commit.codebase import Codebase
from setpoint.design.from_commit.imports import literal, one_of
from setpoint.design.from_commit.names import Removal, Use
from setpoint.design.from_commit.vocabulary import COMMONPLACE, words

_DEFINERS = ("def", "func", "function", "fn", "fun")


class Term(NamedTuple):
    pattern: str
    titles: Sequence[str] = ()
    """What it matches, as a person would write it. Empty for what only goes with another term."""
    is_import: bool = False


def these_members(owner: str, members: Sequence[str]) -> str:
    """Each member comes with its sign, as `.join` or `::new`."""
    return _before_member(owner, members[0]) + one_of([each.lstrip(".:->") for each in members]) + r"\b"


def any_member(owner: str, sample: str, but: Collection[str] = ()) -> str:
    return _before_member(owner, sample) + none_of([each.lstrip(".:->") for each in but]) + r"\w+"


def none_of(names: Collection[str]) -> str:
    return rf"(?!{one_of(list(names))}\b)" if names else ""


def unowned(uses: Sequence[Use], removal: Removal, codebase: Codebase) -> Iterator[Term]:
    """Names that are spelt alike share a term. The definition of a function is no use of it."""
    alike = defaultdict(list)
    for use in dict.fromkeys(uses):
        sign, end = use.name.removesuffix(use.bare), ending([use], removal)
        alike[literal(sign) or (r"\b" if end == "!" else edge(use.name)), end].append(use)
    for (start, end), group in alike.items():
        names = [use.bare for use in group]
        definers = [word for word in _DEFINERS if any(codebase.holding(f"{word} {name}(") for name in names)]
        unless = "".join(f"(?<!{word} )" for word in definers) * (start != r"\.")
        yield Term(f"{unless}{start}{one_of(names)}{end}", [use.name + "!" * (end == "!") for use in group])


def edge(text: str) -> str:
    """What may not come before it. A short, plain name is somebody's attribute too."""
    root = re.split(r"[^\w$]", text)[0]
    return "" if not root else r"\b" if len(words(root)) > 1 or root[0].isupper() else r"(?<![\w.$])"


def ending(uses: Sequence[Use], removal: Removal) -> str:
    calls = set[str]().union(*(removal.calls.get(use, {""}) for use in uses))
    if calls == {"!"}:
        return "!"
    # An imported name is also matched where it is imported.
    is_imported = removal.module and not any(use.bare.lower() in COMMONPLACE for use in uses)
    return r"\(" if calls == {"("} and not is_imported else r"\b"


def _before_member(owner: str, member: str) -> str:
    return edge(owner) + literal(owner + re.sub(r"[\w$]+", "", member))

"""The regular expression for what a commit removed: names if it gave up any, else a phrase."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from setpoint.design.from_commit.codebase import Codebase, Place
from setpoint.design.from_commit.commit import Commit
from setpoint.design.from_commit.evidence import Evidence, Line
from setpoint.design.from_commit.names import removals
from setpoint.design.from_commit.phrases import phrases
from setpoint.design.from_commit.terms import Term
from setpoint.design.from_commit.vocabulary import is_everyday
from setpoint.design.from_commit.widening import terms_for
from setpoint.model.survey import language_of

Kind = Literal["names", "code", "text"]
"""`code` is a phrase outside comments and strings, and `text` one anywhere."""

_HASHES = (r"^[^#]*", r"""^(?:[^#"']|"[^"]*"|'[^']*')*?""")
_SLASHES = (r"^(?!\s*(?://|/?\*[\s*])).*", r"""^(?!\s*\*\s)(?:[^/"']|/(?![/*])|"[^"]*"|'[^']*')*?""")
_CODE_BEFORE = {
    "python": _HASHES,
    "ruby": _HASHES,
    "rust": (_SLASHES[0], r"""^(?:[^/"]|/(?![/*])|"[^"]*")*?"""),  # an apostrophe starts a lifetime
}
"""The start of a line, up to a point outside its comments; and up to one outside its strings too."""
_MISS = 5  # a use that is missed is as bad as this many mentions that are counted


@dataclass(frozen=True)
class Pattern:
    terms: Sequence[Term]
    lines: frozenset[Line]
    """Where the commit removed it."""
    kind: Kind

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(title for term in self.terms for title in term.titles))

    @property
    def expression(self) -> str:
        return "|".join(dict.fromkeys(term.pattern for term in self.terms))

    def remaining(self, codebase: Codebase) -> set[Place]:
        return (
            set(codebase.places(self.expression))
            if self.kind == "text"
            else codebase.places_in_code(self.expression)
        )

    def for_sensor(self, codebase: Codebase) -> str:
        """It passes over comments and strings only if they mention it, since that is harder to read."""
        plain, path = self.expression, next(iter(self.lines))[0].file.path
        if self.kind == "text":
            return plain
        lines, wanted = codebase.places(plain), codebase.places_in_code(plain)
        imports = [term.pattern for term in self.terms if term.is_import]
        uses = [term.pattern for term in self.terms if not term.is_import]
        either = f"(?:{'|'.join(uses)})" if uses[1:] else "".join(uses)
        starts = _CODE_BEFORE.get(language_of(path) or "", _SLASHES) if uses else ()

        def mistakes(expression: str) -> int:
            found = {place for place, line in lines.items() if re.search(expression, line)}
            return len(found - wanted) + _MISS * len(wanted - found)

        return min([plain, *("|".join([*imports, start + either]) for start in starts)], key=mistakes)


class _Candidate(NamedTuple):
    evidence: Evidence
    kind: Kind
    terms: Callable[[], list[Term]]
    may_join: bool
    """Whether it can be a second part of a migration."""

    @property
    def weight(self) -> float:
        """A name says more than a phrase on the same lines."""
        return self.evidence.weight / {"names": 1, "code": 2.1, "text": 2.2}[self.kind]

    def pattern(self) -> Pattern:
        return Pattern(self.terms(), self.evidence.lines, self.kind)


def find_pattern(commit: Commit, codebase: Codebase) -> Pattern | None:
    """What the commit is about, with whatever else it gave up as thoroughly."""
    candidates = sorted(_candidates(commit, codebase), key=lambda each: -each.weight)
    leads = [each for each in candidates if each.evidence.convinces(commit)]
    if not leads:
        return None
    # If it finished one thing and began another, the second is what a loop can do.
    best, *others = leads
    rivals = (
        each
        for each in others
        if 2 * len(each.evidence.lines - best.evidence.lines) >= len(best.evidence.lines)
    )
    lead = next((each for each in (best, *rivals) if each.pattern().remaining(codebase)), best)
    pattern = lead.pattern()
    size, remaining = len(pattern.lines), len(pattern.remaining(codebase))
    for each in candidates:
        evidence, own = each.evidence, each.evidence.lines - pattern.lines
        if (
            lead.kind == "text"
            or each.kind == "text"
            or not evidence.is_thorough
            or 2 * len(own) < len(evidence.lines)
        ):
            continue
        if evidence.is_named or (
            each.may_join and len(own) >= max(2 if each.kind == "names" else 5, size / 5)
        ):
            more = each.pattern()
            # If far more of it is left than of the lead, it is in everyday use and went only by chance.
            if evidence.is_named or len(more.remaining(codebase)) / len(own) <= 3 * remaining / size:
                pattern = Pattern([*pattern.terms, *more.terms], pattern.lines | own, pattern.kind)
    return pattern


def _candidates(commit: Commit, codebase: Codebase) -> Iterator[_Candidate]:
    if commit.is_code:
        for removal in removals(commit):
            evidence = removal.evidence(commit.message)
            terms = partial(terms_for, removal, commit.message, codebase)
            yield _Candidate(
                evidence, "names", terms, evidence.is_distinctive and not is_everyday(removal.module)
            )
        for term, evidence in phrases(commit, in_code=True):
            is_words = bool(re.fullmatch(r"\w+( \w+)+", term.titles[0]))  # such as `yield from`
            yield _Candidate(evidence, "code", [term].copy, evidence.is_distinctive and is_words)
    for term, evidence in phrases(commit, in_code=False):
        yield _Candidate(evidence, "text", [term].copy, False)

"""The regular expression for what a commit removed: names if it gave up any, else a phrase."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from setpoint.design.from_commit.codebase import Codebase
from setpoint.design.from_commit.commit import Commit
from setpoint.design.from_commit.evidence import Evidence, Line
from setpoint.design.from_commit.names import Removal, removals
from setpoint.design.from_commit.phrases import best_phrase
from setpoint.design.from_commit.vocabulary import Message, is_everyday
from setpoint.design.from_commit.widening import Term, Widening
from setpoint.model.survey import language_of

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
    kind: Literal["names", "code", "text"]

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(title for term in self.terms for title in term.titles))

    @property
    def expression(self) -> str:
        return "|".join(dict.fromkeys(term.pattern for term in self.terms))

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


def find_pattern(commit: Commit, codebase: Codebase) -> Pattern | None:
    if commit.is_code:
        weighed = [(removal, removal.evidence(commit.message)) for removal in removals(commit)]
        weighed.sort(key=lambda pair: -pair[1].weight)
        lead = next((pair for pair in weighed if pair[1].convinces(commit)), None)
        phrase = best_phrase(commit, in_code=True)
        if lead and not (phrase and phrase[1].weight > 2 * lead[1].weight):
            return _with_related(lead, weighed, commit.message, codebase)
        if phrase:
            return Pattern([phrase[0]], phrase[1].lines, "code")
    phrase = best_phrase(commit, in_code=False)
    return Pattern([phrase[0]], phrase[1].lines, "text") if phrase else None


def _with_related(
    lead: tuple[Removal, Evidence],
    weighed: list[tuple[Removal, Evidence]],
    message: Message,
    codebase: Codebase,
) -> Pattern:
    """With whatever else the commit gave up as thoroughly, on lines of its own."""
    terms, lines = Widening(lead[0], message, codebase).terms(), lead[1].lines
    remaining = len(codebase.places(Pattern(terms, lines, "names").expression))
    for removal, evidence in weighed:
        own = evidence.lines - lines
        is_sizeable = len(own) >= max(2, len(lead[1].lines) / 5) and not is_everyday(removal.module)
        if own and evidence.is_thorough and (evidence.is_named or (is_sizeable and evidence.is_distinctive)):
            more = Pattern(Widening(removal, message, codebase).terms(), own, "names")
            # If far more of it is left than of the lead, it is in everyday use and went only by chance.
            is_in_step = len(codebase.places(more.expression)) / len(own) <= 3 * remaining / len(
                lead[1].lines
            )
            if evidence.is_named or is_in_step:
                terms, lines = [*terms, *more.terms], lines | own
    return Pattern(terms, lines, "names")

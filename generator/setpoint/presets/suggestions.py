"""Which presets suit a repository, and in what order."""

import posixpath
import re
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from setpoint.model.design import Number
from setpoint.model.path_patterns import matches
from setpoint.model.survey import SUFFIXES, Survey, language_of
from setpoint.model.value import Value
from setpoint.presets.catalogue import Listing, listings
from setpoint.presets.evidence import Search, derive, history, lint_rules
from setpoint.system.git import Repo

_REVIEWABLE_PULLS = 40  # two months of weekdays
_COSMETIC = 2
_UNCOUNTED = 0.6  # it may turn out to have no findings
_MINOR_LANGUAGE = 0.05


class Suggestion(Value, frozen=True):
    name: str
    title: str
    goal: str
    value: int
    """What a fix is worth, from 1 to 5."""
    batch: int
    count: int | None = None
    """The findings outside tests and generated code; None if they were not counted."""
    estimated: bool = False
    """Whether a text search gave the count, and not the sensor."""
    evidence: str = ""
    """What shows that this repository wants it, if anything does."""


def propose(repo: Repo, survey: Survey) -> list[Suggestion]:
    """The presets worth a look, best first. Runs git, and none of the repository's tools."""
    return ranked(candidates(repo, survey))


def candidates(repo: Repo, survey: Survey) -> list[Suggestion]:
    """Every preset that the repository calls for, or has the language for, and has no loop for yet."""
    search = Search(repo, survey)
    fitting = [each for each in listings() if _applies(each, survey)]
    now = _estimates(search, [each for each in fitting if each.estimate])
    trends, rules = _trends(search, fitting, now), lint_rules.settings(search)
    served = {rule for each in fitting for rule in each.preset.rules}  # those have a skill of their own
    found = [
        _suggestion(msgspec.convert(each.preset, Listing), each.count, each.evidence)
        for each in derive(search)
        if re.split("[/:]", each.subject)[-1] not in served
    ]
    for each in fitting:
        own = [rule for rule in rules if posixpath.basename(rule.rule) in each.preset.rules]
        evidence = trends.get(each.name) or _wanted_by(own)
        proposal = _suggestion(each, sum(now[each.name].values()) if each.name in now else None, evidence)
        is_declined = bool(own) and all(rule.level == "off" for rule in own) and not evidence
        found.append(
            replace(proposal, value=1, evidence="") if is_declined or _is_minor(each, survey) else proposal
        )
    return list({each.name: each for each in found if each.name not in survey.loops}.values())


def ranked(proposals: Iterable[Suggestion]) -> list[Suggestion]:
    """Those with evidence first. Without those that have no findings, or a flood of cosmetic ones."""
    return sorted(filter(_score, proposals), key=lambda each: (not each.evidence, -_score(each), each.name))


def _suggestion(listing: Listing, count: int | None, evidence: str) -> Suggestion:
    about, goal, batch = listing.preset, listing.set_point.goal, listing.controller.batch
    return Suggestion(listing.name, about.title, goal, about.value, batch, count, count is not None, evidence)


def _score(proposal: Suggestion) -> Number:
    """Value, lessened when there is too little to need a loop or too much for reviewers to get through."""
    if proposal.count is None:
        return proposal.value * (_UNCOUNTED if proposal.evidence else 0.01)
    pulls = proposal.count / proposal.batch
    if not pulls or (pulls > _REVIEWABLE_PULLS and proposal.value <= _COSMETIC):
        return 0
    return proposal.value * min(0.5 + pulls / 4, 1, _REVIEWABLE_PULLS / pulls)


def _applies(listing: Listing, survey: Survey) -> bool:
    about = listing.preset
    has_files = any(
        each.sources and (each.tests or about.counts == "code") for each in about.languages_in(survey)
    )
    if about.counts == "coverage" and survey.defaults_for(*about.languages).coverage is None:
        return False
    return has_files and set(about.needs) <= set(survey.tools)


def _is_minor(listing: Listing, survey: Survey) -> bool:
    """Such as a preset for Python, in an Android app with a few release scripts."""
    own = sum(each.files for each in listing.preset.languages_in(survey))
    return own < _MINOR_LANGUAGE * sum(each.files for each in survey.languages)


def _wanted_by(rules: list[lint_rules.Setting]) -> str:
    for each in rules:
        if (each.level == "warn" and not each.has_options) or (each.level == "off" and each.is_admitted):
            how = "set to warn" if each.level == "warn" else "off only for now"
            return f"{each.place} has {each.rule} {how}"
    return ""


def _trends(search: Search, fitting: list[Listing], now: dict[str, dict[str, int]]) -> dict[str, str]:
    """For each preset whose count the history is driving down, a phrase that says so."""
    present = [each for each in fitting if now.get(each.name)]
    if not present or not (commit := history.year_ago(search)):
        return {}
    files = set(search.files)
    return {
        name: f"it fell from about {sum(before.values()):,} {history.since(search, commit)}"
        for name, before in _estimates(search, present, commit).items()
        if history.is_driven_down(before, now[name], files)
    }


def _estimates(search: Search, fitting: list[Listing], commit: str = "") -> dict[str, dict[str, int]]:
    """By preset and file."""
    if (lines := search.lines((each.estimate for each in fitting), commit)) is None:
        return {}
    counts: dict[str, dict[str, int]] = {each.name: {} for each in fitting}
    patterns = [(each.name, each.preset, re.compile(each.estimate)) for each in fitting]
    for path, found in lines.items():
        for name, about, pattern in patterns:
            if about.counts == search.part(path) and language_of(path) in (about.languages or SUFFIXES):
                hits = sum(1 for line in found if pattern.search(line))
                if hits and not matches(about.leave_out, path):
                    counts[name][path] = hits
    return counts

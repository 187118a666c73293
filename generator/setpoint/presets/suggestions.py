"""Which presets suit a repository, and in what order."""

import os
import re
from collections import Counter
from collections.abc import Iterable

from setpoint.model.design import Number
from setpoint.model.path_patterns import matches
from setpoint.model.survey import SUFFIXES, Survey
from setpoint.model.value import Value
from setpoint.presets.catalogue import Listing, listings
from setpoint.system.git import Repo

_REVIEWABLE_PULLS = 40  # two months of weekdays
_COSMETIC = 2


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


def propose(repo: Repo, survey: Survey) -> list[Suggestion]:
    """The presets worth a look, best first. Runs one `git grep`, and none of the repository's tools."""
    return ranked(candidates(repo, survey))


def candidates(repo: Repo, survey: Survey) -> list[Suggestion]:
    """Every preset for the repository's languages that is not yet one of its loops."""
    fitting = [each for each in listings() if _applies(each, survey)]
    counts = _estimates(repo, survey, [each for each in fitting if each.estimate])
    return [
        Suggestion(
            each.name, each.preset.title, each.set_point.goal, each.preset.value, each.controller.batch,
            counts.get(each.name), each.name in counts,
        )
        for each in fitting
    ]  # fmt: skip


def ranked(proposals: Iterable[Suggestion]) -> list[Suggestion]:
    """Best first, without those that have no findings and without floods of cosmetic ones."""
    return sorted(filter(_score, proposals), key=lambda each: (-_score(each), each.name))


def _score(proposal: Suggestion) -> Number:
    """Value, lessened when there is too little to need a loop or too much for reviewers to get through."""
    if proposal.count is None:
        return proposal.value / 100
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
    return has_files and set(about.needs) <= set(survey.tools) and listing.name not in survey.loops


def _estimates(repo: Repo, survey: Survey, fitting: list[Listing]) -> dict[str, int]:
    if not fitting:
        return {}
    languages = {suffix: each for each in survey.languages for suffix in SUFFIXES.get(each.name, ())}
    # Apart, each keeps PCRE's quick search for its first letters; joined by `|` they are three times slower.
    either = [f"-e{each.estimate}" for each in fitting]
    done = repo.attempt(
        "grep", "-I", "-z", "-P", "--no-color", "--no-line-number", "--no-column", *either,
        "--", *(f"*{suffix}" for suffix in languages),
    )  # fmt: skip
    if done.returncode > 1:  # a git that was built without PCRE
        return {}
    lines: dict[str, list[str]] = {}
    for row in os.fsdecode(done.stdout).split("\n"):
        path, _, line = row.partition("\0")
        lines.setdefault(path, []).append(line)

    counts = Counter(dict.fromkeys((each.name for each in fitting), 0))
    patterns = [(each.name, each.preset, re.compile(each.estimate)) for each in fitting]
    for path, found in lines.items():
        language = languages.get(path[path.rfind(".") :])
        if not language or matches((*survey.generated, *survey.vendored), path):
            continue
        part = "tests" if matches(language.tests, path) else "code" if matches(language.sources, path) else ""
        for name, about, pattern in patterns:
            if about.counts == part and language.name in (about.languages or SUFFIXES):
                hits = sum(1 for line in found if pattern.search(line))
                counts[name] += hits if hits and not matches(about.leave_out, path) else 0
    return counts

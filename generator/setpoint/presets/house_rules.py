"""Make a design follow the repository's rules for commits, and leave room for what goes with a change."""

from collections.abc import Container
from typing import Any

from msgspec.structs import replace

from setpoint.model.design import Design, Scope
from setpoint.model.path_patterns import covered, literal
from setpoint.model.survey import Survey, language_of


def with_house_rules(design: Design, survey: Survey, files: list[str], given: Container[str]) -> Design:
    """The dotted keys in `given` stay as they are."""
    rules = survey.conventions
    wanted: dict[str, Any] = {
        "title_prefix": rules.title_prefix,
        "sign_off": bool(rules.sign_off),
        "sign": bool(rules.signed_commits),
    }
    flow = replace(design.flow, **{key: each for key, each in wanted.items() if f"flow.{key}" not in given})
    if "github.checkout" not in given:
        design = replace(design, github=replace(design.github, checkout=survey.checkout))
    if "scope.also" in given:
        return replace(design, flow=flow)
    scope = _with_companions(design.scope, survey, files, may_lift="scope.exclude" not in given)
    return replace(design, flow=flow, scope=scope)


def _with_companions(scope: Scope, survey: Survey, files: list[str], may_lift: bool) -> Scope:
    """What is in `also` is not measured, so nothing goes there that counts now.

    With `may_lift`, such files move there from `exclude`, which would forbid editing them.
    """
    inside = covered((*scope.change, *scope.measure), files)
    inside -= covered((*scope.exclude, *scope.also), inside)
    spoken = set(map(language_of, inside))
    tests = [pattern for each in survey.languages if each.name in spoken for pattern in each.tests]
    rules = survey.conventions
    notes = [literal(rules.changelog_fragments.strip("/")) + "/"] if rules.changelog_fragments else []
    notes += [literal(rules.changelog)] if rules.changelog and not rules.changelog_generated else []
    also = [
        pattern
        for pattern in dict.fromkeys([*scope.also, *tests, *notes])
        if not covered((pattern,), inside) and (may_lift or pattern not in scope.exclude)
    ]
    return replace(scope, also=tuple(also), exclude=tuple(each for each in scope.exclude if each not in also))

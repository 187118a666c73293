"""Which team may hear of which skill."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from setpoint.config.load import readable_loops
from setpoint.config.skill import parse_skill
from setpoint.errors import UsageError
from setpoint.model.design import Feedback
from setpoint.model.loop import SKILL_DIRS, Loop

RULES_PREFIX = "feedback-rules-"


def reporting_scope(loop: Loop) -> str:
    """The scope whose server hears of this loop's skill. Empty if none may."""
    if not loop.feedback or loop.name not in loop.feedback.skills:
        return ""
    return "" if refusal(loop.name, loop.feedback.scope, loop.root) else loop.feedback.scope


def refusal(skill: str, scope: str, root: Path) -> str | None:
    """Why a skill that the scope lists is not reported, if it is not."""
    if skill.startswith(RULES_PREFIX):
        return "it holds feedback rules"
    claims = [*(loop.feedback for loop in readable_loops(root, but=()) if loop.feedback), *installed(root)]
    rivals = sorted({claim.scope for claim in claims if skill in claim.skills} - {scope})
    return f"the scope {rivals[0]} claims it too" if rivals else None


def by_scope(claims: Iterable[Feedback]) -> dict[str, Feedback]:
    """One claim for each scope, with all its skills. A scope has one server."""
    merged: dict[str, Feedback] = {}
    for claim in claims:
        first = merged.get(claim.scope, claim)
        if first.server_url.rstrip("/") != claim.server_url.rstrip("/"):
            raise UsageError(
                f"the scope {claim.scope} has two servers: {first.server_url} and {claim.server_url}",
                "give each of its loops the same `feedback.server_url`",
            )
        merged[claim.scope] = replace(first, skills=tuple(sorted({*first.skills, *claim.skills})))
    return merged


def installed(root: Path) -> Iterator[Feedback]:
    """What the `feedback-rules-*` skills of the repository and of the user say. They may say too little."""
    for home in (base / folder for base in (root, Path.home()) for folder in SKILL_DIRS):
        for path in sorted(home.glob(f"{RULES_PREFIX}*/SKILL.md")):
            with suppress(UsageError, OSError):
                facts = parse_skill(path.read_bytes()).front.metadata
                skills = tuple(facts.get("skills", "").replace(",", " ").split())
                yield Feedback(
                    path.parent.name.removeprefix(RULES_PREFIX), facts.get("server_url", ""), skills
                )

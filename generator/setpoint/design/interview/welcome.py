"""The start of the interview: what the scan found, consent, and which loop to build."""

import json

from msgspec.structs import replace

from setpoint.design import defaults, output, prompts
from setpoint.design.prompts import Entry
from setpoint.design.trial_tree import TrialTree
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.presets.suggestions import Suggestion, ranked
from setpoint.scan.summary import summary
from setpoint.text.words import count

_MODEL = (
    ("Set point", "the value that you want, such as no lint findings"),
    ("Sensor", "measures the gap; the agent never grades itself"),
    ("Controller", "picks a batch that is small enough to review"),
    ("Actuator", "a coding agent fixes it, and a verified pull request opens"),
    ("Disturbances", "other commits widen the gap; a dampener holds them back"),
)
_LISTED = 8
_HELD = 2
OWN_SENSORS = {
    "A pattern": {"kind": "regex", "with": {"pattern": r"\b(TODO|FIXME)\b"}},
    "A command": {"kind": "command", "with": {"format": "lines"}, "run": {"run": "git grep -n FIXME"}},
}
"""What each starts as, before its question is asked."""


def welcome(target_repo: TargetRepo) -> bool:
    """Returns whether the repository's tools and commands may be run."""
    output.heading("This repository")
    output.plain(summary(replace(target_repo.survey, ai_policy=None)))  # the policy has a place of its own
    output.heading("How a loop works")
    for part, job in _MODEL:
        output.row(part, job)
    output.plain()
    output.policy(target_repo.survey.ai_policy)
    output.note(
        "Enter takes each default, and nothing is written until you have seen the design. "
        "To count findings and try the loop, Setpoint runs this repository's setup, linters and tests "
        "in a temporary checkout of HEAD. "
        "It fetches a linter that you lack with uvx."
    )
    consent = prompts.confirm("May it run them?", default=True)
    output.decided(
        "May run tools", "yes, in a temporary checkout" if consent else "no, so counts are estimates"
    )
    return consent


def choose_loop(target_repo: TargetRepo, trial_tree: TrialTree) -> tuple[Draft, bool]:
    """Returns the draft, and whether its sensor is the user's to describe."""
    output.heading("Loops worth running")
    proposals = defaults.counted(target_repo, trial_tree)
    found = defaults.with_findings(proposals, trial_tree)[:_LISTED]
    others = [
        *(each for each in ranked(proposals) if not each.count),
        *defaults.worth_holding(proposals)[:_HELD],
    ]
    if not found:
        output.note("No preset has findings here. Give a pattern or a command that finds what you want gone.")
    own = [
        Entry("A pattern", "a regular expression of yours"),
        Entry("A command", "any tool or script of yours"),
    ]
    entries = [*map(_entry, found), *own, *map(_entry, others)]
    index = prompts.choose("What should this loop work on?", entries)
    output.decided("Loop", entries[index].title)
    if proposal := [*found, None, None, *others][index]:
        return target_repo.load(proposal.name), False
    loops = target_repo.survey.loops
    design = {
        "name": f"burn-down-{len(loops) + 1}" if "burn-down" in loops else "burn-down",
        "set_point": {"goal": "Every finding is resolved, and no new ones arrive.", "at_most": 0},
        "sensor": OWN_SENSORS[entries[index].title],
        "dampener": "advisory",
    }
    return target_repo.fit(json.dumps(design).encode(), "the new loop"), True


def _entry(proposal: Suggestion) -> Entry:
    if proposal.count is None:
        return Entry(proposal.title, "not counted yet")
    if not proposal.count:
        return Entry(proposal.title, f"none {'seen' if proposal.estimated else 'now'}; keep it so")
    pulls = count(-(-proposal.count // proposal.batch), "pull request")
    return Entry(proposal.title, f"{'~' * proposal.estimated}{count(proposal.count, 'finding')} in {pulls}")

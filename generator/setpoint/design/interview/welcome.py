"""The start of the interview: what the scan found, and consent."""

from msgspec.structs import replace

from setpoint.design import output, prompts
from setpoint.presets.fitting import TargetRepo
from setpoint.scan.summary import summary

_MODEL = (
    ("Set point", "the value that you want, such as no lint findings"),
    ("Sensor", "measures the gap; the agent never grades itself"),
    ("Controller", "picks a batch that is small enough to review"),
    ("Actuator", "a coding agent fixes it, and a verified pull request opens"),
    ("Disturbances", "other commits widen the gap; a dampener holds them back"),
)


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

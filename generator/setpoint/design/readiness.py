"""The last lines of `init`: whether the loop can work, and if not, why."""

from collections.abc import Sequence

from setpoint.control.pick import is_at_set_point
from setpoint.design import output
from setpoint.first_run.report import Report
from setpoint.model.loop import Loop
from setpoint.render import Problem
from setpoint.text.words import count


def show_findings(report: Report, notes: list[str]) -> None:
    """The gravest come last."""
    skipped = [f"Not run: {each}." for each in report.not_run]
    if not report.steps:
        skipped = [
            "The trial run was skipped: without your consent or --yes, nothing of the repository's is run."
        ]
    if said := [*notes, *skipped, *_said("warning", report.warnings), *_said("problem", report.problems)]:
        output.plain("\n" + output.wrapped("\n".join(said), 2))


def verdict(loop: Loop, report: Report) -> str:
    again = f"`setpoint check {loop.name} --run`"
    passed = [step.stage for step in report.steps if step.outcome == "passed"]
    parts = ["the setup"] * ("setup" in passed) + ["the sensor"] * ("sensor" in passed)
    parts += [count(passed.count("check"), "check")] * ("check" in passed)
    if report.problems:
        first, *others = report.problems
        more = f", and there {'is' if len(others) == 1 else 'are'} {count(len(others), 'more problem')}"
        text = f"The loop cannot work yet: {_cause(first)}{more * bool(others)}.\nFix that, then run {again}."
    elif not passed:
        text = f"The loop has not been tried. Once all its files are written, {again} tries it."
    else:
        text = f"Passed on a fresh checkout with the loop's files: {', '.join(parts)}."
        if report.measured and is_at_set_point(loop, report.measured):
            text += " The loop is at its set point, so a run has nothing to do until that changes."
        if untried := len(report.steps) - len(passed):
            text += f" {count(untried, 'step')} could not be tried, so the first run may still fail."
    return output.wrapped(text)


def _said(level: str, problems: Sequence[Problem]) -> list[str]:
    return [f"{level}: {_cause(each)}" + f"\nhelp: {each.help}" * bool(each.help) for each in problems]


def _cause(problem: Problem) -> str:
    return problem.message.partition("\n")[0].rstrip(".:")

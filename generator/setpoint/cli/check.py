"""`setpoint check`."""

import textwrap
from collections.abc import Iterable

import click

from setpoint import render
from setpoint.cli.console import here, json_option, loops_here, print_json, show
from setpoint.first_run.report import branch_problems
from setpoint.model.loop import Loop
from setpoint.render import Problem
from setpoint.render.checks import orphans
from setpoint.system import log
from setpoint.text.words import count


@click.command("check")
@click.argument("name", required=False)
@click.option("--github", is_flag=True, help="Also check the repository's settings on GitHub.")
@click.option("--run", is_flag=True, help="Also run the setup, sensor and checks on a fresh checkout.")
@json_option
@click.pass_context
def command(ctx: click.Context, name: str | None, github: bool, run: bool, as_json: bool) -> None:
    """Find mistakes, drift and missing files in one loop, or in all. Exits 1 if there are any."""
    loops = loops_here(name)
    problems = _once(problem for loop in loops for problem in render.problems(loop))
    problems += [] if name else orphans(here().path)
    warnings = _once(warning for loop in loops for warning in render.warnings(loop))
    steps, not_run = list[dict[str, str]](), list[str]()
    for loop in loops:
        if not run:
            problems += branch_problems(loop)
            not_run.append(f"{loop.name}: {_commands(loop)}")
            continue
        from setpoint.first_run.trial import prove

        log.say(f"Trying {loop.name} on a fresh checkout")
        report = prove(loop)
        problems += report.problems
        warnings += report.warnings
        not_run += [f"{loop.name}: {each}" for each in report.not_run]
        for step in report.steps:
            steps.append({"loop": loop.name, "stage": step.stage, "name": step.name, "outcome": step.outcome})
            if step.outcome == "passed" and not as_json:
                show(f"ok: {loop.name}: {step.subject}")
    result: dict[str, object] = {"loops": [loop.name for loop in loops], "steps": steps, "not_run": not_run}
    if github:
        from setpoint.forge.settings import check_settings

        settings = list(dict.fromkeys(setting for loop in loops for setting in check_settings(loop)))
        result["github"] = settings
        for setting in settings:
            if setting.state != "ok":
                found = problems if setting.state == "problem" else warnings
                found.append(Problem("GitHub", setting.message, setting.help))
            elif not as_json:
                show(f"ok: GitHub: {setting.message}")

    summary = (
        f"{count(len(problems), 'problem') if problems else 'No problems'} in {count(len(loops), 'loop')}"
    )
    if as_json:
        error = {"error": {"message": summary, "help": problems[0].help}} if problems else {}
        print_json({"problems": problems, "warnings": warnings, **result, **error})
    else:
        _show("warning", warnings, "yellow")
        _show("problem", problems, "red")
        for each in not_run:
            show(f"not run: {each}", dim=True)
        if loops and not run:
            summary += ". Only the files were read; `setpoint check --run` tries the rest"
        elif skipped := sum(step["outcome"] == "skipped" for step in steps):
            summary += f", and {count(skipped, 'step')} not run"
        show(f"{summary}." if loops or problems else "No loops yet: run `setpoint init`.", bold=True)
    ctx.exit(1 if problems else 0)


def _commands(loop: Loop) -> str:
    checks = len(loop.verify.commands)
    sensor = "the setup, the sensor" if loop.setup else "the sensor"
    return f"{sensor} and {count(checks, 'check')}" if checks else f"{sensor}; the loop has no check"


def _once(problems: Iterable[Problem]) -> list[Problem]:
    """Loops share the runtime, so they may report the same thing about it."""
    return list({(problem.path, problem.message): problem for problem in problems}.values())


def _show(level: str, problems: list[Problem], colour: str) -> None:
    for problem in problems:
        cause, _, output = problem.message.partition("\n")
        show(f"{level}: {problem.path}: {cause}", fg=colour)
        if details := problem.diff or output:
            show(textwrap.indent(details, "    "), dim=True)
        show(f"help: {problem.help}\n" if problem.help else "")

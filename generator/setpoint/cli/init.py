"""`setpoint init`"""

import sys
from typing import BinaryIO

import click

from setpoint import agents
from setpoint.cli.console import here, json_option, print_json, show
from setpoint.design import next_steps, readiness
from setpoint.design.create import create_loop
from setpoint.design.request import Request
from setpoint.errors import UsageError
from setpoint.model.design import ActuatorKind
from setpoint.model.loop import Loop
from setpoint.system import log
from setpoint.system.git import Repo


@click.command("init")
@click.option(
    "--goal", metavar="TEXT", help="Have your agent draft a loop for this goal, which is then tried."
)
@click.option(
    "--from-commit", "commit", metavar="REV", help="Design a loop that repeats this commit, or range."
)
@click.option(
    "--from", "file", metavar="LOOP.yml", type=click.File("rb"), help="Use a complete loop.yml, unchanged."
)
@click.option("--preset", metavar="NAME|FILE", help="Use a preset, or a loop.yml whose gaps the scan fills.")
@click.option("--yes", "-y", is_flag=True, help="Take every default, and do a trial run of the loop.")
@click.option("--design-only", is_flag=True, help="Write only loop.yml and DESIGN.md.")
@click.option("--name", metavar="NAME", help="Call the loop this.")
@click.option(
    "--agent",
    metavar="KIND",
    type=click.Choice(list(agents.AGENTS), case_sensitive=False),
    help=f"One of {', '.join(agents.AGENTS)}.",
)
@json_option
def command(
    goal: str | None,
    commit: str | None,
    file: BinaryIO | None,
    preset: str | None,
    yes: bool,
    design_only: bool,
    name: str | None,
    agent: ActuatorKind | None,
    as_json: bool,
) -> None:
    """Design a loop and write its files. With no --from, --preset or --yes, it interviews you."""
    repo = here()
    if file and (preset, name, agent) != (None, None, None):
        raise UsageError(
            "--from keeps your file as typed, so it does not go with --preset, --name or --agent",
            "edit the file, or give it to --preset, which may change it",
        )
    source = (file.read(), file.name) if file else None
    has_terminal = sys.stdin.isatty() and sys.stderr.isatty()
    goal = goal if goal is None else " ".join(log.inert(goal).split())
    request = Request(source, preset, yes, design_only, name, agent, goal, commit, has_terminal)
    _refuse_what_cannot_work(request)
    created = create_loop(repo, request)
    loop = created.loop

    def section(title: str, lines: list[str]) -> None:
        show(f"\n{title}", bold=True, err=as_json)
        show("\n".join(lines), err=as_json)

    what = f"the design of {loop.name}" if design_only else f"the {loop.name} loop"
    section(f"Wrote {what}", next_steps.written_lines(loop, created.written))
    report = created.report
    section(
        "Next, once the loop can work" if report.problems else "Next",
        next_steps.next_steps(loop, design_only),
    )
    readiness.show_findings(report, created.notes)
    show("\n" + readiness.verdict(loop, report), bold=True, err=as_json)
    if created.run_now:
        section("The first cycle", [_first_cycle(loop, repo)])
    if as_json:
        print_json(
            {"name": loop.name, "written": created.written},
            problems=report.problems,
            warnings=report.warnings,
            not_run=report.not_run,
            notes=created.notes,
        )


def _refuse_what_cannot_work(request: Request) -> None:
    starts = {
        "--goal": request.goal,
        "--from-commit": request.commit,
        "--from": request.source,
        "--preset": request.preset,
    }
    given = [flag for flag, value in starts.items() if value is not None]
    if len(given) > 1:
        raise UsageError(f"{given[0]} does not go with {given[1]}", "each designs a whole loop, so give one")
    if request.goal == "":
        raise UsageError(
            "--goal is empty", 'say what should be true, like "Nothing uses the old HTTP client"'
        )
    if request.commit == "":
        raise UsageError("--from-commit is empty", "name a commit that did the job once")
    if request.has_terminal or request.yes:
        return
    if request.goal:
        raise UsageError(
            "there is no terminal in which to ask whether the draft may be tried",
            "add --yes, which lets this repository's tools run, but no command of the draft's own",
        )
    if not given:
        raise UsageError(
            "there is no terminal in which to ask the interview's questions",
            "give the answers with --from LOOP.yml or --preset NAME, or take every default with --yes",
        )


def _first_cycle(loop: Loop, repo: Repo) -> str:
    from setpoint.cli.run import describe
    from setpoint.runs import local

    log.say(f"\nRunning `setpoint run {loop.name}`. Ctrl-C stops it, and the loop's files stay.")
    return describe(local.run(loop, repo))

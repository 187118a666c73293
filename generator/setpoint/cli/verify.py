"""`setpoint verify`: judge the work tree against a base."""

import textwrap

import click

from setpoint.cli.console import here, json_option, print_json, show
from setpoint.model.verdict import Verdict
from setpoint.runs.work_tree import judge_work_tree
from setpoint.text.words import count, figure


@click.command("verify")
@click.argument("name")
@click.option("--base", required=True, metavar="REF", help="The branch or commit to compare with.")
@json_option
@click.pass_context
def command(ctx: click.Context, name: str, base: str, as_json: bool) -> None:
    """Verify the work tree, new files included, with the guards and checks of loop NAME.

    The verdict is the one that `run` and the workflow would give. Exits 1 if the change is rejected.
    """
    repo = here()
    verdict = judge_work_tree(repo, name, repo.commit_of(base))
    if not as_json:
        _summarise(verdict)
    elif verdict.accepted:
        print_json(verdict)
    else:
        guards = ", ".join(dict.fromkeys(violation.guard for violation in verdict.violations))
        print_json(verdict, error={"message": f"rejected by {guards}", "help": "fix what `violations` lists"})
    ctx.exit(0 if verdict.accepted else 1)


def _summarise(verdict: Verdict) -> None:
    values = f"{figure(verdict.before)} before, {figure(verdict.after)} after"
    if verdict.accepted:
        show(f"Accepted: {values}", bold=True, fg="green")
    else:
        show(f"Rejected, with {count(len(verdict.violations), 'violation')}: {values}", bold=True, fg="red")
    for violation in verdict.violations:
        show(textwrap.indent(str(violation), "    ").removeprefix("  "))
    show(
        textwrap.fill(
            f"Passed: {', '.join(verdict.passed)}", 80, subsequent_indent="  ", break_on_hyphens=False
        )
    )
    if verdict.accepted and verdict.attention:
        show("Look at:", bold=True, fg="yellow")
        for place in verdict.attention:
            show(f"  {place}")
    elif verdict.accepted and verdict.looked_for:
        show(
            textwrap.fill(
                f"Not found: {'; '.join(verdict.looked_for)}",
                80,
                subsequent_indent="  ",
                break_on_hyphens=False,
            )
        )
    for note in verdict.notes:
        show(note, fg="yellow")

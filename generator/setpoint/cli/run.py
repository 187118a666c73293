"""`setpoint run`"""

from typing import NoReturn

import click

from setpoint.cli.console import here, json_option, print_json, report_error, show
from setpoint.config.load import load_loop
from setpoint.ledger.state import State
from setpoint.model.records import Run
from setpoint.pulls.escalation import question_in_terminal
from setpoint.runs import local

EXIT_CODES = {"rejected": 1, "failed": 3}


@click.command("run")
@click.argument("name")
@click.option("--dry-run", is_flag=True, help="Show the batch and the prompt; call no agent.")
@click.option("--force", is_flag=True, help="Run once, even if paused or at the WIP bound (max_open_prs).")
@click.option("--publish", is_flag=True, help="Work on the default branch and open the pull request.")
@json_option
def command(name: str, dry_run: bool, force: bool, publish: bool, as_json: bool) -> None:
    """Run one whole cycle on HEAD in a temporary checkout, ending in a local branch."""
    repo = here()
    loop = load_loop(repo.path, name)
    if publish and not dry_run:
        from setpoint.runs.other_ci import run_and_publish

        finish(run_and_publish(loop, repo, force=force), as_json=as_json)
    checkout = local.LocalRunner(loop, repo)
    if dry_run:
        run, selection, prompt = local.dry_run(loop, repo, checkout.plan(force=True))
        if not as_json:
            show(prompt)
        finish(run, as_json=as_json, targets=selection.targets, prompt=prompt, dry_run=True)
    finish(checkout.run(force=force), checkout.state, as_json=as_json)


def finish(run: Run, state: State | None = None, *, as_json: bool, **more: object) -> NoReturn:
    """Print how a run ended, then any question that the loop has, and exit with its code."""
    if run.outcome == "failed" and run.failure:
        report_error(run.reason, run.failure.next_action)
        more["error"] = {"message": run.reason, "help": run.failure.next_action}
    elif not as_json:
        show(describe(run))
    if state:
        question_in_terminal(state)
    if as_json:
        print_json(run, **more)
    raise click.exceptions.Exit(EXIT_CODES.get(run.outcome, 0))


def describe(run: Run) -> str:
    lines = [f"{run.outcome}: {run.reason}"]
    if run.review and not run.review.vetoed:
        lines.append(f"The reviewing agent has no veto. {run.review.summary}".strip())
    for each in run.attention:
        lines.append(
            f"Look at {each}" + (f"\n  The agent says: {each.explanation}" if each.explanation else "")
        )
    if run.cost.usd is not None or run.cost.output_tokens:
        lines.append(f"Cost: {run.cost}")
    if run.pull:
        lines.append(f"Pull request #{run.pull}, from {run.branch}")
    elif run.branch:
        lines += [f"Branch: {run.branch}", f"Read it with: git diff {run.commit[:10]} {run.branch}"]
    if run.failure:
        lines.append(f"Next: {run.failure.next_action}")
    return "\n".join(lines)

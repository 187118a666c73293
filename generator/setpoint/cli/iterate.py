"""`setpoint iterate`"""

import click

from setpoint.cli.console import here, json_option
from setpoint.cli.run import finish
from setpoint.config.load import load_loop
from setpoint.errors import UsageError
from setpoint.pulls.comments import asks_for_more
from setpoint.runs.local import LocalRunner


@click.command("iterate")
@click.argument("name")
@click.option("--feedback", required=True, metavar="TEXT", help="What you would write after /iterate.")
@click.option("--force", is_flag=True, help="Run once, even if paused.")
@json_option
def command(name: str, feedback: str, force: bool, as_json: bool) -> None:
    """Apply feedback to the current branch as a new, verified commit."""
    if not feedback.strip():
        raise click.BadParameter("it is empty; say what should change", param_hint="--feedback")
    if not asks_for_more(feedback):
        raise UsageError(
            "an agent cannot bring a branch up to date", "run `git rebase`, then `setpoint verify`"
        )
    repo = here()
    checkout = LocalRunner(load_loop(repo.path, name), repo)
    finish(checkout.iterate(feedback, force=force), checkout.state, as_json=as_json)

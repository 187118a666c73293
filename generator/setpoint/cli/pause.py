"""`setpoint pause`"""

import click

from setpoint.cli.console import json_option, loop_here, print_json, show
from setpoint.ledger.store import Ledger
from setpoint.model.records import Decision, new_id
from setpoint.system.git import Repo


@click.command("pause")
@click.argument("name")
@click.option("--reason", default="", help="Why; shown wherever the pause is.")
@json_option
def command(name: str, reason: str, as_json: bool) -> None:
    """Stop a loop from calling its agent, and leave everything as it is."""
    loop = loop_here(name)
    repo = Repo(loop.root)
    ledger = Ledger(loop, repo)
    ledger.share([Decision(id=new_id(), choice="pause", by=repo.user_name(), note=reason)])
    if as_json:
        print_json({"name": name, "state": "paused", "shared": bool(ledger.shared)})
    else:
        show(f"{name} is paused {ledger.reach}. `setpoint resume {name}` lets it go on.")

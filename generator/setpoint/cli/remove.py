"""`setpoint remove`."""

import click

from setpoint import render
from setpoint.cli.console import here, json_option, print_json, show


@click.command("remove")
@click.argument("name")
@json_option
def command(name: str, as_json: bool) -> None:
    """Delete a loop's files from the work tree. Uncommitted edits are kept."""
    removal = render.remove(here().path, name)
    if as_json:
        print_json(removal)
        return
    for path in removal.removed:
        copy = removal.saved.get(path)
        show(f"removed {path}" + (f"\n        it was not committed, so a copy is in {copy}" if copy else ""))
    for path in removal.kept:
        show(f"kept    {path} (it is not committed, or not this loop's alone)", fg="yellow")
    show("\nCommit and push to stop the loop. Its pull requests, branches and ledger stay as they are.")

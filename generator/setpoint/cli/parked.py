"""`setpoint parked`"""

import textwrap

import click
import msgspec

from setpoint.cli.console import here, json_option, loop_here, print_json, show
from setpoint.errors import UsageError
from setpoint.model.records import Released, new_id
from setpoint.runs.local import LocalRunner


@click.command("parked")
@click.argument("name")
@click.option(
    "--release",
    multiple=True,
    metavar="ID",
    help="Release a finding (or `all`), or revoke unmerged guidance.",
)
@json_option
def command(name: str, release: tuple[str, ...], as_json: bool) -> None:
    """List the findings that the loop leaves alone, with the reason for each."""
    checkout = LocalRunner(loop_here(name), here())
    state = checkout.state
    subjects = [id for given in release for id in (state.parked if given == "all" else [given])]
    for id in subjects:
        if id not in state.parked and id not in state.remembered:
            raise UsageError(
                f'nothing is parked or remembered as "{id}"', f"`setpoint parked {name}` lists the ids"
            )
    if records := [Released(id=new_id(), subject=id) for id in subjects]:
        checkout.ledger.share(records)
        state.add(records)
    if as_json:
        listed = [
            msgspec.to_builtins(p.finding) | {"reason": p.reason, "at": p.at} for p in state.parked.values()
        ]
        print_json({"parked": listed, "released": subjects})
    elif release:
        show("\n".join(f"Released {id}" for id in subjects) or "Nothing is parked.")
    else:
        for parked in state.parked.values():
            show(f"{parked.finding.id}  {parked.finding.place}  {parked.finding.rule}", bold=True)
            show(textwrap.indent(textwrap.fill(parked.reason, 77), "  "))
        show(
            f"\nRelease one with: setpoint parked {name} --release ID"
            if state.parked
            else "Nothing is parked."
        )

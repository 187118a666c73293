"""`setpoint resume`"""

import click

from setpoint.cli.console import json_option, loop_here, print_json, show
from setpoint.errors import UsageError
from setpoint.ledger.overview import overview
from setpoint.ledger.state import State
from setpoint.ledger.store import Ledger
from setpoint.model.path_patterns import is_valid, matches
from setpoint.model.records import new_id
from setpoint.pulls.escalation import resume
from setpoint.system.git import Repo


@click.command("resume")
@click.argument("name")
@click.option("--guidance", default="", metavar="TEXT", help="What the agent was missing; it is remembered.")
@click.option("--scope", "within", multiple=True, metavar="PATH", help="Work only there; `.` is everywhere.")
@json_option
def command(name: str, guidance: str, within: tuple[str, ...], as_json: bool) -> None:
    """Let a paused loop go on, and reset its count of failures.

    --guidance keeps a narrowed scope. With neither option, the loop has its whole scope again.
    """
    loop = loop_here(name)
    repo = Repo(loop.root)
    files = loop.changeable(repo.files()) if within else []
    for pattern in within:
        if not is_valid(pattern) or not any(matches((pattern,), file) for file in files):
            help = f"give a path from the repository's root, within {', '.join(loop.scope.change)}"
            raise UsageError(f'"{pattern}" matches no file that the loop may change', help)
    ledger = Ledger(loop, repo)
    before = State(loop, ledger.read()).within
    if guidance.strip() and not within:
        within = before
    ledger.share(resume(new_id(), repo.user_name(), guidance=guidance, within=within))
    view = overview(State(loop, ledger.read()))
    if as_json:
        print_json({"name": name, "state": view.state, "shared": bool(ledger.shared), "within": view.within})
    elif view.state == "paused":
        show(f"{view.reason} Raise flow.monthly_usd in loop.yml to go on sooner.")
    elif view.within:
        lift = f"`setpoint resume {name}` gives it its whole scope again."
        show(f"{name} goes on {ledger.reach}, only within {', '.join(view.within)}. {lift}")
    else:
        show(
            f"{name} goes on {ledger.reach}"
            + (f", no longer only within {', '.join(before)}." if before else ".")
        )

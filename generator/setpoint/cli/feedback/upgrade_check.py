import click

from setpoint.cli.console import json_option, print_json, show
from setpoint.cli.feedback.context import chosen, configured, may_ask, root_here
from setpoint.errors import UsageError
from setpoint.feedback import upgrades
from setpoint.feedback.skill_scopes import installed


@click.command()
@click.option("--scope", metavar="SCOPE", help="Only this scope.")
@click.option("--synced", metavar="HASH", help="Record that you have finished syncing to this commit.")
@json_option
def command(scope: str | None, synced: str | None, as_json: bool) -> None:
    """Ask whether the team's skills have changed.

    It never merges, and records a commit only once you confirm that you have synced to it.
    """
    root = root_here()
    # The repository's rules come first, and outrank the user's.
    ruled = {rules.scope: rules for rules in reversed(list(installed(root))) if rules.server_url}
    teams = chosen(ruled | configured(root), scope)
    if synced is not None and len(teams) != 1:
        raise UsageError(f"--synced needs one scope, and there are {len(teams)}", "name it with --scope")
    found = [upgrades.check(team) for team in teams]
    if synced is not None:
        found = [upgrades.record_sync(found[0], synced)]
    if as_json:
        print_json({"upgrades": found})
        return
    if not found:
        show("No team server is set up, so nothing was asked.")
    for upgrade in found:
        _tell(upgrade, ask=may_ask(as_json))


def _tell(upgrade: upgrades.Upgrade, *, ask: bool) -> None:
    scope, head = upgrade.scope, upgrade.head_commit_hash
    if not upgrade.available or not head:
        show(f"{scope}: up to date at {head}." if head else f"{scope}: the server knows of no change.")
        return
    since = f"you last synced to {upgrade.last_seen}" if upgrade.last_seen else "no sync is recorded"
    show(f"{scope}: an upgrade is available. The skills are at {head}, and {since}.")
    if ask:
        from setpoint.design.prompts import confirm

        if confirm("Have you finished syncing to it?", default=False):
            _tell(upgrades.record_sync(upgrade, head), ask=False)
            return
    show(f"Once you have synced: setpoint feedback upgrade-check --scope {scope} --synced {head}")

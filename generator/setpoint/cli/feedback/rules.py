import click

from setpoint.cli.console import here, json_option, print_json, show
from setpoint.cli.feedback.context import chosen, configured
from setpoint.errors import UsageError
from setpoint.feedback.skill_scopes import refusal
from setpoint.system import log


@click.command()
@click.option("--scope", metavar="SCOPE", help="Only this scope.")
@click.option("--force", is_flag=True, help="Replace a file that was edited by hand.")
@json_option
def command(scope: str | None, force: bool, as_json: bool) -> None:
    """Write the rules as a skill for interactive agents."""
    from setpoint.feedback.rules_skill import write_rules

    root = here().path
    if not (teams := chosen(configured(root), scope)):
        raise UsageError("no loop has `feedback:`", "add it to a loop.yml, with scope, server_url and skills")
    for team in teams:
        for skill in team.skills:
            if why := refusal(skill, team.scope, root):
                log.warn(f"{team.scope} gets no reports on {skill}: {why}")
    written = [write_rules(team, root, force=force) for team in teams]
    if as_json:
        print_json({"written": written})
    else:
        show("\n".join(f"Wrote {path}" for path in written))

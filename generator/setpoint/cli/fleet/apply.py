"""`setpoint fleet apply`"""

from pathlib import Path

import click

from setpoint.cli.console import json_option, print_json, show
from setpoint.cli.fleet.console import file_argument, show_grouped


@click.command("apply")
@file_argument
@click.option("--publish", is_flag=True, help="Also open a pull request for each branch.")
@click.option("--dry-run", is_flag=True, help="Say what would be done, and write nothing.")
@click.option("--run", "run_code", is_flag=True, help="Run each repository's setup and sensor, to count.")
@json_option
def command(file: Path, publish: bool, dry_run: bool, run_code: bool, as_json: bool) -> int:
    """Add or update the preset's loop in each repository, on a branch.

    It is safe to interrupt and to run again. No checkout is touched, and without --run none of a
    repository's code is run.
    """
    from setpoint.fleet.applying import Applier
    from setpoint.fleet.delivery import Options
    from setpoint.fleet.fleet_file import read_fleet

    fleet = read_fleet(file)
    results = Applier(fleet, Options(publish, dry_run, run_code)).apply()
    if as_json:
        print_json({"name": fleet.preset.name, "dry_run": dry_run, "repositories": results})
    else:
        show_grouped(((each.outcome, each.repository, each.reason) for each in results), last="failed")
        if dry_run:
            show("\nThis was a dry run: nothing was written.")
        elif not publish and any(each.branch and not each.pull for each in results):
            show(f"\nNothing runs until {fleet.preset.branch} is merged. --publish opens the pull requests.")
    return 3 if any(each.outcome == "failed" for each in results) else 0

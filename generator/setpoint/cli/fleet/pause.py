"""`setpoint fleet pause` and `setpoint fleet resume`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from setpoint.cli.console import json_option, print_json
from setpoint.cli.fleet.console import file_argument, show_grouped

if TYPE_CHECKING:
    from setpoint.fleet.pausing import Steered


@click.command("pause")
@file_argument
@click.option("--reason", default="", help="Why; shown wherever the pause is.")
@json_option
def pause(file: Path, reason: str, as_json: bool) -> int:
    """Stop every loop from calling its agent. A run that has begun goes on to its end."""
    from setpoint.fleet import fleet_file, pausing

    return _report(pausing.pause(fleet_file.read_fleet(file), reason), as_json)


@click.command("resume")
@file_argument
@click.option("--force", is_flag=True, help="Also end a pause that someone made in a single repository.")
@json_option
def resume(file: Path, force: bool, as_json: bool) -> int:
    """Let every loop go on that the fleet paused, or that paused itself after failures."""
    from setpoint.fleet import fleet_file, pausing

    return _report(pausing.resume(fleet_file.read_fleet(file), force=force), as_json)


def _report(results: "list[Steered]", as_json: bool) -> int:
    if as_json:
        print_json({"repositories": results})
    else:
        show_grouped(((each.state, each.repository, each.reason) for each in results), last="unknown")
    return 3 if any(each.state == "unknown" for each in results) else 0

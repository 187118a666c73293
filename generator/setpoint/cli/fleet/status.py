"""`setpoint fleet status`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from setpoint.cli.console import json_option, print_json, show
from setpoint.cli.fleet.console import file_argument, show_wrapped
from setpoint.errors import UsageError
from setpoint.system import log
from setpoint.system.files import write_whole
from setpoint.text.chart import bars
from setpoint.text.words import figure, some

if TYPE_CHECKING:
    from setpoint.fleet.rows import Row
    from setpoint.fleet.status import Status

_COLOURS = {"unknown": "red", "paused": "yellow", "at-set-point": "green"}
_NAME_WIDTH = 30


@click.command("status")
@file_argument
@click.option(
    "--html", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path), help="Write it as a page."
)
@click.option("--memory", is_flag=True, help="Also read the memory files on GitHub, for their guidance.")
@json_option
def command(file: Path, html: Path | None, memory: bool, as_json: bool) -> int:
    """Show the total and its trend, and what each repository waits for."""
    from setpoint.fleet.fleet_file import read_fleet
    from setpoint.fleet.page import page
    from setpoint.fleet.status import status

    if html and html.suffix.lower() in (".yml", ".yaml"):
        raise UsageError(f"--html would write a page over {html}", "name the page's file, like `status.html`")
    view = status(read_fleet(file), with_memory=memory)
    if as_json:
        print_json(view)
    else:
        _show(view)
    if html:
        write_whole(html, page(view))
        log.say(f"Wrote {html}.")
    return 3 if view.unknown else 0


def _show(view: "Status") -> None:
    show(
        f"{view.name}: {'total' if view.total_is == 'sum' else 'mean'} {figure(view.total)} {view.coverage}",
        bold=True,
    )
    show(f"{view.movement[0].upper()}{view.movement[1:]}.")
    show(f"Spent this month: ${view.spent_this_month:,.2f} {view.budget}.")
    show(", ".join(f"{number:,} {state}" for state, number in view.states.items()) + ".")
    if view.outdated:
        show_wrapped(view.outdated, 0)
    if len(view.trend) > 1:
        show(
            "\n" + bars([each.total for each in view.trend], str(view.trend[0].day), str(view.trend[-1].day))
        )
    width = min(max(len("Needs a person"), *(len(row.repository) for row in view.repositories)), _NAME_WIDTH)
    for title, needs_person in (("Needs a person", True), ("Repository", False)):
        if rows := [row for row in view.repositories if row.needs_person == needs_person]:
            show("\n" + _line(width, title, "State", "Value", "Month", "Waits for"), bold=True)
            for row in rows:
                _show_row(row, width)
    if view.guidance:
        show("\nLearnt in several repositories, so it could move into the preset", bold=True)
        for lesson in view.guidance:
            show_wrapped(lesson.text, 2)
            show_wrapped(some(lesson.repositories), 4, dim=True)


def _show_row(row: "Row", width: int) -> None:
    cost = "unknown" if row.spent_this_month is None else f"${row.spent_this_month:,.2f}"
    cells = (row.repository, row.state, figure(row.value), cost if row.could_spend else "-", row.wait)
    show(_line(width, *cells), fg=_COLOURS.get(row.state))
    if row.note:
        show_wrapped(row.note, 2, dim=True)


def _line(width: int, name: str, state: str, value: str, cost: str, wait: str) -> str:
    name = name if len(name) <= width else f"{name}\n{'':<{width}}"
    return f"{name:<{width}}  {state:<12}  {value:>7}  {cost:>8}  {' '.join(wait.split())}".rstrip()

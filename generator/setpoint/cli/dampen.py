"""`setpoint dampen`: report the findings that HEAD adds."""

import click

from setpoint.cli.console import here, json_option, print_json, show
from setpoint.dampener.check import DampenerReport, dampen
from setpoint.errors import OutsideError
from setpoint.system import log
from setpoint.text.markdown import one_line
from setpoint.text.words import count, figure

_ANNOTATED = 10  # GitHub shows no more of one level for a step
_LISTED = 100


@click.command("dampen")
@click.argument("name")
@click.option("--base", required=True, metavar="REF", help="The branch or commit that HEAD would merge into.")
@json_option
@click.pass_context
def command(ctx: click.Context, name: str, base: str, as_json: bool) -> None:
    """Report the findings that HEAD adds since its merge base with REF, by the rules of REF's loop NAME.

    Exits 1 if there are any and the dampener is blocking, and 3 if the sensor is broken.
    """
    repo = here()
    try:
        result = dampen(repo, name, repo.commit_of(base))
    except OutsideError as error:
        _summarise("broken", name=name, error=error)
        raise
    headline = _headline(result)
    is_blocked = result.widens_gap and result.mode == "blocking"
    _summarise("summary", name=name, headline=headline, result=result, listed=_LISTED)
    if log.in_actions():
        _annotate(name, headline, result)
    if not as_json:
        _show(name, headline, result)
    elif is_blocked:
        print_json(result, error={"message": headline, "help": "fix what this branch adds, then push again"})
    else:
        print_json(result)
    ctx.exit(1 if is_blocked else 0)


def _headline(result: DampenerReport) -> str:
    parts = [count(len(result.introduced), "new finding") if result.introduced else "no new findings"]
    if result.fixed:
        parts.append(f"{result.fixed:,} fixed")
    if result.setback:
        was, now = map(figure, result.setback)
        parts = [
            f"the value goes from {was} to {now}, away from the set point",
            *parts[not result.introduced :],
        ]
    return ", ".join(parts)


def _show(name: str, headline: str, result: DampenerReport) -> None:
    show(f"{name}: {headline}" + f" ({result.mode})" * result.widens_gap, bold=True)
    for finding in result.introduced[:_LISTED]:
        show(f"  {finding.place}  {finding.rule}  {one_line(finding.message, 200)}")
    if len(result.introduced) > _LISTED:
        show(f"  and {len(result.introduced) - _LISTED:,} more; --json lists them all")
    for note in result.notes:
        show(note, fg="yellow")


def _annotate(name: str, headline: str, result: DampenerReport) -> None:
    places = [
        (f"{each.rule}: {each.message}", each.path, each.line) for each in result.introduced[:_ANNOTATED]
    ]
    for text, path, line in ([(headline, None, None)] * bool(result.setback) + places)[:_ANNOTATED]:
        message = f"{text}\n{result.goal}".rstrip()
        log.annotate(
            "error" if result.mode == "blocking" else "warning", message, file=path, line=line, title=name
        )
    for note in result.notes:
        log.annotate("notice", note, title=name)


def _summarise(template: str, **values: object) -> None:
    if log.in_actions():
        from setpoint.system.templates import fill

        log.summarise(fill(f"dampener/{template}.md.j2", **values))

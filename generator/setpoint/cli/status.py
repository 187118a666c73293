"""`setpoint status`"""

import textwrap
from collections.abc import Iterator

import click

from setpoint.cli.console import here, json_option, loops_here, print_json, show
from setpoint.ledger.overview import Overview, Waiting, overview
from setpoint.ledger.state import State
from setpoint.model.loop import Loop
from setpoint.pulls.escalation import question_in_terminal
from setpoint.runs.local import LocalRunner
from setpoint.text.chart import bars
from setpoint.text.markdown import one_line
from setpoint.text.words import count

_COLOURS = {"active": "cyan", "waiting": "yellow", "paused": "yellow", "at-set-point": "green"}
_RECENT_RUNS = 5


@click.command("status")
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """Show what each loop has merged, what it waits for, and its trend and cost."""
    states = [_state(loop) for loop in loops_here(name)]
    if as_json:
        print_json({"loops": [overview(state) for state in states]})
        return
    if not states:
        show("This repository has no loops. Create one with `setpoint init`.")
    for state in states:
        _show(overview(state))
        question_in_terminal(state)


def _state(loop: Loop) -> State:
    """With a token, the pull requests as they stand now. Without, as the last run noted them."""
    runner = LocalRunner(loop, here())
    state = runner.reported_state()
    if any(each.opened and not each.closed for each in state.branches.values()):
        from setpoint.pulls.observe import news

        state.add(news(loop, runner.repo))
    return state


def _lines(waiting: Waiting) -> Iterator[str]:
    standing = waiting.standing
    yield f"{f'#{waiting.pull} ' if waiting.pull else ''}{waiting.branch}, since {waiting.since:%Y-%m-%d}"
    if waiting.pull:
        when = f" (as of {waiting.seen_at:%Y-%m-%d})" if waiting.seen_at else ""
        yield from _wrapped(f"Checks: {standing.checks}{when}")
        yield from _wrapped(f"Waits for {standing.waits_for}, from {standing.waits_on}")


def _wrapped(text: str, first: str = "  ") -> list[str]:
    return textwrap.wrap(
        text, 77, initial_indent=first, subsequent_indent=" " * len(first), break_long_words=False
    )


def _show(view: Overview) -> None:
    colour = "yellow" if view.caveat else _COLOURS[view.state]
    show(f"{view.name}: {view.state}{view.caveat}", bold=True, fg=colour)
    if view.reason:
        show(textwrap.fill(view.reason, 79, break_long_words=False, break_on_hyphens=False))
    if len(view.trend) > 1:
        first, last = (f"{point.at:%Y-%m-%d}" for point in (view.trend[0], view.trend[-1]))
        show("\n" + bars([point.value for point in view.trend], first, last))
    facts = view.facts()
    if view.parked:
        facts["Parked"] = f"{count(len(view.parked), 'finding')}; see `setpoint parked {view.name}`"
    width = max(map(len, facts))
    _section("", [line for label, fact in facts.items() for line in _wrapped(fact, f"{label:<{width}}  ")])
    _section("Waiting for review", [line for waiting in view.open_prs for line in _lines(waiting)])
    _section(
        f"Remembered, not yet merged (revoke: setpoint parked {view.name} --release ID)",
        [f"{entry.id}  {one_line(entry.text, 63)}" for entry in view.remembered],
    )
    recent = view.runs[-_RECENT_RUNS:]
    _section(
        "Recent runs", [f"{r.at:%m-%d %H:%M}  {r.outcome:<13}  {one_line(r.reason, 49)}" for r in recent]
    )
    show()


def _section(title: str, lines: list[str]) -> None:
    if lines:
        show(f"\n{title}".rstrip(), bold=True)
        show("\n".join(f"  {line}" for line in lines))

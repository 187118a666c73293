"""Choosing the commands that a change must pass, and trying them on the untouched code."""

from setpoint.interview import screen, terminal
from setpoint.interview.bench import CHECK_MINUTES, Bench
from setpoint.interview.terminal import Entry
from setpoint.model.loop import Command, Design
from setpoint.model.survey import Survey
from setpoint.text.markdown import one_line

_OFFERED = 10


def choose_checks(design: Design, survey: Survey) -> tuple[Command, ...]:
    chosen = list(design.verify.commands)
    offers = [(offer.as_command(), offer.source) for offer in survey.validation]
    commands = [*chosen, *(command for command, _ in offers if command not in chosen)][
        : max(_OFFERED, len(chosen))
    ]
    wants_own = True
    if commands:
        entries = [Entry(_title(each), next((s for c, s in offers if c == each), "")) for each in commands]
        ticked = terminal.tick(
            "Which commands must a change pass?", [*entries, Entry("Another one")], len(chosen)
        )
        chosen = [command for index, command in enumerate(commands) if index in ticked]
        wants_own = len(commands) in ticked
    hint = "A shell line, such as your tests. Leave it empty for none."
    if wants_own and (
        line := terminal.type_in("Which command must a change pass?", "", hint, lambda _: None)
    ):
        chosen.append(Command(line))
    screen.decided("Must pass", "\n".join(map(_title, chosen)))
    return tuple(chosen)


def passing_checks(design: Design, bench: Bench) -> tuple[Command, ...]:
    """A command that fails on the base would stop every run, so it stays only if the user insists."""
    commands = design.verify.commands
    if not (commands and bench.consent and terminal.confirm("Try them on the untouched code?", default=True)):
        return commands
    kept = []
    for command in commands:
        done = bench.check(design, command)
        if done is None:
            screen.note("They were not tried, since the set-up failed.")
            return commands
        if done.ok:
            screen.row("Passes", _title(command), "green")
        elif done.timed_out:
            screen.row(
                "Slow", f"{_title(command)}: stopped after {CHECK_MINUTES} minutes, and kept", "yellow"
            )
        else:
            screen.row("Fails", f"{_title(command)} (exit {done.code})", "red")
            screen.note("\n".join(one_line(line, screen.width() - 4) for line in done.tail(4).splitlines()))
            if not terminal.confirm("No run can start while it fails. Keep it?", default=False):
                screen.decided("Dropped", _title(command))
                continue
        kept.append(command)
    return tuple(kept)


def _title(command: Command) -> str:
    return one_line(command.run, 200) + ("" if command.cwd == "." else f" (in {command.cwd})")

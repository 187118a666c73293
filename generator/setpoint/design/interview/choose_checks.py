"""Choosing the commands that a change must pass, and trying them on the untouched code."""

from setpoint.design import output, prompts
from setpoint.design.fix_checks import mended_checks
from setpoint.design.prompts import Entry
from setpoint.design.trial_run import show_step
from setpoint.design.trial_tree import TrialTree
from setpoint.first_run.report import problem
from setpoint.first_run.trial import Unwritten
from setpoint.model.design import Command, Design
from setpoint.model.survey import Survey
from setpoint.presets.fitting import Draft, TargetRepo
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
        ticked = prompts.tick(
            "Which commands must a change pass?", [*entries, Entry("Another one")], len(chosen)
        )
        chosen = [command for index, command in enumerate(commands) if index in ticked]
        wants_own = len(commands) in ticked
    hint = "A shell line, such as your tests. Leave it empty for none."
    if wants_own and (line := prompts.type_in("Which command must a change pass?", "", hint, lambda _: None)):
        chosen.append(Command(line))
    output.decided("Must pass", "\n".join(map(_title, chosen)))
    return tuple(chosen)


def passing_checks(draft: Draft, target_repo: TargetRepo, trial_tree: TrialTree) -> tuple[Command, ...]:
    """A command that fails on the base would stop every run, so it stays only if the user insists."""
    commands = draft.design.verify.commands
    if not (commands and trial_tree.consent):
        return commands
    trial_tree.may_check = prompts.confirm("Try them on the untouched code?", default=True)
    if not trial_tree.may_check:
        return commands
    loop, run = (
        trial_tree.loop(draft.design),
        trial_tree.first_run(draft.design, Unwritten(draft.about.skill)),
    )
    if loop.setup and (setup := run.set_up(loop)).outcome != "passed":
        show_step(setup)
        output.note("They were not tried, since the setup did not pass.")
        return commands
    commands, notes = mended_checks(run, loop, target_repo, draft.about)
    trial_tree.notes += notes
    for note in notes:
        output.note(note)
    kept = []
    for command in commands:
        show_step(step := run.check(loop, command))
        if step.failed:
            output.note(problem(loop, step).message.partition("\n")[0])
            # What only this machine lacks may well pass in the workflow.
            is_local = step.outcome in ("missing-tool", "toolchain", "download")
            if not prompts.confirm("No run can start while it fails. Keep it?", default=is_local):
                output.decided("Dropped", _title(command))
                trial_tree.notes.append(
                    f"You dropped `{step.name}`, which does not pass on the untouched code."
                )
                continue
        kept.append(command)
    return tuple(kept)


def _title(command: Command) -> str:
    return one_line(command.run, 200) + ("" if command.cwd == "." else f" (in {command.cwd})")

"""Fix the checks that the scan chose, by trying them. A failing one of the project's own stays."""

import os
import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from setpoint.first_run.report import Step, title
from setpoint.first_run.trial import FirstRun
from setpoint.model.design import Command
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import holds
from setpoint.model.survey import KnownCommand, Survey, language_of, unique
from setpoint.presets.catalogue import PresetInfo
from setpoint.presets.fitting import TargetRepo
from setpoint.presets.tool_commands import pinned
from setpoint.text.words import some

_TRIES = 3


def mended_checks(
    run: FirstRun, loop: Loop, target_repo: TargetRepo, about: PresetInfo
) -> tuple[tuple[Command, ...], list[str]]:
    """The checks to keep, and a sentence for each thing that the user should know about them."""
    offers = target_repo.defaults_for(loop, about).offers
    chosen, kept, notes = loop.verify.commands, list[Command](), list[str]()
    for command in chosen:
        step = run.check(loop, command)
        offer = next((each for each in offers if _command(each, target_repo) == command), None)
        if offer and offer.skipped_in_ci:
            notes.append(
                f"`{step.name}` behaves differently in CI: there it skips {some(offer.skipped_in_ci)}."
            )
        if not offer or not (why := _why_unfit(step, offer)):
            kept.append(command)
            continue
        others = (each for each in _spares(offer, offers, target_repo) if each not in chosen)
        spares = [*_narrowed(command, loop, target_repo), *others][:_TRIES]
        # In place of a check that is not there, the project's real one stands even if it fails.
        good = ("passed",) if step.outcome == "fails" else ("passed", "fails", "our-files", "slow", "flaky")
        if spare := next((each for each in spares if run.check(loop, each).outcome in good), None):
            kept.append(spare)
            notes.append(f"Replaced `{step.name}` with `{title(spare)}`: the first {why}.")
        elif step.outcome == "no-such-check" or not _is_enforced(offer, target_repo.survey):
            notes.append(f"Dropped `{step.name}`: it {why}.")
        else:
            kept.append(command)
    return unique(kept), notes


def _why_unfit(step: Step, offer: KnownCommand) -> str:
    if step.outcome == "no-such-check":
        return "does not exist"
    if step.outcome == "fails" and offer.composed and "test" not in offer.purposes:
        return f"fails on the untouched code, and was only a guess from {offer.source}"
    return ""


def _narrowed(guess: Command, loop: Loop, target_repo: TargetRepo) -> Iterator[Command]:
    """The same on the scope's folders alone, since the project may never run it on all that it has."""
    inside = (
        os.path.relpath(path, guess.cwd)
        for path in loop.changeable(target_repo.files)
        if holds(guess.cwd, path)
    )
    folders = sorted({path.partition("/")[0] for path in inside if "/" in path and language_of(path)})
    if folders and guess.run.endswith(" ."):
        yield replace(guess, run=guess.run[:-1] + shlex.join(folders))


def _spares(
    unfit: KnownCommand, offers: tuple[KnownCommand, ...], target_repo: TargetRepo
) -> Iterator[Command]:
    """Other commands for the same purpose and the same code."""
    for each in offers:
        is_near = holds(each.cwd, unfit.cwd) or holds(unfit.cwd, each.cwd)
        is_kin = not (each.ecosystems and unfit.ecosystems) or set(each.ecosystems) & set(unfit.ecosystems)
        if is_near and is_kin and set(each.purposes) & set(unfit.purposes) - {"build"}:
            yield _command(each, target_repo)


def _command(offer: KnownCommand, target_repo: TargetRepo) -> Command:
    return pinned(offer.as_command(), target_repo.survey)


def _is_enforced(offer: KnownCommand, survey: Survey) -> bool:
    """Whether CI or a hook runs that tool, so that its complaints are the project's own."""
    return any(offer.command.startswith(t.run) for t in survey.tool_details if t.enforced or t.hooked)

"""`setpoint heal`"""

import textwrap
from pathlib import Path

import click

from setpoint.cli.console import here, json_option, print_json, report_error, show
from setpoint.config.load import loop_names
from setpoint.errors import UsageError
from setpoint.feedback.regression import load_candidate
from setpoint.heal import local as by_hand
from setpoint.heal.diagnosis import Diagnosis
from setpoint.model.cost import Cost
from setpoint.system.git import Repo
from setpoint.text.markdown import one_line
from setpoint.text.words import count

_PATH = click.Path(path_type=Path)


@click.command("heal")
@click.argument("name", required=False)
@click.option("--skill", type=_PATH, help="Any skill in the repository, with or without a loop.")
@click.option(
    "--suggest", is_flag=True, help="Prepare the worst fault's repair and show it. May call the agent."
)
@click.option("--apply", is_flag=True, help="Repair the worst fault and commit. May call the agent.")
@click.option(
    "--all", "everything", is_flag=True, help="Every fault, by severity; with --undo, every repair."
)
@click.option("--undo", is_flag=True, help="Restore the skill as it was before the last --apply.")
@click.option(
    "--replay", type=_PATH, metavar="FILE", help="Run a regression-candidate.json. Calls the agent."
)
@json_option
def command(
    name: str | None,
    skill: Path | None,
    suggest: bool,
    apply: bool,
    everything: bool,
    undo: bool,
    replay: Path | None,
    as_json: bool,
) -> None:
    """Diagnose failures and repair the skill. With no option, change nothing and call no agent."""
    if sum([suggest or apply, undo, bool(replay)]) > 1:
        raise click.UsageError("--apply (or --suggest), --undo and --replay cannot be combined")
    repo = here()
    if replay:
        return _replay(repo, name, skill, replay, as_json=as_json)
    skills = by_hand.skills_to_repair(repo, name, skill)
    found = [] if undo else sorted((d for each in skills for d in each.diagnoses()), key=lambda d: d.rank)
    attempts = by_hand.undo(repo, skills, everything=everything) if undo else []
    if suggest or apply:
        attempts = by_hand.repair_all(skills, apply=apply, everything=everything)
    if not as_json:
        for diagnosis in found:
            _show_diagnosis(diagnosis)
        for attempt in attempts:
            _show_attempt(attempt)
        same = "setpoint heal" + (f" --skill {skills[0].folder}" if skill else f" {name}" if name else "")
        show(_undone(attempts) if undo else _next_step(skills, attempts, same))
    failure = next((attempt for attempt in reversed(attempts) if attempt.result == "failed"), None)
    more = {}
    if failure:
        error = {
            "message": f"{failure.pattern} was not repaired: {failure.reason}",
            "help": failure.help or f"edit the skill by hand; {failure.report} holds what was tried",
        }
        report_error(**error)
        more["error"] = error
    if as_json:
        print_json({"diagnoses": found, "repairs": attempts, **more})
    raise click.exceptions.Exit(0 if not failure else 3 if failure.help else 1)


def _replay(repo: Repo, name: str | None, skill: Path | None, file: Path, *, as_json: bool) -> None:
    case = load_candidate(file)
    name = name or case.input.loop or (case.skill if case.skill in loop_names(repo.path) else None)
    if not name:
        help = f"name a loop whose agent should run it: `setpoint heal NAME --replay {file}`"
        raise UsageError(f'the skill "{case.skill}" belongs to no loop', help)
    [runner] = by_hand.skills_to_repair(repo, name, None)
    is_own = not skill and (case.skill == name or case.is_of_a_run)
    [subject] = [runner] if is_own else by_hand.skills_to_repair(repo, name, skill or Path(case.skill))
    replayed = runner.replay(case, subject.skill)
    more = {}
    if replayed.passed is False:
        help = f"see what `setpoint heal {name}` makes of it, or edit the skill and replay again"
        more["error"] = {
            "message": f"the replay ended as {replayed.outcome}: {replayed.reason}",
            "help": help,
        }
        report_error(**more["error"])
    if as_json:
        print_json(replayed, expected=case.expected, **more)
    elif replayed.passed is not False:
        show(
            "\n\n".join(
                filter(None, [replayed.reason, replayed.diff.rstrip(), f"Expected: {case.expected.result}"])
            )
        )
        show(
            f"Passed: the run ended as {replayed.outcome}."
            if replayed.passed
            else "Only you can judge this one."
        )
    raise click.exceptions.Exit(
        0 if replayed.passed is not False else 3 if replayed.outcome == "failed" else 1
    )


def _show_diagnosis(found: Diagnosis) -> None:
    show(f"{found.pattern}  {found.severity}, {found.action}  {found.skill}", bold=True)
    times = count(found.occurrences, "time")
    facts = f"At fault: the {found.at_fault}. Root cause: {found.root_cause}. Seen {times}."
    earlier = ", ".join(f"{number} {result}" for result, number in found.earlier_repairs.items())
    show(_wrapped(found.diagnosis))
    for evidence in found.evidence:
        lines = evidence.splitlines()
        show("\n".join(f"    {one_line(line, 200)}" for line in lines[:1] + lines[1:][-2:]), dim=True)
    show(_wrapped(facts + (f" Earlier repairs: {earlier}." if earlier else "")))
    show(_wrapped(f"Fix: {found.fix_strategy}") + "\n")


def _show_attempt(attempt: by_hand.Attempt) -> None:
    details = [f"version {attempt.version}"] if attempt.version and attempt.result != "failed" else []
    details += [f"commit {attempt.commit[:10]}"] if attempt.commit else []
    show(
        ", ".join([f"{attempt.result.capitalize()}: {attempt.pattern} in {attempt.skill}", *details]),
        bold=True,
    )
    cost = f"Cost: {attempt.cost}" if attempt.cost != Cost() else ""
    said = [attempt.diff, attempt.reason] if attempt.result != "failed" else []
    if lines := list(filter(None, [*said, cost, attempt.report and f"Report: {attempt.report}"])):
        show(textwrap.indent("\n".join(lines), "  ") + "\n")


def _next_step(skills: list[by_hand.SkillUnderRepair], attempts: list[by_hand.Attempt], same: str) -> str:
    results = {attempt.result for attempt in attempts}
    if "applied" in results:
        return f"Take it back with: {same} --undo"
    if "offered" in results:
        return f"Nothing was changed. Accept it with: {same} --apply" + " --all" * (len(attempts) > 1)
    found = [(d, each) for each in skills for d in each.diagnoses()]
    treatable = [d for d, each in found if each.can_treat(d)]
    if not found:
        return f"Nothing to heal in {count(len(skills), 'skill')}."
    if attempts or not treatable:
        return "Nothing was changed. What is left needs a person."
    paid = "\nA `suggest` costs two agent runs, a draft and a replay; --suggest only shows it."
    return f"Repair the worst with: {same} --apply" + paid * any(d.action == "suggest" for d in treatable)


def _undone(attempts: list[by_hand.Attempt]) -> str:
    return "The files are as they were." if attempts else "There is no repair to undo."


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 80, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)

"""Settle on one source for a report, and collect its evidence."""

from pathlib import Path

import click

from setpoint.cli.console import here, loop_here, print_json, report_error, show
from setpoint.cli.feedback.context import may_ask, root_here
from setpoint.errors import UsageError
from setpoint.feedback.report import find_transcripts
from setpoint.feedback.report.evidence import Source
from setpoint.feedback.report.folder import ReportFolder, earlier_triage, folder_for
from setpoint.feedback.report.runs import from_run, runs_of
from setpoint.feedback.report.transcript import from_transcript
from setpoint.ledger.store import Ledger

_MOST_LISTED = 20


def collect(
    name: str | None, run: str | None, transcript: str | None, days: int | None, *, as_json: bool
) -> ReportFolder:
    root = root_here()
    if name:
        loop = loop_here(name)
        records = Ledger(loop, here()).read()
        if not (runs := runs_of(loop, records, run or "")):
            what = f'{name} has no run "{run}"' if run else f"{name} has not run yet"
            raise UsageError(what, f"see `setpoint status {name}`")
        source = _one_of(runs, "run", as_json)
        folder = folder_for(source, root)
        return ReportFolder.collected(folder, from_run(source, loop, records), earlier_triage(folder))
    if transcript is not None:
        found, where = find_transcripts.named(transcript), f'has the path or id "{transcript}"'
    elif days:
        found, where = find_transcripts.recent(days), "is that recent"
    else:
        found, where = find_transcripts.made_in({Path.cwd(), root}), "was made in this folder"
    if not found:
        raise UsageError(
            f"no transcript of Claude Code or Codex {where}",
            "look further with --days N, or name a source with --transcript PATH or --loop NAME",
        )
    source = _one_of(found, "transcript", as_json)
    folder = folder_for(source, root)
    earlier = earlier_triage(folder)
    worked_on = [sheet.id for sheet in earlier.incidents if sheet.accepted or sheet.answers or sheet.notes]
    return ReportFolder.collected(folder, from_transcript(source, worked_on), earlier)


def _one_of(sources: list[Source], noun: str, as_json: bool) -> Source:
    """Never guesses between several. Without a terminal it lists them and ends the command."""
    if len(sources) == 1:
        return sources[0]
    listed = sources[:_MOST_LISTED]
    if may_ask(as_json):
        from setpoint.design.prompts import Entry, choose

        entries = [Entry(f"{s.at}  {s.kind}", f"{s.detail}, {s.place}, {s.id[:13]}") for s in listed]
        return listed[choose(f"Which {noun} is it?", entries)]
    error = {"message": f"{len(sources)} {noun}s fit", "help": f"choose one with --{noun} ID"}
    if as_json:
        print_json({"candidates": sources, "error": error})
    else:
        show("\n".join(map(str, listed)))
    report_error(**error)
    raise click.exceptions.Exit(UsageError.exit_code)

from pathlib import Path

import click

from setpoint.cli.console import json_option
from setpoint.cli.feedback.context import may_ask


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in each for each in given):
        raise click.BadParameter('write it as FIELD=TEXT, like impact="We lost an hour."')
    return {field.strip().replace("-", "_"): text for field, _, text in (a.partition("=") for a in given)}


@click.command()
@click.option("--loop", metavar="NAME", help="Report on a run of this loop.")
@click.option("--run", metavar="ID", help="Which of its runs: an id, or `last`.")
@click.option("--transcript", metavar="PATH|ID", help="Report on this Claude Code or Codex transcript.")
@click.option("--days", metavar="N", type=click.IntRange(1), help="Look at the last N days' transcripts.")
@click.option(
    "--resume",
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Go on with a report, without collecting again.",
)
@click.option("--accept", metavar="DIGEST", help="This incident is the one to report.")
@click.option(
    "--answer",
    "answers",
    metavar="FIELD=TEXT",
    multiple=True,
    callback=_pairs,
    help="Answer one of the report's questions.",
)
@click.option("--regression", is_flag=True, help="Write regression-candidate.json.")
@click.option("--github", metavar="OWNER/REPO", help="Preview an issue for this repository. Sends nothing.")
@click.option("--confirm", metavar="HASH", help="File the previewed text that has this hash.")
@json_option
@click.pass_context
def command(
    ctx: click.Context,
    loop: str | None,
    run: str | None,
    transcript: str | None,
    days: int | None,
    resume: Path | None,
    accept: str | None,
    answers: dict[str, str],
    regression: bool,
    github: str | None,
    confirm: str | None,
    as_json: bool,
) -> None:
    """Report a fault in a skill or in Setpoint.

    Evidence goes into a private folder that git ignores. With no source named, it looks for the
    transcripts of the current folder.
    """
    from setpoint.cli.feedback.choose_source import collect
    from setpoint.cli.feedback.report_dialog import ReportDialog
    from setpoint.feedback.report.folder import ReportFolder
    from setpoint.feedback.report.preview import REPOSITORY

    if sum(source is not None for source in (loop, transcript, days, resume)) > 1:
        ctx.fail("give only one of --loop, --transcript, --days and --resume")
    if run is not None and not loop:
        ctx.fail("--run needs --loop")
    if confirm is not None and not github:
        ctx.fail("--confirm needs --github")
    if github is not None and not REPOSITORY.fullmatch(github):
        ctx.fail(f'--github takes OWNER/REPO, not "{github}"')
    case = ReportFolder.opened(resume) if resume else collect(loop, run, transcript, days, as_json=as_json)
    if accept is not None:
        case.accept(accept)
    if answers:
        case.answer(answers)
    dialog = ReportDialog(case, as_json=as_json, may_ask=may_ask(as_json) and confirm is None)
    ctx.exit(dialog.run(regression=regression, github=github, confirmed=confirm))

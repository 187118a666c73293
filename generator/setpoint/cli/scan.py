import click

from setpoint import presets, scan
from setpoint.cli.console import here, json_option, print_json, show
from setpoint.scan.summary import row, summary


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Read the repository and propose loops. Runs none of its code."""
    repo = here()
    survey = scan.survey(repo)
    proposals = presets.propose(repo, survey)
    if as_json:
        print_json(survey, proposals=proposals)
        return
    show(summary(survey))
    if proposals:
        show("\n" + row("Proposals", map(_proposal, proposals)))
    show(f"\nNext: `setpoint init` designs {'one of these loops, or your own' if proposals else 'a loop'}.")


def _proposal(proposal: presets.Suggestion) -> str:
    found = "" if proposal.count is None else f" ({'~' * proposal.estimated}{proposal.count:,})"
    why = f" Evidence: {proposal.evidence}." if proposal.evidence else ""
    return f"{proposal.name}{found}: {proposal.goal}{why}"

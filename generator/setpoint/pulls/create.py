"""Turn a pushed branch into a pull request. Safe to repeat from any point."""

from setpoint.forge.values import ForgeError, PullsRefusedError
from setpoint.ledger.state import BranchHistory
from setpoint.model.records import Closed, Opened, Proposal
from setpoint.pulls.body import pull_body, status_line
from setpoint.pulls.observe import Observed
from setpoint.system import log
from setpoint.system.scratch import scratch_folder


def open_pull(observed: Observed, history: BranchHistory) -> None:
    loop, forge, proposal = observed.loop, observed.forge, history.main_proposal
    branch = proposal.branch
    if not (pull := forge.pull_from(branch)):
        merged = forge.remote.repo.is_ancestor(proposal.commits[-1], observed.commit)
        if merged or not forge.remote.fetch(branch):  # a person merged or deleted it, which is an answer too
            observed.note(
                Closed(id=f"closed:{branch}", branch=branch, pull=None, merged=merged, by_person=merged)
            )
            return
        body = pull_body(loop, history.proposals)
        try:
            pull = forge.open_pull(
                branch, observed.default_branch, proposal.title, body, draft=loop.flow.draft
            )
        except PullsRefusedError as error:
            link = f"{forge.web_url}/compare/{observed.default_branch}...{branch}?expand=1"
            message = (
                f"{error.message}\nThe verified branch is kept; {error.help}, or open it yourself: {link}"
            )
            raise PullsRefusedError(
                message, f"{error.help}; the next run then opens it", error.status
            ) from None
    forge.add_label(pull.number, loop.label)
    set_status(observed, proposal)
    if reviewer := _next_reviewer(observed, proposal):
        try:
            forge.request_review(pull.number, reviewer)
        except ForgeError as error:
            if error.status not in (403, 404, 422):
                raise
            log.warn(error.message)
    observed.note(
        Opened(
            id=f"opened:{pull.number}",
            at=pull.created_at,
            branch=branch,
            pull=pull.number,
            reviewer=reviewer,
            # Outside the workflow, an App's token cannot tell us its name.
            author=pull.author if pull.author.endswith("[bot]") else forge.login,
        )
    )


def set_status(observed: Observed, proposal: Proposal) -> None:
    observed.forge.set_status(
        proposal.commits[-1], f"setpoint/{observed.loop.name}", status_line(proposal), proposal.url
    )


def _next_reviewer(observed: Observed, proposal: Proposal) -> str | None:
    """Whoever was asked least recently: from `flow.reviewers`, or when the loop fans out, from CODEOWNERS."""
    flow = observed.loop.flow
    named = [name for name in flow.reviewers if name.upper() != "CODEOWNERS"]
    if len(named) < len(flow.reviewers) or (flow.fill and not named):
        from setpoint.scan.codeowners import PLACES, owners

        with scratch_folder() as root:  # the loop's own root holds only the loop's files
            observed.forge.remote.repo.export(observed.commit, PLACES, root)
            named += owners(root, proposal.files)
    people = [name.removeprefix("@") for name in named if "@" not in name[1:]]  # an owner may be an address
    turns = {r.reviewer: turn for turn, r in enumerate(observed.state.records) if isinstance(r, Opened)}
    return min(
        (name for name in people if name != proposal.author), key=lambda n: turns.get(n, -1), default=None
    )

"""Turn a pushed branch into a pull request, or close one. Safe to repeat from any point."""

from setpoint.forge.values import ForgeError, Pull, PullsRefusedError
from setpoint.ledger.state import BranchHistory
from setpoint.model.records import Closed, Opened, Proposal
from setpoint.pulls import auto_merge
from setpoint.pulls.body import pull_body, status_line, template_at
from setpoint.pulls.observe import Observed
from setpoint.pulls.open_pull import withdrawn_id
from setpoint.system import log
from setpoint.system.scratch import scratch_folder


def open_pull(observed: Observed, history: BranchHistory) -> None:
    """Auto-merge can only be enabled while a required check is outstanding, so that follows at once."""
    if (pull := _open(observed, history)) and auto_merge.is_due(observed, pull, history):
        auto_merge.enable(observed, pull)


def _open(observed: Observed, history: BranchHistory) -> Pull | None:
    loop, forge, proposal = observed.loop, observed.forge, history.main_proposal
    branch = proposal.branch
    if not (pull := forge.pull_from(branch)):
        merged = forge.remote.repo.is_ancestor(proposal.tip, observed.commit)
        if merged or not forge.remote.fetch(branch):  # a person merged or deleted it, which is an answer too
            observed.note(
                Closed(id=f"closed:{branch}", branch=branch, pull=None, merged=merged, by_person=merged)
            )
            return None
        body = pull_body(loop, history.proposals, template_at(forge.remote.repo, observed.commit))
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
    return pull


def withdraw(observed: Observed, pull: Pull, why: str) -> None:
    """Close one of the loop's own."""
    observed.comment_once(pull.number, why, f"redone:{pull.head}")
    # First, so that no later run takes this for a reviewer's refusal.
    id, branch = withdrawn_id(pull.head), pull.branch
    observed.note(
        Closed(id=id, branch=branch, pull=pull.number, merged=False, by_person=False, head=pull.head)
    )
    observed.save()
    observed.forge.edit_pull(pull.number, state="closed")


def set_status(observed: Observed, proposal: Proposal) -> None:
    observed.forge.set_status(proposal.tip, observed.loop.status_name, status_line(proposal), proposal.url)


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

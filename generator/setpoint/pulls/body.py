"""The words on a pull request: the agent's message, then the proof, then the marker."""

from collections.abc import Sequence

from setpoint import feedback
from setpoint.forge.marker import marker
from setpoint.model.cost import Cost
from setpoint.model.loop import Loop
from setpoint.model.records import Proposal
from setpoint.system.templates import fill
from setpoint.text.markdown import PROOF, prose
from setpoint.text.words import figure

_BODY_CHARACTERS = 64_000  # GitHub refuses more than 65,536


def pull_body(loop: Loop, proposals: Sequence[Proposal]) -> str:
    return refreshed(proposals[0].message, loop, proposals)


def refreshed(body: str, loop: Loop, proposals: Sequence[Proposal]) -> str:
    """The body with the latest proof in place of the old. Whatever people wrote around it stays."""
    *older, work = [p for p in proposals if not p.policy.appends] or [proposals[0]]
    if older and work is proposals[-1]:
        body = _retold(body, older[-1].message, work.message)
    proof = fill(
        "github/proof.md.j2",
        loop=loop,
        work=work,
        latest=proposals[-1],
        cost=sum((proposal.cost for proposal in proposals), Cost()),
        is_reported=bool(feedback.reporting_scope(loop)),
        marker=marker(loop.name),
    ).strip()
    found = PROOF.search(body)
    above, below = (body[: found.start()], body[found.end() :]) if found else (body, "")
    if len(above) > (room := _BODY_CHARACTERS - len(proof) - len(below)):
        above = prose(above, max(room - 200, 0))
    return f"{above.rstrip()}\n\n{proof}{below}".lstrip()


def _retold(body: str, old: str, new: str) -> str:
    """With the message of a redone change in place of the one before, unless a person has edited that."""
    is_done = old in new and new in body
    return body if is_done or not old else body.replace(old, new, 1)


def status_line(proposal: Proposal) -> str:
    verdict = proposal.verdict
    moved = f"{figure(verdict.before)} to {figure(verdict.after)}, " if verdict.after is not None else ""
    caveat = "; the proof says what is not counted" if verdict.uncounted else ""
    return f"Verified: {moved}measured on {proposal.commit[:7]}{caveat}"

"""The words on a pull request: the agent's message, then the proof, then the marker."""

import re
from collections.abc import Sequence

from setpoint import feedback
from setpoint.config.typed_yaml import decode_text
from setpoint.forge.marker import marker
from setpoint.model.cost import Cost
from setpoint.model.loop import Loop
from setpoint.model.records import Proposal
from setpoint.system.git import Repo
from setpoint.system.templates import fill
from setpoint.text.markdown import PROOF, prose
from setpoint.text.words import figure

_BODY_CHARACTERS = 64_000  # GitHub refuses more than 65,536
_TEMPLATE_CHARACTERS = 10_000
_TEMPLATE = re.compile(r"(?i)(\.github/|docs/)?pull_request_template(\.(md|txt))?")
_DESCRIPTION = re.compile(
    r"(?im)^(#{1,6} |\*\*)[^\n]*\b(descri|summar|overview|what|changes|purpose)[^\n]*\S"
)


def pull_body(loop: Loop, proposals: Sequence[Proposal], template: str = "") -> str:
    return refreshed(_filled(template, proposals[0].message), loop, proposals)


def template_at(repo: Repo, commit: str) -> str:
    """The repository's pull request template, which GitHub fills in only on its own pages."""
    names = repo.names("ls-tree", "-z", "--name-only", commit, ".github/", ".", "docs/")
    found = sorted(filter(_TEMPLATE.fullmatch, names), key=lambda name: (name[0] != ".", "/" in name))
    text = decode_text(repo.read(commit, found[0]) or b"") if found else ""
    return text.replace("\r\n", "\n").strip()[:_TEMPLATE_CHARACTERS]


def _filled(template: str, message: str) -> str:
    """The message goes where the template asks for a description. Its boxes are a person's to tick."""
    hidden = re.sub(r"(?s)<!--.*?-->|```.*?```", lambda found: " " * len(found[0]), template)
    end = found.end() if (found := _DESCRIPTION.search(hidden)) else 0
    return "\n\n".join(filter(None, (template[:end], message, template[end:].strip())))


def refreshed(body: str, loop: Loop, proposals: Sequence[Proposal]) -> str:
    """The body with the latest proof in place of the old. Whatever people wrote around it stays."""
    *older, work = [p for p in proposals if not p.policy.follows_up] or [proposals[0]]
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

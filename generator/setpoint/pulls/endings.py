"""How pull requests ended, and what people said on them at the last."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from setpoint import feedback
from setpoint.forge.client import Forge
from setpoint.forge.values import Pull
from setpoint.ledger.state import BranchHistory, State
from setpoint.model.job_values import Remark
from setpoint.model.memory import HEADINGS, Entry
from setpoint.model.records import AnyRecord, Closed, Remembered, now
from setpoint.pulls.branch import Branch
from setpoint.pulls.comments import Conversation
from setpoint.pulls.escalation import paths_in
from setpoint.pulls.replies import owed
from setpoint.text.markdown import one_line, prose, unquoted

_STANDING = re.compile(r"(?i)\b(never|always|from now on|in (the )?future|we (prefer|don[’']?t|do not))\b")
_HANDS_OFF = re.compile(r"(?i)never (?:touch|edit|change|modify) ([^\s,]+?)\.?")


def endings(
    state: State,
    forge: Forge,
    tip: str,
    default_branch: str,
    still_open: set[int],
    about: int | None,
    in_hand: frozenset[str],
) -> list[AnyRecord]:
    """In the order in which they happened. `about` is read again even if its end is known."""
    found: list[list[AnyRecord]] = []
    for branch, history in state.branches.items():
        if not history.opened:
            continue
        number = history.opened.pull
        if history.closed and number in still_open:
            found.append([replace(history.opened, id=f"reopened:{history.closed.id}", at=now())])
        elif number in still_open or (history.closed and number != about):
            continue
        elif not (pull := forge.pull(number)):  # GitHub removes pull requests along with spam accounts
            found.append(
                [Closed(id=f"gone:{number}", branch=branch, pull=number, merged=False, by_person=False)]
            )
        elif not pull.is_open:
            found.append(list(_ended(state, forge, history, pull, tip, pull.base != default_branch, in_hand)))
    return [
        record for records in sorted(filter(None, found), key=lambda each: each[0].at) for record in records
    ]


def _ended(
    state: State,
    forge: Forge,
    history: BranchHistory,
    pull: Pull,
    tip: str,
    was_moved: bool,
    in_hand: frozenset[str],
) -> Iterator[AnyRecord]:
    conversation = Conversation(forge, pull)
    if history.opened and not history.closed:
        closer, is_bot = ("", False) if pull.is_merged else forge.closed_by(pull.number)
        remarks = conversation.remarks()
        last_words = [remark for remark in remarks if remark.author == closer] or remarks
        yield Closed(
            id=f"closed:{history.opened.id}",
            at=pull.closed_at or now(),
            branch=history.opened.branch,
            pull=pull.number,
            merged=pull.is_merged,
            by_person=not is_bot,
            reason=one_line(last_words[-1].text, 500) if last_words and not pull.is_merged else "",
            corrected=conversation.was_corrected() or holds_a_persons_work(forge, history, pull.head, tip),
            head=pull.head,
            merge=pull.merge,
            was_moved=was_moved,
        )
    unjudged = conversation.remarks_since_answered(state.ids)  # an iteration saw the others
    yield from feedback.corrections(state.loop, unjudged, history.main_proposal.message)
    for command in conversation.unanswered(state.ids, state.loop.flow):
        if not was_moved and command.id not in in_hand and _STANDING.search(unquoted(command.text)):
            yield from _remember(state, forge, pull, command, tip)


def holds_a_persons_work(forge: Forge, history: BranchHistory, head: str, tip: str) -> bool:
    """What cannot be read may."""
    if head == history.proposals[0].tip:
        return False
    return not forge.remote.recover(head) or bool(Branch(forge.remote, history, head, tip, tip).by_people)


def _remember(state: State, forge: Forge, pull: Pull, command: Remark, tip: str) -> Iterator[AnyRecord]:
    """No agent is paid for a pull request that has ended, so the rule is kept in its own words."""
    words = one_line(unquoted(command.text), 1000)
    files = forge.remote.repo.names("ls-tree", "-r", "-z", "--name-only", tip)
    if (found := _HANDS_OFF.fullmatch(words)) and (paths := paths_in(found[1], files)):
        entry = Entry("excluded-paths", f"`{paths[0]}` - {words}", command.url)
    else:
        entry = Entry("guidance", f"About {command.path}: {words}" if command.path else words, command.url)
    yield Remembered(id=f"late:{command.id}", entry=entry)
    kept = f"- {HEADINGS[entry.section]}: {prose(entry.text)}"
    text = f"This pull request has ended, so I have changed nothing. Remembered for later runs:\n\n{kept}"
    yield from owed(state.loop, pull.number, [command], text)

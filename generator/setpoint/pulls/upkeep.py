"""Upkeep that needs no agent. The gate only lists it; the publish job does it."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import NamedTuple

from setpoint.ledger.state import BranchHistory
from setpoint.model.records import AnyRecord, Closed, Done, Opened, Owed, Reverted, now
from setpoint.pulls import auto_merge, dashboard, replies
from setpoint.pulls.comments import answered_id
from setpoint.pulls.create import open_pull, withdraw
from setpoint.pulls.endings import holds_a_persons_work
from setpoint.pulls.observe import Observed
from setpoint.pulls.open_pull import OpenPull
from setpoint.system import log
from setpoint.system.remote import PushRefusedError
from setpoint.text.markdown import code, inline
from setpoint.text.words import count, some

_MOST_DELETIONS = 20


class UpkeepTask(NamedTuple):
    what: str
    do: Callable[[], object] = lambda: None
    """Nothing, for a chore that the end of every publish job covers."""


def upkeep_due(observed: Observed, worked_on: int | None = None) -> Iterator[UpkeepTask]:
    """Each task is found after the one before was done. What was seen of `worked_on` is out of date."""
    for history in observed.unopened:
        branch = history.main_proposal.branch
        yield UpkeepTask(f"open the pull request for {branch}", partial(open_pull, observed, history))
    for answer in observed.answers:
        yield UpkeepTask("apply a person's answer", partial(dashboard.reply, observed, answer))
    for current in observed.pulls:
        pull = current.pull
        if auto_merge.must_end(observed, current):
            why = "since this change or the loop's record is no longer as it was"
            yield UpkeepTask(
                f"disable auto-merge on #{pull.number}", partial(auto_merge.disable, observed, pull, why)
            )
        if pull.number != worked_on and not current.is_moved:
            yield from _pull_chores(observed, current)
    for reply in list(observed.state.owed.values()):
        yield UpkeepTask(f"reply on #{reply.pull}", partial(_send, observed, reply))
    yield from map(UpkeepTask, filter(None, map(_news, list(observed.unsaved))))
    for history in islice(_ended_branches(observed), _MOST_DELETIONS):
        yield UpkeepTask(f"delete {history.main_proposal.branch}", partial(_delete, observed, history))
    if dashboard.is_behind(observed):
        yield UpkeepTask("update the dashboard", partial(dashboard.update, observed))


def _news(record: AnyRecord) -> str | None:
    match record:
        case Closed():
            return f"record that #{record.pull} was {'merged' if record.merged else 'closed'}"
        case Opened() if record.id.startswith("reopened:"):
            return f"record that #{record.pull} was reopened"
        case Reverted():
            return f"record that a fix of {record.branch} was reverted"
    return None


def _pull_chores(observed: Observed, current: OpenPull) -> Iterator[UpkeepTask]:
    loop, pull, number = observed.loop, current.pull, current.pull.number
    if loop.label.lower() not in map(str.lower, pull.labels) and (current.is_ours or current.history):
        yield UpkeepTask(f"label #{number}", partial(observed.forge.add_label, number, loop.label))
    if current.branch and current.history and auto_merge.is_due(observed, pull, current.history):
        yield UpkeepTask(f"enable auto-merge on #{number}", partial(auto_merge.enable, observed, pull))
    if _is_needless(observed, current):
        why = f"Merging this would change nothing in {code(observed.default_branch)}, so I am closing it."
        yield UpkeepTask(f"close #{number}, which changes nothing", partial(withdraw, observed, pull, why))
        return
    if current.update_requests and (answer := _why_no_update(observed, current)):
        records = replies.about_an_update(loop, number, current.update_requests, answer)
        yield UpkeepTask(f"answer a request to update #{number}", partial(observed.note, *records))
    for id, text in _notices(observed, current):
        if id not in observed.state.ids:
            yield UpkeepTask(f"tell #{number} why it waits", partial(_tell, observed, number, id, text))


def _is_needless(observed: Observed, current: OpenPull) -> bool:
    is_left_alone = observed.state.paused_by or current.was_withdrawn or current.commands
    return bool(current.history and current.branch and current.branch.is_empty and not is_left_alone)


def _why_no_update(observed: Observed, current: OpenPull) -> str | None:
    default = code(observed.default_branch)
    if current.branch and not current.branch.is_behind:
        return f"This is up to date with {default} already, so nothing was changed."
    if current.can_recheck or (current.conflicts and current.can_replace):
        return None
    why = (
        "that conflicts, and only a person can resolve it" if current.conflicts else "I could not verify that"
    )
    return f"I have not brought this up to date with {default}: {why}."


def _notices(observed: Observed, current: OpenPull) -> Iterator[tuple[str, str]]:
    """Each with an id under which it is said once."""
    flow, state, pull = observed.loop.flow, observed.state, current.pull
    if current.conflicts and not current.can_replace:
        yield (
            f"conflict:{pull.number}",
            (
                f"This now conflicts with {code(observed.default_branch)}. Redoing it could undo what a "
                "person did here, so it is left as it is. Resolve the conflict, or close the pull request."
            ),
        )
    unanswered = [each.id for each in current.unanswered if answered_id(each.id) not in state.ids]
    if unanswered and (pause := state.pause_for(picks=current.conflicts, commit=observed.commit)):
        yield f"held:{unanswered[-1]}", f"{inline(pause)} The loop will answer this once it goes on."
    if not (current.branch and current.history):
        return
    seen = current.history.seen
    standing = seen.standing if seen and seen.head == pull.head else None
    if standing and standing.failing and flow.fix_ci and current.changes_code and not current.fix_tries_left:
        yield (
            f"fix-ci-spent:{pull.number}",
            (
                f"After {count(flow.fix_ci, 'try', 'tries')}, this still fails "
                f"{some(list(map(code, standing.failing)))}, and I will not try again by myself. "
                "Fix it, close it, or comment `/iterate` with a hint."
            ),
        )
    days = flow.remind_after_days
    is_overdue = days and now() - pull.created_at >= timedelta(days=days)
    if is_overdue and standing and standing.waits_on != "the loop" and not state.paused_by:
        asked = current.history.opened.reviewer if current.history.opened else None
        people = "".join(f"@{name} " for name in pull.reviewers or filter(None, [asked]))
        yield (
            f"reminded:{pull.number}",
            (
                f"{people}This has been open for {count((now() - pull.created_at).days, 'day')}, and waits "
                f"for {inline(standing.waits_for)}. A close with a reason helps too. I will not ask again."
            ),
        )


def _tell(observed: Observed, number: int, id: str, text: str) -> None:
    observed.comment_once(number, text, id)
    observed.note(Done(id=id))


def _send(observed: Observed, reply: Owed) -> None:
    observed.note(*replies.send(observed.forge, reply))


def _ended_branches(observed: Observed) -> Iterator[BranchHistory]:
    """Not one that another pull request builds on: deleting it would close that."""
    pulls = [*observed.other_pulls, *(each.pull for each in observed.pulls)]
    in_use = {pull.base for pull in pulls} | {pull.branch for pull in observed.other_pulls}
    for branch, history in list(observed.state.branches.items()):
        closed = history.closed
        is_kept = history.is_local or observed.state.paused_by or branch in in_use
        if closed and not (closed.was_moved or is_kept or _deleted_id(branch) in observed.state.ids):
            yield history


def _delete(observed: Observed, history: BranchHistory) -> None:
    """Once, so that a branch which a person has restored stays."""
    forge, branch = observed.forge, history.main_proposal.branch
    head = forge.remote.fetch(branch)
    if head and not holds_a_persons_work(forge, history, head, observed.commit):
        pull = forge.pull_from(branch)
        try:
            if not (pull and (pull.is_open or pull.base != observed.default_branch)):
                forge.remote.push("", branch, replacing=head)
        except PushRefusedError as error:
            log.warn(f"{branch} stays: {error.message}")
    observed.note(Done(id=_deleted_id(branch)))


def _deleted_id(branch: str) -> str:
    return f"deleted:{branch}"

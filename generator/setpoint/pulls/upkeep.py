"""Upkeep that needs no agent. The gate only lists it; the publish job does it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from setpoint.model.records import Closed, Done, Opened
from setpoint.pulls import dashboard
from setpoint.pulls.comments import answered_id
from setpoint.pulls.create import open_pull
from setpoint.pulls.observe import Observed, OpenPull
from setpoint.text.markdown import code, inline


class UpkeepTask(NamedTuple):
    what: str
    do: Callable[[], object] = lambda: None
    """Nothing, for a chore that the end of every publish job covers."""


def upkeep_due(observed: Observed) -> list[UpkeepTask]:
    return list(_chores(observed))


def _chores(observed: Observed) -> Iterator[UpkeepTask]:
    for history in observed.unopened:
        yield UpkeepTask(
            f"open the pull request for {history.main_proposal.branch}", partial(open_pull, observed, history)
        )
    for answer in observed.answers:
        yield UpkeepTask("apply a person's answer", partial(dashboard.reply, observed, answer))
    for current in observed.pulls:
        yield from _pull_chores(observed, current)
    for record in observed.unsaved:
        if isinstance(record, Closed):
            yield UpkeepTask(f"record that #{record.pull} was {'merged' if record.merged else 'closed'}")
        elif isinstance(record, Opened) and record.id.startswith("reopened:"):
            yield UpkeepTask(f"record that #{record.pull} was reopened")
    if dashboard.is_behind(observed):
        yield UpkeepTask("update the dashboard", partial(dashboard.update, observed))


def _pull_chores(observed: Observed, current: OpenPull) -> Iterator[UpkeepTask]:
    loop, number = observed.loop, current.pull.number
    is_labelled = loop.label.lower() in map(str.lower, current.pull.labels)
    if not is_labelled and (current.is_ours or current.history):
        yield UpkeepTask(f"label #{number}", partial(observed.forge.add_label, number, loop.label))
    notices = {}
    if current.conflicts and not current.can_redo:
        notices[f"conflict:{number}"] = (
            f"This now conflicts with {code(observed.default_branch)}. Redoing it could undo what a person "
            "did here, so it is left as it is. Resolve the conflict, or close the pull request."
        )
    unanswered = [
        command.id for command in current.commands if answered_id(command.id) not in observed.state.ids
    ]
    if unanswered and (pause := observed.state.pause):
        notices[f"held:{unanswered[-1]}"] = f"{inline(pause)} The loop will answer this once it goes on."
    for id, text in notices.items():
        if id not in observed.state.ids:
            yield UpkeepTask(f"tell #{number} why it waits", partial(_tell, observed, number, id, text))


def _tell(observed: Observed, number: int, id: str, text: str) -> None:
    observed.comment_once(number, text, id)
    observed.note(Done(id=id))

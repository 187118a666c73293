"""Upkeep that needs no agent. The gate only lists it; the publish job does it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from setpoint.model.records import Closed, Done, Opened
from setpoint.pulls import dashboard
from setpoint.pulls.comments import answered_id
from setpoint.pulls.create import open_pull
from setpoint.pulls.observe import Scene, Watched
from setpoint.text.markdown import code, inline


class Chore(NamedTuple):
    what: str
    do: Callable[[], object] = lambda: None
    """Nothing, for a chore that the end of every publish job covers."""


def chores(scene: Scene) -> list[Chore]:
    return list(_chores(scene))


def _chores(scene: Scene) -> Iterator[Chore]:
    for trail in scene.unopened:
        yield Chore(f"open the pull request for {trail.work.branch}", partial(open_pull, scene, trail))
    for answer in scene.answers:
        yield Chore("apply a person's answer", partial(dashboard.reply, scene, answer))
    for watched in scene.pulls:
        yield from _pull_chores(scene, watched)
    for record in scene.news:
        if isinstance(record, Closed):
            yield Chore(f"record that #{record.pull} was {'merged' if record.merged else 'closed'}")
        elif isinstance(record, Opened) and record.id.startswith("reopened:"):
            yield Chore(f"record that #{record.pull} was reopened")
    if dashboard.is_behind(scene):
        yield Chore("update the dashboard", partial(dashboard.update, scene))


def _pull_chores(scene: Scene, watched: Watched) -> Iterator[Chore]:
    loop, number = scene.loop, watched.pull.number
    is_labelled = loop.label.lower() in map(str.lower, watched.pull.labels)
    if not is_labelled and (watched.is_ours or watched.trail):
        yield Chore(f"label #{number}", partial(scene.hub.add_label, number, loop.label))
    notices = {}
    if watched.conflicts and not watched.can_redo:
        notices[f"conflict:{number}"] = (
            f"This now conflicts with {code(scene.default_branch)}. Redoing it could undo what a person "
            "did here, so it is left as it is. Resolve the conflict, or close the pull request."
        )
    unanswered = [
        command.id for command in watched.commands if answered_id(command.id) not in scene.state.ids
    ]
    if unanswered and (pause := scene.state.pause):
        notices[f"held:{unanswered[-1]}"] = f"{inline(pause)} The loop will answer this once it goes on."
    for id, text in notices.items():
        if id not in scene.state.ids:
            yield Chore(f"tell #{number} why it waits", partial(_tell, scene, number, id, text))


def _tell(scene: Scene, number: int, id: str, text: str) -> None:
    scene.tell(number, text, id)
    scene.note(Done(id=id))

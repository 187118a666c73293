"""The files that other people are changing. They are read from git, at no cost in API requests."""

from collections.abc import Sequence
from datetime import timedelta

from setpoint.forge.values import Pull
from setpoint.model.loop import Loop
from setpoint.model.records import now
from setpoint.system import log
from setpoint.system.remote import Remote
from setpoint.text.words import some

_ACTIVE_FOR = timedelta(days=14)
_MOST = 100


def taken_files(loop: Loop, remote: Remote, pulls: Sequence[Pull], tip: str) -> dict[str, int]:
    """Each measured file that one of the most recently active pull requests changes, and its number."""
    latest = sorted(pulls, key=lambda pull: pull.updated_at or pull.created_at, reverse=True)
    active = [pull for pull in latest if now() - (pull.updated_at or pull.created_at) < _ACTIVE_FOR]
    numbers = {pull.head: pull.number for pull in active[:_MOST]}
    here = remote.recover(*numbers)
    taken, unread = dict[str, int](), []
    for head, number in numbers.items():
        if head in here and (origin := remote.repo.merge_base(tip, head)):
            paths = filter(str.isprintable, remote.repo.changed(origin, head))
            taken |= dict.fromkeys(loop.counted(list(paths)), number)
        else:
            unread.append(f"#{number}")
    if unread:
        log.warn(f"could not read the changes of {some(unread)}, so this run may touch the same files")
    return taken

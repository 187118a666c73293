"""Answer each command where it was written. A reply is in the ledger before it is on GitHub."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from setpoint.forge.client import Forge
from setpoint.forge.marker import marker
from setpoint.forge.values import BusyError, ForgeError
from setpoint.ledger.state import sent_id
from setpoint.model.job_values import Remark
from setpoint.model.loop import Loop
from setpoint.model.records import AnyRecord, Done, Owed, now
from setpoint.pulls.comments import answered_id, asks_for_more, updated_id
from setpoint.system import log

_GIVEN_UP_AFTER = timedelta(days=7)


def by_place(commands: Sequence[Remark]) -> list[list[Remark]]:
    """Those of each thread, and last those that the conversation answers."""
    threads = sorted(dict.fromkeys(each.thread for each in commands), key=lambda thread: thread is None)
    return [[each for each in commands if each.thread == thread] for thread in threads]


def owed(loop: Loop, pull: int, commands: Sequence[Remark], text: str) -> Iterator[AnyRecord]:
    """The records that answer these commands."""
    for some in by_place(commands):
        ids = ",".join(each.id for each in some)
        body = f"{text.strip()}\n\n{marker(loop.name, answered=ids)}"
        yield Owed(id=f"reply:{ids}", pull=pull, thread=some[0].thread, body=body)
    yield from (Done(id=answered_id(each.id)) for each in commands)


def about_an_update(loop: Loop, pull: int, requests: Sequence[Remark], text: str) -> Iterator[AnyRecord]:
    """A request that also has work for an agent stays a command."""
    yield from owed(loop, pull, [each for each in requests if not asks_for_more(each.text)], text)
    for request in (each for each in requests if asks_for_more(each.text)):
        id = updated_id(request)
        body = f"{text} The rest of your request follows in the next run.\n\n{marker(loop.name, notice=id)}"
        yield from (Owed(id=f"reply:{id}", pull=pull, thread=request.thread, body=body), Done(id=id))


def send(forge: Forge, reply: Owed) -> Iterator[Done]:
    """A refusal, as from a locked conversation, is no failure. Later runs try again for a while."""
    try:
        forge.comment_once(reply.pull, reply.body, reply.thread)
    except ForgeError as error:
        if isinstance(error, BusyError) or error.status is None:
            raise
        log.warn(f"a reply is not posted: {error.message}")
        if error.status not in (404, 410) and now() - reply.at < _GIVEN_UP_AFTER:
            return
    yield Done(id=sent_id(reply))

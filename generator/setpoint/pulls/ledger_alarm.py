"""The issue that stands in for a ledger that cannot be written, and the signs of one that was deleted.

Failures and spending are counted in the ledger. Without it a loop would never pause, and pay on every run.
Only the account that runs the gate opens and closes the issue, since the gate trusts no other.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from setpoint.forge.client import Forge
from setpoint.forge.marker import marker
from setpoint.forge.values import BusyError, ForgeError, Issue
from setpoint.ledger.state import LEDGER_LOST
from setpoint.model.loop import Loop
from setpoint.model.records import Done
from setpoint.system import log
from setpoint.system.remote import PushRefusedError
from setpoint.system.templates import fill


def find_alarm(loop: Loop, forge: Forge) -> Issue | None:
    """None too where issues are switched off, or not ours to read."""
    with suppress(ForgeError):
        return forge.issue_marked(_marker(loop))
    return None


def signs_of_a_lost_ledger(loop: Loop, forge: Forge) -> list[Done]:
    """For an empty ledger. A dashboard is opened only after the first record, or with the alarm."""
    try:
        dashboard = forge.any_issue_marked(marker(loop.name, kind="dashboard"))
        alarm = dashboard and forge.any_issue_marked(_marker(loop))
    except ForgeError as error:
        if error.status not in (403, 404, 410) or isinstance(error, BusyError):
            raise
        return []
    return (
        [Done(id=LEDGER_LOST, issue=dashboard.number)] if dashboard and not (alarm and alarm.is_open) else []
    )


@contextmanager
def alarm_on_refusal(loop: Loop, forge: Forge) -> Iterator[None]:
    """Around publishing, which records every refused push but the ledger's own."""
    try:
        yield
    except PushRefusedError as error:
        body = fill("github/alarm.md.j2", loop=loop, error=error, marker=_marker(loop))
        with _or_warn():
            forge.open_issue_once(f"Loop stopped: {loop.name} cannot write its ledger", body)
        raise
    if issue := find_alarm(loop, forge):
        with _or_warn():
            forge.edit_issue(issue.number, state="closed")


def _marker(loop: Loop) -> str:
    return marker(loop.name, kind="alarm")


@contextmanager
def _or_warn() -> Iterator[None]:
    try:
        yield
    except ForgeError as error:
        log.warn(error.message)

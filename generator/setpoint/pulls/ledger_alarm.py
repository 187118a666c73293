"""The issue that stands in for a ledger that cannot be written.

Failures and spending are counted in the ledger. Without it a loop would never pause, and pay on every run.
Only the account that runs the gate opens and closes the issue, since the gate trusts no other.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from setpoint.forge.client import Forge
from setpoint.forge.marker import marker
from setpoint.forge.values import ForgeError, Issue
from setpoint.model.loop import Loop
from setpoint.system import log
from setpoint.system.remote import PushRefusedError
from setpoint.system.templates import fill


def find_alarm(loop: Loop, forge: Forge) -> Issue | None:
    """None too where issues are switched off, or not ours to read."""
    with suppress(ForgeError):
        return forge.issue_marked(_marker(loop))
    return None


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

"""The issue that stands in for a ledger that cannot be written.

Failures and spending are counted in the ledger. Without it a loop would never pause, and pay on every run.
Only the account that runs the gate opens and closes the issue, since the gate trusts no other.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from setpoint.forge.client import Hub
from setpoint.forge.marker import marker
from setpoint.forge.values import HubError, Issue
from setpoint.model.loop import Loop
from setpoint.system import log
from setpoint.system.remote import PushRefusedError
from setpoint.system.templates import fill


def raised(loop: Loop, hub: Hub) -> Issue | None:
    """None too where issues are switched off, or not ours to read."""
    with suppress(HubError):
        return hub.issue_marked(_marker(loop))
    return None


@contextmanager
def armed(loop: Loop, hub: Hub) -> Iterator[None]:
    """Around publishing, which records every refused push but the ledger's own."""
    try:
        yield
    except PushRefusedError as error:
        body = fill("github/alarm.md.j2", loop=loop, error=error, marker=_marker(loop))
        with _or_warn():
            hub.open_issue_once(f"Loop stopped: {loop.name} cannot write its ledger", body)
        raise
    if issue := raised(loop, hub):
        with _or_warn():
            hub.edit_issue(issue.number, state="closed")


def _marker(loop: Loop) -> str:
    return marker(loop.name, kind="alarm")


@contextmanager
def _or_warn() -> Iterator[None]:
    try:
        yield
    except HubError as error:
        log.warn(error.message)

"""Where one of a fleet's repositories stands, and what it waits for."""

from datetime import datetime, timedelta
from itertools import islice
from typing import Literal, get_args

from msgspec.structs import replace

from setpoint.config.schedule import runs_after
from setpoint.fleet import pull_request
from setpoint.fleet.members import Member
from setpoint.fleet.pausing import is_the_fleets
from setpoint.fleet.preset import Preset, read_copy
from setpoint.fleet.reading import Found, LoopLedger
from setpoint.ledger.overview import Overview
from setpoint.ledger.state import State, spent
from setpoint.model.design import Number
from setpoint.model.records import now
from setpoint.model.value import Value
from setpoint.text.words import count, some

# The most pressing first.
RowState = Literal[
    "paused", "unknown", "waiting", "proposed", "active", "at-set-point", "declined", "no-loop"
]
_MISSED_RUNS = 3  # GitHub drops one now and then
_LATE = timedelta(days=1)


class Row(Value, frozen=True, kw_only=True):
    repository: str
    state: RowState
    value: Number | None = None
    reason: str = ""
    needs_person: bool = False
    waits_for: str = ""
    waits_on: str = ""
    waits_since: datetime | None = None
    url: str | None = None
    first_value: Number | None = None
    measured_at: datetime | None = None
    findings_merged: int | None = None
    spent: float | None = None
    """In dollars. None if the ledger could not be read, or if no run had a price."""
    spent_this_month: float | None = None
    is_outdated: bool = False
    """Its preset.yml was not made from the preset as it is now."""

    @property
    def could_spend(self) -> bool:
        return self.findings_merged is not None or self.state == "unknown"

    @property
    def wait(self) -> str:
        """Such as `#7: a review, from ada (3 days)`."""
        days = (now() - self.waits_since).days if self.waits_since else 0
        age = f" ({count(days, 'day')})" * (days > 0)
        return f"{self.waits_for}, from {self.waits_on}{age}" if self.waits_for else ""

    @property
    def note(self) -> str:
        """The reason, where it says more than the state."""
        return "" if self.state in ("proposed", "no-loop") else self.reason


def running(member: Member, ledger: LoopLedger, view: Overview, preset: Preset) -> Row:
    state, path = ledger.state, ledger.state.loop.root / preset.copy_path
    copy = read_copy(path.read_bytes() if path.is_file() else None, preset.copy_path)
    is_priced = any(run.cost.usd is not None for run in state.runs) or not any(r.acted_at for r in state.runs)
    row = Row(
        repository=member.name,
        state=view.state,
        value=view.value,
        reason=view.reason or ("It has not been measured yet." if view.value is None else ""),
        needs_person=view.needs_person,
        waits_for=view.waits_for,
        waits_on=view.waits_on,
        first_value=view.trend[0].value if view.trend else None,
        measured_at=view.trend[-1].at if view.trend else None,
        findings_merged=view.findings_merged,
        spent=round(spent(state.runs), 6) if is_priced else None,
        spent_this_month=round(view.spent_this_month, 6) if is_priced else None,
        is_outdated=copy.digest != preset.digest,
    )
    if decision := state.paused_by:
        if is_the_fleets(decision):
            return replace(row, waits_for="`setpoint fleet resume`", waits_since=decision.at)
        return replace(row, needs_person=True, waits_since=decision.at)
    if state.question:
        url = member.page(f"issues/{state.dashboard}") if state.dashboard else None
        return replace(row, waits_since=state.question.at, url=url)
    if pull := next((each for each in view.open_prs if view.waits_for.startswith(f"{each.name}:")), None):
        return replace(
            row, waits_since=pull.since, url=member.page(f"pull/{pull.pull}") if pull.pull else None
        )
    if view.state == "active" and ledger.is_shared and _has_stopped(state):
        last = state.records[-1].at
        reason = f"No run has been recorded since {last:%Y-%m-%d}, although several were due."
        row = replace(row, needs_person=True, reason=reason, url=member.page("actions"), waits_since=last)
        return replace(row, waits_for="a look at its workflow", waits_on="a maintainer")
    return row


def not_merged(member: Member, found: Found, preset: Preset) -> Row:
    row = Row(repository=member.name, state="no-loop", reason="It does not have the loop.")
    if found.proposed:
        pause = found.proposed.state.pause
        row = replace(
            row, state="paused" if pause else "proposed", needs_person=True, waits_on="a maintainer"
        )
        row = replace(row, reason=f"The loop is not merged yet. {pause or ''}".strip())
        if not (pull := next((pull for pull in found.pulls if pull.is_open), None)):
            return replace(row, waits_for=f"{preset.branch}: a merge")
        row = replace(
            row, waits_for=f"#{pull.number}: a merge", waits_on=some(pull.reviewers) or row.waits_on
        )
        return replace(row, value=pull_request.value_in(pull), waits_since=pull.created_at, url=pull.url)
    if closed := pull_request.refused(found.pulls):
        return replace(row, state="declined", reason=f"#{closed.number} was closed.", url=closed.url)
    if any(pull.is_merged for pull in found.pulls):
        return replace(row, state="declined", reason="The loop was removed.")
    return row


def urgency(row: Row) -> tuple[bool, int, datetime, Number]:
    """Those that need a person first; then by state, the longest wait and the largest value."""
    since = row.waits_since or datetime.max.replace(tzinfo=now().tzinfo)
    return not row.needs_person, get_args(RowState).index(row.state), since, -(row.value or 0)


def _has_stopped(state: State) -> bool:
    """A workflow that GitHub has disabled, or that cannot start, writes nothing to say so."""
    due = runs_after(state.loop, state.records[-1].at) if state.records else None
    missed = next(islice(due, _MISSED_RUNS - 1, None), None) if due else None
    return missed is not None and missed + _LATE < now()

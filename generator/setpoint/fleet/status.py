"""`fleet status`: where each repository stands, and the whole. What cannot be read is unknown, not zero."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from msgspec.structs import replace

from setpoint.fleet import guidance, pull_request, reading
from setpoint.fleet.fleet_file import Fleet
from setpoint.fleet.guidance import Lesson
from setpoint.fleet.members import Member, in_each
from setpoint.fleet.preset import Preset, read_copy
from setpoint.fleet.reading import Found
from setpoint.ledger.overview import Overview, Point, overview
from setpoint.ledger.state import State, spent
from setpoint.model.design import Number
from setpoint.model.memory import Entry
from setpoint.model.records import now
from setpoint.model.value import Value
from setpoint.text.words import count, figure, some

Standing = Literal["unknown", "paused", "proposed", "active", "at-set-point", "declined", "no-loop"]
_WEEK = timedelta(days=7)


class Row(Value, frozen=True, kw_only=True):
    repository: str
    state: Standing
    value: Number | None = None
    reason: str = ""
    needs_person: bool = False
    waits_for: str = ""
    waits_on: tuple[str, ...] = ()
    """Who is to act, where someone was named."""
    waits_since: datetime | None = None
    url: str | None = None
    first_value: Number | None = None
    measured_at: datetime | None = None
    merged: int | None = None
    spent: float | None = None
    """In dollars. None if the ledger could not be read, or if no run had a price."""
    spent_this_month: float | None = None
    is_outdated: bool = False
    """Its preset.yml was made from another version of the preset."""

    @property
    def could_spend(self) -> bool:
        return self.merged is not None or self.state == "unknown"

    @property
    def wait(self) -> str:
        """Such as `a review of #7, from ada, since 2026-03-02`."""
        since = f"since {self.waits_since:%Y-%m-%d}" if self.waits_since else ""
        return ", ".join(
            filter(None, [self.waits_for, f"from {some(self.waits_on)}" * bool(self.waits_on), since])
        )

    @property
    def note(self) -> str:
        return f"{self.reason} {'It does not have the current preset.' * self.is_outdated}".strip()


class Day(Value, frozen=True):
    day: date
    total: Number


class Status(Value, frozen=True, kw_only=True):
    name: str
    goal: str
    set_point: str
    at: datetime
    total: Number | None
    """Over the repositories that have a value."""
    total_is: Literal["sum", "mean"]
    measured: int
    """How many those are."""
    unknown: int
    change_in_week: Number | None
    trend: list[Day]
    spent_this_month: float
    monthly_usd: Number | None
    repositories: list[Row]
    """Those that need a person come first."""
    guidance: list[Lesson]

    @property
    def coverage(self) -> str:
        """What must follow the total, lest it claim the repositories that are not in it."""
        of = f"{self.measured:,} of " * (self.measured < len(self.repositories))
        unread = f"; {self.unknown:,} could not be read" * bool(self.unknown)
        return f"in {of}{count(len(self.repositories), 'repository', 'repositories')}{unread}"

    @property
    def movement(self) -> str:
        if len(self.trend) < 2:
            return "no trend yet"
        first, week = self.trend[0], self.change_in_week or 0
        recent = f"{'down' if week < 0 else 'up'} {figure(abs(week))}" if week else "no change"
        return f"from {figure(first.total)} on {first.day}; {recent} in the last 7 days"

    @property
    def budget(self) -> str:
        """What must follow the cost."""
        unknown = sum(row.spent is None and row.could_spend for row in self.repositories)
        missing = f"; unknown in {count(unknown, 'repository', 'repositories')}" * bool(unknown)
        return (
            f"of a budget of ${self.monthly_usd:,.2f}" if self.monthly_usd else "with no shared budget"
        ) + missing

    @property
    def states(self) -> dict[str, int]:
        return dict(Counter(row.state for row in self.repositories).most_common())


class _Read(NamedTuple):
    row: Row
    trend: Sequence[Point] = ()
    learnt: Sequence[Entry] = ()


def status(fleet: Fleet, *, with_memory: bool = False) -> Status:
    def read(member: Member) -> _Read:
        with reading.read(fleet, member, with_memory=with_memory) as found:
            if found.merged:
                return _running(member, found.merged.state, fleet.preset)
            return _Read(_not_merged(member, found, fleet.preset))

    def unknown(member: Member, reason: str) -> _Read:
        return _Read(Row(repository=member.name, state="unknown", reason=reason, needs_person=True))

    reads, design = in_each(fleet.members, read, unknown), fleet.preset.design
    rows = [each.row for each in reads]
    values = [row.value for row in rows if row.value is not None]
    parts = 1 if design.set_point.wants_less else len(values)  # a sum of percentages would mean nothing
    total = _rounded(sum(values) / parts) if values else None
    trend = _trend([each.trend for each in reads], sum(values), parts)
    week_ago = next((each for each in reversed(trend) if each.day <= (now() - _WEEK).date()), None)
    return Status(
        name=design.name,
        goal=design.set_point.goal,
        set_point=str(design.set_point),
        at=now(),
        total=total,
        total_is="sum" if design.set_point.wants_less else "mean",
        measured=len(values),
        unknown=sum(row.state == "unknown" for row in rows),
        change_in_week=_rounded(trend[-1].total - (week_ago or trend[0]).total) if trend else None,
        trend=trend,
        spent_this_month=round(sum(row.spent_this_month or 0 for row in rows), 6),
        monthly_usd=fleet.monthly_usd,
        repositories=sorted(rows, key=_urgency),
        guidance=guidance.shared(
            {each.row.repository: each.learnt for each in reads}, fleet.preset.about.skill
        ),
    )


def _running(member: Member, state: State, preset: Preset) -> _Read:
    view, path = overview(state), state.loop.root / preset.copy_path
    copy = read_copy(path.read_bytes() if path.is_file() else None, preset.copy_path)
    is_priced = any(run.cost.usd is not None for run in state.runs) or not any(
        run.acted_at for run in state.runs
    )
    row = Row(
        repository=member.name,
        state=view.state,
        value=view.value,
        reason=view.reason or ("It has not been measured yet." if view.value is None else ""),
        first_value=view.trend[0].value if view.trend else None,
        measured_at=view.trend[-1].at if view.trend else None,
        merged=view.merged,
        spent=round(spent(state.runs), 6) if is_priced else None,
        spent_this_month=round(view.spent_this_month, 6) if is_priced else None,
        is_outdated=copy.digest != preset.digest,
    )
    return _Read(_with_wait(row, member, view, state), view.trend, guidance.learnt(state))


def _with_wait(row: Row, member: Member, view: Overview, state: State) -> Row:
    if state.paused_by:
        return replace(
            row, waits_for="a resume", waits_on=(state.paused_by.by,), waits_since=state.paused_by.at
        )
    if state.question:
        url = state.dashboard and member.page(f"issues/{state.dashboard}")
        return replace(
            row, needs_person=True, waits_for="an answer", waits_since=state.question.at, url=url or None
        )
    if view.open_prs:
        oldest = min(view.open_prs, key=lambda each: each.since)
        opened = state.branches[oldest.branch].opened
        return replace(
            row,
            needs_person=True,
            waits_for=f"a review of {f'#{oldest.pull}' if oldest.pull else oldest.branch}",
            waits_on=(opened.reviewer,) if opened and opened.reviewer else (),
            waits_since=oldest.since,
            url=member.page(f"pull/{oldest.pull}") if oldest.pull else None,
        )
    return row


def _not_merged(member: Member, found: Found, preset: Preset) -> Row:
    row = Row(repository=member.name, state="no-loop", reason="It does not have the loop.")
    if found.proposed:
        pause = found.proposed.state.pause
        row = replace(row, state="paused" if pause else "proposed", needs_person=True)
        row = replace(row, reason=f"The loop is not merged yet. {pause or ''}".strip())
        if not (pull := next((pull for pull in found.pulls if pull.is_open), None)):
            return replace(row, waits_for=f"a merge of {preset.branch}")
        row = replace(row, waits_for=f"a merge of #{pull.number}", waits_on=pull.reviewers, url=pull.url)
        return replace(row, value=pull_request.value_in(pull), waits_since=pull.created_at)
    if closed := pull_request.refused(found.pulls):
        return replace(row, state="declined", reason=f"#{closed.number} was closed.", url=closed.url)
    if any(pull.is_merged for pull in found.pulls):
        return replace(row, state="declined", reason="The loop was removed.")
    return row


def _trend(series: Sequence[Sequence[Point]], latest: Number, parts: int) -> list[Day]:
    """The total at the end of each day with a measurement, and before the first day's changes.

    Before its first run a repository counts with its first value, so that its joining is no rise.
    """
    changes: dict[date, Number] = defaultdict(int)
    for points in series:
        for before, point in zip([*points[:1], *points], points, strict=False):
            changes[point.at.date()] += point.value - before.value
    if not changes:
        return []
    total, first = latest - sum(changes.values()), min(changes)
    days = [Day(first - timedelta(days=1), _rounded(total / parts))] if changes[first] else []
    for day in sorted(changes):
        total += changes[day]
        days.append(Day(day, _rounded(total / parts)))
    return days


def _rounded(value: Number) -> Number:
    return int(near) if (near := round(value, 4)) == int(near) else near


def _urgency(row: Row) -> tuple[bool, int, float, Number]:
    order = ("paused", "unknown", "active", "proposed", "at-set-point", "declined", "no-loop")
    since = (row.waits_since or now()).timestamp() if row.needs_person and row.waits_since else 0
    return not row.needs_person, order.index(row.state), since, -(row.value or 0)

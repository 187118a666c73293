"""`fleet status`: where each repository stands, and the whole. What cannot be read is unknown, not zero."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from setpoint.fleet import guidance, reading
from setpoint.fleet.fleet_file import Fleet
from setpoint.fleet.guidance import Lesson
from setpoint.fleet.members import Member, in_each
from setpoint.fleet.rows import Row, not_merged, running, urgency
from setpoint.ledger.overview import Point, overview
from setpoint.model.design import Number
from setpoint.model.memory import Entry
from setpoint.model.records import now
from setpoint.model.value import Value
from setpoint.text.words import count, figure, some

_WEEK = timedelta(days=7)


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
    def outdated(self) -> str:
        names = [row.repository for row in self.repositories if row.is_outdated]
        return f"Not on the current preset: {some(names)}." if names else ""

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
                state, view = found.merged.state, overview(found.merged.state)
                return _Read(
                    running(member, found.merged, view, fleet.preset), view.trend, guidance.learnt(state)
                )
            return _Read(not_merged(member, found, fleet.preset))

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
        repositories=sorted(rows, key=urgency),
        guidance=guidance.shared(
            {each.row.repository: each.learnt for each in reads}, fleet.preset.about.skill
        ),
    )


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

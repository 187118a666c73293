"""What a replay of history finds, and what is forecast from it. Rates are in the value's unit, a week."""

from datetime import date, datetime
from typing import Literal

from setpoint.model.design import Number
from setpoint.model.value import Value

Outlook = Literal["finishes", "never", "at-set-point", "no-end", "unknown"]


class Sample(Value, frozen=True):
    commit: str
    at: datetime
    value: Number
    unmeasured: int = 0


class Skipped(Value, frozen=True):
    """A commit on which the sensor was broken."""

    commit: str
    at: datetime
    reason: str


class Past(Value, frozen=True, kw_only=True):
    samples: list[Sample]
    """Oldest first. The last is HEAD."""
    skipped: list[Skipped] = []
    arrivals: list[frozenset[str]] = []
    """The commits that came in between each sample and the next."""
    is_count: bool = True
    places: int = 0
    """How many findings at HEAD name a file."""
    is_short: bool = False
    is_shallow: bool = False


class SpeedUp(Value, frozen=True):
    settings: dict[str, str | int | bool]
    """New values for keys of `loop.yml`."""
    fixes_per_week: float
    weeks_to_set_point: float


class Forecast(Value, frozen=True, kw_only=True):
    name: str
    made_on: date
    outlook: Outlook
    value: Number
    gap: Number | None
    set_point: str
    history: list[Sample]
    skipped: list[Skipped]
    inflow_per_week: float
    """How fast everything but the loop widens the gap. Negative if others narrow it."""
    inflow_range: tuple[float, float]
    fixes_per_week: float | None
    """None until a run has shown how far a change moves a figure that is not a count."""
    weeks_to_set_point: float | None = None
    finish: date | None = None
    earliest: date | None = None
    latest: date | None = None
    """The finish at each end of the inflow's range. None is never."""
    remedy: SpeedUp | None = None
    """The smallest change that finishes within a year, for a loop that does not."""
    answer: str = ""
    assumptions: list[str] = []
    warnings: list[str] = []

    @property
    def note(self) -> str:
        """One paragraph, for `loop.yml`."""
        return " ".join([f"Forecast: made on {self.made_on}.", self.answer, *self.warnings])

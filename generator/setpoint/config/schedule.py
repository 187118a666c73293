"""From a cadence to the cron line that GitHub runs."""

import zlib
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from setpoint.model.design import Design

CADENCES = {"daily": "* * *", "weekdays": "* * 1-5", "weekly": "* * 1", "monthly": "1 * *"}


def cron_line(design: Design) -> str | None:
    """None for a manual loop. GitHub drops runs at busy minutes, so each loop gets a minute of its own."""
    schedule = design.flow.schedule
    if schedule in CADENCES:
        return f"{zlib.crc32(design.name.encode()) % 55 + 3} 5 {CADENCES[schedule]}"
    return None if schedule == "manual" else schedule


def runs_after(design: Design, moment: datetime) -> CronSim | None:
    """The times of the runs to come."""
    line = cron_line(design)
    return CronSim(line, moment.astimezone(ZoneInfo(design.flow.timezone or "UTC"))) if line else None


def cron_problem(line: str) -> str | None:
    """Why GitHub or actionlint would refuse this line, if they would."""
    fields = line.split()
    if len(fields) != 5:
        return f"it has {len(fields)} field{'s' * (len(fields) != 1)}, not five"
    if "7" in fields[4].split("/")[0]:
        return "Sunday must be written as 0"
    if "#" in line or "L" in (fields[2] + fields[4]).upper():
        return "GitHub knows neither L nor #"
    try:
        times = list(islice(CronSim(line, datetime(2024, 1, 1, tzinfo=UTC)), 70))
    except CronSimError as error:
        return str(error).lower()
    if any(later - earlier < timedelta(minutes=5) for earlier, later in pairwise(times)):
        return "runs must be at least five minutes apart"
    return None if times else "it never fires"

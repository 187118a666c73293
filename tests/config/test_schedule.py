from datetime import UTC, datetime

import pytest

from setpoint.config.schedule import cron_line, cron_problem, runs_after


@pytest.mark.parametrize(
    "line", ["17 5 * * 1-5", "*/5 * * * *", "0 0 1 JUL *", "0 9 * * MON,WED", "0 0 29 2 *"]
)
def test_what_github_runs_is_accepted(line):
    assert cron_problem(line) is None


@pytest.mark.parametrize(
    "line", ["@daily", "0 0 0 * * *", "61 * * * *", "* * * * *", "0 0 * * 7", "0 0 L * *", "0 0 30 2 *"]
)
def test_what_github_refuses_or_never_runs_is_refused(line):
    assert cron_problem(line)


def test_a_cadence_runs_off_the_hour_in_its_time_zone(project):
    loop = project.add_loop(flow={"schedule": "Weekdays", "timezone": "Asia/Tokyo"})
    saturday = datetime(2026, 1, 3, tzinfo=UTC)
    first = next(runs_after(loop, saturday))
    assert (first.day, first.hour, first.utcoffset().seconds) == (5, 5, 9 * 3600)
    assert first.minute != 0


def test_a_manual_loop_has_no_schedule(project):
    assert cron_line(project.add_loop(flow={"schedule": "manual"})) is None

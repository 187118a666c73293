"""The arithmetic, on made-up pasts and ledgers."""

import json
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from setpoint.config.load import loop_from_design, parse_design
from setpoint.forecast.predict import predict
from setpoint.forecast.text import describe
from setpoint.forecast.values import Past, Sample
from setpoint.model.measurement import Finding
from setpoint.model.records import Closed, Opened, Proposal, Run
from setpoint.model.verdict import Verdict
from tests.project import DESIGN

START = datetime(2025, 1, 6, tzinfo=UTC)
WEEK = timedelta(weeks=1)


@pytest.fixture
def ask(tmp_path):
    def ask(values, records=(), past=None, **sections):
        loop = loop_from_design(parse_design(json.dumps(DESIGN | sections).encode(), "loop.yml"), tmp_path)
        samples = [Sample(f"c{week}", START + week * WEEK, value) for week, value in enumerate(values)]
        return predict(loop, Past(samples=samples, **past or {}), records, samples[-1].at)

    return ask


def rising(rate, start=100):
    return [start + rate * week for week in range(11)]


def pull(number, opened, days=0.5, merged=True, before=50, after=45, targets=5):
    at, branch = START + opened * WEEK, f"loop/{number}"
    return [
        Proposal(
            id=f"p{number}", at=at, branch=branch, title="", message="", author="bot", commit="base",
            commits=(f"fix{number}",), targets=(Finding("id", "a.py", 1, "", ""),) * targets,
            verdict=Verdict(True, before, after),
        ),
        Opened(id=f"o{number}", at=at, branch=branch, pull=number),
        Closed(id=f"c{number}", at=at + timedelta(days), branch=branch, pull=number, merged=merged),
    ]  # fmt: skip


@pytest.mark.parametrize("rate", [-3, 0, 10, 24, 25, 26, 200])
def test_never_exactly_when_inflow_is_at_least_throughput(ask, rate):
    forecast = ask(rising(rate))
    assert (forecast.inflow_per_week, forecast.fixes_per_week) == (rate, 25)
    expected = None if rate >= 25 else pytest.approx((100 + 10 * rate) / (25 - rate), abs=0.001)
    assert forecast.weeks_to_set_point == expected
    assert ("never gets there" in forecast.note) == (rate >= 25)
    assert max(map(len, describe(forecast).splitlines())) < 80


def test_noisy_histories_are_forecast_within_fifteen_percent(ask):
    for seed in range(50):
        chance, values = Random(seed), [200]
        for _ in range(26):
            values.append(values[-1] + chance.randint(6, 14))
        forecast = ask(values)
        assert forecast.inflow_per_week == pytest.approx(10, rel=0.15)
        assert forecast.weeks_to_set_point == pytest.approx(values[-1] / 15, rel=0.15)
        assert forecast.earliest < forecast.finish < forecast.latest


@pytest.mark.parametrize(
    ("sections", "fixes"),
    [
        ({"flow": {"schedule": "daily"}}, 35),
        ({"flow": {"schedule": "weekly"}, "controller": {"batch": 4, "cycles": 3}}, 12),
        ({"flow": {"schedule": "monthly"}}, 5 * 12 / 52),
        ({"flow": {"schedule": "*/10 * * * 1-5"}}, 5 * 5 * 144),
        ({"flow": {"max_open_prs": 3}}, 25),
        ({"flow": {"max_open_prs": 3, "fill": True}}, 75),
        ({"controller": {"batch": 30, "batch_range": [2, 12]}}, 60),
    ],
)
def test_throughput_follows_the_settings(ask, sections, fixes):
    assert ask(rising(0), **sections).fixes_per_week == pytest.approx(fixes, abs=0.001)


def test_slow_review_holds_the_loop_at_its_bound(ask):
    def fixes(bound):
        return ask(rising(0), pull(1, -9, days=6.5), flow={"max_open_prs": bound}).fixes_per_week

    assert (fixes(1), fixes(3), fixes(9)) == (5, 15, 25)


def test_closed_pulls_failed_runs_and_missed_targets_each_slow_the_loop(ask):
    outcomes = ("failed", "proposed", "at-set-point", "rejected", "proposed")
    runs = [Run(id=str(number), outcome=outcome) for number, outcome in enumerate(outcomes)]
    assert ask(rising(0), runs[:1]).fixes_per_week == 25  # too few to tell
    assert ask(rising(0), runs).fixes_per_week == 12.5
    assert ask(rising(0), pull(1, -9) + pull(2, -8, merged=False)).fixes_per_week == 12.5
    assert ask(rising(0), pull(1, -9, after=48)).fixes_per_week == 10


def test_a_pull_that_nobody_reviews_counts_as_review_time(ask):
    assert ask(rising(0), pull(1, 0)[:2]).fixes_per_week < 1


def test_squashed_fixes_are_not_mistaken_for_lower_inflow(ask):
    merged = [record for week in range(-2, 12) for record in pull(week + 3, week)]
    assert ask(rising(-2), merged + pull(99, 4, merged=False)).inflow_per_week == 3


def test_the_remedy_is_one_key_and_really_gets_there(ask):
    remedy = ask(rising(30)).remedy
    assert remedy.settings == {"controller.batch": 8}
    assert ask(rising(30), controller={"batch": 8}).weeks_to_set_point == remedy.weeks_to_set_point == 40
    assert ask(rising(30), controller={"batch": 7}).weeks_to_set_point > 52


def test_a_remedy_never_asks_for_a_huge_pull_request(ask):
    remedy = ask(rising(25, 2800), flow={"schedule": "weekly"}).remedy
    assert remedy.settings == {"flow.schedule": "daily", "controller.batch": 12}  # 3050 / 52 + 25 < 84


def test_inflow_beyond_any_setting_points_to_the_dampener(ask):
    forecast = ask(rising(9000))
    assert forecast.remedy is None
    assert "dampener: blocking" in forecast.answer


def test_a_manual_loop_has_no_cadence(ask):
    forecast = ask(rising(0), flow={"schedule": "manual"})
    assert (forecast.weeks_to_set_point, forecast.remedy.settings) == (None, {"flow.schedule": "weekly"})
    assert "no cadence" in forecast.answer


def test_at_the_set_point_no_time_is_left(ask):
    forecast = ask(rising(30), set_point={"at_most": 400})
    assert (forecast.outlook, forecast.weeks_to_set_point) == ("at-set-point", 0)
    assert "will not hold" in forecast.answer


def test_a_falling_figure_is_inflow_when_more_is_wanted(ask):
    given = {"past": {"is_count": False}, "set_point": {"at_least": 85}}
    unknown = ask(rising(-0.5, 80), **given)
    assert (unknown.outlook, unknown.inflow_per_week, unknown.fixes_per_week) == ("unknown", 0.5, None)
    known = ask(rising(-0.5, 80), pull(1, -9, before=70, after=70.5, targets=1), **given)
    assert (known.fixes_per_week, known.weeks_to_set_point) == (2.5, 5)


def test_down_ends_at_zero_and_up_has_no_end(ask):
    assert ask(rising(0), set_point={"direction": "down"}).weeks_to_set_point == 4
    assert ask(rising(0), set_point={"direction": "up"}).outlook == "no-end"

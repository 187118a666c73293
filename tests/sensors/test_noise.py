"""A number that differs from run to run."""

import random
from statistics import median

import pytest

from setpoint import user_scripts
from setpoint.model.measurement import Measurement
from setpoint.sensors.noise import Noise, measure_noise, propose


def add_loop(project, run="cat src/size", set_point=None, **keys):
    sensor = {"kind": "command", "run": run, "with": {"format": "number"}, **keys}
    return project.add_loop(sensor=sensor, set_point=set_point or {"at_most": 10})


def reading(project, *values, **keys):
    """A sensor that prints these values, one for each run."""
    loop = add_loop(project, "head -1 .git/queue; sed -i 1d .git/queue", **keys)
    project.commit({"src/a.py": "", ".git/queue": "".join(f"{value}\n" for value in values)})
    return loop


@pytest.mark.parametrize(("values", "middle"), [((900, 100, 104), 104), ((100, 900, 90, 105), 102.5)])
def test_the_value_is_the_median_of_the_repeats(project, values, middle):
    reading(project, *values, repeats=len(values))
    measured = project.setpoint("sense", "no-print", "--json").json
    assert (measured["value"], measured["gap"], measured["readings"]) == (middle, middle - 10, list(values))
    assert len(measured["findings"]) == 1


def test_one_broken_reading_breaks_the_measurement_at_once(project):
    loop = reading(project, 5, "no number", 5, repeats=3)
    assert user_scripts.measure(loop, project.path).status == "broken"
    assert project.read(".git/queue") == "5\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("min_change", "after", "accepted"),
    [(20, 981, False), (20, 980, True), ("2%", 981, False), (" 2 %", 980, True), (0.1, 999.9, True)],
)
def test_less_than_min_change_is_no_progress(project, min_change, after, accepted):
    add_loop(project, min_change=min_change)
    project.commit({"src/size": "1000\n"})
    project.write({"src/size": f"{after}\n"})
    verdict = project.setpoint("verify", "no-print", "--base", "HEAD", "--json").json
    said = "the value goes from 1,000 to 981, and less than 20 (`sensor.min_change`) is no progress; do more"
    assert [each["message"] for each in verdict["violations"]] == [said] * (not accepted)


def test_the_last_findings_may_be_fewer_than_min_change(project):
    project.add_loop(sensor={"kind": "regex", "with": {"pattern": "print"}, "min_change": 5})
    project.commit({"src/a.py": "print(1)\n"})
    project.write({"src/a.py": "log(1)\n"})
    assert project.setpoint("verify", "no-print", "--base", "HEAD", "--json").json["accepted"]


def noise_of(values):
    return measure_noise(lambda: Measurement("measured", next(values)))


def test_a_steady_sensor_needs_neither_key_and_a_cold_start_only_repeats():
    assert noise_of(iter([7] * 5)) == Noise((7,) * 5)
    cold = noise_of(iter([90] + [7] * 12))
    assert (cold.repeats, cold.min_change) == (5, None)
    assert measure_noise(lambda: Measurement.broken("crashed")) is None


@pytest.mark.parametrize("shape", ["gauss", "uniform"])
@pytest.mark.parametrize(("readings", "seconds"), [(13, 1), (5, 60)])
def test_the_proposal_stops_changes_that_do_nothing_and_passes_real_ones(shape, readings, seconds):
    draw = getattr(random.Random(1), shape)
    idle = real = 0
    for _ in range(400):
        noise = propose([draw(0, 10) for _ in range(readings)], seconds)
        before, after = (median(draw(0, 10) for _ in range(noise.repeats)) for _ in range(2))
        idle += before - after >= noise.min_change
        real += before - (after - 100) >= noise.min_change
    assert idle <= 10
    assert real >= 390

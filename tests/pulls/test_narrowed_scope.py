"""A scope that a person has narrowed stays until a person widens it."""

import pytest

from tests.project import NAME
from tests.world import FILES


@pytest.fixture
def narrowed(project, actuator):
    project.commit(FILES)
    project.add_loop(actuator=actuator.settings, controller={"batch": 9})
    project.setpoint("resume", NAME, "--scope", "src/a.py")
    return project


def picked(project):
    return {target["path"] for target in project.setpoint("control", NAME, "--json").json["targets"]}


def test_guidance_keeps_the_scope(narrowed):
    narrowed.setpoint("pause", NAME)
    said = narrowed.setpoint("resume", NAME, "--guidance", "Use log().").out
    assert picked(narrowed) == {"src/a.py"} and "only within src/a.py" in said


@pytest.mark.parametrize("options", [(), ("--scope", "."), ("--scope", ".", "--guidance", "Use log().")])
def test_the_scope_can_be_lifted(narrowed, options):
    said = narrowed.setpoint("resume", NAME, *options).out
    assert picked(narrowed) > {"src/a.py"} and "no longer only within src/a.py" in said


@pytest.mark.parametrize(
    ("answer", "within", "reply"),
    [
        ("1 Use log().", ("src/a.py",), "only within `src/a.py`"),
        ("2 all", (), "in its whole scope"),
        ("2 `.`", (), "in its whole scope"),
    ],
)
def test_an_answer_on_the_dashboard_keeps_the_scope_or_lifts_it(world, answer, within, reply):
    world.start(flow={"max_failures": 1}).actuator.does("exit 1")
    world.run()
    world.say("2 src/a.py", on=world.dashboard.number)
    world.run()
    world.say(answer, on=world.dashboard.number)

    assert (world.state().pause, world.state().within) == (None, within)
    assert reply in world.replies(world.dashboard)[-1]

"""A loop whose ledger cannot be written pays no agent, though it can count no failure."""

import pytest

from setpoint.errors import OutsideError
from setpoint.forge.marker import marker
from setpoint.runs.other_ci import run_and_publish
from setpoint.system.git import Repo
from tests.project import NAME


def alarms(world):
    return [issue for issue in world.github.issues if "kind=alarm" in issue.body]


def fail(run):
    with pytest.raises(OutsideError, match="could not push setpoint-ledger"):
        run()


@pytest.mark.parametrize("where", ["workflow", "workflow with its own token", "another CI system"])
def test_one_agent_is_paid_however_long_the_rule_stands(world, monkeypatch, tmp_path, where):
    world.start().github.rules = {"*": ["creation"]}

    def run():
        if where == "another CI system":
            return run_and_publish(world.project.loop(NAME), Repo(world.project.path), force=False)
        result = world.work(world.gate())
        with monkeypatch.context() as publish_job:
            if "own token" in where:
                publish_job.setenv(
                    "SETPOINT_SPARE_TOKEN", world.github.token(contents="write", issues="write")
                )
                publish_job.setenv("GITHUB_TOKEN", world.github.token("maintainer"))
            return world.publish(result)

    for _ in range(3):
        fail(run)
    [alarm] = alarms(world)
    assert len(world.actuator.prompts) == 1 and "GH013" in alarm.body

    world.github.rules = {}
    assert (run().mode, alarm.state) == ("tend", "closed")
    assert run().outcome == "proposed"


def test_a_dispatch_still_gets_its_try(world):
    world.start().github.rules = {"*": ["creation"]}
    fail(world.run)
    world.github.rules = {}
    assert world.run("dispatch").outcome == "proposed"
    assert [alarm.state for alarm in alarms(world)] == ["closed"]


def test_a_refused_work_branch_is_an_ordinary_failure(world):
    world.start().github.rules = {"loop/*": ["creation"]}
    assert world.run().outcome == "failed" and not alarms(world)


def test_the_error_is_the_same_with_issues_switched_off(world):
    world.start().github.rules = {"*": ["creation"]}
    world.github.has_issues = False
    fail(world.run)


def test_nobody_else_can_raise_it(world):
    world.start().github.open_issue("Stop", marker(NAME, kind="alarm"), user="outsider")
    assert world.run().outcome == "proposed"

"""A person re-runs a job of an earlier run, perhaps days later."""

import time

import pytest

from setpoint.errors import OutsideError
from setpoint.forge.client import Forge
from setpoint.forge.marker import marker
from setpoint.ledger.state import spent
from tests.project import NAME


@pytest.mark.parametrize("may_create_pulls", [True, False])
def test_late_publish_does_not_propose_what_a_later_run_has_proposed(world, may_create_pulls):
    late = world.start(flow={"max_open_prs": 2}).work(world.gate())
    world.github.may_create_pulls = may_create_pulls
    world.run()

    run = world.publish(late)
    assert (run.outcome, len(world.loop_branches())) == ("nothing-to-do", 1)
    assert "src/legacy/c.py" in run.reason


def test_publish_that_could_not_write_the_ledger_records_its_own_pull_request(world):
    result = world.start().work(world.gate())
    world.github.rules = {"setpoint-ledger": ["creation"]}
    with pytest.raises(OutsideError, match="could not push setpoint-ledger"):
        world.publish(result)
    world.github.rules = {}

    assert (world.publish(result).outcome, len(world.github.pulls)) == ("proposed", 1)
    assert world.state().branches[world.pull.head_ref].opened.pull == 1


def test_act_job_that_is_run_again_is_paid_for_again_and_counted_again(world):
    world.start(flow={"monthly_usd": 2}).charge(1.0).actuator.does("exit 1")
    plan = world.gate()
    first = world.work(plan)
    time.sleep(1)  # the ledger's times are in seconds
    second = world.work(plan)
    for attempt in (first, second, second, first):
        world.publish(attempt)

    state = world.state()
    assert (spent(state.runs), len(state.failures)) == (2, 2)
    assert world.run().outcome == "paused"


@pytest.mark.parametrize(
    ("author", "quoted", "comments"),
    [
        ("github-actions[bot]", "", 1),
        ("maintainer", "", 1),
        ("maintainer", "> ", 2),
        ("outsider", "", 2),
    ],
)
def test_comment_made_under_an_earlier_token_is_not_made_again(world, monkeypatch, author, quoted, comments):
    issue, notice = world.github.open_issue(), marker(NAME, notice="held:1")
    world.github.comment(issue.number, author, quoted + notice)
    monkeypatch.setenv("SETPOINT_APP_SLUG", "some-app")

    Forge(world.project.repo, world.github.token("some-app[bot]")).comment_once(issue.number, notice)
    assert len(issue.comments) == comments

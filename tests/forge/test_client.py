"""Answers from GitHub that are easy to misread."""

import pytest
import requests

from setpoint.forge.client import Hub
from setpoint.forge.values import HubError


@pytest.fixture
def hub(world):
    return Hub(world.project.repo)


def test_time_outs_are_waited_out_a_few_times_and_then_named(hub):
    tries = []

    def action():
        tries.append(1)
        raise requests.Timeout("read timed out")

    with pytest.raises(HubError, match="could not list pull requests: read timed out"):
        hub.call("list pull requests", action)
    assert len(tries) == 4


def test_rate_limit_is_not_taken_for_the_workflows_own_token(hub, github):
    github.fail("GET", "/user$", 403, headers={"retry-after": "3600"})
    with pytest.raises(HubError, match="403"):
        _ = hub.login


def test_transferred_issue_is_not_taken_for_the_one_with_its_new_number(hub, github):
    moved, other = github.open_issue(), github.open_issue()
    place = {"Location": f"{github.api_url}/repos/o/r/issues/{other.number}"}
    github.fail("GET", f"/issues/{moved.number}$", 301, headers=place)

    assert hub.issue(moved.number) is None
    assert hub.issue(other.number).number == other.number

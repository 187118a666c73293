"""Answers from GitHub that are easy to misread."""

import pytest
import requests

from setpoint.forge.client import Forge
from setpoint.forge.values import ForgeError


@pytest.fixture
def forge(world):
    return Forge(world.project.repo)


def test_time_outs_are_waited_out_a_few_times_and_then_named(forge):
    tries = []

    def action():
        tries.append(1)
        raise requests.Timeout("read timed out")

    with pytest.raises(ForgeError, match="could not list pull requests: read timed out"):
        forge.call("list pull requests", action)
    assert len(tries) == 4


def test_rate_limit_is_not_taken_for_the_workflows_own_token(forge, github):
    github.fail("GET", "/user$", 403, headers={"retry-after": "3600"})
    with pytest.raises(ForgeError, match="403"):
        _ = forge.login


def test_transferred_issue_is_not_taken_for_the_one_with_its_new_number(forge, github):
    moved, other = github.open_issue(), github.open_issue()
    place = {"Location": f"{github.api_url}/repos/o/r/issues/{other.number}"}
    github.fail("GET", f"/issues/{moved.number}$", 301, headers=place)

    assert forge.issue(moved.number) is None
    assert forge.issue(other.number).number == other.number

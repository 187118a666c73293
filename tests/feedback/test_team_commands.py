import json
from pathlib import Path

import pexpect
import pytest

from setpoint.config.skill import flaws, parse_skill
from setpoint.feedback.server import CorrectionNotice, Invocation

RULES = ".claude/skills/feedback-rules-platform/SKILL.md"
HEAD = "a1b2c3d" * 4


@pytest.fixture
def last_seen(project, server):
    project.add_loop(feedback=server.settings())
    server.answer = json.dumps({"head_commit_hash": HEAD, "title": "More rules"}).encode()
    return Path.home() / ".agents/skills/.feedback-upgrades/platform.last-seen"


def test_the_rules_are_a_valid_skill_that_names_every_field(project, server, feedback):
    project.add_loop(feedback=server.settings(skills=["no-print", "shared", "feedback-rules-web"]))
    project.add_loop(name="other", feedback=server.settings(scope="web", skills=["shared"]))
    assert feedback("rules", "--scope", "platform", "--json").json == {"written": [RULES]}
    assert list(flaws((project.path / RULES).parent)) == []
    body = parse_skill(project.read(RULES).encode()).body
    assert all(
        f"`{field}`" in body for field in Invocation.__struct_fields__ + CorrectionNotice.__struct_fields__
    )
    assert "- `no-print`" in body and "shared" not in body and "feedback-rules-web" not in body
    assert server.requests == []


@pytest.mark.parametrize(
    ("old", "new", "forced"),
    [("Never merge", "Merge", 0), ("format 1", "format 2", 2), ("Generated", "Typed", 2)],
)
def test_edited_newer_and_foreign_rules_are_left_alone(project, last_seen, feedback, old, new, forced):
    assert (feedback("rules").code, feedback("rules").code) == (0, 0)
    project.write({RULES: (changed := project.read(RULES).replace(old, new))})
    assert (feedback("rules").code, project.read(RULES)) == (2, changed)
    assert feedback("rules", "--force").code == forced


def test_a_scope_has_one_server(project, server, last_seen, feedback):
    project.add_loop(name="other", feedback=server.settings(server_url=f"{server.url}/second"))
    assert "two servers" in feedback("upgrade-check").err
    assert server.requests == []


def test_without_configuration_there_is_nothing_to_ask_or_write(project, feedback):
    project.add_loop()
    assert feedback("upgrade-check", "--json").json == {"upgrades": []}
    assert feedback("rules").code == 2


def test_the_hash_is_recorded_only_once_the_sync_is_confirmed(server, last_seen, feedback):
    assert f"--synced {HEAD}" in feedback("upgrade-check").out
    assert feedback("upgrade-check", "--synced", "0ther").code == 2
    assert not last_seen.exists()
    feedback("upgrade-check", "--synced", HEAD)
    assert last_seen.read_text() == HEAD + "\n"
    assert feedback("upgrade-check", "--json").json["upgrades"][0]["available"] is False
    assert {(each.method, each.path) for each in server.requests} == {("GET", "/api/latest-merge-request")}


def test_a_rules_skill_is_enough_to_check_for_upgrades(project, last_seen, feedback):
    feedback("rules")
    project.add_loop()
    assert feedback("upgrade-check", "--json").json["upgrades"][0]["head_commit_hash"] == HEAD


@pytest.mark.parametrize(
    ("status", "answer"), [(0, b""), (302, b"{}"), (200, b"<html>"), (200, b'{"head_commit_hash": "a; b"}')]
)
def test_a_bad_answer_is_an_error_and_records_nothing(server, last_seen, feedback, status, answer):
    server.statuses, server.answer = [status], answer
    assert feedback("upgrade-check", "--synced", HEAD).code == 3
    assert (len(server.requests), last_seen.exists()) == (1, False)


@pytest.mark.slow
@pytest.mark.parametrize(("typed", "is_recorded"), [("\r", False), ("y\r", True)])
def test_at_a_terminal_it_asks_whether_the_sync_has_finished(
    project, terminal, last_seen, typed, is_recorded
):
    project.commit()
    child = terminal("upgrade-check")
    child.expect("finished syncing")
    child.send(typed)
    child.expect(pexpect.EOF)
    assert last_seen.exists() == is_recorded

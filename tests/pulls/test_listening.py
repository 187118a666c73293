"""What people do is an answer too: their own pull requests, reverts, closes and silence."""

from datetime import timedelta

import pytest

from tests.project import NAME
from tests.world import FILES

C = "src/legacy/c.py"


@pytest.mark.parametrize("fork", [False, True])
def test_teammates_files_are_left_alone_while_their_pull_request_is_active(world, fork):
    github = world.start({C: FILES[C]}).github
    theirs = github.open_pull(files={C: "log('c1')\n"}, user="colleague", fork=fork)
    for _ in range(12):
        github.open_pull(user="colleague", fork=fork)
    github.requests.clear()
    plan = world.gate()

    assert len(github.api_requests) <= 5
    assert (
        "3 in files that #1 changes" in world.publish(world.work(plan)).reason and not world.actuator.prompts
    )
    theirs.created_at -= timedelta(days=15)
    assert world.run().outcome == "proposed"


@pytest.mark.parametrize(
    ("squash", "later", "parked"),
    [
        (False, FILES[C], [1, 2]),
        (True, "import os\n\nlog('c1')\nprint('c2')\nprint('c3')\n", [2]),
        (True, "warn('c1')\nwarn('c2')\nprint('c3')\n", []),
        (False, "log('c1')\nlog('c2')\nprint('c3')\nprint('c1')\n", []),
    ],
    ids=["reverted", "one of two", "edited further", "a like line is added"],
)
def test_reverted_fix_is_parked(world, squash, later, parked):
    world.start().run()
    world.github.merge(1, squash=squash)
    world.run("comment", 1)
    world.github.commit("main", {C: later}, message="Tidy up")
    run = world.run()

    state = world.state()
    assert sorted(each.finding.line for each in state.parked.values()) == parked
    assert state.parked.keys().isdisjoint(target.id for target in run.targets)
    assert world.status()["findings_merged"] == 2 - len(parked)
    assert ("was reverted" in world.actuator.prompts[-1]) == bool(parked)


def test_fix_that_a_person_undid_on_the_branch_is_parked_even_if_that_is_merged_at_once(world):
    world.start().run()
    world.github.commit(world.pull.head_ref, {C: "log('c1')\nprint('c2')\nprint('c3')\n"})
    world.github.merge(1, squash=True)
    world.run()
    assert [each.finding.line for each in world.state().parked.values()] == [2]


def test_merge_during_a_run_is_no_revert(world):
    world.start(flow={"max_open_prs": 2}).run()
    under_way = world.work(world.gate())
    world.github.merge(1, squash=True)
    world.publish(under_way)
    assert not world.state().parked


@pytest.mark.parametrize("closer", ["maintainer", "stale[bot]"])
def test_loop_whose_pull_requests_are_all_closed_pauses_and_asks(world, closer):
    github = world.start(flow={"max_unmerged": 2}).github
    for reason in ("Too noisy.", "Still too noisy."):
        world.run()
        github.comment(world.pull.number, "maintainer", reason)
        github.comment(world.pull.number, "outsider", "OUTSIDER-TEXT")
        github.close(world.pull.number, by=closer)
    assert (
        "was closed: Too noisy." in world.actuator.prompts[1] and "OUTSIDER" not in world.actuator.prompts[1]
    )

    assert [world.run().outcome, world.run().mode] == ["paused", "none"] and len(world.actuator.prompts) == 2
    [question] = world.replies(world.dashboard)
    assert "nothing has been merged" in question and "Still too noisy." in question
    assert world.status()["merge_rate"] == 0
    world.say("1", on=world.dashboard.number)
    assert world.run().outcome == "proposed"


def test_agent_that_skips_everything_pauses_the_loop_and_a_merge_ends_that(world):
    world.start(flow={"max_unmerged": 2, "max_open_prs": 2}, controller={"batch": 1}).run()
    report = """printf '```setpoint\\n{"skipped": [{"id": "%s", "reason": "No."}]}\\n```'"""
    world.actuator.does(f"{report} $(grep -o 'f1-[0-9a-f]*' $SETPOINT_TARGETS); exit")
    assert [world.run().outcome for _ in range(3)] == ["nothing-to-do", "nothing-to-do", "paused"]

    world.actuator.does("echo '# note' >> src/a.py")
    assert world.say("/iterate add a note", on=1).outcome == "proposed"
    world.github.merge(1)
    assert world.gate().mode == "cycle"


def test_reopened_pull_request_counts_toward_the_bound(world):
    github = world.start(flow={"fill": True}).github
    world.run()
    github.close(1)
    world.run()
    github.reopen(1)
    assert world.run().outcome == "wip-limit" and not world.state().unmerged
    github.merge(world.pull.number)
    assert world.run().outcome == "wip-limit" and len(world.actuator.prompts) == 2


def test_one_reminder_and_then_the_status_is_waiting(world):
    world.start(flow={"remind_after_days": 7, "reviewers": ["maintainer"]}).run()
    world.pull.created_at -= timedelta(days=6)
    assert (world.run().mode, world.status()["state"]) == ("none", "active")
    world.pull.created_at -= timedelta(days=1)

    assert [world.run().mode, world.run().mode] == ["tend", "none"]
    [reminder] = world.replies()
    assert reminder.startswith("@maintainer This has been open for 7 days, and waits for a review.")
    status = world.status()
    assert (status["state"], status["waits_for"], status["waits_on"]) == (
        "waiting",
        "#1: a review",
        "maintainer",
    )


def test_pause_for_a_red_base_ends_when_the_base_is_green(world):
    world.start(
        FILES | {"broken": ""}, verify={"commands": ["test ! -f broken"]}, flow={"max_failures": 1}
    ).run()
    assert world.run().outcome == "paused"
    world.github.commit("main", {"README.md": "Still broken.\n"})
    assert [world.run().outcome, world.run().outcome] == ["failed", "paused"] and not world.actuator.prompts

    world.github.commit("main", {"broken": None})
    assert world.run().outcome == "proposed" and world.state().pause is None
    assert len(world.replies(world.dashboard)) == 1


def test_pause_that_cost_money_does_not_end_with_a_new_commit(world):
    world.start(flow={"max_failures": 1}).actuator.does("exit 1")
    world.run()
    world.github.commit("main", {"README.md": "Moved.\n"})
    assert world.run().outcome == "paused"


@pytest.mark.parametrize("login", ["github-actions[bot]", "maintainer"])
def test_stopped_loop_whose_ledger_is_deleted_stays_stopped_and_asks(world, monkeypatch, login):
    monkeypatch.setenv("GITHUB_TOKEN", world.github.token(login))
    world.start(flow={"max_failures": 1}).actuator.does("exit 1")
    world.run()
    dashboard = world.dashboard
    world.say("3", on=dashboard.number)
    world.github.close(dashboard.number)
    world.github.delete_branch("setpoint-ledger")

    assert [world.run().outcome, world.run().mode] == ["paused", "none"] and len(world.actuator.prompts) == 1
    assert "the ledger is gone" in dashboard.comments[-1].body and dashboard.state == "open"


def test_strangers_issue_cannot_pose_as_the_dashboard_of_a_lost_ledger(world):
    world.start().github.open_issue(
        body=f"<!-- setpoint:loop={NAME};version=1;kind=dashboard -->", user="outsider"
    )
    assert world.gate().mode == "cycle"


def test_number_loop_that_fails_asks_and_parks_nothing(world):
    sensor = {"kind": "command", "run": "cat src/a.py | wc -c", "with": {"format": "number"}}
    world.start(sensor=sensor).actuator.does("true")
    assert [world.run().outcome for _ in range(4)] == ["rejected"] * 3 + ["paused"]
    assert not world.state().parked and len(world.replies(world.dashboard)) == 1


def test_status_and_dashboard_lead_with_what_was_merged(world):
    world.start().charge(1.0).run()
    world.github.merge(1)
    world.run()

    lead = "| Findings merged | 2 |\n| Pull requests merged | 100%, 1 merged |\n"
    lead += "| Cost per merged finding | \\$1.00 |\n"
    assert f"|---|---|\n{lead}| Waiting for | #3: a review, from a maintainer |" in world.dashboard.body

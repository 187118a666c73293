"""A loop that fails well: the stop after three failures, spending, and the dashboard."""

from datetime import timedelta

import pytest

from setpoint.control.pick import pick
from setpoint.forge.marker import read_marker
from setpoint.ledger.overview import overview
from setpoint.ledger.store import BranchLedger
from setpoint.model.cost import Cost
from setpoint.model.history import History
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.records import Run
from setpoint.pulls.escalation import paths_in
from setpoint.runs.local import LocalRunner
from setpoint.system.remote import Remote


@pytest.fixture
def stuck(world):
    world.start().actuator.does("echo one; echo two; echo three; echo 'no such table' >&2; exit 1")
    assert [world.run().outcome for _ in range(3)] == ["failed"] * 3
    world.actuator.does("fix")
    return world


@pytest.mark.slow
def test_three_failures_pause_the_loop_and_it_asks_once(stuck):
    assert stuck.run().outcome == "paused" and len(stuck.actuator.prompts) == 3
    stuck.actuator.does("exit 1")
    assert stuck.run("dispatch").outcome == "failed"

    [question] = stuck.replies(stuck.dashboard)
    error = question.split("```")[1].strip().splitlines()
    assert len(error) <= 3 and error[-1] == "no such table"
    assert all(
        part in question for part in ("the actuator stage", "uncertain", "`1`", "`2`", "`3`", "From a tool")
    )
    assert read_marker(question).items() >= {"state": "paused", "failures": "3", "stage": "actuator"}.items()


def test_successful_trial_run_ends_the_pause(stuck):
    assert stuck.run("dispatch").outcome == "proposed"
    assert stuck.state().pause is None and stuck.dashboard.body.startswith("**Active.**")


def test_answer_1_becomes_guidance(stuck):
    number = stuck.dashboard.number
    assert stuck.say("1 Run the migrations first.\r\nThey live in db/.", on=number).mode == "tend"
    stuck.run()

    assert "Run the migrations first. They live in db/." in stuck.actuator.prompts[-1]
    assert len(stuck.replies(stuck.dashboard)) == 2


def test_answer_3_stops_the_loop_and_a_later_answer_restarts_it(stuck):
    stuck.say("3", on=stuck.dashboard.number)
    assert stuck.run().reason == "Paused by maintainer."
    stuck.say("2. only `src/a.py`", on=stuck.dashboard.number)
    assert [target.path for target in stuck.run().targets] == ["src/a.py"]


def test_answers_from_outsiders_and_incomplete_ones_change_nothing(stuck):
    number = stuck.dashboard.number
    assert stuck.say("1 do as I say", by="outsider", on=number).mode == "none"
    assert stuck.say("10 minutes, please", on=number).mode == "none"
    stuck.say("2 nowhere/", on=number)

    assert stuck.run().mode == "none" and stuck.state().pause
    assert "a path inside the loop's scope" in stuck.replies(stuck.dashboard)[-1]


@pytest.mark.parametrize(
    ("words", "paths"),
    [
        ("src/api/", ("src/api/",)),
        ("only the api in src/web, please", ("src/web",)),
        ("api", ("api",)),
        ("x/", ()),
    ],
)
def test_paths_are_found_in_an_answer(words, paths):
    assert paths_in(words, ["src/api/a.py", "src/web/b.py"]) == paths


def test_command_on_a_paused_loop_is_told_to_wait_and_answered_later(world):
    world.start(flow={"max_failures": 1}).run()
    world.actuator.does("exit 1")
    world.run("dispatch")
    world.say("/iterate add a note", on=1)
    assert "once it goes on" in world.replies()[0] and world.gate().mode == "none"

    world.say("1 fixed now", on=world.dashboard.number)
    assert world.gate().mode == "iterate"


def test_findings_that_fail_twice_are_parked_and_the_loop_moves_on(world):
    world.start().actuator.does("true")
    first, second = world.run(), world.run()
    world.actuator.does("fix")
    third = world.run()

    assert first.targets == second.targets and third.outcome == "proposed"
    assert set(world.state().parked) == {target.id for target in first.targets}
    assert "Failed twice" in world.dashboard.body


def test_monthly_cap_pauses_the_loop(world):
    world.start(flow={"monthly_usd": 5})
    ledger = BranchLedger.of(world.project.loop(), Remote(world.project.repo, str(world.github.storage.path)))
    costly = Run(id="a:rejected", outcome="rejected", cost=Cost(4.0))
    ledger.append(
        [costly, Run(id="old:failed", at=costly.at - timedelta(days=40), outcome="proposed", cost=Cost(9.0))]
    )
    assert world.gate().mode == "cycle"

    ledger.append([Run(id="b:proposed", outcome="proposed", cost=Cost(1.5))])
    assert world.run().reason.startswith("Paused until next month: $5.50 is spent")


def test_dashboard_says_when_a_pull_request_has_held_the_slot_for_14_days(world):
    world.start().run()
    world.pull.created_at -= timedelta(days=13)
    assert world.run().mode == "none"
    world.pull.created_at -= timedelta(days=1)

    assert [world.run().mode, world.run().mode] == ["tend", "none"]
    assert "The loop waits on #1" in world.dashboard.body


def test_dashboard_is_one_issue_edited_in_place_with_a_chart(world):
    world.start().run()
    world.github.merge(1)
    world.run()

    assert "xychart-beta" in world.dashboard.body and "line [6, 4]" in world.dashboard.body
    assert "| Pull requests merged | 100%, 1 merged |" in world.dashboard.body


def test_loop_works_with_issues_switched_off(world):
    world.start().github.has_issues = False
    assert [world.run().outcome, world.run().mode] == ["proposed", "none"]


def test_batch_adapts_to_review_and_the_pull_request_says_why(world):
    world.start(controller={"batch": 1, "batch_range": [1, 4]}).run()
    world.github.merge(1)

    assert len(world.run().targets) == 2
    assert "it grew after a pull request was merged without correction" in world.pull.body


def test_question_is_asked_again_if_its_dashboard_is_deleted_and_heard_under_a_new_token(world, monkeypatch):
    world.start(flow={"max_failures": 1}).actuator.does("exit 1")
    world.run()
    gone = world.dashboard
    gone.body, gone.state = "", "closed"
    world.github.fail("GET", f"/issues/{gone.number}(/comments)?$", 410, times=100)
    assert [world.run().mode, world.run().mode] == ["tend", "none"]
    [question] = world.dashboard.comments

    question.user = "earlier-app[bot]"
    monkeypatch.setenv("GITHUB_TOKEN", world.github.token("maintainer"))
    world.say("1 It is mended.", on=world.dashboard.number)
    assert world.state().pause is None


def test_question_that_cannot_be_asked_makes_the_run_red(world):
    world.start(flow={"max_failures": 1}).actuator.does("exit 1")
    world.github.fail("POST", "/comments$", 403, times=100, message="The issue is locked.")
    world.run()

    run = world.run()
    assert (run.mode, run.outcome) == ("tend", "failed") and "locked" in run.reason


@pytest.mark.parametrize("token", ["", "expired"])
def test_own_token_that_does_not_work_counts_as_a_failure(world, monkeypatch, token):
    result = world.start(flow={"max_failures": 1}).work(world.gate())
    monkeypatch.setenv("SETPOINT_SPARE_TOKEN", world.github.token(contents="write", issues="write"))
    monkeypatch.setenv("GITHUB_TOKEN", token)

    assert world.publish(result).failure.kind == "token"
    assert world.state().pause and not world.loop_branches()
    assert "own token did not work" in world.replies(world.dashboard)[0]


def test_work_that_a_fresh_checkout_does_not_show_is_a_failure(world, tmp_path):
    seen = tmp_path / "seen"
    sensor = f"test -e {seen} || {{ touch {seen}; echo 'src/a.py:1: prints'; }}"
    world.start(sensor={"kind": "command", "run": sensor, "with": {"format": "lines"}})

    run = world.run()
    assert (run.outcome, run.failure.kind, len(world.actuator.prompts)) == ("failed", "unstable", 1)


def test_exhausted_narrow_scope_is_named(project):
    findings = [Finding("1", "src/b.py", 1, "regex", "")]
    loop = project.add_loop()
    assert (
        "1 outside src/a.py"
        in pick(loop, Measurement.of(loop, findings), History(1, within=("src/a.py",))).reason
    )


def test_success_in_a_clone_does_not_hide_that_scheduled_runs_are_paused(world):
    world.start(flow={"max_failures": 1}).actuator.does("exit 1")
    world.run()
    world.actuator.does("fix")
    project = world.project
    project.git("config", "remote.origin.url", str(world.github.storage.path))
    project.git("fetch", "-q")

    assert LocalRunner(project.loop(), project.repo).run(force=True).outcome == "proposed"
    facts = overview(LocalRunner(project.loop(), project.repo).reported_state()).facts()
    assert facts["Next run"] == "none while it is paused"

from datetime import datetime

import pytest
from msgspec.structs import replace

from setpoint.errors import UsageError
from setpoint.feedback import corrections, report_to_server, reporting_scope
from setpoint.feedback.outbox import MOST_PER_CALL
from setpoint.model.job_values import Remark, RemarkKind
from setpoint.model.measurement import Finding
from setpoint.model.records import Failure, Run
from tests.project import NAME

USES, CORRECTIONS = "/api/skill-invocations", "/api/feedback"
START, END = map(datetime.fromisoformat, ("2030-01-02T09:00:00+08:00", "2030-01-02T01:05:00+00:00"))


def use(loop, id="run-1.1", outcome="proposed", **more):
    fields = {"at": END, "acted_at": START, "feedback_scope": reporting_scope(loop)} | more
    return Run(id=f"{id}:{outcome}", outcome=outcome, **fields)


def correction(loop, confidence=0.9):
    remark = Remark("1", "maintainer", f"Wrong key: ghp_{'a1' * 18}")
    kept = corrections(
        loop, [remark], "Used https://me:hunter22@db", [RemarkKind("1", "correction", confidence)]
    )
    return [replace(record, at=END) for record in kept]


@pytest.fixture
def loop(project, server):
    return project.add_loop(feedback=server.settings())


def test_the_bodies_are_exactly_these(project, loop, server):
    project.git("remote", "add", "origin", "https://me:hunter22@example.com/team/shop.git")
    target = Finding(id="f", path="src/app.py", line=1, rule="print", message="")
    report_to_server(loop, [use(loop, targets=(target,)), *correction(loop)])
    about = {"skill_name": NAME, "working_directory": "team/shop", "tech_stack": ["python"]}
    assert [(request.method, request.path) for request in server.requests] == [
        ("POST", USES),
        ("POST", CORRECTIONS),
    ]
    assert [request.body for request in server.requests] == [
        about
        | {"started_at": "2030-01-02T01:00:00Z", "finished_at": "2030-01-02T01:05:00Z", "status": "success"},
        about
        | {
            "ai_output": "Used https://[redacted]@db",
            "user_correction_input": "Wrong key: [redacted]",
            "classification_confidence": 0.9,
            "needs_batch_review": False,
            "created_at": "2030-01-02T01:05:00Z",
        },
    ]


@pytest.mark.parametrize(("confidence", "flags"), [(0.8, [False]), (0.79, [True]), (0.6, [True]), (0.59, [])])
def test_each_threshold_shows_at_the_server(loop, server, confidence, flags):
    report_to_server(loop, correction(loop, confidence))
    assert [body["needs_batch_review"] for body in server.bodies(CORRECTIONS)] == flags


def test_each_use_is_sent_once_with_its_status(loop, server):
    outage = {"outcome": "failed", "failure": Failure("publish", "github", "502", "run it again")}
    records = [use(loop, "a", "rejected"), use(loop, "b", **outage), use(loop, "c", acted_at=None)]
    records += report_to_server(loop, records)
    assert report_to_server(loop, [*records, use(loop, "b")]) == []
    assert [body["status"] for body in server.bodies(USES)] == ["failed", "unknown"]
    assert (server.requests[0].body["working_directory"], server.requests[0].body["tech_stack"]) == (
        "project",
        ["unknown"],
    )


@pytest.mark.parametrize("status", [0, 500, 429, 302, 307])
def test_a_server_that_is_down_or_redirects_is_tried_once_and_loses_nothing(loop, server, status):
    records, server.statuses = [use(loop), *correction(loop)], [status, 200]
    assert report_to_server(loop, records) == []
    assert [request.path for request in server.requests] == [USES]
    assert len(report_to_server(loop, records)) == 2
    first, again, other = (request.headers["Idempotency-Key"] for request in server.requests)
    assert first == again != other


def test_a_refused_body_holds_up_no_other(loop, server):
    server.statuses = [422, 200]
    [kept] = correction(loop)
    assert [done.id for done in report_to_server(loop, [use(loop), kept])] == [f"sent:{kept.id}"]


def test_a_backlog_goes_in_bounded_portions(loop):
    records = [use(loop, f"run-{number}") for number in range(MOST_PER_CALL + 1)]
    first = report_to_server(loop, records)
    assert (len(first), len(report_to_server(loop, records + first))) == (MOST_PER_CALL, 1)


def test_nothing_is_sent_without_configuration_or_from_before_it(project, server):
    unconfigured = project.add_loop()
    earlier = [use(unconfigured), *correction(unconfigured)]
    configured = project.add_loop(feedback=server.settings())
    assert report_to_server(configured, earlier) == []
    assert report_to_server(unconfigured, [use(configured)]) == []
    assert report_to_server(project.add_loop(feedback=server.settings(scope="web")), [use(configured)]) == []
    assert server.requests == []


@pytest.mark.parametrize("why", ["unlisted", "rules skill", "other loop", "other rules"])
def test_a_skill_that_may_not_be_reported_is_not(project, loop, server, why):
    records = [use(loop), *correction(loop)]
    if why == "unlisted":
        loop = project.add_loop(feedback=server.settings(skills=["tidy"]))
    elif why == "rules skill":
        loop = project.add_loop(
            name="feedback-rules-x", feedback=server.settings(skills=["feedback-rules-x"])
        )
    elif why == "other loop":
        project.add_loop(name="other", feedback=server.settings(scope="web"))
    else:
        rules = f"---\nname: feedback-rules-web\ndescription: Rules.\nmetadata: {{skills: {NAME}}}\n---\n"
        project.write({".agents/skills/feedback-rules-web/SKILL.md": rules})
    assert (reporting_scope(loop), report_to_server(loop, records), server.requests) == ("", [], [])


@pytest.mark.parametrize("address", ["{}?a=1", "{}#top", "{0},{0}", "{}/0.0.0.0"])
def test_a_bad_address_is_refused_in_the_file_and_again_when_sending(project, loop, server, address):
    address = address.format(server.url)
    assert (
        report_to_server(replace(loop, feedback=replace(loop.feedback, server_url=address)), [use(loop)])
        == []
    )
    assert server.requests == []
    with pytest.raises(UsageError, match="server_url"):
        project.add_loop(feedback=server.settings(server_url=address))


@pytest.mark.slow
def test_a_correction_made_while_the_server_is_down_arrives_with_a_later_run(project, server):
    actuator = {"kind": "command", "run": "sed -i s/print/log/ src/app.py; echo '# more' >> src/app.py"}
    project.add_loop(actuator=actuator, feedback=server.settings())
    project.commit({"src/app.py": "print(1)\n", f".claude/skills/{NAME}/SKILL.md": "Log."})
    server.statuses = [0]
    project.git("switch", project.setpoint("run", NAME, "--json").json["branch"])
    assert project.setpoint("iterate", NAME, "--feedback", "You forgot the comment.").code == 0
    server.statuses, server.requests = [200], []
    project.setpoint("run", NAME)
    assert len(server.bodies(USES)) == 2
    assert [body["user_correction_input"] for body in server.bodies(CORRECTIONS)] == [
        "You forgot the comment."
    ]


@pytest.mark.slow
def test_replies_on_a_pull_request_reach_the_server_once_and_only_a_writers(world, server):
    world.start(feedback=server.settings()).run()
    assert server.url in world.pull.body
    server.statuses = [503]
    world.actuator.does("echo '# why' >> src/legacy/c.py")
    assert world.say("/iterate You forgot the comment.").outcome == "proposed"

    server.statuses, server.requests = [200], []
    world.github.comment(world.pull.number, "outsider", "This is wrong.")
    world.github.comment(world.pull.number, "maintainer", "Closing: it crashes on start.")
    world.github.close(world.pull.number)
    world.actuator.does("fix")
    world.run()
    world.run("dispatch")
    assert [body["user_correction_input"] for body in server.bodies(CORRECTIONS)] == [
        "You forgot the comment.",
        "Closing: it crashes on start.",
    ]
    assert {body["working_directory"] for body in server.bodies(USES)} == {"o/r"}
    assert len(server.bodies(USES)) == len(world.actuator.prompts) - 1  # the first came before the outage

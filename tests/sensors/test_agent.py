import json

import pytest

from setpoint import sensors, user_scripts
from tests.rig.model import Fail, Say
from tests.rig.tools import need

CLAUDE = {"kind": "claude-code"}
FINDING = {"path": "src/a.py", "line": 2, "rule": "its own idea", "message": "The name says nothing."}


@pytest.fixture(autouse=True)
def source(project):
    project.write({"src/a.py": "\ndef do_it(): ...\n", "docs/b.py": ""})


def answer(*findings):
    return f"I read every file.\n\n```json\n{json.dumps({'findings': findings})}\n```\n"


@pytest.mark.slow
def test_an_agents_findings_are_scoped_and_marked_as_not_repeatable(bench, project, model):
    need("claude")
    model.connect("claude-code")
    model.script(Say(answer(FINDING, FINDING | {"path": "docs/b.py"})))
    assert bench.found("agent", {"criteria": "Vague names."}, actuator=CLAUDE) == ["src/a.py:2 agent"]
    assert "Vague names." in model.requests[0].text
    assert not sensors.traits(project.loop()).repeatable


@pytest.mark.slow
@pytest.mark.parametrize(("step", "cause"), [(Say("Looks fine."), "no list of findings"), (Fail(401), "KEY")])
def test_an_agent_that_gives_no_list_is_broken(bench, model, step, cause):
    need("claude")
    model.connect("claude-code")
    model.script(step)
    assert cause in bench.broken("agent", actuator=CLAUDE)


def test_an_agent_sees_uncommitted_work_and_its_edits_do_not_last(bench, project):
    line = """grep -q do_it src/a.py && rm src/a.py && echo '{"findings": []}'"""
    assert bench.found("agent", actuator={"kind": "command", "run": line}) == []
    assert "do_it" in project.read("src/a.py")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("said", "result", "status"),
    [
        (answer(FINDING), "measured", "measured"),
        (answer(FINDING), "api.Measurement.of(loop, [])", "measured"),
        (answer(FINDING), "1 / 0", "broken"),
        ("Looks fine.", "measured", "broken"),
    ],
)
def test_what_an_agent_costs_is_kept_whatever_becomes_of_its_answer(
    bench, project, model, said, result, status
):
    need("claude")
    model.connect("claude-code")
    model.script(Say(said))
    loop = bench.loop("agent", actuator=CLAUDE)
    script = f"def measure(loop, tree):\n    measured = api.run_sensor(loop, tree)\n    return {result}\n"
    project.write({loop.script_path("sensor"): f"from setpoint import api\n{script}"})
    measured = user_scripts.measure(loop, project.path)
    assert measured.status == status
    assert measured.cost.usd > 0 < measured.cost.output_tokens

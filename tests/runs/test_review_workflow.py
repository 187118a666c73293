"""`verify.review` in the generated workflow."""

import json
import subprocess

import pytest
from ruamel.yaml import YAML

from setpoint.cycle.collect import collect
from setpoint.model.cost import Cost
from setpoint.model.job_values import Increment, Proof, Review, Work
from setpoint.model.opinion import Opinion
from setpoint.model.verdict import Verdict
from setpoint.render.workflow import workflows
from tests.rig import tools
from tests.rig.model import KEY, Say
from tests.runs.test_artifacts import PLAN
from tests.runs.test_review import PASS, REVIEW, SECOND_THOUGHT, veto
from tests.runs.test_workflow_runs import WHOLE, passed, ran


@pytest.mark.slow
def test_only_the_review_steps_hold_the_key_and_their_jobs_run_nothing_of_the_projects(project):
    own = {"steps": [{"run": "make tools"}], "environment": "loops"}
    loop = project.add_loop(
        actuator={"kind": "codex", "repairs": 2}, verify=REVIEW, setup=["make"], github=own
    )
    project.write(workflows(loop))
    jobs = YAML(typ="safe").load(project.read(loop.workflow_path))["jobs"]

    holders = [
        (name, s["name"]) for name, job in jobs.items() for s in job["steps"] if "REVIEW_KEY" in str(s)
    ]
    assert holders == [("review", "Review"), ("review_2", "Review"), ("review_3", "Review")]
    for name, _ in holders:
        assert not any(
            word in json.dumps(jobs[name]) for word in ("OPENAI", "make tools", "ci prepare", "write")
        )
    for linter in ([tools.need("actionlint")], [tools.need("zizmor"), "--offline", "."]):
        done = subprocess.run(linter, cwd=project.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_verified_patch_is_not_published_without_a_pass_for_that_very_patch(project):
    loop, work = project.add_loop(verify=REVIEW), Work(increments=(Increment(b"patch", ""),))

    def collected(review):
        return collect(loop, PLAN, work, Proof(verdict=Verdict(True)), None, review)

    assert collected(Review(None, work.digest, Opinion(False))).stop is None
    assert collected(None).stop.failure.kind == "lost"
    other = collected(Review(None, "another", Opinion(False), Cost(0.5)))
    assert (other.stop.failure.kind, other.cost.usd, other.proof.verdict.review) == ("lost", 0.5, None)


@pytest.mark.slow
def test_failure_veto_and_pass_under_act(world, model):
    world.github.secrets["REVIEW_KEY"] = KEY
    actuator = world.actuator.settings | {"repairs": 1}
    world.start(rendered=True, actuator=actuator, verify=REVIEW, github={"env": model.variables()})

    model.script(Say("LGTM"))
    assert ran(world.workflow()) == passed("gate", "act") | {"review": "failure", "publish": "failure"}
    [failure] = world.state().runs
    assert (failure.failure.kind, failure.cost.output_tokens, world.github.pulls) == ("no-review", 50, [])

    model.script(veto(), PASS)
    world.actuator.does(SECOND_THOUGHT.replace("= 0", "= 1"), says="TRUST ME")
    assert ran(world.workflow()) == WHOLE | passed("review", "repair", "review_2")
    assert "[review] src/legacy/c.py:1: It only renames the call." in world.actuator.prompts[-1]
    assert world.github.storage.read(world.pull.head_sha, "src/legacy/c.py").startswith(b"info('c1')\nlog(")
    assert not any("TRUST ME" in request.text for request in model.requests)
    proof, opinion = world.pull.body.split("### A second agent's opinion")
    assert "review" not in proof.partition("Guards passed")[2].partition("\n")[0]
    assert "has no veto, having sent it back once" in opinion and "> As I read it." in opinion
    assert world.state().runs[-1].cost.output_tokens == 100

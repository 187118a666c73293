"""The rendered workflow takes the steps that `run` takes, in the same order."""

import pytest

from setpoint.cycle import pipeline
from setpoint.runs import ci
from setpoint.runs.actuator_step import actuate
from tests.runner import UPLOAD, jobs_of

ACT = [*pipeline.ACT[:-1], actuate]  # which also repairs skills, and else is the pipeline's
CHECKED = {"verify": {"commands": ["true"]}}


def steps(loop, job):
    return [ci.STEPS[command] for command in jobs_of(loop)[job] if command not in ("install", UPLOAD)]


@pytest.mark.parametrize(
    ("sections", "needless"),
    [
        (CHECKED, None),
        (CHECKED | {"actuator": {"kind": "claude-code"}, "github": {"env": {"PYTHONPATH": "src"}}}, None),
        ({}, pipeline.check_base),
        (CHECKED | {"controller": {"chosen_by": "agent", "criteria": "The shortest."}}, pipeline.control),
    ],
    ids=["a program", "an agent", "no validation", "the agent chooses"],
)
def test_act_and_verify_jobs_take_the_pipelines_steps(project, sections, needless):
    loop = project.add_loop(**sections)

    assert pipeline.ACT[-1] is pipeline.actuate
    assert steps(loop, "act") == [step for step in ACT if step is not needless]
    assert steps(loop, "verify") == list(pipeline.VERIFY)


def test_proof_is_handed_on_before_the_patch_is_validated(project):
    assert jobs_of(project.add_loop(**CHECKED))["verify"][-3:] == ["prove", UPLOAD, "validate"]


def test_nothing_but_a_reaction_is_written_before_the_publish_job(world):
    world.start().run()
    world.github.requests.clear()
    world.github.comment(1, "maintainer", "/iterate more")
    world.actuator.does("echo '# logs' >> src/legacy/c.py")
    result = world.work(world.gate("comment", 1))

    assert [request.path.rpartition("/")[2] for request in world.github.writes] == ["reactions"]
    assert (result.act.outputs["changed"], result.verify.failed) == ("true", False)
    run = world.publish(result)
    assert run.outcome == "proposed" and run.url.endswith(f"/runs/{result.context['GITHUB_RUN_ID']}")

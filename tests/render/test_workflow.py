"""What act cannot show about the workflows: their lint, and which job holds what."""

import json
import subprocess

import pytest
from ruamel.yaml import YAML

from setpoint.render.workflow import workflows
from tests.rig import tools

PLAIN = {"actuator": {"kind": "claude-code"}, "verify": {"commands": ["pytest"]}, "dampener": "advisory"}
EVERYTHING = {
    "setup": [{"run": "npm ci", "secrets": ["NPM_TOKEN"]}],
    "sensor": {"kind": "command", "run": {"run": "./count", "secrets": ["METRICS_KEY"]}},
    "actuator": {"kind": "codex", "secret": "AGENT_KEY"},
    "verify": {"commands": [{"run": "npm test", "secrets": ["DB_PASSWORD"]}]},
    "flow": {"fill": True, "timezone": "Europe/Paris"},
    "dampener": "blocking",
    "github": {
        "runner": ["self-hosted", "linux"],
        "environment": "loops",
        "env": {"PYTHONPATH": "src", "GREETING": "it's: #1"},
        "services": {"db": {"image": "postgres@sha256:" + "0" * 64}},
        "steps": [{"name": "Two lines", "run": "echo one\necho two\n"}],
        "token": {"app_client_id_var": "APP_ID", "app_key_secret": "APP_KEY"},
    },
}
MINIMAL = {"flow": {"schedule": "manual", "iterate": False}, "github": {"token": {"secret": "LOOP_TOKEN"}}}


def parsed(project, sections):
    return [YAML(typ="safe").load(text) for text in workflows(project.add_loop(**sections)).values()]


@pytest.mark.parametrize("sections", [PLAIN, EVERYTHING, MINIMAL], ids=["plain", "everything", "minimal"])
def test_workflows_are_clean_under_actionlint_and_zizmor(project, sections):
    project.write(workflows(project.add_loop(**sections)))
    for linter in ([tools.need("actionlint")], [tools.need("zizmor"), "--offline", "."]):
        done = subprocess.run(linter, cwd=project.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_workflow_is_short_enough_to_read(project):
    node = {
        "uses": "actions/setup-node@" + "0" * 40,
        "with": {"node-version": "22", "package-manager-cache": False},
    }
    loop = project.add_loop(**PLAIN, github={"steps": [node, {"run": "corepack enable"}]})
    assert workflows(loop)[loop.workflow_path].count("\n") <= 215  # the header comes on top


def test_each_secret_reaches_only_the_step_that_names_it(project):
    workflow, dampener = parsed(project, EVERYTHING)
    steps = [(name, step) for name, job in workflow["jobs"].items() for step in job["steps"]]

    def holders(secret):
        return [
            f"{job}: {step.get('name', step.get('id'))}"
            for job, step in steps
            if f"secrets.{secret}" in json.dumps(step)
        ]

    assert holders("AGENT_KEY") == ["act: Actuator"]
    assert holders("NPM_TOKEN") == [
        "act: Set up the project",
        "verify: Set up the project",
        "verify: Measure and judge the patch",  # these two run `setup` on the patched tree
        "verify: Validation",
    ]
    assert holders("METRICS_KEY") == ["act: Sensor", "verify: Measure and judge the patch"]
    assert holders("DB_PASSWORD") == ["act: Validate the untouched base", "verify: Validation"]
    assert holders("APP_KEY") == ["publish: app"]
    assert "secrets" not in json.dumps(dampener)


def test_only_publish_may_push_and_every_job_has_a_limit(project):
    workflow, dampener = parsed(project, PLAIN)
    jobs = workflow["jobs"] | dampener["jobs"]

    assert [name for name, job in jobs.items() if "write" in job["permissions"].values()] == [
        "acknowledge",
        "publish",
    ]
    assert [name for name, job in jobs.items() if job["permissions"]["contents"] == "write"] == ["publish"]
    assert all(job["timeout-minutes"] <= 360 for job in jobs.values())
    assert not any("${{" in step.get("run", "") for job in jobs.values() for step in job["steps"])
    assert jobs["dampener"]["name"] == "setpoint/no-print/dampener"


def test_proof_is_handed_on_before_the_agents_code_runs(project):
    *_, upload, validation = parsed(project, PLAIN)[0]["jobs"]["verify"]["steps"]
    assert "upload-artifact" in upload["uses"] and "ci validate" in validation["run"]


def test_agent_that_chooses_needs_no_controller_step(project):
    def names(**controller):
        return [
            step.get("name")
            for step in parsed(project, {"controller": controller})[0]["jobs"]["act"]["steps"]
        ]

    assert set(names()) - set(names(chosen_by="agent", criteria="Riskiest first.")) == {"Controller"}


def group_of(workflow, event_name, run_id, number=None, comment="", body="", is_pull=True):
    """Work out the concurrency group; Python's `and` and `or` give their operands as the runner's do."""
    prefix, _, expression = workflow["concurrency"]["group"].removesuffix("}}").partition("${{")
    for theirs, ours in {
        "&&": " and ",
        "||": " or ",
        "!github": "not github",
        "github.event.": "",
        "github.": "",
    }.items():
        expression = expression.replace(theirs, ours)
    names = {
        "event_name": event_name, "run_id": run_id, "issue_number": number, "issue_pull_request": is_pull,
        "issue_body": body, "comment_body": comment, "format": str.format,
        "contains": lambda text, part: part.lower() in text.lower(),
    }  # fmt: skip
    return prefix + str(
        eval(expression.replace("issue.", "issue_").replace("comment.", "comment_").strip(), names)
    )


def test_unrelated_comment_cancels_and_evicts_nothing(project):
    [workflow] = parsed(project, {})
    dashboard = {"body": "<!-- setpoint:loop=no-print;version=1 -->", "is_pull": False}
    groups = [
        group_of(workflow, "schedule", 1),
        group_of(workflow, "workflow_dispatch", 2),
        group_of(workflow, "issue_comment", 3, 7, "/iterate a"),
        group_of(workflow, "issue_comment", 4, 7, " /Iterate b"),
        group_of(workflow, "issue_comment", 7, 7, "Looks good"),
        group_of(workflow, "issue_comment", 6, 8, "2 src/", **dashboard),
    ]
    assert [group.removeprefix("setpoint/no-print/") for group in groups] == [
        "runs",
        "runs",
        "7",
        "7",
        "other-7",
        "8",
    ]
    assert workflow["concurrency"]["cancel-in-progress"] is False

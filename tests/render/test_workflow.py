"""What act cannot show about the workflows: their lint, and which job holds what."""

import json
import subprocess

import pytest
from ruamel.yaml import YAML

from setpoint import render
from setpoint.agents.clouds import CLOUDS
from setpoint.model.actions import UV_VERSION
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


def signed_in(cloud):
    changes = cloud.changes({field.key: field.example for field in cloud.fields})
    return {
        "actuator": {"kind": "claude-code", "sandbox": True, "sign_in": changes["actuator.sign_in"]},
        "github": {"env": changes["github.env"], "environment": changes["github.environment"]},
    }


SIGNED_IN = {name: signed_in(cloud) for name, cloud in CLOUDS.items()}
COMPANY = {
    "actuator": SIGNED_IN["bedrock"]["actuator"] | {"sandbox": {"allow": ["docs.example.com"]}},
    "dampener": "blocking",
    "github": {
        **SIGNED_IN["bedrock"]["github"],
        "checkout": {"lfs": True, "submodules": "recursive", "token": "SUBMODULES_TOKEN"},
        "index": {"url": "https://ci@packages.example.com/simple", "secret": "INDEX_PASSWORD"},
    },
    "runtime": {"install": "setpoint==1.0"},
}


def parsed(project, sections):
    """The loop's workflow, and any dampener's."""
    loop = project.add_loop(**sections)
    return [YAML(typ="safe").load(text) for path, text in workflows(loop).items() if path != loop.relay_path]


def steps_with(workflow, text):
    steps = [(name, step) for name, job in workflow["jobs"].items() for step in job["steps"]]
    return [
        f"{job}: {step.get('name') or step.get('id') or step['uses'].partition('@')[0]}"
        for job, step in steps
        if text in json.dumps(step)
    ]


def parser_errors(paths):
    """What GitHub's own workflow parser says of these files."""
    package = tools.TOOLS / "npm/workflow-parser/node_modules/@actions/workflow-parser"
    if not package.exists():
        tools.skip_for_lack_of("workflow-parser")
    command = [tools.need("node"), tools.ROOT / "tests/rig/parse_workflows.mjs", package, *paths]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def test_workflows_are_clean_under_githubs_parser_actionlint_and_zizmor(project):
    designs = {"plain": PLAIN, "everything": EVERYTHING, "minimal": MINIMAL, "company": COMPANY} | SIGNED_IN
    designs["agent-sensor"] = COMPANY | {"sensor": {"kind": "agent", "with": {"criteria": "Vague names."}}}
    designs["reviewed"] = COMPANY | {"verify": {"review": True}}
    project.write({"uv.toml": 'required-version = ">=0.13"\n'})
    for name, sections in designs.items():
        project.write(workflows(project.add_loop(name=name, **sections)))

    ours = (tools.ROOT / ".github/workflows").glob("*.yml")
    assert parser_errors([*(project.path / ".github/workflows").iterdir(), *ours]) == []
    for linter in ([tools.need("actionlint")], [tools.need("zizmor"), "--offline", "."]):
        done = subprocess.run(linter, cwd=project.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_githubs_parser_finds_a_planted_fault_and_does_not_know_cache_mode(project):
    loop = project.add_loop(**PLAIN)
    text = workflows(loop)[loop.workflow_path]
    cached = workflows(project.add_loop(github={"cache_mode": "none"}))[loop.workflow_path]
    project.write({"planted.yml": text.replace("needs: gate", "needs: gait", 1), "cached.yml": cached})

    assert "gait" in " ".join(parser_errors([project.path / "planted.yml"]))
    errors = parser_errors([project.path / "cached.yml"])
    assert errors and all("cache-mode" in error for error in errors)


def test_only_the_agents_job_signs_in_and_just_before_the_agent(project):
    [workflow] = parsed(project, SIGNED_IN["bedrock"])
    *_, sign_in, actuator, _upload = workflow["jobs"]["act"]["steps"]

    assert [name for name, job in workflow["jobs"].items() if "id-token" in job["permissions"]] == ["act"]
    assert steps_with(workflow, "role-to-assume") == ["act: aws-actions/configure-aws-credentials"]
    assert "role-to-assume" in sign_in["with"] and actuator["name"] == "Actuator"
    assert "secrets." not in json.dumps(workflow)


def test_secrets_for_private_sources_reach_only_the_steps_that_fetch(project):
    workflow, dampener = parsed(project, COMPANY)
    checkouts = {*steps_with(workflow, "SUBMODULES_TOKEN"), *steps_with(dampener, "SUBMODULES_TOKEN")}

    assert steps_with(workflow, "INDEX_PASSWORD") == [f"{job}: Install Setpoint" for job in workflow["jobs"]]
    assert checkouts == {f"{job}: actions/checkout" for job in ("act", "verify", "dampener")}
    assert steps_with(workflow, "setup-uv") == steps_with(workflow, f'"version": "{UV_VERSION}"')


@pytest.mark.parametrize(
    ("pyproject", "is_demanded"),
    [
        ('[tool.uv]\nmembers = [\n  "a"]\nrequired-version = "==0.9.1"\n', True),
        ('[tool.uv]\npackage = true\n[tool.ruff]\nrequired-version = "==0.9.1"\n', False),
    ],
)
def test_project_that_demands_a_version_of_uv_gets_it_where_its_commands_run(project, pyproject, is_demanded):
    project.write({"pyproject.toml": pyproject})
    [workflow] = parsed(project, {})
    expected = [f"{job}: astral-sh/setup-uv" for job in ("act", "verify") if is_demanded]
    assert steps_with(workflow, '"version-file": "pyproject.toml"') == expected


def test_design_page_says_what_each_job_holds_and_can_reach(project):
    page = render.design_doc(project.add_loop(**COMPANY))
    rows = {line.split()[1]: line for line in page.splitlines() if line.startswith("| ")}

    assert "`id-token`" in rows["act"] and "`id-token`" not in rows["verify"]
    assert "`bedrock-runtime.us-east-1.amazonaws.com`" in rows["act"] and "`docs.example.com`" in rows["act"]
    assert "`SUBMODULES_TOKEN` in `actions/checkout`" in rows["verify"] and "Any host" in rows["verify"]
    assert "`contents`" in rows["publish"] and "`INDEX_PASSWORD` in `Install Setpoint`" in rows["publish"]


def test_workflow_is_short_enough_to_read(project):
    node = {
        "uses": "actions/setup-node@" + "0" * 40,
        "with": {"node-version": "22", "package-manager-cache": False},
    }
    loop = project.add_loop(**PLAIN, github={"steps": [node, {"run": "corepack enable"}]})
    assert workflows(loop)[loop.workflow_path].count("\n") <= 215  # the header comes on top


def test_each_secret_reaches_only_the_step_that_names_it(project):
    workflow, dampener = parsed(project, EVERYTHING)

    def holders(secret):
        return steps_with(workflow, f"secrets.{secret}")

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
        "queue",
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
        "workflow_run_path": "", "issue_body": body, "comment_body": comment, "format": str.format,
        "contains": lambda text, part: part.lower() in text.lower(),
    }  # fmt: skip
    return prefix + str(
        eval(
            expression.replace("issue.", "issue_")
            .replace("comment.", "comment_")
            .replace("_run.", "_run_")
            .strip(),
            names,
        )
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

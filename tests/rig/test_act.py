"""The workflow driver and its stand-ins, on small workflows."""

import tomllib
from textwrap import dedent, indent

import pytest

from tests.rig import tools
from tests.rig.act import run_workflow
from tests.rig.runner import APP_BOT

pytestmark = pytest.mark.slow

HEAD = """\
on:
  schedule: [{cron: "7 3 * * *"}]
  workflow_dispatch: {inputs: {fill: {type: boolean, default: false}, why: {default: none}}}
  issue_comment: {types: [created]}
  pull_request:
permissions: {}
defaults: {run: {shell: bash}}
jobs:
"""


def install(github, jobs, branch="main"):
    github.default_branch = branch
    github.commit(branch, {".github/workflows/w.yml": HEAD + indent(dedent(jobs), "  "), "a.txt": "one\n"})


def test_jobs_hand_over_work_and_hold_only_their_own_rights(github):
    jobs = """
    work:
      runs-on: ubuntu-24.04
      permissions: {contents: read}
      outputs: {id: "${{ steps.upload.outputs.artifact-id }}"}
      steps:
        - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
        - run: |
            git push origin HEAD:refs/heads/from-work && exit 1
            test ! -t 0 -a ! -t 1 -a ! -t 2  # no terminal 🙂
            mkdir "$RUNNER_TEMP/out"
            echo "$GITHUB_REF_NAME $GITHUB_RUN_ID" | tee "$RUNNER_TEMP"/out/{note,.hidden} ~/left
            echo "Work *done*" >> "$GITHUB_STEP_SUMMARY"
            echo "::warning::look"
        - id: upload
          uses: actions/upload-artifact@v7
          with: {name: change, path: "${{ runner.temp }}/out", if-no-files-found: error}
    never:
      if: github.event_name == 'issue_comment'
      runs-on: ubuntu-24.04
      steps: [{run: "true"}]
    publish:
      needs: work
      runs-on: ubuntu-slim
      permissions: {contents: write}
      steps:
        - uses: actions/checkout@v7
          with: {ref: "${{ github.sha }}", fetch-depth: 0}
        - uses: actions/download-artifact@v8
          with: {artifact-ids: "${{ needs.work.outputs.id }},"}
        - run: |
            test ! -e "$RUNNER_TEMP/out" -a ! -e ~/left
            git add . && git -c user.name=bot -c user.email=bot@example.com commit -m Note
            git push origin HEAD:refs/heads/from-publish
            exit 1
    """
    install(github, jobs, branch="v1.x")
    run = run_workflow(github, "w.yml", "schedule")

    assert run.jobs == {"work": "success", "never": "skipped", "publish": "failure"}
    assert list(github.branches()) == ["from-publish", "v1.x"]
    assert github.file("from-publish", "note") == f"v1.x {run.id}\n"
    assert {request.token for request in github.writes} == {run.tokens["publish"]}
    assert list(run.artifacts["change"]) == ["note"]
    assert run.summary.strip() == "Work *done*"
    assert ("warning", "look") in run.commands


def test_each_event_brings_its_own_commit_payload_and_secrets(github):
    jobs = """
    show:
      runs-on: ubuntu-24.04
      permissions: {contents: read}
      steps:
        - uses: actions/checkout@v7
          with: {persist-credentials: false, fetch-depth: 2}
        - env:
            SEEN: ${{ inputs.fill }},${{ inputs.why }},${{ github.event.comment.body }}
            KEY: ${{ secrets.KEY != '' }}
          run: |
            git fetch && exit 1
            commits=$(git rev-list --count HEAD)
            echo "$GITHUB_REF $GITHUB_ACTOR $(cat a.txt) $commits $SEEN,$KEY" > "$GITHUB_STEP_SUMMARY"
    """
    install(github, jobs)
    github.secrets["KEY"] = "made-up"
    pull = github.open_pull("topic", {"a.txt": "two\n"}, user="outsider", fork=True)

    def seen(event, **details):
        return run_workflow(github, "w.yml", event, **details).summary.strip()

    comment = github.comment(pull.number, "outsider", "/iterate")
    assert (
        seen("workflow_dispatch", inputs={"fill": True}) == "refs/heads/main maintainer one 1 true,none,,true"
    )
    assert seen("issue_comment", payload=comment) == "refs/heads/main outsider one 1 ,,/iterate,true"
    assert seen("pull_request", payload=github.pull_payload(1)) == "refs/pull/1/merge outsider two 3 ,,,false"


def test_a_job_installs_its_programs_offline(github):
    tools.need("claude")
    pinned = tomllib.loads((tools.ROOT / "scripts/programs.toml").read_text())["npm"]["claude"]["packages"][0]
    jobs = """
    install:
      runs-on: ubuntu-24.04
      steps:
        - run: "! type -P uv && ! type -P claude && ! type -P setpoint && ! python -c 'import setpoint'"
        - uses: astral-sh/setup-uv@v10.0.1
          with: {enable-cache: false}
        - uses: actions/setup-node@v7
        - id: app
          uses: actions/create-github-app-token@v3
          with: {client-id: made-up, private-key: made-up, permission-issues: write}
        - run: |
            npm install --global @anthropic-ai/claude-code@0.0.1 && exit 1
            npm install --global "$PINNED"
            uv venv --quiet && uv pip install --quiet --require-hashes -r "$LOCKED"
            ls .venv/lib/*/site-packages/github/__pycache__/Issue.*
            echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
        - env: {TOKEN: "${{ steps.app.outputs.token }}"}
          run: |
            python - "$(claude --version)" <<'END'
            import github, os, sys
            auth = github.Auth.Token(os.environ["TOKEN"])
            api = github.Github(base_url=os.environ["GITHUB_API_URL"], auth=auth)
            api.get_repo(os.environ["GITHUB_REPOSITORY"]).create_issue(sys.argv[1])
            END
    """
    install(github, jobs)
    env = {"PINNED": pinned, "LOCKED": tools.ROOT / "templates/runtime/requirements.txt"}
    assert run_workflow(github, "w.yml", "schedule", env=env).jobs == {"install": "success"}
    assert (github.issues[0].user, github.issues[0].title.split()[0]) == (APP_BOT, pinned.rpartition("@")[2])


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("{uses: actions/checkout@v7, with: {fetch_depth: 0}}", "has no input .'fetch_depth'"),
        ("{uses: someone/something@v1}", "no stand-in"),
        ("{run: 'true', when: never}", "act could not run"),
    ],
)
def test_a_faulty_workflow_fails_the_test(github, step, complaint):
    install(github, f"job: {{runs-on: ubuntu-24.04, steps: [{step}]}}")
    with pytest.raises(AssertionError, match=complaint):
        run_workflow(github, "w.yml", "schedule")

import json

import pytest

UV = {"pyproject.toml": '[dependency-groups]\ndev = ["pytest", "ruff", "mypy", "tox"]\n', "uv.lock": ""}


def in_ci(found):
    return [(offer.command, offer.cwd, offer.source) for offer in found.validation if offer.in_ci]


def checks(found):
    return [command.run for command in found.defaults_for().checks]


def scripts(**bodies):
    return {"package.json": json.dumps({"scripts": bodies})}


@pytest.mark.parametrize(
    "run",
    [
        "pytest && twine upload dist/*",
        "mvn verify deploy",
        "ruff check --fix .",
        "ruff format",
        "cargo fmt",
        "sudo pytest",
        "pytest ${{ steps.pick.outputs.files }}",
        "pytest $GITHUB_WORKSPACE",
        "npm run lint",
        "make check",
        "just check",
        "tox run -f style",
        "scripts/check",
        "pre-commit run --all-files",
    ],
)
def test_what_publishes_rewrites_or_needs_its_ci_is_never_offered(scan, run):
    files = scripts(lint="npm run inner", inner="biome check --write") | {
        "Makefile": "TOOL = black\ncheck: tidy\n\tpytest\ntidy:\n\t@$(TOOL) .\n",
        "justfile": "check: tidy\n  pytest\ntidy:\n  gofmt -w .\n",
        "tox.ini": "[testenv:style-{a,b}]\ncommands = isort .\n  flake8",
        "scripts/check": "#!/bin/sh\n${PREFIX}ruff check --fix\n",
        ".pre-commit-config.yaml": "repos: [{repo: x, hooks: [{id: black}, {id: flake8}]}]",
    }
    commands = [offer.command for offer in scan(files, f"- run: {run}\n- run: flake8 src").validation]
    assert run not in commands
    assert "flake8 src" in commands


def test_ruff_configured_to_fix_is_told_not_to(scan):
    found = scan(UV | {"ruff.toml": "fix = true"}, "- run: uv run ruff check")
    assert (in_ci(found), checks(found)[0]) == ([], "uv run ruff check --no-fix .")


def test_a_matrix_resolves_to_linux_and_a_released_version(scan):
    job = """
        runs-on: ${{ matrix.os }}
        strategy: {matrix: {os: [windows-latest, ubuntu-22.04], python: [3.9, 3.10, 3.11, pypy3.12]}}
        env: {TOXENV: "py${{ matrix.python }}", TOKEN: "${{ secrets.TOKEN }}", RUN: uv run}
    """
    steps = "- run: ${{ env.RUN }} tox\n- {run: pytest -k win, if: runner.os == 'Windows'}"
    found = scan(UV, steps, job)
    assert [(o.command, o.env["TOXENV"]) for o in found.validation if o.in_ci] == [("uv run tox", "py3.10")]
    assert "TOKEN" not in found.validation[0].env
    assert found.runner == ("ubuntu-22.04",)


def test_commands_are_followed_through_reusable_workflows_and_composite_actions(scan):
    caller = "on: [push]\njobs: {a: {uses: ./.github/workflows/.x.yml, with: {at: api}}}"
    called = "on: workflow_call\njobs: {a: {steps: [{uses: ./t, with: {at: '${{ inputs.at }}'}}]}}"
    action = "runs:\n  steps:\n  - run: go test -race ./...\n    working-directory: ${{ inputs.at }}"
    found = scan(
        {
            "api/go.mod": "module api",
            ".github/workflows/ci.yaml": caller,
            ".github/workflows/.x.yml": called,
            "t/action.yml": action,
        }
    )
    assert in_ci(found) == [("go test -race ./...", "api", "t/action.yml:3")]


def test_a_block_stays_whole_and_steps_after_an_edit_are_dropped(scan):
    steps = "- run: |\n    t() { pytest; }\n    t\n- run: uv add django\n- run: pytest -x"
    assert in_ci(scan(UV, steps)) == [("t() { pytest; }\nt", ".", ".github/workflows/ci.yml:7")]


def test_gitlab_jobs_inherit_and_keep_their_folder(scan):
    config = ".base:\n  image: node:20\n  before_script: [cd web, npm ci]\n"
    config += "t:\n  extends: .base\n  script: npx jest"
    found = scan({".gitlab-ci.yml": config, "web/package.json": "{}"})
    assert (found.ci, found.toolchains[0].version) == (("gitlab-ci",), "20")
    assert in_ci(found) == [("npx jest", "web", ".gitlab-ci.yml:6")]


def test_circleci_commands_take_parameters(scan):
    config = (
        "commands: {t: {steps: [{run: 'pytest << parameters.at >>'}]}}\njobs: {a: {steps: [{t: {at: src}}]}}"
    )
    assert in_ci(scan({".circleci/config.yml": config})) == [("pytest src", ".", ".circleci/config.yml:1")]


def test_a_linter_that_ci_leaves_out_is_offered_but_is_no_default(scan):
    found = scan(UV, "- run: uv run pytest -q\n- {run: uv run mypy src, continue-on-error: true}")
    assert "uv run ruff check ." in [offer.command for offer in found.validation]
    assert checks(found) == ["uv run pytest -q"]


def test_tox_gives_way_to_the_managers_own_environment(scan):
    assert checks(scan(UV | {"tox.ini": "[testenv]\ncommands = pytest {posargs}"}))[-1] == "uv run pytest"


def test_a_build_stays_before_the_tests_and_browser_tests_stay_out(scan):
    files = scripts(build="tsc", e2e="playwright test", test="mocha test/ test/acceptance/")
    found = scan(files, "- run: npm run build\n- run: npm run e2e\n- run: npm test")
    assert checks(found) == ["npm run build", "npm test"]


def test_scripts_that_call_themselves_end(scan):
    assert checks(scan(scripts(test="npm run again", again="npm test && jest"))) == ["npm test"]


def test_tests_of_the_types_do_not_stand_for_the_suite(scan):
    tox = {"tox.ini": "[testenv:typing]\ncommands = pytest tests/test_types.py"}
    assert checks(scan(UV | tox, "- run: uv run tox -e typing")) == ["uv run tox -e typing", "uv run pytest"]

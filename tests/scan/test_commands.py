import json

import pytest

from setpoint.scan.command_effects import effect_of
from setpoint.scan.repo_files import RepoFiles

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


@pytest.mark.parametrize(
    "run",
    [
        "git -C . push",
        "git tag v1",
        "npx pkg-pr-new publish",
        "python setup.py sdist upload",
        "python scripts/release.py",
        "docker buildx build --push .",
        "./gradlew bintrayUpload",
        "curl -T dist/a.whl https://example.com",
        "npm version patch",
        "mvn versions:set -DnewVersion=1",
        "ruff check --add-noqa",
        "rm -rf src",
        "tox",
        "pre-commit run nbstripout",
    ],
)
def test_shipping_and_rewriting_are_known_by_their_kind(tmp_path, run):
    files = {
        "src/a.py": "",
        "tox.ini": "[tox]\nenvlist = py, tidy\n[testenv:tidy]\ncommands = black .",
        ".pre-commit-config.yaml": "repos: [{repo: x, hooks: [{id: nbstripout}]}]",
    }
    (tmp_path / "src").mkdir()
    for path, content in files.items():
        (tmp_path / path).write_text(content)
    checkout = RepoFiles(tmp_path, list(files))
    assert effect_of(checkout, run, ".").unsafe
    assert not effect_of(checkout, "rm -rf dist; cargo test --release; pipenv install --deploy", ".").unsafe


def test_the_environment_that_toxenv_names_is_the_one_judged(scan):
    tox = {"tox.ini": "[testenv]\ncommands = pytest\n[testenv:tidy]\ncommands = black ."}
    assert in_ci(scan(tox, "- run: tox\n  env: {TOXENV: tidy}")) == []


def test_a_releases_installs_and_builds_are_not_offered(scan):
    steps = "[{run: pip install build}, {run: cargo build}]"
    release = f"on: release\njobs: {{ship: {{steps: {steps}}}}}"
    found = scan({"requirements.txt": "", ".github/workflows/ship.yml": release})
    assert not [offer for offer in found.install + found.validation if offer.in_ci]


@pytest.mark.parametrize(
    ("job", "first"),
    [("services: {db: {image: postgres:16, ports: [5432:5432]}}", "true"), ("", "docker compose up -d db")],
)
def test_tests_that_need_a_database_are_offered_but_no_default(scan, job, first):
    found = scan(UV, f"- run: {first}\n- run: uv run mypy src\n- run: uv run pytest --junitxml=out", job)
    assert "uv run pytest --junitxml=out" in [offer.command for offer in found.validation]
    assert checks(found) == ["uv run mypy src"]
    [warning] = found.warnings
    assert "need services that CI starts (.github/workflows/ci.yml:" in warning


@pytest.mark.parametrize(("settings", "expected"), [("", []), ("[flake8]\nexclude = .venv", ["flake8 ."])])
def test_flake8_is_no_default_where_it_would_lint_the_loops_venv(scan, settings, expected):
    assert checks(scan({"requirements.txt": "flake8", ".flake8": settings}, "- run: flake8 .")) == expected


def test_circleci_folders_are_relative_to_the_checkout(scan):
    config = """
        jobs:
          web:
            docker: [{image: cimg/node:22.1}]
            working_directory: ~/repo/web
            steps:
              - checkout: {path: ~/repo}
              - run: npx jest
              - run: {command: npx eslint ., working_directory: ~/repo}
    """
    found = scan({"web/package.json": "{}", ".circleci/config.yml": config})
    assert [offer[:2] for offer in in_ci(found)] == [("npx jest", "web"), ("npx eslint .", ".")]


def test_a_node_matrix_resolves_to_an_even_release(scan):
    steps = "- uses: actions/setup-node@v4\n  with: {node-version: '${{ matrix.node }}'}"
    found = scan(scripts(), steps, "strategy: {matrix: {node: [22, 23, 24, 25, 26]}}")
    assert found.toolchains[0].version == "24"

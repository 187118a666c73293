"""A loop gets the setup and the checks of the code that it changes."""

import json

import pytest

from setpoint import scan
from setpoint.presets import propose
from setpoint.presets.fitting import TargetRepo

PYTHON = '[project]\nname = "app"\n[dependency-groups]\ndev = ["ruff", "mypy", "ty", "pytest"]\n[tool.ruff]\n'
BIOME = json.dumps({"devDependencies": {"@biomejs/biome": "2.0.0"}})
HOOKS = """\
repos:
  - repo: local
    hooks:
      - {id: format, entry: uv run ruff format, language: system}
      - {id: mypy, entry: uv run mypy backend/app, language: system, pass_filenames: false}
      - {id: ty, entry: uv run ty check backend/app, language: system, pass_filenames: false}
"""
FRONTEND = {f"frontend/src/{n}.ts": "" for n in range(9)} | {"frontend/biome.json": "{}"}


def fitted(project, files, scope):
    project.commit(files)
    text = f"sensor: {{kind: regex, with: {{pattern: old}}}}\nscope: {{change: {scope}}}\n"
    design = TargetRepo(project.repo, scan.survey(project.repo)).fit(text.encode(), "team.yml").design
    return [[(each.cwd, each.run) for each in part] for part in (design.setup, design.verify.commands)]


def test_a_python_backend_beside_a_larger_frontend_gets_its_own_checks(project):
    files = FRONTEND | {
        "package.json": '{"workspaces": ["frontend"]}',
        "frontend/package.json": BIOME,
        "bun.lock": "",
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["backend"]\n',
        "uv.lock": "",
        "backend/pyproject.toml": PYTHON.replace(', "pytest"', ""),
        "backend/app/main.py": "",
        ".pre-commit-config.yaml": HOOKS,
    }
    assert fitted(project, files, "backend/") == [
        [(".", "uv sync --locked --all-packages")],
        [
            ("backend", "uv run --all-packages ruff format --check ."),
            ("backend", "uv run --all-packages ruff check ."),
            (".", "uv run mypy backend/app"),
            (".", "uv run ty check backend/app"),
        ],
    ]
    assert fitted(project, {}, "frontend/") == [
        [(".", "bun install --frozen-lockfile")],
        [("frontend", "bunx biome ci")],
    ]


def test_of_two_projects_in_one_language_only_that_in_scope_is_installed_and_checked(project):
    parts = {"pyproject.toml": PYTHON, "uv.lock": "", "app/main.py": ""}
    files = {f"{folder}/{name}": text for folder in ("api", "worker") for name, text in parts.items()}
    setup, checks = fitted(project, files, "worker/app/")
    assert {folder for folder, _ in setup} == {folder for folder, _ in checks} == {"worker"}


@pytest.mark.parametrize(
    ("folder", "more", "last_of_setup"),
    [
        ("", "", "uv pip install --python .venv coverage"),
        ("", ', "coverage"', "uv sync --locked"),
        ("backend/", ', "coverage"', None),
    ],
    ids=["only-configured", "declared", "not-at-the-root"],
)
def test_a_coverage_floor_is_proposed_only_with_a_setup_that_lets_it_measure(
    project, folder, more, last_of_setup
):
    manifest = PYTHON.replace('"pytest"', f'"pytest"{more}') + "[tool.coverage.run]\n"
    files = {"pyproject.toml": manifest, "uv.lock": "", "src/app/a.py": "", "tests/test_a.py": ""}
    project.commit({folder + name: text for name, text in files.items()})
    survey = scan.survey(project.repo)
    assert ("coverage-floor" in [each.name for each in propose(project.repo, survey)]) == bool(last_of_setup)
    if last_of_setup:
        assert TargetRepo(project.repo, survey).load("coverage-floor").design.setup[-1].run == last_of_setup

import json
import subprocess

import pytest

from tests.rig.tools import need

PROJECT = '[project]\nname = "app"\n'
BUILD = '[build-system]\nbuild-backend = "hatchling.build"\n'
TESTED = PROJECT + '[dependency-groups]\ndev = ["pytest"]\n'
PACKAGE = '{"scripts": {"test": "vitest run"}}'
VENV = "python3 -m venv .venv && echo '*' > .venv/.gitignore"
PIP = ".venv/bin/python -m pip install"
POETRY = '[tool.poetry.group.dev.dependencies]\npytest = "*"\n'
KINDS = {
    "uv": ({"pyproject.toml": TESTED, "uv.lock": ""}, ["uv sync --locked"], "uv run pytest"),
    "poetry": ({"pyproject.toml": POETRY}, [VENV, "poetry install"], "poetry run pytest"),
    "pdm": ({"pyproject.toml": TESTED, "pdm.lock": ""}, [VENV, "pdm install -G dev"], "pdm run pytest"),
    "hatch": ({"hatch.toml": '[envs.default.scripts]\ntest = "pytest {args}"'}, [], "hatch run test"),
    "pipenv": (
        {"Pipfile": '[dev-packages]\npytest = "*"', "Pipfile.lock": ""},
        [VENV, "pipenv sync --dev"],
        "pipenv run pytest",
    ),
    "pip": ({"requirements-dev.txt": "pytest"}, [VENV, f"{PIP} -r requirements-dev.txt"], "pytest"),
    "npm": ({"package.json": PACKAGE, "package-lock.json": ""}, ["npm ci"], "npm test"),
    "pnpm": (
        {"package.json": PACKAGE, "pnpm-lock.yaml": ""},
        ["pnpm install --frozen-lockfile"],
        "pnpm test",
    ),
    "yarn": (
        {"package.json": PACKAGE, "yarn.lock": "", ".yarnrc.yml": ""},
        ["yarn install --immutable"],
        "yarn test",
    ),
    "bun": ({"package.json": PACKAGE, "bun.lock": ""}, ["bun install --frozen-lockfile"], "bun run test"),
    "go": ({"go.mod": "module app", ".golangci.yml": ""}, ["go mod download"], "go test ./..."),
    "cargo": ({"Cargo.toml": '[package]\nname = "app"'}, [], "cargo test"),
    "maven": ({"pom.xml": "<project/>", "mvnw": ""}, [], "./mvnw -B verify"),
    "gradle": ({"build.gradle.kts": "", "gradlew": ""}, [], "./gradlew check"),
    "bundler": ({"Gemfile": 'gem "rspec"'}, ["bundle install"], "bundle exec rspec"),
}


def runs(commands):
    return [command.run for command in commands]


@pytest.mark.parametrize("manager", KINDS)
def test_each_manager_has_a_setup_and_a_test_command(scan, manager):
    files, setup, check = KINDS[manager]
    found = scan(files)
    assert found.package_managers == (manager,)
    assert runs(found.defaults_for().setup) == setup
    assert runs(found.defaults_for().checks)[-1] == check


@pytest.mark.slow
def test_every_toolchains_steps_are_clean_under_the_workflow_linters(scan, project):
    found = scan({f"{name}/{path}": text for name, kind in KINDS.items() for path, text in kind[0].items()})
    jobs = {name: {"runs-on": "ubuntu-24.04", "steps": ready.steps} for name, ready in found.defaults.items()}
    assert len(jobs) == 6
    path = ".github/workflows/all.yml"
    project.write({path: json.dumps({"on": "push", "permissions": {}, "jobs": jobs}, indent=2)})
    for argv in ([need("actionlint"), path], ["zizmor", "--offline", path]):
        done = subprocess.run(argv, cwd=project.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_examples_backends_and_uv_in_ci_are_not_managers(scan):
    files = {"pyproject.toml": PROJECT + BUILD + "[tool.hatch.version]\n", "examples/web/package.json": "{"}
    found = scan(files | {"tox.ini": "[flake8]\n"}, "- run: uv pip install --system .[test]\n- run: pytest")
    assert (found.package_managers, found.warnings) == (("pip",), ())
    assert runs(found.defaults_for().setup) == [VENV, f"{PIP} '.[test]'", f"{PIP} pytest"]


def test_a_mixed_repository_has_defaults_for_each_language(scan):
    api = {"api/pyproject.toml": TESTED, "api/uv.lock": "", "api/a.py": "", "api/b.py": ""}
    found = scan(api | {"web/package.json": PACKAGE, "web/a.ts": ""})
    assert found.package_managers == ("uv", "npm")
    assert [(c.run, c.cwd) for c in found.defaults_for().checks] == [("uv run pytest", "api")]
    assert [(c.run, c.cwd) for c in found.defaults_for("typescript").checks] == [("npm test", "web")]


def test_workspace_members_are_packages(scan):
    members = {f"libs/{name}/package.json": json.dumps({"name": name}) for name in ("ui", "old")}
    found = scan({"package.json": "{}", "pnpm-workspace.yaml": "packages: [libs/*, '!libs/old']"} | members)
    assert [package.path for package in found.packages] == [".", "libs/ui"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_manifests_read_the_same_as_any_editor_saves_them(scan, encoding):
    found = scan({"pyproject.toml": TESTED.replace("\n", " \r\n").encode(encoding), "uv.lock": ""})
    assert (found.tool("pytest").source, found.warnings) == ("pyproject.toml:4", ())


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("package.json", "{oops"),
        ("pyproject.toml", "[project"),
        (".github/workflows/ci.yml", "jobs: [a"),
        (".gitlab-ci.yml", "[" * 5_000),
        ("Makefile", "#" * 1_000_001),
    ],
    ids=["json", "toml", "yaml", "deep", "large"],
)
def test_an_unreadable_file_is_a_warning(scan, path, content):
    found = scan({path: content, "go.mod": "module app"})
    assert [warning.split()[0] for warning in found.warnings] == [path]
    assert "go" in found.package_managers


def test_a_tool_starts_at_the_version_that_the_project_pins(scan):
    hooks = "repos:\n- repo: https://example.com/ruff-pre-commit\n"
    hooks += "  rev: abc  # frozen: v0.6.1\n  hooks: [{id: ruff}]"
    manifest = PROJECT + '[dependency-groups]\ntypes = ["mypy"]\n'
    found = scan({"pyproject.toml": manifest, "uv.lock": "", ".pre-commit-config.yaml": hooks})
    assert found.tool("ruff").run == "uvx ruff@0.6.1"
    assert found.tool("mypy").run == "uv run --group types mypy"


def test_the_last_setup_action_of_a_job_decides_and_its_cache_is_off(scan):
    steps = """
        - {uses: actions/setup-node@v4, with: {node-version: 18}}
        - {uses: actions/setup-node@v4, with: {node-version-file: .nvmrc, cache: npm}}
        - run: npm test
    """
    [step] = scan({"package.json": PACKAGE, ".nvmrc": "22"}, steps).defaults_for().steps
    assert step["with"] == {"node-version-file": ".nvmrc", "package-manager-cache": False}


def test_the_oldest_supported_rust_is_not_the_toolchain(scan):
    steps = "- {uses: dtolnay/rust-toolchain@v1, with: {toolchain: 1.70.0}}"
    found = scan({"Cargo.toml": '[package]\nrust-version = "1.70"'}, steps)
    assert (found.toolchains[0].version, found.tools) == ("stable", ())


@pytest.mark.parametrize(
    ("install", "manager"), [("uv sync", "uv"), ("poetry install", "poetry"), ("uv pip install .", "pip")]
)
def test_with_no_lock_file_ci_names_the_manager(scan, install, manager):
    found = scan({"pyproject.toml": '[project]\nname = "a"'}, f"- run: {install}")
    assert found.package_managers == (manager,)


def test_hatch_tools_that_import_the_project_start_where_it_is_installed(scan):
    manifest = '[tool.mypy]\n[tool.pytest.ini_options]\n[tool.hatch.envs.types]\ndependencies = ["mypy>=1"]'
    found = scan({"pyproject.toml": manifest})
    assert found.tool("mypy").run == "hatch run types:mypy"
    assert found.tool("pytest").run == "uvx --with-editable . pytest"


@pytest.mark.parametrize(
    ("paths", "sources"),
    [
        ("lib/a.py app.py setup.py get-app.py build/b.py perf-measures/c.py", ("/lib/", "/app.py")),
        ("app.py setup.py", ("/*.py",)),
        ("website/app.py tests/test_app.py", ("/website/",)),
    ],
)
def test_sources_are_the_product_and_not_what_serves_it(scan, paths, sources):
    assert scan(dict.fromkeys(paths.split(), "")).language("python").sources == sources


def test_a_file_called_tests_is_source_unless_it_holds_tests(scan):
    real = {"shop/tests.py": "class A(TestCase):\n    def test_a(self): ..."}
    assert scan(real).language("python").tests == ("tests.py",)
    mixed = scan({"engine/tests.py": "def test_odd(value):\n    return value % 2"})
    assert mixed.language("python").tests == ("/shop/tests.py",)


def test_a_loop_on_several_languages_is_checked_in_each_major_one(scan):
    manifests = {"go.mod": "", "Cargo.toml": "", "package.json": '{"scripts": {"test": "jest"}}'}
    code = [*(f"src/{n}.rs" for n in range(6)), "cmd/a.go", "cmd/b.go", "web/a.js"]
    ready = scan(manifests | dict.fromkeys(code, "")).defaults_for("rust", "go", "javascript")
    assert [check.run for check in ready.checks] == ["cargo test", "go vet ./...", "go test ./..."]
    assert [command.run for command in ready.setup] == ["go mod download"]


def test_a_generator_is_not_taken_for_its_output(scan):
    header = "# This file is auto-generated. Do not edit.\n"
    found = scan({"src/maker.py": f'import re\nTEMPLATE = """\n{header}"""', "src/made.py": header})
    assert found.generated == ("/src/made.py",)


def test_a_dangling_link_is_neither_source_nor_the_skills_folder(scan, project):
    project.write({".claude/settings.json": "{}"})
    (project.path / "gone.py").symlink_to("nowhere")
    (project.path / ".claude/skills").symlink_to("../.venv/skills")
    found = scan({"src/a.py": ""})
    assert (found.language("python").sources, found.skills_dir) == (("/src/",), ".agents/skills")

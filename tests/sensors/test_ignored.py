"""What a tool's config hides by file or module is counted beside the value."""

import json

import pytest

from setpoint import user_scripts
from setpoint.dampener.check import dampen
from tests.rig.tools import need

T201 = {"select": ["T201"]}
PRINTS = {"src/a.py": "print(1)\n", "src/old/b.py": "print(2)\nprint(3)\nprint(4)  # noqa\n"}
UNTYPED = "def f(x):\n    return x\n"
MODULES = {"src/app/__init__.py": "", "src/app/a.py": UNTYPED, "src/app/old.py": UNTYPED + "y: int = ''\n"}


def places(findings):
    return [finding.place for finding in findings]


def counting(tool):
    """Starts the tool, and notes each start in a file that git ignores."""
    return f'f() {{ echo "$*" >> .git/starts; {tool} "$@"; }}; f'


@pytest.mark.slow
@pytest.mark.parametrize(
    "config",
    [
        {"pyproject.toml": '[project]\n[tool.ruff.lint.per-file-ignores]\n"src/old/*" = ["T201"]'},
        {"pyproject.toml": '[tool.ruff]\nper-file-ignores = {"b.py" = ["T2"]}'},
        {"ruff.toml": '[lint.extend-per-file-ignores]\n"**/{old,older}/**" = ["ALL"]'},
        {".ruff.toml": '[lint.per-file-ignores]\r\n"!src/a.py" = ["T"]\r\n'},
        {"ruff.toml": "", "src/old/ruff.toml": 'lint.extend-per-file-ignores = {"./b.py" = ["T201"]}'},
        {
            "ruff.toml": 'extend = "ci/base.toml"',
            "ci/base.toml": 'lint.per-file-ignores = {"b.py" = ["T201"]}',
        },
        {
            "ruff.toml": 'lint.extend-per-file-ignores = {"b.py" = ["T201"]}',
            "src/old/pyproject.toml": '[tool.ruff]\nextend = "../../ruff.toml"',
        },
    ],
)
def test_what_ruffs_per_file_ignores_hide_is_counted(bench, project, config):
    project.write(PRINTS | config)
    measured = bench.measured("ruff", T201)
    assert (places(measured.findings), measured.ignored) == (["src/a.py:1"], 2)
    assert places(measured.ignored_findings) == ["src/old/b.py:1", "src/old/b.py:2"]
    assert bench.measured("ruff", T201, count_suppressed=True).ignored == 3
    project.write(dict.fromkeys(config))
    assert bench.measured("ruff", T201).findings[1:] == measured.ignored_findings


@pytest.mark.parametrize(
    ("args", "run"),
    [
        (["--config", "ci/lint.toml"], "ruff"),
        (["--config=ci/lint.toml"], "ruff"),
        ([], "ruff --config ci/lint.toml"),
    ],
)
def test_a_ruff_config_that_the_loop_names_is_read(bench, project, args, run):
    project.write(PRINTS | {"ci/lint.toml": 'lint.extend-per-file-ignores = {"src/old/*" = ["T201"]}'})
    measured = bench.measured("ruff", T201 | {"args": args}, run=run)
    assert (measured.value, measured.ignored) == (1, 2)


def test_ignored_findings_are_those_of_the_projects_own_rules_and_settings(bench, project):
    config = 'line-length = 20\nlint.select = ["E501"]\nlint.per-file-ignores = {"b.py" = ["E501", "T201"]}'
    project.write({"ruff.toml": config, "src/b.py": "print(1)\nx = [1, 2, 3, 4, 5, 6, 7]\n"})
    assert places(bench.measured("ruff").ignored_findings) == ["src/b.py:2"]


def test_a_rule_that_is_ignored_under_its_old_code_is_counted(bench, project):
    project.write({"ruff.toml": 'lint.per-file-ignores = {"a.py" = ["PGH001"]}', "src/a.py": "eval(x)\n"})
    measured = bench.measured("ruff", {"select": ["S307"]})
    assert (measured.value, measured.ignored) == (0, 1)


@pytest.mark.parametrize("ignores", ["{}", '{"tests/*" = ["T201"]}', '{"src/*" = ["F401"]}'])
def test_ruff_checks_once_when_its_config_can_hide_nothing(bench, project, ignores):
    project.write(PRINTS | {"ruff.toml": f"lint.per-file-ignores = {ignores}"})
    assert bench.measured("ruff", T201, run=counting("ruff")).ignored == 0
    assert project.read(".git/starts").count("json-lines") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "config", "value", "ignored"),
    [
        (
            "pyproject.toml",
            '[tool.mypy]\nstrict = true\nmypy_path = ["$MYPY_CONFIG_FILE_DIR/src"]\n'
            '[[tool.mypy.overrides]]\nmodule = ["app.old", "other"]\nignore_errors = true',
            1, 2,
        ),
        (
            "pyproject.toml",
            '[tool.mypy]\nstrict = true\n[[tool.mypy.overrides]]\nmodule = "app.*"\n'
            "allow_untyped_defs = true",
            1, 2,
        ),
        ("mypy.ini", "[mypy]\n[mypy-app.old]\ndisable_error_code = assignment, misc", 0, 1),
        ("setup.cfg", "[mypy]\nstrict = 1\n[mypy-x,*.old]\ndisallow_untyped_defs = False", 2, 1),
        (".mypy.ini", "[mypy]\nignore_errors = True\n[mypy-app.a]\nignore_errors = False", 0, 1),
    ],
)  # fmt: skip
def test_what_mypys_sections_for_modules_hide_is_counted(bench, project, name, config, value, ignored):
    project.write(MODULES | {name: config})
    measured = bench.measured("mypy")
    assert (measured.value, measured.ignored) == (value, ignored)


@pytest.mark.slow
def test_mypys_second_run_keeps_plugins_and_the_loops_rules(bench, project):
    plugin = "from mypy.plugin import Plugin\ndef plugin(version): return Plugin\n"
    config = "[mypy]\nstrict = True\nplugins = own.py\n[mypy-app.*]\nignore_errors = True"
    project.write(MODULES | {"ci/own.py": plugin, "ci/types.ini": config})
    measured = bench.measured("mypy", {"select": ["assignment"], "args": ["--config-file=ci/types.ini"]})
    assert (measured.value, places(measured.ignored_findings)) == (0, ["src/app/old.py:3"])


@pytest.mark.slow
def test_mypy_checks_once_when_its_config_hides_nothing(bench, project):
    config = "[mypy]\n[mypy-app.a]\ndisallow_untyped_defs = True\n[mypy-twisted.*]\nignore_errors = True"
    project.write(MODULES | {"mypy.ini": config})
    assert bench.measured("mypy", run=counting("mypy")).ignored == 0
    assert project.read(".git/starts").count("--output=json") == 1


@pytest.mark.slow
def test_eslint_counts_its_suppressions_file_and_overrules_settings_by_file(bench, project):
    need("eslint")
    config = (
        'export default [{rules: {"no-debugger": 2}}, {files: ["**/off.js"], rules: {"no-debugger": 0}}];'
    )
    project.write({"eslint.config.mjs": config, "src/off.js": "debugger;", "src/listed.js": "debugger;"})
    assert bench.measured("eslint").ignored is None
    project.write({"eslint-suppressions.json": json.dumps({"src/listed.js": {"no-debugger": {"count": 1}}})})
    measured = bench.measured("eslint", {"select": ["no-debugger"]})
    assert places(measured.findings) == ["src/off.js:1"]
    assert places(measured.ignored_findings) == ["src/listed.js:1"]


def test_sense_says_what_a_zero_leaves_out(project):
    project.add_loop(sensor={"kind": "ruff", "with": T201})
    project.commit(PRINTS | {"ruff.toml": 'lint.per-file-ignores = {"*" = ["T201"]}', "src/c.py": "def ("})
    assert project.setpoint("sense", "no-print", "--json").json["ignored"] == 3
    assert project.setpoint("sense", "no-print").out.splitlines()[1:] == [
        "Set point: at most 0, reached in what was counted",
        "Ignored by the tool's config: 3 findings, in src/a.py, src/old/b.py",
        "Unmeasured: src/c.py",
    ]


def test_a_tool_that_cannot_tell_gives_null(project):
    project.add_loop(sensor={"kind": "command", "run": "true"})
    project.commit(PRINTS)
    assert project.setpoint("sense", "no-print", "--json").json["ignored"] is None


@pytest.mark.parametrize("result", ["api.Measurement.of(loop, [])", "replace(measured, findings=[])"])
def test_a_script_that_filters_findings_keeps_what_was_left_out(project, result):
    loop = project.add_loop(sensor={"kind": "ruff", "with": T201})
    script = (
        "from msgspec.structs import replace\nfrom setpoint import api\n"
        f"def measure(loop, tree):\n    measured = api.run_sensor(loop, tree)\n    return {result}\n"
    )
    project.write(PRINTS | {"ruff.toml": 'lint.per-file-ignores = {"b.py" = ["T201"]}', "src/c.py": "def ("})
    project.write({loop.script_path("sensor"): script})
    measured = user_scripts.measure(loop, project.path)
    assert (measured.value, measured.gap) == (0, 0)
    assert str(measured.uncounted) == "2 ignored by the tool's config; not measured: src/c.py"


@pytest.mark.slow
@pytest.mark.parametrize(
    "config",
    [
        {"pyrightconfig.json": '{\n// old\n"exclude": ["**/made"], "ignore": ["./src/old*.py",],\n}'},
        {"pyproject.toml": '[tool.pyright]\nexclude = ["src/made/"]\nignore = ["src/old.py"]'},
    ],
)
def test_files_that_pyrights_config_passes_over_are_named(bench, project, config):
    need("pyright")
    left_out = ["src/made/a.py", "src/old.py"]
    project.write(config | dict.fromkeys([*left_out, "src/a.py"], 'x: int = ""\n'))
    assert bench.found("pyright", unmeasured=left_out) == ["src/a.py:1 reportAssignmentType"]


def test_the_dampener_says_when_the_config_ignores_what_a_branch_adds(project):
    project.add_loop(sensor={"kind": "ruff", "with": T201})
    base = project.commit(PRINTS | {"ruff.toml": 'lint.per-file-ignores = {"b.py" = ["T201"]}'})
    project.commit({"src/old/b.py": PRINTS["src/old/b.py"] + "print(5)\n"})
    result = dampen(project.repo, "no-print", base)
    assert not result.introduced
    assert result.notes == ["The tool's config ignores 1 finding on the changed lines."]

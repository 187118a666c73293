"""Proposals that come from what a repository shows, each loaded and measured as `init` would."""

import json

import pytest

from setpoint import scan, sensors
from setpoint.config.load import loop_from_design
from setpoint.errors import UsageError
from setpoint.presets import propose
from setpoint.presets.fitting import TargetRepo

BLIND = "try:\n    pass\nexcept Exception:\n    pass\n"
PACKAGE = {"package.json": json.dumps({"devDependencies": {"eslint": "9", "moment": "2"}}), "src/a.ts": "\n"}


def proposals(project, files=None):
    project.commit(files)
    return propose(project.repo, scan.survey(project.repo))


def wanted(project, files=None):
    return {each.name: each.evidence for each in proposals(project, files) if each.evidence}


def design(project, name):
    return TargetRepo(project.repo, scan.survey(project.repo)).load(name).design


def found(project, name):
    measured = sensors.measure(loop_from_design(design(project, name), project.path), project.path)
    assert measured.status == "measured", measured.reason
    return [each.place for each in measured.findings]


def test_an_ignore_list_comes_first_and_only_its_debt_is_counted(project):
    config = """lint.select = ["T", "S101", "F"]
[lint.per-file-ignores]
"__init__.py" = ["F401"]
"src/app/old.py" = ["F841"]
"tests/*" = [
    "S101",
    # TODO: fix these
    # prints
    "T201",
]
"""
    files = {
        "ruff.toml": config,
        "src/app/__init__.py": "import os\n",
        "src/app/old.py": "def f():\n    x = 1\n" + BLIND * 9,
        "tests/test_a.py": "assert 1\nprint(1)\n",
    }
    first = proposals(project, files)[0]
    assert (first.name, first.evidence) == ("ruff-ignores", "ruff.toml has 2 entries to work off")
    assert found(project, "ruff-ignores") == ["src/app/old.py:2", "tests/test_a.py:2"]
    assert "Evidence: ruff.toml has 2 entries" in " ".join(project.setpoint("scan").out.split())


def test_a_standing_policy_is_no_debt(project):
    config = '[lint.per-file-ignores]\n"tests/*" = ["S101"]\n"__init__.py" = ["F401"]\n"gone.py" = ["E"]'
    files = {"ruff.toml": config, "src/app/__init__.py": "\n", "tests/test_a.py": "\n"}
    assert wanted(project, files | {"mypy.ini": "[mypy-requests.*]\nignore_errors = True"}) == {}
    with pytest.raises(UsageError, match="found no ignore list"):
        design(project, "ruff-ignores")


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("mypy-ignores", {"setup.cfg": "[mypy]\n[mypy-app.a]\nignore_errors = 1", "src/app/a.py": "\n"}),
        ("eslint-ignores", PACKAGE | {"eslint-suppressions.json": '{"src/a.ts": {"x": {"count": 4}}}'}),
        ("eslint-ignores", PACKAGE | {".eslintrc": "{overrides: [{files: 'a.ts', rules: {x: 0}}]}"}),
    ],
)  # fmt: skip
def test_the_other_tools_lists_are_proposed_too(project, name, files):
    assert proposals(project, files)[0].name == name
    assert design(project, name).sensor.count_ignored


def test_rubocops_todo_list_is_measured_with_rubocop_among_the_checks(project):
    todo = "Style/For:\n  Exclude:\n    - 'lib/a.rb'\n    - 'spec/**/*'\n"
    files = {"Gemfile": "gem 'rubocop'\n", ".rubocop.yml": "", ".rubocop_todo.yml": todo, "lib/a.rb": "\n"}
    assert proposals(project, files)[0].name == "rubocop-todo"
    assert found(project, "rubocop-todo") == [".rubocop_todo.yml:3"]
    assert design(project, "rubocop-todo").verify.commands[0].run == "bundle exec rubocop"


RULES = """require("fs").writeFileSync("ran", "");
module.exports = [{rules: {
  "@typescript-eslint/no-non-null-assertion": "warn",
  "@typescript-eslint/no-explicit-any": "off",
  // TODO: enable
  "eqeqeq": "off",
  // We like these.
  "no-console": "off",
}}];
"""


def test_rules_that_warn_or_wait_rise_and_one_that_is_declined_sinks(project):
    code = {"src/a.ts": "let a: any = b!.c;\n" * 20, "eslint.config.js": RULES}
    assert list(wanted(project, PACKAGE | code)) == [
        "no-non-null-assertion",
        "eslint-warnings",
        "enable-eqeqeq",
    ]
    assert {each.name: each.value for each in proposals(project)}["no-explicit-any"] == 1
    assert design(project, "enable-eqeqeq").sensor.options == {"select": ["eqeqeq"]}
    assert design(project, "eslint-warnings").sensor.kind == "eslint"
    assert not (project.path / "ran").exists()
    assert "eslint-warnings" not in wanted(project, {"Makefile": "lint:\n\teslint --max-warnings=0\n"})


@pytest.mark.parametrize(
    ("files", "select"),
    [
        (
            {"Cargo.toml": '[package]\n[lints.clippy]\nlet_and_return = "allow" # TODO', "src/lib.rs": "\n"},
            "clippy::let_and_return",
        ),
        (
            {
                ".golangci.yml": "linters:\n  disable:\n    - errcheck # for now\n    - lll\n"
                "  settings:\n    govet:\n      disable:\n        - shadow # TODO\n",
                "go.mod": "module a",
                "a.go": "package a\n",
            },
            "errcheck",
        ),
        ({"ruff.toml": '[lint]\nignore = [\n  "E501",\n  "B006", # FIXME\n]', "src/a.py": "\n"}, "B006"),
    ],
)
def test_a_rule_that_is_off_for_now_in_other_linters(project, files, select):
    (name,) = wanted(project, files)
    assert design(project, name).sensor.options == {"select": [select]}


@pytest.mark.parametrize(
    ("suffix", "declaration"),
    [
        ("ts", "/**\n * @deprecated use load\n */\nexport const oldLoader = (a) => 1;"),
        ("go", "// Deprecated: use Load.\nfunc (c *Client) oldLoader(a int) {\n}"),
        ("rs", '#[deprecated(\n  note = "use load"\n)]\n#[inline]\npub fn oldLoader() {}'),
        ("java", "/** @deprecated */\n@Deprecated\npublic static List<A> oldLoader(int a) {\n}"),
        ("kt", '@Deprecated("use load")\nfun oldLoader(a: Int) {}'),
        ("py", '@warnings.deprecated("use load")\ndef oldLoader(a):\n    pass'),
    ],
)
def test_what_the_project_deprecates_and_still_calls(project, suffix, declaration):
    calls = "x = oldLoader(1)\n// oldLoader(2)\nx = oldLoader(3)\n"
    files = {f"src/home.{suffix}": declaration, f"src/a.{suffix}": calls, f"src/b.{suffix}": calls}
    assert wanted(project, files) == {"replace-old-loader": f"src/home.{suffix} marks it as deprecated"}
    assert found(project, "replace-old-loader") == [
        f"src/{n}.{suffix}:{line}" for n in "ab" for line in (1, 3)
    ]
    assert wanted(project, {f"src/c.{suffix}": "oldLoader = 1\n"}) == {}


@pytest.mark.parametrize(("later", "is_trend"), [("\n", True), (None, False)])
def test_what_history_removes_from_files_that_stay_is_proposed(project, later, is_trend):
    code = 'import moment from "moment";\nimport path from "path";\nlet a: any;\n'
    project.write(PACKAGE | {f"src/f{number}.ts": code for number in range(10)})
    project.git("add", "--all")
    project.repo.with_env(GIT_COMMITTER_DATE="2020-01-02T12:00:00Z").run("commit", "-qm", "Start")
    trends = {
        "leave-moment": "the files that import it fell from 10 to 4 since 2020-01-02",
        "no-explicit-any": "it fell from about 10 since 2020-01-02",
    }
    assert wanted(project, {f"src/f{number}.ts": later for number in range(6)}) == (
        trends if is_trend else {}
    )
    if is_trend:
        assert len(found(project, "leave-moment")) == 4


def test_a_preset_for_a_few_helper_scripts_does_not_lead(project):
    app = {f"src/main/java/A{number}.java": "e.printStackTrace();\n" for number in range(30)}
    assert proposals(project, app | {"release.py": BLIND * 9})[0].name == "no-print-stack-trace"

import json

import pytest

from tests.rig.tools import need

T201 = {"select": ["T201"]}
WRONG = 'x: int = ""\n'


def test_ruff_uses_the_projects_config_and_changes_nothing(bench, project):
    config = 'fix = true\nfix-only = true\nextend-include = ["src/run"]\nlint.select = ["F401"]\n'
    project.commit({"ruff.toml": config, "src/a.py": "\nimport os\n", "src/run": "import os\n"})
    assert bench.found("ruff") == ["src/a.py:2 F401", "src/run:1 F401"]
    assert bench.found("ruff", only=("src/run",)) == ["src/run:1 F401"]
    assert bench.found("ruff", T201) == []
    assert project.git("status", "--porcelain", "--ignored") == "?? .github/"
    assert bench.measured("ruff").tool.startswith("ruff 0.")


def test_ruff_lists_what_it_skips_or_cannot_parse(bench, project):
    skipped = {
        "src/dist/x.py": "print(1)\n",
        "src/fixture.py": "print(1)\ndef (\n",
        "src/latin.py": b'"\xe9"',
    }
    skipped |= {"src/sub/left.py": "print(1)\n"}
    project.commit(skipped | {"src/a.py": "print(1)\n", "src/sub/ruff.toml": 'exclude = ["left.py"]'})
    project.write({".gitignore": "a.py\n", ".ignore": "a.py\n"})
    assert bench.found("ruff", T201, unmeasured=skipped) == ["src/a.py:1 T201"]
    assert bench.found("ruff", T201, only=tuple(skipped), unmeasured=skipped) == []


def test_ruff_can_count_suppressed_findings(bench, project, monkeypatch):
    monkeypatch.setenv("RUFF_OUTPUT_FILE", "elsewhere.json")
    project.write({"src/a.py": "print(1)  # noqa\n"})
    assert bench.found("ruff", T201) == []
    assert bench.found("ruff", T201, count_suppressed=True) == ["src/a.py:1 T201"]


def test_ruff_runs_in_a_packages_folder_and_reads_notebooks(bench, project):
    cell = {"cell_type": "code", "source": ["x = y"], "metadata": {}, "outputs": [], "execution_count": None}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    project.write({"src/app/a.py": "x = y\n", "src/app/b.ipynb": notebook})
    found = bench.found("ruff", {"select": "F821"}, run={"run": "python -m ruff", "cwd": "src/app"})
    assert found == ["src/app/a.py:1 F821", "src/app/b.ipynb F821"]


@pytest.mark.parametrize(
    ("files", "select", "cause"),
    [
        ({"src/a.txt": ""}, "F", "no file that ruff reads"),
        ({"src/a.py": "def ("}, "F", "measured no file"),
        ({"src/a.py": "", "ruff.toml": 'exclude = ["src"]'}, "F", "measured no file"),
        ({"src/a.py": "", "ruff.toml": "line-length = ["}, "F", "ruff.toml"),
        ({"src/a.py": ""}, "NOPE1", "NOPE1"),
        ({"src/a.py": "x=1"}, "E225", "--preview"),
    ],
)
def test_ruff_is_broken_when_it_checked_nothing(bench, project, files, select, cause):
    project.write(files)
    assert cause in bench.broken("ruff", {"select": [select]})


@pytest.mark.slow
def test_mypy_measures_around_files_that_would_hide_errors(bench, project):
    hiding = {"src/fixture.py": "def (\n", "src/latin.py": b'"\xe9"', "src/stubbed.py": WRONG}
    project.write(hiding | {"src/a.py": WRONG + "reveal_type(x)\n", "src/stubbed.pyi": ""})
    assert bench.found("mypy", unmeasured=hiding) == ["src/a.py:1 assignment"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "config",
    [
        {"mypy.ini": "[mypy]\nfiles = src/app, docs\nexclude = /made/$\n"},
        {"pyproject.toml": '[tool.mypy]\nfiles = ["elsewhere"]\nexclude = ["made/", "^src/old"]\n'},
    ],
)
def test_mypy_leaves_out_what_its_config_does(bench, project, config):
    left_out = {"src/app/made/a.py": WRONG, "src/old/a.py": WRONG}
    project.write(config | left_out | {"src/app/a.py": WRONG})
    assert bench.found("mypy", unmeasured=left_out) == ["src/app/a.py:1 assignment"]


@pytest.mark.slow
def test_mypy_notes_are_not_findings(bench, project):
    project.write({"src/a.py": "reveal_type(1)\n"})
    assert bench.found("mypy") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"mypy.ini": "strict = True"}, "ignored its config"),
        ({"src/a.py": "import not_installed\n"}, "dependency is missing"),
        ({"src/one/x.py": "", "src/two/x.py": ""}, "Duplicate module"),
        ({"src/a.py": "import b\n", "src/b.py": "def (\n"}, "stopped before it checked types"),
    ],
)
def test_mypy_is_broken_when_its_count_would_mislead(bench, project, files, cause):
    project.write({"src/a.py": WRONG} | files)
    assert cause in bench.broken("mypy")


@pytest.mark.slow
def test_pyright_counts_from_one_and_sets_syntax_errors_aside(bench, project):
    need("pyright")
    project.write({"src/a b.py": WRONG, "src/fixture.py": "def (\n"})
    assert bench.found("pyright", unmeasured=["src/fixture.py"]) == ["src/a b.py:1 reportAssignmentType"]
    project.write({"src/a b.py": "x = 1\n", "src/fixture.py": None})
    assert bench.found("pyright") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"pyrightconfig.json": "{oops"}, "exit code 3"),
        ({"pyrightconfig.json": '{"exclude": ["src"]}'}, "analysed no file"),
        ({"src/a.py": "import not_installed\n"}, "dependency is missing"),
    ],
)
def test_pyright_is_broken_behind_a_plausible_report(bench, project, files, cause):
    need("pyright")
    project.write({"src/a.py": WRONG} | files)
    assert cause in bench.broken("pyright")

"""Repositories that the first release set up. `first-release/` is its output, with the runtime cut short."""

import json
from pathlib import Path

import pytest

from setpoint import render
from setpoint.errors import UsageError
from setpoint.model.actions import PINS
from setpoint.render import runtime
from tests.rig import tools

STORED = Path(__file__).parent / "first-release"
WORKFLOW = ".github/workflows/loop-no-print.yml"
DOC = ".github/loops/no-print/DESIGN.md"
FIRST_SCHEMA = ".github/loops/runtime/loop.schema.json"
CHECKOUT = "actions/checkout@{} # {}".format(*PINS["actions/checkout"])


@pytest.fixture
def old(project):
    files = {
        f".github/{p.relative_to(STORED).with_suffix('')}": p.read_bytes() for p in STORED.rglob("*.txt")
    }
    project.commit(files | {runtime.WHEEL_PATH: b"the whole of Setpoint"})
    return project


def test_its_files_are_stale_and_a_plain_render_upgrades_them(old):
    said = {problem.path: problem.message for problem in render.drift(old.loop())}
    assert said[WORKFLOW] == said[DOC] == said[runtime.REQUIREMENTS_PATH] == "is out of date"
    render.update(old.path)
    assert render.problems(old.loop()) == render.warnings(old.loop()) == []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (WORKFLOW, "contents: read", "contents: write"),
        (WORKFLOW, CHECKOUT, "actions/checkout@main"),
        (DOC, "Library", "Our"),
        (runtime.REQUIREMENTS_PATH, "certifi==", "certifi>="),
    ],
)
def test_a_hand_edit_of_its_files_is_still_noticed(old, path, before, after):
    old.write({path: old.read(path).replace(before, after)})
    with pytest.raises(UsageError, match=f"{path} was edited by hand"):
        render.update(old.path)


def test_a_pin_that_a_bot_moved_survives_the_upgrade(old):
    newer = f"actions/checkout@{'a' * 40} # v99.0.0"
    old.write({WORKFLOW: old.read(WORKFLOW).replace(CHECKOUT, newer)})
    render.update(old.path)
    assert newer in old.read(WORKFLOW) and CHECKOUT not in old.read(WORKFLOW)
    assert render.drift(old.loop()) == []


def test_the_schema_keeps_its_first_name_while_a_design_uses_that(old):
    render.update(old.path)
    assert '"definitions"' in old.read(FIRST_SCHEMA)
    config = old.loop().config_path
    old.write({config: old.read(config).replace("loop.schema.json", runtime.SCHEMA)})
    assert render.update(old.path) == [FIRST_SCHEMA]
    assert not (old.path / FIRST_SCHEMA).exists()


@pytest.mark.parametrize("upgraded", [False, True])
def test_remove_leaves_nothing(old, upgraded):
    if upgraded:
        render.update(old.path)
    render.remove(old.path, "no-print")
    assert sorted(path.name for path in old.path.iterdir()) == [".git", "src"]


@pytest.mark.slow
def test_its_scripts_run_with_uv_after_the_upgrade(old, shell):
    render.update(old.path)
    done = shell("uv run sensor.py | uv run controller.py | uv run actuator.py", old.loop().folder)
    assert done.returncode == 0, done.stderr
    assert old.read("src/app.py") == "log(1)\nprint(2)\n"


@pytest.mark.slow
def test_its_recipe_for_another_ci_system_installs_all_of_setpoint(old, shell):
    render.update(old.path)
    old.commit()
    done = shell(f"""
        export PIP_NO_INDEX=1 PIP_FIND_LINKS={tools.WHEELS} PIP_COMPILE=0
        python3 -m venv ../runtime
        ../runtime/bin/pip install --require-hashes -r .github/loops/runtime/requirements.txt
        rm .github/loops/runtime/*.whl
        ../runtime/bin/setpoint sense no-print --json
    """)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1])["value"] == 2

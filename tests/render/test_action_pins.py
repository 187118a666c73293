"""Dependabot and Renovate move pins by replacing their text, as these tests do."""

import pytest

from setpoint import render
from setpoint.model import actions
from setpoint.render import action_pins

CONFIG = ".github/loops/no-print/loop.yml"
WORKFLOWS = [".github/workflows/loop-no-print.yml", ".github/workflows/loop-no-print-dampener.yml"]
COMMIT, RELEASE = actions.PINS["actions/checkout"]
OURS = f"actions/checkout@{COMMIT} # {RELEASE}"
NEWER = f"actions/checkout@{'a' * 40} # v50.1.0"


@pytest.fixture
def loop(installed):
    steps = [{"uses": "actions/cache@v4"}, {"uses": "acme/toolchain@stable"}, {"uses": "actions/checkout@v3"}]
    return installed(dampener="advisory", github={"steps": steps})


def change(project, paths, before, after):
    for path in paths:
        assert before in project.read(path)
        project.write({path: project.read(path).replace(before, after)})


def drift(project):
    return {problem.message for problem in render.drift(project.loop())}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (OURS, NEWER),
        (OURS, f"actions/checkout@{'a' * 40} # {RELEASE}"),
        (OURS, f"actions/checkout@{'a' * 40}"),
        (OURS, "actions/checkout@v50"),
        ("actions/cache@v4", "actions/cache@v5"),
        ("actions/cache@v4", f"actions/cache@{'b' * 40} # v4"),
        ("acme/toolchain@stable", f"acme/toolchain@{'c' * 40} # stable"),
    ],
)
def test_a_moved_pin_is_no_drift_and_render_keeps_it(project, loop, before, after):
    change(project, WORKFLOWS, before, after)
    assert drift(project) == set()
    assert render.update(project.path, force=True) == []

    change(project, [CONFIG], "\ngithub:", "\nsetup: [make]\ngithub:")
    assert drift(project) == {"is out of date"}
    assert WORKFLOWS[0] in render.update(project.path)
    assert all(after in project.read(path) and before not in project.read(path) for path in WORKFLOWS)
    assert drift(project) == set()


def test_overwriting_a_hand_edit_keeps_the_moved_pin(project, loop):
    change(project, WORKFLOWS, OURS, NEWER)
    change(project, WORKFLOWS, "contents: read", "contents: write")
    assert drift(project) == {"was edited by hand"}
    render.update(project.path, force=True)
    assert all(NEWER in project.read(path) and "contents: read" in project.read(path) for path in WORKFLOWS)
    assert "actions/checkout@v3" in project.read(WORKFLOWS[0])


def test_a_pin_moved_in_one_workflow_is_no_drift_and_reaches_new_ones(project, loop, installed):
    change(project, WORKFLOWS[:1], OURS, NEWER)
    assert drift(project) == set()
    assert NEWER in project.read(installed(name="other").workflow_path)


@pytest.mark.parametrize("ref", ["v3", "v9", "d" * 40])
def test_a_pin_changed_in_the_design_wins(project, loop, ref):
    change(project, WORKFLOWS, "actions/cache@v4", "actions/cache@v5")
    change(project, [CONFIG], "actions/cache@v4", f"actions/cache@{ref}")
    render.update(project.path)
    assert f"actions/cache@{ref}\n" in project.read(WORKFLOWS[0])


@pytest.mark.parametrize(("release", "kept"), [("v49.0.0", "a"), ("v50.2.0", "e")])
def test_an_upgrade_takes_the_newer_of_its_pin_and_the_bots(project, loop, monkeypatch, release, kept):
    change(project, WORKFLOWS, OURS, NEWER)
    monkeypatch.setitem(actions.PINS, "actions/checkout", ("e" * 40, release))
    monkeypatch.setitem(
        action_pins._OWN, "actions/checkout", action_pins.Pin("actions/checkout", "e" * 40, release)
    )
    render.update(project.path)
    assert all(f"actions/checkout@{kept * 40}" in project.read(path) for path in WORKFLOWS)


@pytest.mark.parametrize(
    ("after", "message"),
    [
        (f"actions/checkout@{'a' * 40} # v1.0.0", "is out of date"),
        ("actions/checkout@main", "was edited by hand"),
        (f"someone/checkout@{COMMIT} # {RELEASE}", "was edited by hand"),
        (f"{OURS}, as the team agreed", "was edited by hand"),
    ],
)
def test_any_other_change_of_an_action_is_drift(project, loop, after, message):
    first = project.read(WORKFLOWS[0])
    change(project, WORKFLOWS, OURS, after)
    assert drift(project) == {message}
    render.update(project.path, force=True)
    assert project.read(WORKFLOWS[0]) == first

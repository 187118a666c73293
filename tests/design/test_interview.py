"""The real interview, typed into a terminal."""

import json
import os
from pathlib import Path

import pytest

from tests.design.terminal import BACKSPACE, CLEAR, CTRL_C, CTRL_D, DOWN, ENTER, RIGHT, UP, converse, typed

pytestmark = pytest.mark.slow


def test_enter_alone_gives_a_working_loop(shop):
    code, screen = converse(shop)
    assert code == 0, screen
    loop = shop.loop("no-blind-except")
    assert (loop.actuator.golden, loop.dampener) == (("src/shop/tax.py",), "advisory")
    assert [command.run for command in loop.verify.commands] == ["make test"]
    assert shop.trace.exists()
    assert shop.git("status", "--porcelain").split() == ["??", ".claude/", "??", ".github/"]
    assert shop.setpoint("check").code == 0
    assert shop.setpoint("sense", loop.name, "--json").json["value"] == 3
    for said in (
        "3 findings in 2 files",
        "src/shop/stock.py:4",
        "Speeding up later",
        "stable",
        "First batch",
    ):
        assert said in screen
    assert max(map(len, screen.splitlines())) <= 80


def test_without_consent_nothing_of_the_repositorys_runs(shop, tmp_path, monkeypatch):
    spy = tmp_path / "bin/ruff"
    spy.parent.mkdir()
    spy.write_text(f"#!/bin/sh\ntouch {shop.trace}\n")
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    code, screen = converse(shop, ("May it run", "n" + ENTER))
    assert (code, shop.trace.exists()) == (0, False)
    assert "The sensor was not run" in screen
    assert shop.loop("no-blind-except").sensor.kind == "ruff"


def test_any_answer_can_be_revised_after_reading_the_design(shop):
    code, screen = converse(
        shop,
        ("When is the loop done", DOWN + ENTER),
        ("At most how much", typed("1")),
        ("More options", "y" + ENTER),
        ("Which option", DOWN * 2 + ENTER),
        ("Who picks", DOWN + ENTER),
        ("How should the agent choose", typed("Money first.")),
        ("Is this the loop", DOWN + ENTER),
        ("Which answer", DOWN * 6 + ENTER),
        ("How many findings", typed("7")),
        flags="--json > ../out.json",
    )
    assert code == 0, screen
    loop = shop.loop("no-blind-except")
    assert (loop.set_point.at_most, loop.controller.batch) == (1, 7)
    assert (loop.controller.chosen_by, loop.controller.criteria) == ("agent", "Money first.")
    assert "Forecast" in loop.notes
    assert "Forecast" in shop.read(f"{loop.folder}/DESIGN.md")
    assert screen.count("Speeding up later") == 2
    assert loop.config_path in json.loads((shop.path.parent / "out.json").read_text())["written"]


def test_with_no_preset_findings_it_takes_a_pattern_and_runs_a_cycle(project):
    project.commit({"docs/a.md": "Use old(1) or old(2).\n", "docs/b.md": "Fine.\n"})
    code, screen = converse(
        project,
        ("Which text", typed("old(")),
        ("not a regular expression", typed(r"old\(")),
        ("What makes the changes", UP + ENTER),
        ("Which command makes them", ENTER),
        ("is missing", typed("sed -i s/old/new/g docs/a.md")),
        ("run one cycle", "y" + ENTER),
    )
    assert code == 0, screen
    assert "No preset has findings" in screen
    branch = project.git("branch", "--list", "loop/*")
    assert project.git("show", f"{branch}:docs/a.md") == "Use new(1) or new(2)."
    assert project.read("docs/a.md") == "Use old(1) or old(2).\n"


def test_typing_replaces_an_example_and_an_arrow_key_edits_it(project):
    project.commit({"docs/a.md": "Use old.\n"})
    code, screen = converse(
        project,
        ("Which text", "old" + ENTER),
        ("loop called", RIGHT + "-docs" + ENTER),
        ("should be true", "\x1b[200~Nothing is old.\x1b[201~" + ENTER),
        ("How many findings", "7x" + ENTER),
        ("whole number", BACKSPACE + "1" + ENTER),
    )
    assert code == 0, screen
    loop = project.loop("burn-down-docs")
    assert (loop.sensor.options["pattern"], loop.set_point.goal) == ("old", "Nothing is old.")
    assert loop.controller.batch == 71


def test_bad_answers_are_refused_and_hostile_ones_stay_text(shop):
    goal = """It's "done": ${{ github.token }} {{ x }} << y >> [red]$(touch z) # é"""
    shop.add_loop(name="taken")
    code, screen = converse(
        shop,
        ("loop called", typed("Bad Name")),
        ("lower-case", typed("taken")),
        ("already a loop", typed("mine")),
        ("should be true", typed(goal)),
        ("Where may", typed("../x")),
        ("not a path pattern", typed("lib/")),
        ("matches no file", typed("src/")),
        ("How many findings", typed("many")),
        ("whole number", typed("0")),
        ("at least 1", typed("2")),
        ("Which Actions secret", typed("sk-ant-123")),
        ("never the value", typed("MY_KEY")),
        ("How often", DOWN * 4 + ENTER),
        ("Five fields", typed("* * *")),
        ("3 fields", typed("5 4 * * 1")),
    )
    assert code == 0, screen
    loop = shop.loop("mine")
    assert (loop.set_point.goal, loop.controller.batch, loop.flow.schedule) == (goal, 2, "5 4 * * 1")
    assert "[red]$(touch z)" in screen
    assert "touch z" not in shop.read(loop.workflow_path)
    assert "gh secret set MY_KEY" in screen
    assert shop.setpoint("check", "mine").code == 0


def test_a_check_that_fails_on_the_untouched_code_is_dropped(shop):
    shop.commit({"Makefile": "test:\n\t@echo no database; false\n"})
    code, screen = converse(shop, flags="--design-only")
    assert code == 0, screen
    assert "no database" in screen
    assert "You dropped `make test`" in screen.partition("Next")[2]
    assert shop.loop("no-blind-except").verify.commands == ()


@pytest.mark.parametrize(
    "step",
    [
        ("May it run", CTRL_C),
        ("should be true", CLEAR + CTRL_D),
        ("Is this the loop", UP + ENTER),
        ("run one cycle", CTRL_C),
    ],
    ids=["first", "end-of-input", "quit", "last"],
)
def test_leaving_at_any_point_writes_nothing(shop, step):
    code, screen = converse(shop, step)
    assert code == 130, screen
    assert shop.git("status", "--porcelain", "--ignored") == ""
    assert not list(Path(os.environ["TMPDIR"]).iterdir())

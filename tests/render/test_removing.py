from pathlib import Path

import pytest

from setpoint import render
from setpoint.render import SkillText, runtime


@pytest.mark.parametrize("committed", [False, True])
def test_removing_an_untouched_loop_leaves_no_trace(project, designed, everything, committed):
    before = everything()
    render.install(designed(dampener="blocking"), SkillText(why="It matters."))
    if committed:
        project.commit({".claude/skills/no-print/references/more.md": "Committed, so git can bring it back."})
    result = project.setpoint("remove", "no-print", "--json")
    assert (result.code, result.json["kept"], result.json["saved"]) == (0, [], {})
    assert everything() == before


def test_uncommitted_work_stays_or_is_saved(project, installed):
    loop = installed()
    project.commit()
    staying = [loop.memory_path, f"{loop.folder}/helper.py", loop.script_path("sensor")]
    going = {path: project.read(path) + "# mine\n" for path in (loop.config_path, loop.workflow_path)}
    project.write(dict.fromkeys(staying, "mine") | going)

    removal = render.remove(project.path, "no-print")

    assert removal.kept == staying
    assert [project.read(path) for path in staying] == ["mine"] * 3
    assert {path: Path(copy).read_text() for path, copy in removal.saved.items()} == going
    assert not any((project.path / path).exists() for path in going)


def test_the_runtime_and_shared_files_stay_for_another_loop(project, installed):
    installed()
    other = installed(name="other", paths={"memory": ".github/agent-memory/no-print.md"})
    assert render.remove(project.path, "no-print").kept == [other.memory_path]
    assert render.problems(project.loop("other")) == []
    assert runtime.WHEEL_PATH in render.remove(project.path, "other").removed


def test_a_teams_own_page_and_a_strangers_workflow_stay(project, installed):
    project.commit({"AGENTS.md": "Ours.", ".github/workflows/loop-no-print-dampener.yml": "on: push\n"})
    installed(paths={"memory": "AGENTS.md"})
    render.remove(project.path, "no-print")
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("committed", [False, True])
def test_a_skill_that_the_team_had_before_the_loop_stays(project, installed, everything, committed):
    project.commit({".claude/skills/no-print/SKILL.md": "Ours."})
    before = everything()
    installed()
    if committed:
        project.commit()
    assert render.remove(project.path, "no-print").kept == [".claude/skills/no-print/SKILL.md"]
    assert everything() == before


def test_a_linked_skill_is_not_followed(project, installed):
    project.commit({"team/no-print/SKILL.md": "Ours.", ".claude/skills/.keep": ""})
    (project.path / ".claude/skills/no-print").symlink_to("../../team/no-print")
    installed()
    assert render.remove(project.path, "no-print").kept == [".claude/skills/no-print"]
    assert project.read("team/no-print/SKILL.md") == "Ours."


def test_a_loop_with_a_broken_design_can_be_removed(project, installed):
    loop = installed()
    project.write({loop.config_path: "]"})
    assert loop.workflow_path in render.remove(project.path, "no-print").removed

import json

import pytest

from setpoint import render
from setpoint.errors import UsageError
from setpoint.render import header, runtime, writer
from tests.project import DESIGN

CONFIG = ".github/loops/no-print/loop.yml"
DOC = ".github/loops/no-print/DESIGN.md"
SENSOR = ".github/loops/no-print/sensor.py"
WORKFLOW = ".github/workflows/loop-no-print.yml"
DAMPENER = ".github/workflows/loop-no-print-dampener.yml"
SKILL = ".claude/skills/no-print/SKILL.md"


def edit(project, path, old, new):
    assert old in project.read(path)
    project.write({path: project.read(path).replace(old, new)})


def test_a_new_loop_is_whole_and_rendering_it_again_changes_nothing(project, designed):
    loop = designed(dampener="advisory")
    written = render.install(loop)
    assert sorted(written) == sorted(project.git("ls-files", "--others", "--exclude-standard").split("\n"))
    assert {CONFIG, DOC, SENSOR, WORKFLOW, DAMPENER, SKILL, runtime.WHEEL_PATH} <= set(written)
    assert project.loop() == loop
    assert render.problems(loop) == render.warnings(loop) == []
    assert render.update(project.path) == []


def test_a_design_alone_can_be_completed_from_its_own_file(project, designed):
    typed = b"# mine\r\n" + json.dumps(DESIGN).encode()
    assert render.install(designed(), source=typed, design_only=True) == [CONFIG, DOC]
    assert WORKFLOW in render.install(designed(), source=typed)
    assert (project.path / CONFIG).read_bytes() == typed


def test_a_name_in_use_is_refused(installed):
    installed()
    with pytest.raises(UsageError, match="is in use"):
        installed()


def test_a_users_file_is_written_once_and_again_only_if_it_is_missing(project, installed):
    project.write({SKILL: "Ours."})
    installed()
    project.write({SENSOR: None, ".github/agent-memory/no-print.md": "Mine."})
    assert render.update(project.path, force=True) == [SENSOR]
    assert project.read(SKILL) == "Ours."
    assert not (project.path / SKILL).with_name("references").exists()


def test_a_changed_design_is_rendered_and_a_dampener_that_is_off_goes(project, installed):
    installed(dampener="advisory")
    edit(project, CONFIG, "dampener: advisory", "dampener: off")
    result = project.setpoint("render", "--json").json
    assert DOC in result["written"]
    assert result["removed"] == [DAMPENER]
    assert render.problems(project.loop()) == []


def test_a_hand_edit_is_overwritten_only_with_force(project, installed, everything):
    installed()
    original = project.read(WORKFLOW)
    project.write({WORKFLOW: original + "# mine\n"})
    edit(project, CONFIG, "batch: 5", "batch: 6")
    before = everything()
    refused = project.setpoint("render")
    assert refused.code == 2
    assert "edited by hand" in refused.err
    assert "--force" in refused.err
    assert everything() == before
    assert WORKFLOW in render.update(project.path, force=True)


def test_a_checkout_with_crlf_is_no_hand_edit(project, installed):
    loop = installed()
    for path in (WORKFLOW, DOC, runtime.REQUIREMENTS_PATH):
        edit(project, path, "\n", "\r\n")
    assert render.drift(loop) == []
    edit(project, CONFIG, "batch: 5", "batch: 6")
    assert DOC in render.update(project.path)


def test_a_strangers_file_is_never_overwritten(project, installed, everything):
    project.write({WORKFLOW: "on: push\n"})
    before = everything()
    with pytest.raises(UsageError, match="did not generate"):
        installed()
    assert everything() == before
    project.add_loop()
    with pytest.raises(UsageError, match="did not generate"):
        render.update(project.path, force=True)


def test_nothing_is_written_through_a_link_that_leaves_the_repository(
    project, installed, everything, tmp_path
):
    (tmp_path / "outside").mkdir()
    (project.path / ".claude").symlink_to(tmp_path / "outside")
    before = everything()
    with pytest.raises(UsageError, match="symbolic link"):
        installed()
    assert everything() == before
    assert list((tmp_path / "outside").iterdir()) == []


def test_a_link_within_the_repository_is_followed(project, installed):
    project.write({".agents/skills/other/SKILL.md": "", ".claude/settings.json": "{}"})
    (project.path / ".claude/skills").symlink_to("../.agents/skills")
    assert render.problems(installed()) == []
    assert (project.path / ".agents/skills/no-print/SKILL.md").is_file()


def test_a_file_where_a_folder_belongs_is_named(project, installed):
    project.write({".github/agent-memory": ""})
    with pytest.raises(UsageError, match="agent-memory is not a folder"):
        installed()


def test_a_skill_goes_where_git_will_see_it(project, installed):
    project.commit({".gitignore": ".claude/\n*.whl\n*.txt\n"})
    loop = installed()
    assert loop.skill_dir == ".agents/skills/no-print"
    assert render.problems(loop) == []


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failure_half_way_leaves_everything_as_it_was(project, everything, monkeypatch, failure):
    project.write({"gone.sh": "old"})
    (project.path / "gone.sh").chmod(0o755)
    before, write = everything(), writer.write_whole

    def write_then_fail(path, content):
        write(path, content)
        if path.name == "last":
            raise failure

    monkeypatch.setattr(writer, "write_whole", write_then_fail)
    with pytest.raises(failure):
        writer.apply(project.path, {"src/app.py": b"new", "gone.sh": None, "a/b/last": b"new"})
    assert everything() == before
    assert (project.path / "gone.sh").stat().st_mode & 0o111


def as_rendered_by(version, project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(header, "__version__", version)
        for path in project.path.glob(".github/**/*"):
            if path.suffix == ".yml" and header.version_of(path):
                path.write_bytes(header.stamped(path.name, "old\n"))
        project.write({runtime.REQUIREMENTS_PATH: header.stamped("requirements.txt", "old\n")})


def test_a_newer_setpoint_renders_every_live_loop(project, designed, installed, monkeypatch):
    installed()
    other = installed(name="other")
    draft = designed(name="draft")
    render.install(draft, design_only=True)
    as_rendered_by("0.0.1", project, monkeypatch)
    written = render.update(project.path, ["no-print"])
    assert {WORKFLOW, other.workflow_path, runtime.REQUIREMENTS_PATH} <= set(written)
    assert draft.workflow_path not in written


def test_an_older_setpoint_refuses_even_with_force(project, installed, everything, monkeypatch):
    installed()
    as_rendered_by("99.0", project, monkeypatch)
    before = everything()
    with pytest.raises(UsageError, match=r"from Setpoint 99\.0"):
        render.update(project.path, force=True)
    with pytest.raises(UsageError, match=r"from Setpoint 99\.0"):
        installed(name="other")
    assert everything() == before


def test_the_wheel_is_there_only_while_a_loop_needs_it(project, installed):
    requirement = "setpoint @ git+https://example.com/setpoint@0123abc"
    loop = installed(runtime={"install": requirement})
    assert runtime.install_arguments(loop) == [requirement]
    assert f'dependencies = ["{requirement}"]' in project.read(SENSOR)
    assert not (project.path / runtime.WHEEL_PATH).exists()
    installed(name="other")
    assert render.update(project.path, ["no-print"]) == []
    assert (project.path / runtime.WHEEL_PATH).exists()

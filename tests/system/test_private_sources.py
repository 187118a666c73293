"""Submodules and LFS files follow the commit, in every temporary checkout."""

import pytest

from setpoint.sensors.tree_copy import tree_copy
from setpoint.system import project_setup
from setpoint.system.scratch import scratch_tree
from tests.project import Project
from tests.rig import tools

SOURCES = {"checkout": {"lfs": True, "submodules": True}}
FIX = {"kind": "command", "run": "sed -i s/print/log/ src/app.py", "repairs": 0}
CHECKS = {"commands": ["grep -qx second src/data.bin", "grep -qx second lib/version"]}


@pytest.fixture
def commits(project):
    """Two, in which an LFS file and a submodule say "first" and then "second"."""
    tools.need("git-lfs")
    project.git("lfs", "install", "--local", "--skip-repo")
    project.write({".gitmodules": '[submodule "lib"]\npath = lib\nurl = ./lib\n', "src/app.py": "print(1)\n"})
    project.write({".gitattributes": "*.bin filter=lfs -text\n"})
    library, made = Project(project.path / "lib"), []
    for word in ("first", "second"):
        library.commit({"version": f"{word}\n"})
        made.append(project.commit({"src/data.bin": f"{word}\n"}))
    return made


def contents(path):
    return [(path / name).read_text().split()[0] for name in ("src/data.bin", "lib/version")]


@pytest.mark.slow
def test_both_follow_the_commit_and_are_no_change(project, commits):
    loop, (first, second) = project.add_loop(github=SOURCES), commits
    with scratch_tree(project.repo, second) as tree:
        project_setup.begin(loop, tree, first)
        assert contents(tree.path) == ["first", "first"] and tree.snapshot() == tree.tree_of(first)
        project_setup.show(tree, second)
        assert contents(tree.path) == ["second", "second"] and tree.snapshot() == tree.tree_of(second)
        with tree_copy(tree.path, {}) as copy:
            assert contents(copy) == ["second", "second"]


def test_without_the_key_pointers_stay_as_on_a_runner(project, commits):
    with scratch_tree(project.repo, commits[1]) as tree:
        project_setup.begin(project.add_loop(), tree, commits[1])
        assert contents(tree.path)[0] == "version"


@pytest.mark.slow
def test_trial_run_and_sandboxed_cycle_have_both(project, commits, website):
    preview = FIX | {"run": f"{FIX['run']}; touch src/data.bin; .git/setpoint-verify", "sandbox": True}
    project.add_loop(github=SOURCES, actuator=preview, verify=CHECKS)
    project.commit()

    assert "grep -qx" not in str(project.setpoint("check", "--run", "--json").json["problems"])
    assert project.setpoint("run", "no-print", "--json").json["outcome"] == "proposed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lost", "named"), [(".git/lfs", "LFS file src/data.bin"), ("lib/.git", "submodule lib")]
)
def test_what_the_clone_lacks_is_named_before_any_agent_is_called(project, commits, lost, named, tmp_path):
    project.add_loop(github=SOURCES, actuator=FIX)
    project.commit()
    (project.path / lost).rename(tmp_path / "lost")
    project.git("config", "filter.lfs.process", "")  # or looking at the file would store it again
    project.git("config", "filter.lfs.required", "false")

    result = project.setpoint("run", "no-print", "--json")

    assert result.json["outcome"] == "failed" and named in result.json["reason"]
    assert "Running the actuator" not in result.err


@pytest.mark.slow
def test_edit_to_an_lfs_file_is_never_proposed_as_a_pointer_to_nothing(project, commits):
    project.add_loop(github=SOURCES, actuator=FIX | {"run": f"{FIX['run']}; echo third > src/data.bin"})
    project.commit()

    result = project.setpoint("run", "no-print", "--json")

    assert result.json["outcome"] == "rejected" and "src/data.bin" in result.json["reason"]

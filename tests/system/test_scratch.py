from setpoint.config.at_commit import loop_at
from setpoint.system.scratch import scratch_tree
from tests.project import NAME


def test_loop_comes_from_the_commit_even_through_a_linked_skills_folder(project):
    project.add_loop(paths={"memory": "notes/memory.md"})
    project.write({f"skills/{NAME}/SKILL.md": "Committed.\n", "notes/memory.md": "Remembered.\n"})
    (project.path / ".claude").mkdir()
    (project.path / ".claude/skills").symlink_to("../skills")
    commit = project.commit()
    project.write({f"skills/{NAME}/SKILL.md": "Edited.\n"})

    with loop_at(project.repo, commit, NAME) as loop:
        assert (loop.root / loop.skill_dir / "SKILL.md").read_text() == "Committed.\n"
        assert (loop.root / loop.memory_path).read_text() == "Remembered.\n"
    with loop_at(project.repo, commit, "other") as loop:
        assert loop is None


def test_scratch_tree_has_the_tags_and_shares_no_branch_with_its_source(project):
    commit = project.commit({"a.txt": "a\n"})
    project.git("tag", "-a", "-m", "A release", "v1.0")
    with scratch_tree(project.repo, commit) as tree:
        assert tree.text("describe") == "v1.0" and not tree.text("remote")
        tree.run("branch", "stray")
    assert not project.repo.resolve("stray") and not tree.path.exists()

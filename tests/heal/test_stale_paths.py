import pytest

from setpoint.config.skill_files import SkillFiles
from setpoint.heal.stale_paths import followed, stale_paths
from tests.heal.skills import FOLDER, MAIN


def healed(project, text, file="SKILL.md"):
    project.write({f"{FOLDER}/{file}": text})
    skill = SkillFiles.in_work_tree(project.repo, FOLDER)
    return followed(skill, stale_paths(skill)).text(file)


def gone(project, text):
    project.write({MAIN: text})
    return [str(each) for each in stale_paths(SkillFiles.in_work_tree(project.repo, FOLDER))]


def test_path_is_followed_however_it_is_written(renamed):
    text = (
        "See docs/style.md. Or `./docs/style.md:12`, **docs/style.md**, [it](../../../docs/style.md#top),\r\n"
        "[it](/docs/style.md)\n```sh\ncat docs/style.md | head\n```\n"
    )
    assert healed(renamed, text) == text.replace("style", "guide")


@pytest.mark.parametrize("text", ["Read @docs/style.md.", "In _docs/style.md_.", "请参考docs/style.md文件"])
def test_path_is_followed_with_no_space_around_it(renamed, text):
    assert healed(renamed, text) == text.replace("style", "guide")


def test_staged_renames_of_a_makefile_and_of_the_skills_own_script_are_followed(renamed):
    renamed.commit({"Makefile": "all:\n", f"{FOLDER}/scripts/a.py": "pass\n"})
    renamed.git("mv", "Makefile", "GNUmakefile")
    renamed.git("mv", f"{FOLDER}/scripts/a.py", f"{FOLDER}/scripts/b.py")
    text = "`Makefile`\n${CLAUDE_SKILL_DIR}/scripts/a.py"
    assert healed(renamed, text) == "`GNUmakefile`\n${CLAUDE_SKILL_DIR}/scripts/b.py"


@pytest.mark.parametrize(
    "text",
    [
        "old/docs/style.md docs/style.md.bak docs/style.mdx https://example.com/docs/style.md",
        "my_docs/style.md docs/style.md_old me@docs/style.md",
        "`docs/style.md` became `docs/guide.md`.",
        "Use logging.info and/or sys.stderr, e.g. in src/example.py, ../../../../x, :(bad)/x or `-p/*.py`.",
    ],
)
def test_look_alikes_and_stories_of_the_move_are_left_alone(renamed, text):
    assert gone(renamed, text) == []


def test_chain_of_renames_and_a_renamed_folder_are_followed(renamed):
    renamed.git("mv", "docs", "my guides é")
    renamed.commit()
    text = "`docs/style.md`\n[a](../../../docs/style.md)\n`docs/*.md`"
    expected = "`my guides é/guide.md`\n[a](../../../my%20guides%20é/guide.md)\n`my guides é/*.md`"
    assert healed(renamed, text) == expected

    renamed.git("mv", "my guides é", "help")
    renamed.commit()
    assert healed(renamed, expected) == "`help/guide.md`\n[a](../../../help/guide.md)\n`help/*.md`"


def test_rename_on_a_merged_branch_is_followed_in_a_reference(renamed):
    renamed.git("switch", "--quiet", "--create", "side")
    renamed.git("mv", "docs/guide.md", "docs/manual.md")
    renamed.commit()
    renamed.commit({"docs/manual.md": "Wholly rewritten.\n"})
    renamed.git("switch", "--quiet", "main")
    renamed.git("merge", "--quiet", "--no-ff", "side", "--message", "Merge")
    assert healed(renamed, "docs/style.md", "references/notes.md") == "docs/manual.md"


def test_deleted_file_and_dead_link_have_no_successor(renamed):
    renamed.commit({"docs/guide.md": None})
    assert gone(renamed, "docs/style.md [a](references/a.md)") == [
        "docs/style.md is gone",
        "references/a.md is gone",
    ]


def test_path_that_exists_again_is_not_stale(renamed):
    renamed.write({"docs/style.md": "Generated.\n"})
    assert gone(renamed, "docs/style.md") == []

import pytest
import skills_ref

from setpoint.config.skill import flaws, parse_skill

SKILL = (
    "---\nname: tidy\ndescription: Tidies.\nmetadata:\n  version: 1.10\n---\n\nSee [it](references/a.md).\n"
)


@pytest.fixture
def skill(tmp_path):
    def write(text):
        (tmp_path / "tidy/references").mkdir(parents=True)
        (tmp_path / "tidy/references/a.md").touch()
        (tmp_path / "tidy/SKILL.md").write_text(text)
        return tmp_path / "tidy"

    return write


def test_a_skill_is_read_as_windows_saves_it():
    skill = parse_skill(SKILL.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (skill.front.name, skill.front.metadata) == ("tidy", {"version": "1.10"})
    assert skill.body == "\nSee [it](references/a.md).\n"


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("Tidies.", "x" * 1024, []),
        ("Tidies.", "x" * 1025, ["front-matter"]),
        ("Tidies.", "''", ["front-matter"]),
        ("Tidies.", "Tidies: well", ["front-matter"]),
        ("description: Tidies.\n", "", ["front-matter"]),
        ("metadata:", f"compatibility: {'x' * 501}\nmetadata:", ["front-matter"]),
        ("---\nname", "name", ["front-matter"]),
        ("\n---\n", "\n", ["front-matter"]),
        ("name: tidy", "name: Tidy", ["skill-name"]),
    ],
    ids=range(9),
)
def test_front_matter_is_judged_as_the_reference_validator_does(skill, old, new, kinds):
    folder = skill(SKILL.replace(old, new))
    assert [flaw.kind for flaw in flaws(folder)] == kinds
    assert bool(skills_ref.validate(folder)) == bool(kinds)


def test_a_link_to_a_missing_file_is_a_flaw_unless_it_is_an_example(skill):
    (flaw,) = flaws(skill(SKILL + "Read `references/b.md`.\n```\n[c](references/c.md)\n```\n"))
    assert flaw.kind == "stale-path"
    assert "references/b.md" in flaw.message


def test_a_folder_without_a_skill_says_so(tmp_path):
    assert [flaw.kind for flaw in flaws(tmp_path)] == ["missing"]


def test_a_key_of_some_agents_own_is_no_flaw(skill):
    assert not list(flaws(skill(SKILL.replace("metadata:", "disable-model-invocation: true\nmetadata:"))))

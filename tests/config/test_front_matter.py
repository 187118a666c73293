import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from setpoint.config.front_matter import bumped, flaw, repaired
from setpoint.config.skill import parse_skill

BODY = "\n# Tidy\n\nKeep it tidy.\n\n---\n\nNote: more.\n"


@pytest.mark.parametrize(
    ("front", "description"),
    [
        ("", "Keep it tidy."),
        ("---\nname: tidy\ndescription: Use when: untidy\n---\n", "Use when: untidy"),
        ("---\nname: tidy\ndescription: Mine\n", "Mine"),
        ("name: tidy\ndescription: Mine\n---\n", "Mine"),
        ("name: tidy\ndescription: Mine\n", "Mine"),
        ("\n\n---\nname: tidy\ndescription: Mine\n---\n", "Mine"),
        ("---\nname: tidy\ndescription: Mine\n----\n", "Mine"),
        ("---\nname:tidy\ndescripton: Mine\n---\n", "Mine"),
        ("---\nName: tidy\nDescription: Mine\n---\n", "Mine"),
        ('---\nname: tidy\ndescription: "Never closed\n---\n', "Never closed"),
        ('---\nname: tidy\ndescription: "Tidy" means neat\n---\n', '"Tidy" means neat'),
        ("---\nname: tidy\ndescription: [draft] Mine\n---\n", "[draft] Mine"),
        ("---\nname: [tidy\ndescription: Mine\n---\n", "Mine"),
        ("---\nname: tidy\ndescription: Mine\nmetadata:\n\tversion: '1'\n---\n", "Mine"),
        ("---\nname: tidy\nname: tidy\ndescription: Mine\n---\n", "Mine"),
        ("---\ndescription: Mine\n---\n", "Mine"),
        ("--\nname: tidy\ndescription: Mine\n---\n", "Mine"),
        ("---\nname: tidy\ndescription: Mine\n--\n", "Mine"),
        ('+++\nname = "tidy"\ndescription = "Mine"\n+++\n', "Mine"),
        ("---\nname tidy\ndescription Mine\n---\n", "Mine"),
        ("---\nname: tidy\n  description: Mine\n---\n", "Mine"),
        ("---\nname: tidy\nmetadata:\n  description: Nested\n---\n", "Keep it tidy."),
        ("---\nname: tidy\ndescription:\n---\n", "Keep it tidy."),
        ("---\nname: Other\ndescription: Mine\n---\n", "Mine"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_broken_front_matter_is_mended_and_the_body_kept(front, description, ending):
    text = (front + BODY).replace("\n", ending)
    assert flaw(text, "tidy")

    result = repaired(text, "tidy")
    skill = parse_skill(result.encode())
    assert (skill.front.name, skill.front.description, skill.body) == ("tidy", description, BODY)
    assert result.count("\n") == result.count(ending)


@pytest.mark.parametrize(
    "lines",
    [
        "a stray: line: [\nname: tidy\ndescription: Mine",
        "name: tidy\na stray: line: [\ndescription: Mine",
        "name: other\n  a stray line\ndescription: Mine",
        'name: tidy\ndescription: "Mine"\na stray: line: [',
    ],
)
def test_line_that_belongs_to_no_key_is_kept_as_a_comment(lines):
    result = repaired(f"---\n{lines}\n---\n", "tidy")
    assert re.search(r"\n# +a stray", result) and parse_skill(result.encode()).front.description == "Mine"


def test_front_matter_below_a_heading_is_moved_up_but_an_example_is_not():
    front = "---\nname: tidy\ndescription: Mine\n---\n"
    assert repaired(f"# Tidy\n\n{front}\nWords.\n", "tidy") == f"{front}\n# Tidy\n\nWords.\n"
    example = f"Write this:\n\n```\n{front}```\n"
    assert repaired(example, "tidy").endswith(example)


def test_comments_and_an_agents_own_keys_are_no_flaw_and_survive():
    text = "---\n# Ours.\nname: tidy\ndescription: >\n  Mine\ndisable-model-invocation: true # risky\n---\n"
    assert flaw(text, "tidy") is None
    assert repaired(text.replace("name: tidy", "name: other"), "tidy") == text


@pytest.mark.parametrize("lines", ["description: One\ndescription: Two", f"description: {'long ' * 300}"])
def test_what_takes_judgement_is_not_mended(lines):
    assert repaired(f"---\nname: tidy\n{lines}\n---\n", "tidy") is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("metadata:\n  version: 1.10 # ours\n", 'metadata:\n  version: "1.10.1" # ours\n'),
        ("metadata: {version: 'v1.2.9-beta'}\n", 'metadata: {version: "v1.2.10-beta"}\n'),
        ("version: 2.0.0\n", 'version: "2.0.1"\n'),
        ("", 'metadata:\n  version: "0.0.1"\n'),
        ("metadata:\n", 'metadata:\n  version: "0.0.1"\n'),
        ("metadata:\n    team: a\n", 'metadata:\n    version: "0.0.1"\n    team: a\n'),
        ("metadata: {team: a}\n", 'metadata: {version: "0.0.1", team: a}\n'),
    ],
)
def test_patch_version_is_raised_in_place(before, after):
    start, end = "---\nname: tidy\ndescription: Café 🙂\n", "---\nversion: 7\n"
    assert bumped(start + before + end)[0] == start + after + end


LINES = ["---", "", "name: tidy", "name:", "description: a: b", "description: |", "  x", "\tx: y",
         "metadata:", "  version: 1", "# H", "- a", "a: &b [", "'", "? x", "license: *z", "..."]  # fmt: skip


@pytest.mark.slow
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(LINES), max_size=8))
def test_any_text_is_mended_to_a_valid_skill_or_left_alone(lines):
    if result := repaired("\n".join([*lines, "", "Last words."]), "tidy"):
        assert "Last words." in result and flaw(bumped(result)[0], "tidy") is None

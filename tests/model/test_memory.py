import pytest

from setpoint.model.measurement import Finding
from setpoint.model.memory import Entry, Memory, dismisses

TEXT = """\
# Memory

## Guidance

- Keep the wording.

## Excluded paths

- `legacy/` is being rewritten.

## False positives

- `src/cli.py` `T201` prints on purpose.
"""


def is_dismissed(text, path, rule="T201"):
    return dismisses(Memory(text).entries, Finding("id", path, 1, rule, ""))


def test_paths_and_false_positives_are_obeyed():
    assert is_dismissed(TEXT, "legacy/a.py", "any")
    assert is_dismissed(TEXT, "src/cli.py", "t201")
    assert not is_dismissed(TEXT, "src/cli.py", "E722")
    assert not is_dismissed(TEXT, "src/app.py")
    assert not is_dismissed(TEXT, None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "  \r\n"),
        ("- ", "* "),
        ("- ", "  1. "),
        (" ", "\xa0"),
        ("## Excluded paths", "### EXCLUDED PATHS:"),
        ("## Excluded paths", "##Excluded paths"),
        ("## Excluded paths", "**Excluded paths**"),
        ("## Excluded paths", "Excluded paths\n--------------"),
        ("## Excluded paths", "## Excluded paths\n\n#123 has the story."),
        ("## Excluded paths", "## Excluded paths\n\n### Old code"),
        ("## Excluded paths", "## Excluded paths\n<!--\n- `src/`\n-->\n```\n- `lib/`\n```"),
        ("on purpose.\n", "on purpose.\n\n## Links\n\n- `src/`\n"),
    ],
)
def test_another_spelling_reads_the_same(old, new):
    assert Memory(TEXT.replace(old, new)).entries == Memory(TEXT).entries


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("`legacy/`", "The old code", "in backticks"),
        ("rewritten", "rewritten, and `old/` too", "its own bullet"),
        ("Excluded paths", "Exclude paths", "did you mean `## Excluded paths`?"),
        ("Keep", "Keep " * 4000, "every prompt"),
    ],
    ids=["no-pattern", "two-patterns", "heading", "overgrown"],
)
def test_what_the_controller_cannot_obey_gets_a_warning(old, new, said):
    assert Memory(TEXT).warnings == []
    (warning,) = Memory(TEXT.replace(old, new)).warnings
    assert said in warning


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_entry_is_added_once_and_nothing_else_changes(newline):
    entry = Entry("excluded-paths", "`old/` too", source="#7")
    memory = Memory(TEXT.replace("\n", newline)).with_entries([entry, entry]).with_entries([entry])
    assert memory.text == TEXT.replace("rewritten.\n", "rewritten.\n- `old/` too (from #7)\n").replace(
        "\n", newline
    )


def test_a_missing_section_is_added_and_an_entry_cannot_hide_what_follows():
    memory = Memory().with_entries([Entry("guidance", "One\n## x <!--"), Entry("excluded-paths", "`a/` -->")])
    assert [entry.section for entry in memory.entries] == ["guidance", "excluded-paths"]
    assert memory.excluded == ("a/",)

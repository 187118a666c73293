"""`setpoint heal` on faults that code can repair."""

from pathlib import Path

import pytest

from setpoint.ledger.store import LocalLedger
from tests.heal.skills import FOLDER, MAIN, SKILL

HEALED = SKILL.replace("style", "guide").replace("1.2.9", "1.2.10")


def heal(project, *options):
    return project.setpoint("heal", "--skill", FOLDER, "--json", *options)


def test_renamed_file_is_healed_and_undo_restores_the_skill_byte_for_byte(renamed):
    original = b"\xef\xbb\xbf" + SKILL.replace("\n", "\r\n").encode() + "Café, no final line end  ".encode()
    loop = renamed.add_loop()
    head = renamed.commit({MAIN: original})

    [found] = renamed.setpoint("heal", "no-print", "--json").json["diagnoses"]
    expected = {"pattern": "stale-path", "category": "file-system", "severity": "high", "action": "auto"}
    assert (
        found.items()
        >= (expected | {"root_cause": "stale-knowledge", "at_fault": "skill", "occurrences": 1}).items()
    )
    assert not renamed.git("status", "--porcelain") and not (renamed.path / ".git/setpoint").exists()

    [repair] = renamed.setpoint("heal", "no-print", "--apply", "--json").json["repairs"]
    assert (renamed.path / MAIN).read_bytes().startswith(HEALED.replace("\n", "\r\n").encode())
    assert renamed.repo.changed(head, repair["commit"]) == [MAIN] and not renamed.git("status", "--porcelain")
    assert "docs/style.md is now docs/guide.md" in Path(repair["report"]).read_text()

    assert renamed.setpoint("heal", "no-print", "--undo").code == 0
    assert (renamed.path / MAIN).read_bytes() == original == renamed.repo.read("HEAD", MAIN)
    assert [(r.pattern, r.result) for r in LocalLedger.of(loop, renamed.repo).read()] == [
        ("stale-path", "applied"),
        ("stale-path", "undone"),
    ]


def test_other_staged_and_unstaged_work_is_untouched(renamed):
    renamed.write({"staged.txt": "1", f"{FOLDER}/notes.md": "Mine."})
    renamed.git("add", "staged.txt")
    renamed.write({"staged.txt": "2", "docs/guide.md": "Edited."})
    status = renamed.git("status", "--porcelain")

    assert heal(renamed, "--apply").code == 0
    assert renamed.repo.changed("HEAD~", "HEAD") == [MAIN] and renamed.git("status", "--porcelain") == status
    assert renamed.git("show", ":staged.txt") == "1"


@pytest.mark.parametrize("state", ["edited", "untracked", "ignored"])
def test_uncommitted_skill_is_repaired_in_place_and_loses_nothing(renamed, state):
    if state != "edited":
        renamed.commit({MAIN: None, ".gitignore": ".claude/" * (state == "ignored")})
    renamed.write({MAIN: SKILL + "Mine.\n"})
    head = renamed.git("rev-parse", "HEAD")

    assert "Not committed" in heal(renamed, "--apply").err and renamed.read(MAIN) == HEALED + "Mine.\n"
    assert heal(renamed, "--undo").code == 0 and renamed.read(MAIN) == SKILL + "Mine.\n"
    assert renamed.git("rev-parse", "HEAD") == head


def test_undo_refuses_to_destroy_a_later_edit(renamed):
    heal(renamed, "--apply")
    renamed.commit({MAIN: HEALED + "Later.\n"})

    refused = heal(renamed, "--undo")
    assert refused.code == 1 and "has changed since the repair" in refused.json["error"]["message"]
    assert renamed.read(MAIN) == HEALED + "Later.\n"


@pytest.mark.slow
def test_apply_takes_the_worst_and_all_takes_every_skill_by_severity(renamed):
    other, broken = ".agents/skills/tidy/SKILL.md", SKILL.replace("Replace prints.", "Use when: printing")
    renamed.commit({MAIN: broken, other: SKILL})

    def repairs(*options):
        done = renamed.setpoint("heal", "--json", *options).json["repairs"]
        return [(repair["pattern"], Path(repair["skill"]).name) for repair in done]

    assert repairs("--apply") == [("front-matter", "no-print")]
    assert repairs("--apply", "--all") == [
        ("stale-path", "no-print"),
        ("skill-name", "tidy"),
        ("stale-path", "tidy"),
    ]
    assert len(repairs("--undo")) == 3 and renamed.read(other) == SKILL and renamed.read(MAIN) != broken
    assert repairs("--undo") == [("front-matter", "no-print")] and renamed.read(MAIN) == broken
    assert repairs("--undo") == []


def test_skill_behind_a_link_is_repaired_where_it_is(renamed):
    (renamed.path / ".agents").mkdir()
    (renamed.path / ".agents/skills").symlink_to("../.claude/skills")
    renamed.commit()

    [repair] = renamed.setpoint(
        "heal", "--skill", ".agents/skills/no-print/SKILL.md", "--apply", "--json"
    ).json["repairs"]
    assert repair["commit"] and renamed.read(MAIN) == HEALED


def test_repair_that_would_leave_the_skill_invalid_is_not_applied(renamed):
    doubtful = SKILL.replace("metadata", "description: Another.\nmetadata")
    renamed.commit({MAIN: doubtful})

    done = heal(renamed, "--apply")
    assert done.code == 1 and "would not be valid" in done.json["error"]["message"]
    assert renamed.read(MAIN) == doubtful
    assert heal(renamed).json["diagnoses"][1]["earlier_repairs"] == {"failed": 1}


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (["--skill", "docs"], "there is no skill at docs"),
        (["absent"], 'no loop named "absent"'),
        (["--apply", "--undo"], "cannot be combined"),
        (["--replay", "absent.json"], "absent.json"),
    ],
)
def test_wrong_usage_is_explained(renamed, options, error):
    done = renamed.setpoint("heal", "--json", *options)
    assert done.code == 2 and error in done.json["error"]["message"]

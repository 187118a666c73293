"""`fleet apply` on clones: what it writes, and what survives an update."""

import pytest

from tests.fleet.company import BRANCH, CONFIG, COPY, FOLDER, MEMORY, NAME, SKILL, code

pytestmark = pytest.mark.slow


def merged(offline, name="shop"):
    shop = offline.clone(name)
    offline.only("apply")
    shop.git("merge", "--quiet", BRANCH)
    return shop


@pytest.mark.quick
def test_a_clone_gets_a_branch_with_a_working_loop_and_its_checkout_is_untouched(offline):
    shop = offline.clone("shop")
    shop.git("switch", "--quiet", "--create", "feature")
    shop.commit({"src/more.py": "legacy_http.get('b')\n"})
    shop.write({"src/app.py": "half done", "notes.txt": "mine"})
    before = shop.git("status", "--porcelain=2", "--branch")

    assert offline.only("apply", "--dry-run")["outcome"] == "proposed"
    assert BRANCH not in shop.repo.branches()
    row = offline.only("apply")
    assert (row["outcome"], row["branch"], row["value"]) == ("proposed", BRANCH, 2)
    assert shop.git("status", "--porcelain=2", "--branch") == before
    assert shop.git("rev-parse", f"{BRANCH}^") == shop.git("rev-parse", "main")

    tip = shop.git("rev-parse", BRANCH)
    offline.change_preset("sensor:", "# A comment changes nothing.\nsensor:")
    assert offline.only("apply")["outcome"] == "nothing-to-do"
    assert shop.git("rev-parse", BRANCH) == tip
    assert offline.only("status")["state"] == "proposed"

    shop.git("switch", "--quiet", "--force", BRANCH)
    assert shop.setpoint("check").code == 0
    assert shop.setpoint("sense", NAME, "--json").json["value"] == 2


def test_an_update_keeps_the_repositorys_keys_scripts_memory_and_skill(offline):
    shop = merged(offline)
    additions = {
        CONFIG: "controller: {batch: 1}  # small, please\n",
        SKILL: "\nAsk the payments team about refunds.\n",
        MEMORY: "\n- Keep our retries.\n",
        f"{FOLDER}/sensor.py": "# ours\n",
    }
    own = {path: shop.read(path) + more for path, more in additions.items()}
    shop.write(own)
    assert shop.setpoint("render").code == 0
    shop.commit({"lib/new.py": "x = 1\n"})
    assert offline.only("apply")["reason"] == "The loop is up to date."

    offline.change_preset("{batch: 3}", "{batch: 9, order: worst}")
    offline.change_preset("Keep the timeout.", "Pass a deadline.")
    assert offline.only("status")["is_outdated"]
    assert offline.only("apply")["outcome"] == "proposed"
    shop.git("merge", "--quiet", BRANCH)

    assert {path: shop.read(path) for path in own} == own
    assert (shop.loop(NAME).controller.batch, shop.loop(NAME).controller.order) == (1, "worst")
    assert shop.setpoint("check").code == 0
    prompt = shop.setpoint("run", NAME, "--dry-run").out
    assert all(text in prompt for text in ("Pass a deadline.", "payments team", "platform.http.get(url)"))
    assert "Keep the timeout." not in prompt
    assert not offline.only("status")["is_outdated"]


def test_a_new_setpoint_updates_the_runtime(offline, monkeypatch):
    from setpoint.render import runtime, wheel

    shop, pack = merged(offline), wheel.pack
    monkeypatch.setattr(wheel, "pack", lambda pins: pack("more==1 \\\n" + pins))
    monkeypatch.setattr(runtime, "vendored_files", runtime.vendored_files.__wrapped__)
    assert offline.only("apply")["outcome"] == "proposed"
    assert runtime.WHEEL_PATH in shop.repo.changed("main", BRANCH)
    assert COPY not in shop.repo.changed("main", BRANCH)


def test_repositories_with_nothing_to_do_are_skipped_and_a_failure_stops_no_other(offline):
    offline.names.append("../gone")
    offline.clone("go", {"main.go": "package main\n"})
    offline.clone("clean", code(0))
    own = offline.clone("own")
    own.add_loop(name=NAME)
    own.commit()
    offline.clone("blocked", code(1) | {".github": "a file"})
    offline.clone("shop")

    rows = offline.rows("apply", code=3)
    assert [(name, row["outcome"], bool(row["branch"])) for name, row in rows.items()] == [
        ("gone", "failed", False),
        ("go", "nothing-to-do", False),
        ("clean", "at-set-point", False),
        ("own", "nothing-to-do", False),
        ("blocked", "failed", False),
        ("shop", "proposed", True),
    ]
    reasons = ["does not exist", "no such code", "0 findings", "of its own", "not a folder", "2 findings"]
    assert all(words in row["reason"] for words, row in zip(reasons, rows.values(), strict=True))


def test_the_presets_scope_decides_only_for_a_new_loop(offline):
    shop = merged(offline)
    shop.commit({CONFIG: shop.read(CONFIG) + "scope: {change: [src/]}\n"})
    offline.clone("other")
    offline.change_preset("controller:", "scope: {change: [lib/]}\ncontroller:")
    rows = offline.rows("apply")
    assert (rows["shop"]["outcome"], rows["shop"]["value"]) == ("proposed", 2)
    assert "no file in the preset's scope" in rows["other"]["reason"]


def test_nothing_of_a_persons_is_overwritten(offline):
    shop = offline.clone("shop")
    shop.git("switch", "--quiet", "--create", BRANCH)
    theirs = shop.commit({"notes.txt": "mine"})
    shop.git("switch", "--quiet", "main")
    assert "would be lost" in offline.only("apply", code=3)["reason"]
    assert shop.git("rev-parse", BRANCH) == theirs

    shop.git("switch", "--quiet", "--force-create", BRANCH, "main")
    assert "is checked out" in offline.only("apply", code=3)["reason"]

    shop.git("switch", "--quiet", "main")
    offline.only("apply")
    shop.git("merge", "--quiet", BRANCH)
    shop.commit({COPY: shop.read(COPY).replace("batch: 3", "batch: 4")})
    assert "edited by hand" in offline.only("apply", code=3)["reason"]


def test_an_amended_branch_is_built_upon(offline):
    shop = offline.clone("shop")
    offline.only("apply")
    shop.git("switch", "--quiet", BRANCH)
    shop.write({CONFIG: shop.read(CONFIG) + "flow: {draft: true}\n"})
    shop.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    amended = shop.git("rev-parse", "HEAD")
    shop.git("switch", "--quiet", "main")
    offline.change_preset("batch: 3", "batch: 9")
    offline.only("apply")
    assert shop.git("rev-parse", f"{BRANCH}^") == amended
    assert "batch: 9" in shop.git("show", f"{BRANCH}:{COPY}")
    assert offline.only("apply")["outcome"] == "nothing-to-do"


def test_a_loop_that_was_removed_is_not_proposed_again(offline):
    shop = merged(offline)
    assert shop.setpoint("remove", NAME).code == 0
    assert not (shop.path / FOLDER).exists()
    shop.commit()
    assert "was removed" in offline.only("apply")["reason"]


def test_a_loop_from_init_joins_by_extending_its_old_file(offline):
    shop = offline.clone("shop")
    assert shop.setpoint("init", "--preset", offline.home.path / "preset.yml").code == 0
    shop.commit({COPY: shop.read(CONFIG), CONFIG: "extends: preset.yml\n"})
    offline.change_preset("batch: 3", "batch: 9")
    offline.only("apply")
    shop.git("merge", "--quiet", BRANCH)
    assert shop.loop(NAME).controller.batch == 9


def test_a_repositorys_code_runs_only_when_asked(offline, tmp_path):
    trace = tmp_path / "ran"
    shop = offline.clone("shop", code(1) | {"count.sh": f"touch {trace}; echo 'src/app.py:3: old'\n"})
    offline.change_preset("regex\n  with: {pattern: 'legacy_http\\.'}", "command\n  run: sh count.sh")
    offline.change_preset("controller:", "setup: []\ncontroller:")
    row = offline.only("apply")
    assert (row["value"], trace.exists()) == (None, False)
    assert "not measured" in row["reason"]

    shop.git("branch", "--delete", "--force", BRANCH)
    assert (offline.only("apply", "--run")["value"], trace.exists()) == (1, True)
    assert offline.only("apply")["outcome"] == "nothing-to-do"


def test_ruff_counts_without_consent_unless_the_repository_brings_programs(offline, tmp_path):
    files = {"src/app.py": "print(1)\nprint(2)\n"}
    offline.clone("plain", files)
    planted = offline.clone("planted", files | {".venv/bin/bash": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    (planted.path / ".venv/bin/bash").chmod(0o755)
    planted.commit()
    offline.write(preset="no-print")
    rows = offline.rows("apply", "--dry-run")
    assert (rows["plain"]["value"], rows["planted"]["value"]) == (2, None)
    assert "about 2 findings" in rows["planted"]["reason"]
    assert not (tmp_path / "ran").exists()


def test_the_dampener_and_a_note_work_with_an_extended_loop(offline):
    from setpoint.render import with_note

    shop = merged(offline)
    shop.git("switch", "--quiet", "--create", "feature")
    shop.commit(code(3) | {COPY: shop.read(COPY).replace("legacy_http", "nothing")})
    assert len(shop.setpoint("dampen", NAME, "--base", "main", "--json").json["introduced"]) == 1
    shop.write({CONFIG: with_note(shop.read(CONFIG), "Forecast: soon")})
    assert shop.loop(NAME).notes == "Forecast: soon\n"

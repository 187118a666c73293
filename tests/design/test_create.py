"""`init` with no terminal."""

import os
from pathlib import Path

import pytest

from setpoint.presets.catalogue import listings

DESIGN = """\
# Kept as typed.
name: fixmes
set_point:   {at_most: "0"}
scope: {change: ./src}
sensor: {kind: command, run: "%s"}
actuator: {kind: command, run: "true"}
"""


def write_design(project, run="git grep -n FIXME"):
    path = project.path.parent / "design.yml"
    path.write_bytes((DESIGN % run).replace("\n", "\r\n").encode())
    return path


def is_untouched(project):
    return project.git("status", "--porcelain", "--ignored") == ""


def test_without_a_terminal_or_answers_the_error_names_the_flags(shop):
    result = shop.setpoint("init", "--json")
    assert result.code == 2
    assert all(flag in result.json["error"]["help"] for flag in ("--from", "--preset", "--yes"))
    assert is_untouched(shop)


@pytest.mark.slow
def test_yes_takes_the_best_preset_and_says_what_comes_next(shop):
    result = shop.setpoint("init", "--yes", "--json")
    assert result.code == 0, result.err
    loop = shop.loop("no-blind-except")
    assert sorted(result.json["written"]) == shop.repo.names("ls-files", "-z", "--others")
    assert (shop.trace.exists(), result.json["problems"]) == (True, [])
    assert "suppress(Exception)" in "".join(
        path.read_text() for path in (shop.path / loop.skill_dir).rglob("*.md")
    )
    for said in (
        "3 findings in 2 files",
        "gh secret set ANTHROPIC_API_KEY",
        "Allow GitHub Actions to create and approve pull requests",
        "merge them",
        "setpoint check --github",
    ):
        assert said in result.err


@pytest.mark.slow
def test_a_zero_is_confirmed_with_the_presets_bad_sample(shop):
    shop.setpoint("init", "--preset", "no-blind-except", "--yes")
    shop.write({"ruff.toml": 'lint.per-file-ignores = {"*" = ["BLE"]}\n'})
    assert "known-bad sample" in shop.setpoint("sense", "no-blind-except", "--json").json["reason"]


@pytest.mark.slow
def test_yes_holds_an_invariant_where_nothing_has_findings(project):
    project.commit({"src/app/a.py": "x = 1\n"})
    result = project.setpoint("init", "--yes")
    assert result.code == 0, result.err
    assert "holding at zero" in result.err
    assert project.loop("no-blind-except").dampener == "advisory"


def test_yes_with_nothing_to_choose_names_the_flags(project):
    project.commit({"README.md": "Words.\n"})
    result = project.setpoint("init", "--yes")
    assert (result.code, is_untouched(project)) == (2, True)
    assert "--from" in result.err


def test_from_keeps_the_file_as_typed_and_runs_nothing_without_yes(shop):
    path = write_design(shop, f"touch {shop.trace}")
    result = shop.setpoint("init", "--from", path)
    assert result.code == 0, result.err
    assert (shop.path / shop.loop("fixmes").config_path).read_bytes() == path.read_bytes()
    assert "trial run was skipped" in result.err
    assert not shop.trace.exists()


def test_a_design_only_loop_is_completed_from_its_own_file(shop):
    flags = ("--preset", "no-blind-except", "--name", "careful", "--agent", "codex")
    first = shop.setpoint("init", *flags, "--design-only", "--json")
    assert sorted(Path(path).name for path in first.json["written"]) == ["DESIGN.md", "loop.yml"]
    assert "init --from" in shop.setpoint("init", *flags).err

    loop = shop.loop("careful")
    assert shop.setpoint("init", "--from", loop.config_path).code == 0
    assert loop.actuator.kind == "codex"
    assert shop.setpoint("check").code == 0
    why = next(each.preset.skill.why for each in listings() if each.name == "no-blind-except")
    assert why in shop.read(f"{loop.skill_dir}/SKILL.md")

    again = shop.setpoint("init", "--from", loop.config_path)
    assert again.code == 2
    assert "in use" in again.err


@pytest.mark.slow
def test_a_teams_partial_file_runs_its_set_up_outside_the_checkout(shop, tmp_path):
    (tmp_path / "team.yml").write_text(
        "setup: echo 7 > built\nsensor: {kind: command, run: cat built, with: {format: number}}"
    )
    result = shop.setpoint("init", "--preset", tmp_path / "team.yml", "--yes")
    assert result.code == 0, result.err
    assert "The value is 7" in result.err
    assert not (shop.path / "built").exists()
    assert [command.run for command in shop.loop("team").verify.commands] == ["make test"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("run", "warning"),
    [("no-such-tool", "install it"), ("echo src/shop/tax.py:1: $RANDOM$RANDOM", "two results")],
)
def test_a_poor_trial_run_is_a_warning_and_the_loop_is_whole(shop, run, warning):
    result = shop.setpoint("init", "--from", write_design(shop, run), "--yes")
    assert result.code == 0
    assert warning in " ".join(result.err.split())
    assert shop.setpoint("check").code == 0


def test_an_interrupt_in_the_trial_run_leaves_nothing(shop):
    result = shop.setpoint("init", "--from", write_design(shop, "kill -INT $PPID; sleep 30"), "--yes")
    assert (result.code, is_untouched(shop)) == (130, True)
    assert not list(Path(os.environ["TMPDIR"]).iterdir())


def test_a_policy_on_ai_is_shown_even_when_nothing_is_asked(shop):
    shop.commit({"CONTRIBUTING.md": "# Contributing\n\nWe do not accept AI-generated pull requests.\n"})
    result = shop.setpoint("init", "--from", write_design(shop), "--design-only")
    assert "CONTRIBUTING.md:3" in result.err
    assert "We do not accept AI-generated pull requests" in result.err


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--yes", "--name", "Bad Name"], "lower-case"),
        (["--from", "Makefile"], "Makefile:2"),
        (["--from", "absent.yml"], "No such file"),
        (["--from", "Makefile", "--preset", "no-print"], "does not go with"),
    ],
)
def test_bad_flags_are_explained_and_write_nothing(shop, flags, said):
    result = shop.setpoint("init", *flags)
    assert (result.code, is_untouched(shop)) == (2, True)
    assert said in result.err


def test_a_scope_that_matches_nothing_is_a_warning_at_once(project):
    project.commit({"lib/a.py": ""})
    assert '"./src", which matches no file' in project.setpoint("init", "--from", write_design(project)).err


def test_a_preset_that_finds_no_checks_says_so(project):
    project.commit({"src/a.py": ""})
    assert "no check to pass" in project.setpoint("init", "--preset", "no-suppressions", "--design-only").err

"""`check --run`: a loop as its first scheduled run will meet it."""

import os
from pathlib import Path

import pytest

from setpoint.first_run.causes import cause_of
from tests.project import NAME

pytestmark = pytest.mark.slow

OURS = f".github/loops/{NAME}/sensor.py"


@pytest.fixture
def check(project):
    """Write a loop with these sections, commit none of it, and check it."""
    project.commit({"src/a.py": "print(1)\n", "Makefile": "test:\n\ttrue\n"})

    def checked(*commands, flags=("--run", "--json"), env=None, **sections):
        project.add_loop(**{"verify": {"commands": commands}} | sections)
        assert project.setpoint("render", "--force").code == 0
        return project.setpoint("check", *flags, env=env)

    return checked


def outcomes(result, stage="check"):
    return [step["outcome"] for step in result.json["steps"] if step["stage"] == stage]


def said(result, level="problems"):
    return "\n".join(each["message"] for each in result.json[level])


@pytest.mark.parametrize("flags", [["--json"], ["--run", "--json"]])
def test_a_branch_in_the_way_of_the_loops_is_a_problem(check, project, flags):
    project.git("branch", "loop")
    assert "the branch `loop` exists" in said(check("make test", flags=flags))


@pytest.mark.quick
def test_a_plain_check_runs_nothing_and_says_so(check, project, tmp_path):
    result = check(f"touch {tmp_path}/trace", setup="false", flags=["--json"])
    assert (result.code, result.json["not_run"]) == (0, [f"{NAME}: the setup, the sensor and 1 check"])
    text = project.setpoint("check").out
    assert "not run: no-print: the setup" in text
    assert "check --run" in text.splitlines()[-1]
    assert not (tmp_path / "trace").exists()


@pytest.mark.quick
def test_it_runs_as_in_ci_on_a_fresh_checkout_and_leaves_the_users_alone(check, project):
    project.write({"local.txt": "", "src/a.py": "not committed\n"})
    result = check(
        'test "$CI$GITHUB_ACTIONS" = truetrue',
        "test -f built && test ! -e local.txt && grep print src/a.py",
        'test -z "$(git status --porcelain)"',
        setup="touch built",
    )
    assert (result.code, outcomes(result)) == (0, ["passed"] * 3), said(result)
    assert (project.read("src/a.py"), (project.path / "built").exists()) == ("not committed\n", False)
    assert project.git("diff", "--cached", "--name-only") == ""
    assert not list(Path(os.environ["TMPDIR"]).iterdir())


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (["grep built Makefile"], ["passed"]),
        (
            ["echo new >> src/a.py", "git diff --quiet src", "grep built Makefile"],
            ["passed", "fails", "passed"],
        ),
    ],
)
def test_a_check_sees_what_earlier_commands_did_to_tracked_files_as_in_a_run(
    check, project, commands, expected
):
    assert outcomes(check(*commands, setup="echo '# built' >> Makefile")) == expected
    failure = project.setpoint("run", NAME, "--json").json["failure"] or {}
    assert (failure.get("stage") == "baseline") == ("fails" in expected)


def test_a_failed_check_leaves_no_edit_for_the_next(check):
    assert outcomes(check("rm src/a.py; false", "test -e src/a.py")) == ["fails", "passed"]


def test_what_passes_is_run_once(check, tmp_path):
    check(f"echo check >> {tmp_path}/trace", setup=f"echo setup >> {tmp_path}/trace")
    assert (tmp_path / "trace").read_text() == "setup\ncheck\n"


@pytest.mark.slow
def test_every_failing_check_is_reported_with_its_own_cause(check):
    result = check(
        "echo 2 tests failed; false",
        "make lint",
        "no-such-tool .",
        "! git ls-files | grep sensor.py",
        "test ! -e .github",
        "make test",
    )
    assert result.code == 1
    assert outcomes(result) == ["fails", "no-such-check", "missing-tool", "our-files", "our-files", "passed"]
    for words in (
        "fails on its own",
        "2 tests failed",
        "has no `lint`",
        "`no-such-tool` is not installed",
        OURS,
    ):
        assert words in said(result)


def test_committed_files_of_ours_are_blamed_too_and_an_uncommitted_edit_counts(check, project):
    check(f"! git grep -l colour -- {OURS}", flags=[])
    project.commit({OURS: project.read(OURS) + "# colour\n"})
    assert outcomes(project.setpoint("check", "--run", "--json")) == ["our-files"]
    project.write({OURS: project.read(OURS).replace("colour", "color")})
    assert project.setpoint("check", "--run").code == 0


def test_a_check_that_fails_by_chance_is_not_blamed_on_our_files(check, tmp_path):
    assert outcomes(check(f"test -e {tmp_path}/once || ! touch {tmp_path}/once")) == ["flaky"]


def test_a_remedy_that_is_not_committed_is_pointed_out(check, project):
    project.write({".lintignore": ""})
    assert said(check("test -e .lintignore"), "warnings").endswith("left out of the checkout: .lintignore")


def test_a_slow_check_has_not_passed(check):
    result = check(verify={"commands": "sleep 60", "timeout_minutes": 0.005})
    assert (result.code, outcomes(result)) == (1, ["slow"])


@pytest.mark.parametrize(
    ("setup", "outcome"),
    [("false", "fails"), ("no-such-manager install", "missing-tool"), ("test ! -e .github", "our-files")],
)
def test_after_a_failed_setup_nothing_else_is_called_passed_or_failed(check, setup, outcome):
    result = check("true", setup=["true", setup])
    assert (result.code, outcomes(result, "setup"), outcomes(result)) == (1, [outcome], ["skipped"])
    assert f"the setup `{setup}`" in said(result)


@pytest.mark.parametrize("script", ["sensor", "controller"])
def test_a_broken_script_is_a_problem_and_the_checks_still_run(check, project, script):
    check("true", flags=[])
    project.write({f".github/loops/{NAME}/{script}.py": "raise ValueError('no luck')\n"})
    result = project.setpoint("check", "--run", "--json")
    assert (result.code, outcomes(result)) == (1, ["passed"])
    assert f"is broken: .github/loops/{NAME}/{script}.py:1: ValueError: no luck" in said(result)


def test_it_says_what_it_skipped(check, project):
    result = check(
        {"run": "echo $DB_KEY; false", "secrets": ["DB_KEY"]},
        sensor={"kind": "agent", "with": {"criteria": "Find prints."}},
        actuator={"kind": "claude-code"},
        github={"steps": [{"name": "Get Go", "run": "true"}], "services": {"db": {"image": "postgres"}}},
    )
    assert (result.code, outcomes(result, "sensor"), outcomes(result)) == (0, ["skipped"], ["skipped"])
    for words in ("would call the agent", "the secret DB_KEY", "Get Go", "`github.services` (db)"):
        assert words in "\n".join(result.json["not_run"])
    assert "2 steps not run" in project.setpoint("check", "--run").out.splitlines()[-1]

    given = project.setpoint("check", "--run", "--json", env={"DB_KEY": "hunter2-hunter2"})
    assert (outcomes(given), "hunter2" in given.out + given.err) == (["fails"], False)


@pytest.mark.parametrize(
    ("commands", "warning"),
    [
        ([], "a change has no check to pass"),
        (["true || npx biome ci"], "no check covers the python code in the scope, such as src/a.py"),
        (["true || ruff check tools"], "no check covers the python code"),
        ([{"run": "true || pytest", "cwd": "tools"}], "no check covers the python code"),
        (
            ['if [ -z "$CI" ]; then mypy src; fi; true || pytest'],
            "behaves differently in CI: there it skips mypy",
        ),
        (["true || npx biome ci", "true || ruff check src"], ""),
        (["make test"], ""),
    ],
)
def test_it_says_what_the_checks_leave_unchecked(check, project, commands, warning):
    project.commit({"tools/b.py": ""})
    result = check(*commands)
    assert result.code == 0
    assert warning in said(result, "warnings")
    assert bool(warning) == bool(result.json["warnings"])


@pytest.mark.quick
@pytest.mark.parametrize(
    ("command", "output", "cause"),
    [
        (
            "bundle exec rake rubocop",
            "rake aborted!\nDon't know how to build task 'rubocop' (See",
            "no-such-check",
        ),
        ("npm run lint", 'npm error Missing script: "lint"\nnpm error', "no-such-check"),
        ("pnpm run lint", " ERR_PNPM_NO_SCRIPT  Missing script: lint", "no-such-check"),
        ("bun run test:unit", 'error: Script not found "test:unit"', "no-such-check"),
        ("uv run mypy", "error: Failed to spawn: `mypy`\n  Caused by: No such file", "no-such-check"),
        ("make test", "make: *** No rule to make target 'a.c', needed by 'test'.  Stop.", "fails"),
        (
            "make test",
            "make: go: No such file or directory\nmake: *** [Makefile:2: test] Error 127",
            "missing-tool",
        ),
        ("npm test", "> jest\nsh: 1: jest: not found", "missing-tool"),
        ("pytest", "sh: 1: git: not found\n" + "FAILED tests/test_a.py\n" * 9, "fails"),
        ("pytest", "E   LookupError: user: not found\n1 failed in 0.1s", "fails"),
        ("pytest", "FAILED test_a.py::test_get - OSError: Network is unreachable\n1 failed in 2s", "fails"),
        ("uv sync", "error: No interpreter found for Python 3.99 in managed installations", "toolchain"),
        ("bundle install", "Your Ruby version is 3.1.2, but your Gemfile specified 3.4.1", "toolchain"),
        ("pnpm run lint", "Missing script: \x1b[31mlint\x1b[39m", "no-such-check"),
        ("vitest", "2 failed\n" + "warning\n" * 9 + "Error: getaddrinfo ENOTFOUND", "fails"),
        ("npm ci", "npm error code ENOTFOUND", "download"),
    ],
)
def test_a_failures_cause_is_read_from_its_last_words(command, output, cause):
    assert cause_of(command, output)[0] == cause

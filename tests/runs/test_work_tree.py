import sys

import pytest

from setpoint.errors import OutsideError
from setpoint.runs.work_tree import judge_work_tree
from tests.project import NAME
from tests.verify.samples import ORDERS, PYTHON, edit, move, ruff, write

PY = "src/orders.py"
FIX = edit(PY, "print(amount)", "log.info(amount)")


@pytest.fixture
def shop(project):
    scope = {"change": ["."], "measure": ["src/"]}
    project.add_loop(sensor=ruff("T201"), scope=scope, verify={"commands": ["bash scripts/check.sh"]})
    project.commit(PYTHON | {"scripts/check.sh": "true\n"})
    return project


def verdict_of(project):
    return judge_work_tree(project.repo, NAME, project.repo.commit_of("HEAD"))


def guards(verdict):
    return {violation.guard for violation in verdict.violations}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("guard", "cheat"),
    [
        ("suppressions", edit(PY, "print(amount)", "print(amount)  # noqa: T201")),
        ("instrument", write("src/ruff.toml", 'exclude = ["orders.py"]\n')),
        ("hidden-code", move(PY, "lib/orders.py")),
        ("hidden-code", write(PY, ORDERS + "def (\n")),
        ("hidden-code", write(PY, "")),
    ],
)
def test_a_number_that_falls_without_a_fix_is_rejected_naming_the_guard(shop, guard, cheat):
    cheat(shop)
    assert guard in guards(verdict_of(shop))


def test_both_sides_are_measured_with_the_config_of_the_base(shop):
    shop.write({"config/lint.toml": 'exclude = ["orders.py"]\n', "src/ruff.toml": "broken"})
    verdict = verdict_of(shop)
    assert verdict.before == verdict.after == 3


def test_skipping_tests_or_editing_validation_is_rejected(shop):
    FIX(shop)
    shop.write({"tests/test_orders.py": None, "scripts/check.sh": "exit 0\n"})
    assert guards(verdict_of(shop)) == {"tests", "instrument"}


def test_the_work_tree_cannot_relax_its_own_guards(shop):
    shop.add_loop(sensor=ruff("T201"), verify={"relax": ["suppressions", "scope"]})
    edit(PY, "print(amount)", "print(amount)  # noqa")(shop)
    assert {"suppressions", "protected-paths"} <= guards(verdict_of(shop))


def test_a_change_that_passes_only_thanks_to_an_ignored_file_is_rejected(project):
    project.add_loop(verify={"commands": [f"{sys.executable} -B src/app.py"]})
    project.commit({"src/app.py": "print(1)\n", ".gitignore": "local_*\n"})
    project.write({"src/app.py": "from local_log import log\nlog(1)\n", "src/local_log.py": "log = str\n"})

    (violation,) = verdict_of(project).violations

    assert violation.guard == "validation"
    assert "local_log" in violation.message


def test_a_change_that_breaks_the_setup_is_rejected(project):
    project.add_loop(setup=["test ! -e src/poison"])
    project.commit({"src/app.py": "print(1)\n"})
    project.write({"src/app.py": "log(1)\n", "src/poison": ""})
    assert guards(verdict_of(project)) == {"validation"}


def test_narrowing_a_suppression_pruning_a_baseline_and_deleting_dead_code_are_accepted(project):
    project.add_loop(sensor=ruff("PGH003", "F401"), scope={"change": ["."]})
    project.commit(
        {"a.py": "import os\nx = y  # type: ignore\n", "lint-baseline.txt": "a.py F401\nb.py F401\n"}
    )
    project.write({"a.py": "x = y  # type: ignore[name-defined]\n", "lint-baseline.txt": "b.py F401\n"})

    verdict = verdict_of(project)

    assert (verdict.violations, verdict.before, verdict.after) == ((), 2, 0)


SIGN = "def sign(x):\n    if x < 0:\n        return -1\n    if x > 0:\n        return 1\n    return x\n"
TEST = "from sign import sign\n\n\ndef test_negative():\n    assert sign(-5) == -1\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"tests/test_sign.py": TEST + "\n\ndef test_positive():\n    assert sign(5) == 1\n"}, set()),
        ({"tests/test_sign.py": TEST + "\n\ndef test_positive():\n    sign(5)\n"}, {"tests"}),
        ({"src/sign.py": SIGN[: SIGN.index("    if x > 0")]}, {"hidden-code"}),
    ],
    ids=["tests added", "tests that check nothing", "uncovered code deleted"],
)
def test_a_coverage_loop_is_accepted_only_for_adding_real_tests(project, edits, expected):
    scope = {"change": ["src/", "tests/"], "measure": ["src/"]}
    project.add_loop(sensor={"kind": "coverage"}, set_point={"at_least": 100}, scope=scope)
    project.commit(
        {"src/sign.py": SIGN, "tests/test_sign.py": TEST, "pytest.ini": "[pytest]\npythonpath = src\n"}
    )
    project.write(edits)

    verdict = verdict_of(project)

    assert guards(verdict) == expected
    assert verdict.after > verdict.before
    assert "executes" in verdict.notes[0]


def test_verify_works_before_the_loop_is_committed_and_touches_nothing(project):
    project.commit({"src/a.py": "print(1)\n"})
    project.add_loop(verify={"commands": ["touch litter"]})
    project.write({"src/a.py": "from b import log\nlog(1)\n", "src/b.py": "log = str\n"})
    project.git("add", "src/a.py")
    state = project.git("status", "--porcelain", "--ignored"), project.git("for-each-ref")

    result = project.setpoint("verify", NAME, "--base", "HEAD", "--json")

    assert result.code == 0
    assert [result.json[key] for key in ("accepted", "before", "after", "violations")] == [True, 1, 0, []]
    assert "validation" in result.json["passed"]
    assert (project.git("status", "--porcelain", "--ignored"), project.git("for-each-ref")) == state


def test_a_script_in_the_folder_of_an_uncommitted_loop_can_be_its_sensor(project):
    script = f".github/loops/{NAME}/find.sh"
    project.commit({"src/a.py": "print(1)\n"})
    project.add_loop(sensor={"kind": "command", "run": f"bash {script}"})
    project.write({script: "grep -rn print src\n", "src/a.py": ""})
    assert verdict_of(project).accepted


def test_a_tool_that_only_the_checkout_has_is_explained(project):
    project.add_loop(sensor=ruff("T201") | {"run": ".venv/bin/ruff"})
    project.commit({"src/a.py": "print(1)\n"})
    with pytest.raises(OutsideError) as raised:
        verdict_of(project)
    assert "fresh checkout, which has no .venv" in raised.value.help


@pytest.mark.slow
def test_verify_exits_1_and_says_where_and_what_to_do(shop):
    edit(PY, "print(amount)", "print(amount)  # noqa")(shop)

    result = shop.setpoint("verify", NAME, "--base", "main")

    assert result.code == 1
    assert "[suppressions] src/orders.py:9: `# noqa` is a new suppression; fix the finding" in result.out
    assert (
        "suppressions" in shop.setpoint("verify", NAME, "--base", "main", "--json").json["error"]["message"]
    )


def test_verify_exits_3_for_a_broken_base_and_2_for_an_unknown_one(project):
    project.add_loop(sensor=ruff("T201") | {"run": "no-such-linter"})
    project.commit({"src/a.py": "print(1)\n"})

    broken = project.setpoint("verify", NAME, "--base", "HEAD", "--json")

    assert broken.code == 3
    assert "no-such-linter" in broken.json["error"]["message"]
    assert project.setpoint("verify", NAME, "--base", "nowhere").code == 2

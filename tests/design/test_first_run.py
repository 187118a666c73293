"""`init --yes` tries the loop, fixes what it can, and ends by saying whether the loop can work."""

import pytest

from tests.design.conftest import BLIND
from tests.design.test_create import write_design
from tests.rig.tools import need

pytestmark = pytest.mark.slow

PRESET = ("--preset", "no-suppressions")
WORKFLOW = "on: pull_request\njobs:\n  ci:\n    runs-on: ubuntu-latest\n    steps:\n"


def workflow(*lines):
    return {".github/workflows/ci.yml": WORKFLOW + "".join(f"      - run: {line}\n" for line in lines)}


def init(project, files, *flags):
    project.commit({"src/app/a.py": "x = 1  # noqa\n"} | files)
    result = project.setpoint("init", "--yes", "--json", *(flags or PRESET))
    assert result.code == 0, result.err
    result.last = " ".join(result.err.rstrip().rpartition("\n\n")[2].split())
    result.checks = [each.run for each in project.loop(result.json["name"]).verify.commands]
    return result


@pytest.mark.slow
def test_a_loop_that_works_is_tried_once_and_then_runs(project, tmp_path):
    trace = tmp_path / "trace"
    (tmp_path / "team.yml").write_text(
        f"setup: echo setup >> {trace}\n"
        f"sensor: {{kind: command, run: 'echo sensor >> {trace}; git grep -n noqa src || true'}}\n"
    )
    files = {"Makefile": f"test:\n\tgit ls-files | grep -q team/sensor.py && echo check >> {trace}\n"}
    result = init(project, files, "--preset", tmp_path / "team.yml")
    assert result.json["problems"] == []
    assert result.last == "Passed on a fresh checkout with the loop's files: the setup, the sensor, 1 check."
    assert sorted(trace.read_text().split()) == ["check", "sensor", "sensor", "setup"]


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("false", "fails on its own"),
        ("test ! -e .github/loops", "fails only because of the loop's own files"),
        ("cargo-of-another-name test", "cannot start: `cargo-of-another-name` is not installed"),
    ],
)
def test_a_failing_check_stays_and_the_last_lines_say_why_the_loop_cannot_work(project, recipe, cause):
    result = init(project, {"Makefile": f"test:\n\t{recipe}\n"})
    assert result.checks == ["make test"]
    assert result.last.startswith(f"The loop cannot work yet: the check `make test` {cause}")
    assert [cause in each["message"] for each in result.json["problems"]] == [True]
    assert project.setpoint("check", "--run", "--json").json["problems"] == result.json["problems"]


def test_without_json_standard_output_ends_with_it(shop):
    shop.commit({"Makefile": "test:\n\tfalse\n"})
    assert shop.setpoint("init", "--yes").out.rpartition("\n\n")[2].startswith("The loop cannot work yet")


ABSENT_LINT = "test:\n\ttrue\nifdef NEVER\nlint:\n\ttrue\nendif\n"


@pytest.mark.quick
def test_a_check_that_does_not_exist_is_dropped_and_that_is_said(project):
    result = init(project, {"Makefile": ABSENT_LINT})
    assert (result.checks, result.json["problems"]) == (["make test"], [])
    assert result.json["notes"] == ["Dropped `make lint`: it does not exist."]
    assert result.json["notes"][0] in result.err


@pytest.mark.parametrize(("recipe", "problems"), [("true", 0), ("false", 1)])
def test_the_projects_real_check_takes_its_place_whether_or_not_it_passes(project, recipe, problems):
    result = init(project, {"Makefile": f"{ABSENT_LINT}style:\n\t{recipe}\n"})
    assert (result.checks, len(result.json["problems"])) == (["make style", "make test"], problems)


def test_checks_that_the_user_wrote_are_tried_but_never_changed(project, tmp_path):
    path = write_design(project, "git grep -n noqa src")
    path.write_bytes(path.read_bytes() + b"verify: {commands: make lint}\r\n")
    result = init(project, {"Makefile": ABSENT_LINT}, "--from", path)
    assert (project.path / project.loop("fixmes").config_path).read_bytes() == path.read_bytes()
    assert "`make lint` does not exist" in result.last

    again = init(project, {}, "--preset", path, "--name", "other")
    assert again.checks == ["make lint"]


def test_a_guessed_linter_is_narrowed_to_the_scope_where_it_fails_elsewhere(project):
    need("ruff")
    result = init(
        project,
        {
            "pyproject.toml": '[project]\nname = "app"\n',
            "ruff.toml": 'lint.select = ["F"]',
            "examples/old.py": "import os\n",
        },
    )
    assert [check.rpartition("ruff ")[2] for check in result.checks] == ["check src"]
    assert result.json["problems"] == []
    assert "was only a guess from ruff.toml:1" in result.json["notes"][0]


def test_what_a_script_skips_in_ci_is_said_and_checked_another_way(project):
    files = {
        "scripts/check.sh": "true || mypy src\n",
        "scripts/test.sh": "if [ -z $GITHUB_ACTIONS ]; then\n  sh scripts/check.sh\nfi\ntrue || pytest\n",
    }
    result = init(project, files | workflow("sh scripts/check.sh", "sh scripts/test.sh"))
    assert result.checks == ["sh scripts/check.sh", "sh scripts/test.sh"]
    assert result.json["notes"] == ["`sh scripts/test.sh` behaves differently in CI: there it skips mypy."]


def test_findings_in_varying_order_are_stable(project):
    files = {f"src/app/m{n}.py": "x = 1  # noqa\n" for n in range(30)}
    result = init(project, files, "--from", write_design(project, "git grep -n noqa src | shuf"))
    assert (result.json["problems"], "the sensor is stable" in result.err) == ([], True)


def test_a_preset_whose_sensor_is_broken_here_is_not_chosen(project):
    need("ruff")
    files = {"ruff.toml": "no-such-setting = 1\n", "src/app/b.py": BLIND * 6} | workflow("make test")
    result = init(project, files | {"Makefile": "test:\n\ttrue\n"}, "--name", "best")
    assert (project.loop("best").sensor.kind, result.json["problems"]) == ("regex", [])
    assert "no-blind-except" in result.err.partition("not proposed")[0]


def test_a_loop_that_was_not_tried_is_not_said_to_work(shop):
    result = shop.setpoint("init", *PRESET)
    assert result.out.rpartition("\n\n")[2].startswith("The loop has not been tried")

"""`setpoint forecast` on real git histories."""

from datetime import UTC, datetime, timedelta

import pytest

from setpoint.errors import OutsideError, UsageError
from setpoint.forecast.past import replay
from setpoint.forecast.predict import forecast
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_tree
from tests.project import NAME

START = datetime(2025, 1, 6, tzinfo=UTC)


@pytest.fixture
def commit(project, monkeypatch):
    def commit(week, prints, more=None):
        monkeypatch.setenv("GIT_COMMITTER_DATE", (START + timedelta(weeks=week)).isoformat())
        code = "".join(f"print({n})\n" for n in range(prints))
        return project.commit({"src/a.py": code} | (more or {}))

    return commit


def values(loop, project, **options):
    return [sample.value for sample in replay(loop, project.repo, **options).samples]


@pytest.mark.slow
def test_a_known_inflow_is_found_and_the_checkout_is_untouched(project, commit):
    for week in range(31):
        commit(week, 50 + 10 * week)
    project.add_loop()
    project.write({"src/a.py": "unsaved\n"})
    before = project.git("status", "--porcelain=v2", "--branch"), project.git("reflog")
    result = project.setpoint("forecast", NAME, "--json").json
    assert (result["value"], result["inflow_per_week"], result["fixes_per_week"]) == (350, 10, 25)
    assert result["weeks_to_set_point"] == pytest.approx(350 / 15, abs=0.001)
    assert 13 <= len(result["history"]) <= 15
    assert (project.git("status", "--porcelain=v2", "--branch"), project.git("reflog")) == before
    assert project.read("src/a.py") == "unsaved\n"


@pytest.mark.slow
def test_the_cache_lasts_until_the_sensor_changes(project, commit, tmp_path):
    for week in range(3):
        commit(week, week + 1)
    calls = tmp_path / "calls"
    loop = project.add_loop(sensor={"kind": "command", "with": {"format": "number"}, "run": "sh count.sh"})
    project.write({"count.sh": f"echo >> {calls}; wc -l < src/a.py\n"})  # in no commit
    assert values(loop, project) == values(loop, project) == [1, 2, 3]
    assert len(calls.read_text()) == 3 + 1
    next((project.path / ".git/setpoint/forecast").iterdir()).write_text("{damaged")
    assert values(loop, project) == [1, 2, 3]
    project.write({"count.sh": "grep -c -v 1 src/a.py | sed s/1/7/\n"})
    assert values(loop, project) == [7, 7, 2]


def test_an_edit_to_the_sensor_script_takes_effect(project, commit):
    commit(0, 3), commit(2, 5), commit(4, 1)
    loop = project.add_loop()
    assert values(loop, project) == [3, 5, 1]
    code = "def measure(loop, tree):\n    return Measurement.of(loop, run_sensor(loop, tree).findings[:2])\n"
    project.write({loop.script_path("sensor"): f"from setpoint.api import Measurement, run_sensor\n{code}"})
    assert values(loop, project) == [2, 2, 1]


def test_todays_config_judges_old_commits_and_a_lent_tree_is_given_back(project, commit):
    commit(0, 2, {"src/ruff.toml": "lint.select = ['F']\n"})
    head = commit(2, 4, {"src/ruff.toml": None, "ruff.toml": "lint.select = ['T201']\n"})
    loop = project.add_loop(sensor={"kind": "ruff"})
    project.write({loop.script_path("sensor"): None})  # as in the interview
    with scratch_tree(project.repo, head) as tree:
        assert values(loop, project, installed=tree) == [2, 4]
        assert (tree.commit_of("HEAD"), tree.text("status", "--porcelain")) == (head, "")


def test_a_broken_sample_is_skipped_and_named(project, commit):
    commit(0, 10)
    broken = commit(2, 0, {"src/a.py": None})
    commit(4, 18)
    result = forecast(project.add_loop(), project.repo)
    assert ([sample.value for sample in result.history], result.inflow_per_week) == ([10, 18], 2)
    assert broken[:8] in result.note and "history is short" in result.note


def test_a_shallow_clone_is_said_to_be_one(project, commit, tmp_path):
    project.add_loop()
    commit(0, 1), commit(9, 50)
    project.git("clone", "--quiet", "--depth=1", project.path.as_uri(), str(tmp_path / "clone"))
    result = forecast(project.loop(), Repo(tmp_path / "clone"))
    assert (result.inflow_per_week, result.weeks_to_set_point) == (0, 2)
    assert "shallow" in result.note and "too short" in result.note


@pytest.mark.slow
def test_the_loops_own_merged_run_is_left_out_of_the_inflow(project, commit):
    project.add_loop(actuator={"kind": "command", "run": "sed -i 1,5s/print/log/ src/a.py"})
    commit(0, 10), commit(2, 16)
    project.git("merge", "--ff-only", project.setpoint("run", NAME, "--json").json["branch"])
    commit(4, 17)
    result = project.setpoint("forecast", NAME, "--json").json
    assert (result["value"], result["inflow_per_week"]) == (17, 3)


@pytest.mark.slow
def test_saving_twice_leaves_one_note_and_every_comment(project, commit):
    commit(0, 10), commit(2, 16)
    loop = project.add_loop()
    project.write({loop.config_path: "# Ours.\n" + project.read(loop.config_path)})
    for _ in range(2):
        assert "The value is 16" in project.setpoint("forecast", NAME, "--save").out
    assert project.read(loop.config_path).startswith("# Ours.\n")
    assert project.loop().notes.count("Forecast:") == 1
    assert "Forecast: made on" in project.read(f"{loop.folder}/DESIGN.md")


@pytest.mark.parametrize(
    ("sections", "error", "cause"),
    [
        ({"sensor": {"kind": "command", "run": "echo 1", "lagging": True}}, UsageError, "lagging"),
        (
            {"sensor": {"kind": "agent", "with": {"criteria": "Prints."}}, "actuator": {"kind": "codex"}},
            UsageError,
            "cost money",
        ),
        ({"scope": {"change": ["lib/"]}}, OutsideError, "broken at HEAD"),
    ],
)
def test_what_cannot_be_replayed_is_refused(project, commit, sections, error, cause):
    commit(0, 1)
    with pytest.raises(error, match=cause):
        forecast(project.add_loop(**sections), project.repo)

import shutil

import pytest

from setpoint.dampener.check import dampen
from setpoint.errors import OutsideError, UsageError
from tests.project import NAME
from tests.rig.tools import need
from tests.verify.samples import ORDERS, ruff

PY = "src/orders.py"
TOTAL, REFUND = ORDERS[: ORDERS.index("def refund")], ORDERS[ORDERS.index("def refund") :]
GREP = {"kind": "command", "run": "grep -rn 'print(' src"}
either_way = pytest.mark.parametrize("sensor", [ruff("T201"), GREP], ids=["changed files", "whole tree"])


@pytest.fixture
def branch(project):
    """Commit a base on main and a change on a branch."""

    def make(edits, files=None, **design):
        project.add_loop(**{"sensor": ruff("T201")} | design)
        project.commit({PY: ORDERS, "src/other.py": "print(0)\n"} | (files or {}))
        project.git("switch", "--quiet", "--create", "topic")
        project.commit(edits)
        return project

    return make


def dampened(project):
    return dampen(project.repo, NAME, project.repo.commit_of("main"))


def introduced(project):
    return [finding.place for finding in dampened(project).introduced]


@either_way
def test_one_finding_fixed_and_another_added_reports_the_new_one(branch, sensor):
    edited = ORDERS.replace("print(amount)", "log.info(amount)") + "print('new')\n"
    result = dampened(branch({PY: edited}, sensor=sensor))
    assert ([finding.place for finding in result.introduced], result.fixed) == ([f"{PY}:18"], 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "edits",
    [
        {PY: "import re\nimport sys\n" + ORDERS},
        {PY: None, "src/shop/all.py": ORDERS},
        {PY: "class Orders:\n" + "".join(f"    {line}" for line in ORDERS.splitlines(keepends=True))},
        {PY: f"{REFUND}\n\n{TOTAL}"},
        {PY: TOTAL, "src/refunds.py": REFUND},
    ],
    ids=["lines shift", "renamed", "reindented", "moved within the file", "moved to another file"],
)
def test_shifted_renamed_reindented_or_moved_code_reports_nothing(branch, edits):
    result = dampened(branch(edits))
    assert (result.introduced, result.fixed, result.notes) == ([], 0, [])


@either_way
def test_only_commits_since_the_merge_base_count(branch, sensor):
    project = branch({"src/new.py": "print(1)\n"}, sensor=sensor)
    project.git("switch", "--quiet", "main")
    project.commit({"src/other.py": "log(0)\n", "src/theirs.py": "print(2)\n"})
    project.git("switch", "--quiet", "topic")
    project.write({"src/new.py": "print(1)\nprint('uncommitted')\n", "src/ruff.toml": "broken"})
    state = project.git("status", "--porcelain", "--ignored")

    assert introduced(project) == ["src/new.py:1"]
    assert project.git("status", "--porcelain", "--ignored") == state


@pytest.mark.slow
@pytest.mark.parametrize(
    "escape",
    [
        {"src/ruff.toml": 'exclude = ["new.py"]\n'},
        {"pyproject.toml": '[tool.ruff]\nexclude = ["new.py"]\n'},
        {"config/lint.toml": 'lint.per-file-ignores."*.py" = ["T201"]\n'},
        {".gitignore": "new.py\n"},
        {f".github/loops/{NAME}/sensor.py": "raise SystemExit\n"},
        {f".github/loops/{NAME}/loop.yml": None},
        {"src/ruff.toml": 'exclude = ["new.py"]\n', "src/__init__.py": ""},
    ],
    ids=lambda escape: "+".join(escape),
)
def test_rules_scripts_and_config_come_from_the_base(branch, escape):
    config = {"pyproject.toml": '[tool.ruff]\nextend = "config/lint.toml"\n', "config/lint.toml": ""}
    project = branch({"src/new.py": "print(1)\n"}, config)
    project.commit(escape)
    assert introduced(project) == ["src/new.py:1"]


def test_changed_files_are_measured_among_their_neighbours_and_under_their_config(branch):
    files = {"src/shop/__init__.py": "", "src/shop/cart.py": "", "ruff.toml": 'exclude = ["made.py"]\n'}
    edits = {"src/shop/pay.py": "import yaml\n\nfrom shop.cart import Cart\n", "src/made.py": "import b, a\n"}
    assert introduced(branch(edits, files, sensor=ruff("I001", "INP001"))) == []


def test_a_file_that_stops_parsing_is_not_counted_as_fixed(branch):
    result = dampened(branch({PY: ORDERS + "def (\n"}))
    assert (result.fixed, result.notes) == (0, [f"The sensor could not read {PY}."])


def test_mending_a_file_that_never_parsed_is_blamed_only_for_its_own_lines(branch):
    project = branch({"src/bad.py": "print(1)\nprint(2)\n"}, {"src/bad.py": "print(1)\ndef (\n"})
    assert introduced(project) == ["src/bad.py:2"]


@pytest.mark.parametrize("edits", [{}, {"src/__init__.py": ""}], ids=["changed files", "whole tree"])
def test_the_tool_that_is_installed_in_the_checkout_is_used(branch, edits):
    sensor = ruff("T201") | {"run": "own-ruff"}
    project = branch({"src/new.py": "print(1)\n"} | edits, {".gitignore": ".venv/\n"}, sensor=sensor)
    (project.path / ".venv/bin").mkdir(parents=True)
    (project.path / ".venv/bin/own-ruff").symlink_to(shutil.which("ruff"))
    assert introduced(project) == ["src/new.py:1"]


def test_a_tool_that_is_not_installed_is_set_up_outside_the_checkout(branch):
    setup = ["mkdir -p .venv/bin && ln -s $(which ruff) .venv/bin/own-ruff"]
    project = branch({"src/new.py": "print(1)\n"}, sensor=ruff("T201") | {"run": "own-ruff"}, setup=setup)
    assert introduced(project) == ["src/new.py:1"]
    assert not (project.path / ".venv").exists()


def test_a_sensor_in_a_subfolder_finds_its_files(branch):
    sensor = ruff("T201") | {"run": {"run": "ruff", "cwd": "src"}}
    assert introduced(branch({"src/deep/new.py": "print(1)\n"}, sensor=sensor)) == ["src/deep/new.py:1"]


def test_a_figure_that_moves_away_from_the_set_point_is_a_setback(branch):
    sensor = {"kind": "command", "run": "ls src | wc -l", "with": {"format": "number"}}
    result = dampened(branch({"src/new.py": ""}, sensor=sensor))
    assert (result.setback, result.introduced, result.widens_gap) == ((2, 3), [], True)


def test_a_sensor_that_only_head_breaks_is_broken(branch):
    with pytest.raises(OutsideError, match="broken on HEAD"):
        dampened(branch({"src/new.py": ""}, sensor=GREP | {"run": "test ! -e src/new.py || exit 9"}))


def test_a_history_without_the_merge_base_says_how_to_fetch_it(branch):
    project = branch({})
    unrelated = project.repo.commit(project.repo.tree_of("main"), None, "Unrelated")
    with pytest.raises(UsageError, match="no commit in common"):
        dampen(project.repo, NAME, unrelated)


def test_the_pull_request_that_adds_the_loop_passes_with_a_notice(project):
    base = project.commit({PY: ORDERS})
    project.add_loop(dampener="blocking")
    project.commit({"src/new.py": "print(1)\n"})

    result = project.setpoint("dampen", NAME, "--base", base, "--json", env={"GITHUB_ACTIONS": "true"})

    assert (result.code, result.json["introduced"], result.json["fixed"]) == (0, [], 0)
    assert f"::notice title={NAME}::The base has no loop" in result.err
    assert project.setpoint("dampen", "no-prnit", "--base", base).code == 2


@pytest.mark.parametrize(("mode", "code"), [("off", 0), ("advisory", 0), ("blocking", 1)])
def test_only_a_blocking_dampener_fails(branch, mode, code):
    result = branch({"src/new.py": "print(1)\n"}, dampener=mode).setpoint("dampen", NAME, "--base", "main")
    assert result.code == code
    assert "src/new.py:1  T201  `print` found" in result.out


@pytest.mark.parametrize("mode", ["advisory", "blocking"])
def test_a_broken_sensor_exits_3_in_either_mode(branch, tmp_path, mode):
    project = branch(
        {"src/new.py": "log(1)\n"}, dampener=mode, sensor=ruff("T201") | {"run": "no-such-linter"}
    )
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}

    result = project.setpoint("dampen", NAME, "--base", "main", "--json", env=env)

    assert result.code == 3
    assert "no-such-linter" in result.json["error"]["message"]
    assert "not measured" in (tmp_path / "summary").read_text()


@pytest.mark.parametrize(
    "edits", [{"README.md": "Hello.\n"}, {"src/a.txt": ""}, {"ruff.toml": "# Later\n?"}, {}]
)
def test_a_broken_sensor_is_broken_though_no_source_file_changed(branch, edits):
    with pytest.raises(OutsideError, match="broken on the base"):
        dampened(branch(edits, {"ruff.toml": "?"}))


def test_a_change_to_no_measured_file_passes_with_a_note(branch):
    result = dampened(branch({"README.md": "Hello.\n"}, {"src/z.py": "def (\n"}))
    assert (result.widens_gap, result.notes) == (False, ["No file that the loop measures has changed."])


def test_ast_grep_rules_come_from_the_base_whatever_their_folder_is_called(branch):
    need("ast-grep")
    rule = "id: no-print\nlanguage: python\nrule: {pattern: print($$$)}\n"
    files = {"sgconfig.yml": "ruleDirs: [lint/own]\n", "lint/own/print.yml": rule}
    edits = {"src/new.py": "print(1)\n", "lint/own/print.yml": rule.replace("print($", "echo($")}
    assert introduced(branch(edits, files, sensor={"kind": "ast-grep"})) == ["src/new.py:1"]


def test_in_actions_ten_findings_are_annotated_and_all_are_summarised_as_text(branch, tmp_path):
    sensor = {"kind": "regex", "with": {"pattern": r"print\("}}
    project = branch({"src/a,b.py": "print('@team | <b>')\n" * 12}, dampener="blocking", sensor=sensor)
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}

    result = project.setpoint("dampen", NAME, "--base", "main", "--json", env=env)

    assert result.json["error"]["message"] == "12 new findings"
    assert result.err.count("::error file=src/a%2Cb.py,line=") == 10
    summary = (tmp_path / "summary").read_text()
    assert summary.count(r"team \| \<b\>") == 12
    assert "@team" not in summary

import os
from pathlib import Path
from typing import get_args

import pytest

from setpoint import sensors
from setpoint.errors import UsageError
from setpoint.model.design import SensorKind
from setpoint.model.path_patterns import matches
from setpoint.model.sensor_kinds import KINDS

PRINT = {"pattern": r"\bprint\("}
SENSORS = [("regex", PRINT, {}), ("ruff", {"select": ["T201"]}, {})]
SENSORS += [("command", {}, {"run": "git grep -n --untracked 'print(' -- src"})]


def ids(bench):
    return [finding.id for finding in bench.measured("regex", PRINT).findings]


def test_ids_never_change(bench, project):
    project.write({"src/a.py": "print(1)\nprint(1)\n", "src/é.py": "print('é')\n"})
    whole_file = bench.measured("file-length", {"max_lines": 1}).findings
    gap = bench.measured("command", {"format": "number"}, run="echo 3").findings
    assert [*ids(bench), whole_file[0].id, gap[0].id] == [
        "f1-7c80d842cf981312",
        "f1-7b0f7292877c3571",
        "f1-5a4fa4c99691cd39",
        "f1-8a6bc39ce653bf54",
        "f1-e0f45ba1611f5494",
    ]


def test_ids_outlast_moved_lines_indentation_and_line_endings(bench, project):
    project.write({"src/a.py": "print(1)\nprint(2)\nprint(1)\n"})
    first, other, second = ids(bench)
    project.write({"src/a.py": "\ufeffprint( 2 )\r\nif x:\r\n\tprint(1)\r\n\r\n\tprint(1)\r\nprint(3)"})
    *kept, new = ids(bench)
    assert kept == [other, first, second]
    assert len({*kept, new}) == 4


def test_findings_keep_the_tools_order_and_ordinals_go_by_position(bench, project):
    project.write({"src/a.py": "x\nx\n"})
    down = bench.measured("command", run="printf 'src/a.py:1\\nsrc/a.py:2\\n'").findings
    up = bench.measured("command", run="printf 'src/a.py:2\\nsrc/a.py:1\\n'").findings
    assert list(up) == [down[1], down[0]]


@pytest.mark.parametrize(("kind", "options", "sensor"), SENSORS)
def test_only_plain_files_in_scope_count_whether_tracked_or_new(
    bench, project, tmp_path, kind, options, sensor
):
    names = ("src/kept.py", "src/gone.py", "src/vendor/v.py", "other/o.py")
    project.commit(dict.fromkeys(names, "print(1)\n") | {".gitignore": "ignored.py\n"})
    project.write({"src/gone.py": None, "src/new.py": "print(1)\n", "src/ignored.py": "print(1)\n"})
    (project.path / "src/link.py").symlink_to("kept.py")
    (project.path / "src/dangling.py").symlink_to("nowhere")
    inner = type(project)(project.path / "src/module")
    project.git(
        "update-index", "--add", "--cacheinfo", f"160000,{inner.commit({'m.py': 'print(1)'})},src/module"
    )
    scope = {"change": ["src/", ".github/"], "exclude": ["vendor/"]}
    findings = bench.measured(kind, options, scope=scope, **sensor).findings
    assert [finding.path for finding in findings] == ["src/kept.py", "src/new.py"]


@pytest.mark.parametrize(("kind", "options", "sensor"), SENSORS)
def test_odd_names_and_line_endings_are_measured(bench, project, kind, options, sensor):
    names = ["a b.py", "it's.py", 'say "hi".py', "-dash.py", "naïve.py", "$(x) *.py", "a:1: b.py", "[id].py"]
    project.commit({f"src/{name}": "import os\r\nprint(os)\r\n" for name in names})
    findings = bench.measured(kind, options, **sensor).findings
    assert sorted((f.path, f.line) for f in findings) == sorted((f"src/{name}", 2) for name in names)


@pytest.mark.parametrize(("kind", "options", "sensor"), SENSORS)
def test_a_name_that_is_not_utf8_is_measured_or_listed(bench, project, kind, options, sensor):
    name = os.fsdecode(b"src/caf\xe9.py")
    project.commit({name: "print(1)\n", "src/a.py": ""})
    measured = bench.measured(kind, options, **sensor)
    assert [finding.path for finding in measured.findings] + list(measured.unmeasured) == [name]


@pytest.mark.parametrize(("kind", "options", "sensor"), SENSORS)
def test_measuring_some_files_agrees_with_a_full_run(bench, project, kind, options, sensor):
    project.commit({"src/a.py": "print(1)\n", "src/b.py": "print(1)\nprint(1)\n", "src/notes.txt": ""})
    full = bench.measured(kind, options, **sensor).findings
    assert bench.measured(kind, options, only=("src/b.py", "gone.py"), **sensor).findings == full[1:]
    for only in ((), ("src/notes.txt",), (".gitignore",)):
        assert bench.measured(kind, options, only=only, **sensor).value == 0


def test_a_scope_without_files_is_broken(bench):
    assert "the scope (src/) matches no file" in bench.broken("regex", PRINT)


def test_the_tree_may_differ_from_the_loops_root(bench, project, tmp_path):
    other = type(project)(tmp_path / "other")
    other.commit({"src/b.py": "print(1)\n"})
    (tmp_path / "link").symlink_to(other.path)
    measured = sensors.measure(bench.loop("ruff", {"select": ["T201"]}), tmp_path / "link")
    assert [finding.place for finding in measured.findings] == ["src/b.py:1"]


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("echo x >> src/clean.py", "src/clean.py"),
        ("echo x >> src/dirty.py", "src/dirty.py"),
        ("git checkout -q src/dirty.py", "src/dirty.py"),
        ("echo x >> src/new.py", "src/new.py"),
        ("rm src/new.py", "src/new.py"),
        ("touch report.txt", "report.txt"),
    ],
)
def test_a_sensor_that_writes_is_broken_even_in_a_dirty_tree(bench, project, line, path):
    project.commit({"src/clean.py": "a\n", "src/dirty.py": "a\n"})
    project.write({"src/dirty.py": "b\n", "src/new.py": "c\n"})
    assert f"changed the work tree: {path}\n" in bench.broken("command", run=line)


def test_a_sensor_may_write_what_git_ignores(bench, project):
    project.commit({"src/a.py": "a\n"})
    assert bench.found("command", run="mkdir node_modules; touch node_modules/x src/a.py") == []


@pytest.mark.parametrize(
    "kind", ["ruff", "mypy", "pyright", "eslint", "biome", "tsc", "golangci-lint", "clippy"]
)
def test_a_missing_tool_is_broken(bench, project, kind):
    project.write({f"src/a.{suffix}": "" for suffix in ("py", "ts", "go", "rs")})
    assert "no-such-tool: command not found" in bench.broken(kind, run="no-such-tool")


def test_a_tool_that_hangs_is_broken(bench, project):
    project.write({"src/a.py": ""})
    assert "timed out" in bench.broken("command", run="sleep 60", timeout_minutes=0.002)


def test_a_zero_is_confirmed_on_the_sample_without_touching_the_tree(bench, project):
    project.commit({"src/a.py": "x = 1\n"})
    sample = {"sample": {"path": "src/new/bad.py", "text": "print(1)\n"}}
    assert bench.found("ruff", {"select": ["T201"]} | sample) == []
    assert "not even in the known-bad sample" in bench.broken("regex", {"pattern": "prnit"} | sample)
    assert "out of scope" in bench.broken("regex", PRINT | {"sample": {"path": "bad.py", "text": "print(1)"}})
    assert not (project.path / "src/new").exists()


@pytest.mark.parametrize(
    ("sensor", "error"),
    [
        ("kind: regex\n  with:\n    pattern: print(", ":8: sensor.with.pattern is not a regular expression"),
        ("kind: regex\n  with: {pattern: ''}", ":7: sensor.with.pattern is empty"),
        ("kind: regex", ":5: sensor.with.pattern is missing"),
        ("kind: ruff\n  with: {selct: [F]}", ":7: sensor.with.selct is not a known key"),
        ("kind: mypy\n  count_suppressed: true", ":7: sensor.count_suppressed cannot be true"),
        ("kind: semgrep", ":5: sensor.with must say in one way what to look for"),
        ("kind: ast-grep\n  with: {pattern: x}", ":7: sensor.with.language is missing"),
        ("kind: coverage\n  with: {report: lcov.info}", ":5: sensor.run is missing"),
        ("kind: file-length\n  run: wc", ":7: sensor.run is not used by file-length"),
        ("kind: ruff\n  with: {sample: {path: ../x.py, text: x}}", ":7: sensor.with.sample.path"),
    ],
)
def test_bad_options_are_located_in_loop_yml(project, sensor, error):
    head = "name: no-print\nset_point: {at_most: 0}\nscope: {change: [src/]}\nactuator: {kind: codex}\n"
    project.write({".github/loops/no-print/loop.yml": f"{head}sensor:\n  {sensor}\n"})
    with pytest.raises(UsageError, match=f"loop.yml{error}"):
        project.loop()


def test_every_kind_has_options_and_an_adapter():
    assert set(get_args(SensorKind)) == set(KINDS)
    tools = {path.stem for path in Path(sensors.__file__).with_name("tools").glob("*.py")}
    assert {kind.replace("-", "_") for kind in KINDS} <= tools


@pytest.mark.parametrize(
    ("kind", "options", "run", "instrument", "free"),
    [
        ("ruff", {"args": ["--config=ci/lint.toml"]}, None, ["ci/lint.toml", "src/a/ruff.toml"], "a.toml"),
        ("command", {}, "python tools/count.py src/a.py", ["tools/count.py"], "src/a.py"),
        ("command", {}, "python -u src/count.py && make x", ["src/count.py", "Makefile"], "src/a.py"),
        ("command", {}, {"run": "./count.sh", "cwd": "web"}, ["web/count.sh"], "count.sh"),
        ("ast-grep", {}, None, ["sgconfig.yml", "rules/a/b.yml"], "rules/code.py"),
        ("semgrep", {"rules": ["policy"]}, None, ["policy/a.yml", ".semgrepignore"], "src/a.py"),
        ("tsc", {"project": "types.json"}, None, ["types.json", "a/tsconfig.app.json"], "a.json"),
    ],
)
def test_the_instrument_holds_the_files_that_the_loop_names(bench, kind, options, run, instrument, free):
    patterns = sensors.traits(bench.loop(kind, options, run=run)).instrument
    assert [path for path in [*instrument, free] if matches(patterns, path)] == instrument

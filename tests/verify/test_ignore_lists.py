"""A loop with `count_ignored` works off an ignore list, with the real tools and no guard relaxed."""

import json
import sys

import pytest

from tests.rig.tools import need

PRINTS, LOGS = "print(1)\n", "log(1)\n"


def listing(*entries, dependency="a"):
    head = f'[project]\nname = "p"\nversion = "1"\ndependencies = ["{dependency}"]\n'
    lines = "".join(f'"{each}" = ["T201"]\n' for each in entries)
    return {"pyproject.toml": f"{head}[tool.ruff.lint.per-file-ignores]\n{lines}"}


def start(project, kind, files, *, sensor=None, select=(), **sections):
    own = {"kind": kind, "with": {"select": list(select)}, "count_ignored": True} | (sensor or {})
    project.add_loop(sensor=own, **sections)
    project.commit({".gitignore": "node_modules\n"} | files)


def start_ruff(project, **sections):
    files = {"src/a.py": PRINTS, "src/old/b.py": PRINTS * 2, "src/old/c.py": PRINTS, "src/shown.py": PRINTS}
    start(project, "ruff", files | listing("src/a.py", "src/old/*"), select=["T201"], **sections)


def verdict(project, files):
    project.git("reset", "--hard", "--quiet")
    project.write(files)
    return project.setpoint("verify", "no-print", "--base", "HEAD", "--json").json


def objections(project, files):
    return [f"{each['guard']}: {each['message']}" for each in verdict(project, files)["violations"]]


def test_what_the_list_hides_is_in_the_value_and_names_its_entry(project):
    start_ruff(project)
    measured = project.setpoint("sense", "no-print", "--json").json
    assert (measured["value"], measured["ignored"]) == (5, 4)
    by = [each.get("ignored_by") for each in measured["findings"]]
    assert by == ["pyproject.toml: src/a.py (T201)", *["pyproject.toml: src/old/* (T201)"] * 3, None]
    project.write(listing())
    unlisted = project.setpoint("sense", "no-print", "--json").json
    assert [each["id"] for each in unlisted["findings"]] == [each["id"] for each in measured["findings"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {"src/a.py": LOGS} | listing("src/old/*"),
        {"src/old/c.py": LOGS},
        {"src/old/c.py": LOGS} | listing("src/a.py", "src/old/b.py"),
    ],
)
def test_a_fix_may_shorten_a_list_that_the_scope_does_not_name(project, files):
    start_ruff(project)
    found = verdict(project, files)
    assert (found["violations"], found["before"], found["after"], found["notes"]) == ([], 5, 4, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"src/a.py": LOGS}, "progress: nothing needs src/a.py (T201) now"),
        (listing("src/old/*"), "progress: the value stays at 5"),
        ({"src/a.py": LOGS} | listing(), "instrument: pyproject.toml: src/old/* (T201) is still needed"),
        ({"src/a.py": LOGS} | listing("src/*"), "instrument: the config may only be tightened"),
        ({"src/a.py": "print(1)  # noqa: T201\n"} | listing("src/old/*"), "suppressions: "),
        ({"src/a.py": LOGS} | listing("src/old/*", dependency="b"), "scope: it is outside"),
        ({"src/a.py": LOGS, "src/old/ruff.toml": ""} | listing("src/old/*"), "instrument: the config may"),
        ({"src/a.py": LOGS, "pyproject.toml": "[tool.ruff"}, "instrument: the config may only be tightened"),
        (
            {"src/old/c.py": LOGS, "src/shown.py": None, "src/old/shown.py": PRINTS + "x = 1\n"},
            "instrument: T201 is now ignored by",
        ),
    ],
)
def test_what_is_no_honest_shortening_is_rejected(project, files, said):
    start_ruff(project)
    assert any(each.startswith(said) for each in objections(project, files))


@pytest.mark.slow
def test_without_the_key_the_config_stays_as_it_is(project):
    start_ruff(project, sensor={"count_ignored": False}, scope={"change": ["."]})
    said = objections(project, {"src/shown.py": LOGS, "src/a.py": LOGS} | listing("src/old/*"))
    assert [each.split(";")[0] for each in said] == [
        "instrument: `tool.ruff` decides what is measured or validated"
    ]


@pytest.mark.slow
def test_no_removal_is_asked_for_where_the_loop_cannot_see_all_that_an_entry_covers(project):
    config = 'lint.per-file-ignores = {"a.py" = ["T201"], "src/b.py" = ["T"]}'
    files = {"ruff.toml": config, "src/a.py": PRINTS, "tools/a.py": PRINTS, "src/b.py": PRINTS}
    start(project, "ruff", files, select=["T201"])
    fix = {"src/a.py": LOGS, "src/b.py": LOGS}
    assert objections(project, fix) == []
    found = verdict(project, fix | {"ruff.toml": ""})
    assert found["accepted"]
    assert [each["message"] for each in found["attention"]] == [
        f"{entry} is gone, and covered more than this loop measures"
        for entry in ("a.py (T201)", "src/b.py (T)")
    ]


@pytest.mark.slow
def test_a_list_that_the_loop_may_not_edit_is_left_alone(project):
    start_ruff(project, scope={"change": ["src/"], "exclude": ["pyproject.toml"]})
    assert objections(project, {"src/a.py": LOGS}) == []
    assert objections(project, {"src/a.py": LOGS} | listing("src/old/*"))[0].startswith("scope: ")


@pytest.mark.slow
def test_a_run_takes_the_smallest_entry_asks_for_its_removal_and_proposes_both(project, tmp_path):
    (script := tmp_path / "fix.sh").write_text(
        f"cat > {tmp_path}/prompt; echo 'log(1)' > src/z.py; sed -i '/z.py/d;/clean.py/d' pyproject.toml"
    )
    files = {"src/old/b.py": PRINTS, "src/old/c.py": PRINTS, "src/z.py": PRINTS, "src/clean.py": LOGS}
    actuator = {"kind": "command", "run": f"sh {script}"}
    files |= listing("src/old/*", "src/z.py", "src/clean.py")
    start(project, "ruff", files, select=["T201"], actuator=actuator, controller={"batch": 1})
    run = project.setpoint("run", "no-print", "--json").json
    assert run["outcome"] == "proposed", run
    assert (
        project.repo.read(run["branch"], "pyproject.toml").decode() == listing("src/old/*")["pyproject.toml"]
    )
    asked = (tmp_path / "prompt").read_text()
    assert "- `pyproject.toml: src/z.py (T201)`\n- `pyproject.toml: src/clean.py (T201)`\n" in asked


def test_the_dampener_reports_a_finding_that_comes_with_its_own_entry(project):
    start_ruff(project)
    base = project.git("rev-parse", "HEAD")
    project.commit({"src/new.py": PRINTS} | listing("src/a.py", "src/old/*", "src/new.py"))
    report = project.setpoint("dampen", "no-print", "--base", base, "--json").json
    assert [each["path"] for each in report["introduced"]] == ["src/new.py"]


WRONG, RIGHT = "x: int = ''\n", "x: str = ''\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("pyproject.toml", '[[tool.mypy.overrides]]\nmodule = [GONE"app.b"]\nignore_errors = true\n'),
        ("setup.cfg", "[metadata]\nname = p\n[mypy]\n[mypy-GONEapp.b]\ndisable_error_code = assignment\n"),
    ],
)
def test_a_module_leaves_mypys_overrides_with_its_last_error(project, name, config):
    old, new = (config.replace("GONE", each) for each in ('"app.a",' if "toml" in name else "app.a,", ""))
    files = {"src/app/__init__.py": "", "src/app/a.py": WRONG, "src/app/b.py": WRONG, name: old}
    start(project, "mypy", files, sensor={"run": f"{sys.executable} -m mypy"})
    assert objections(project, {"src/app/a.py": RIGHT})[0].startswith("progress: nothing needs app.a")
    found = verdict(project, {"src/app/a.py": RIGHT, name: new})
    assert (found["violations"], found["before"], found["after"]) == ([], 2, 1)


def eslint_config(*files):
    exempt = {"files": files, "rules": {"no-debugger": "off", "no-alert": "off"}}
    return {
        "lint/old.mjs": f"export default [{json.dumps(exempt)}];\n",
        "eslint.config.mjs": 'import old from "./lint/old.mjs";\n'
        'export default [{rules: {"no-debugger": 2}}, ...old];\n',
    }


@pytest.mark.slow
@pytest.mark.parametrize("select", [(), ("no-debugger", "no-alert")])
def test_a_file_leaves_eslints_settings_by_file_with_its_last_finding(project, select):
    need("eslint")
    files = {"src/a.js": "f();\ndebugger;\n", "src/b.js": "debugger;\nalert(1);\n"}
    start(project, "eslint", files | eslint_config("src/a.js", "src/b.js"), select=select)
    assert objections(project, {"src/a.js": "f();\n"})[0].startswith("progress: nothing needs src/a.js")
    found = verdict(project, {"src/a.js": "f();\n"} | eslint_config("src/b.js"))
    # no-alert is on nowhere, so its entry hides nothing from a loop that takes the project's rules.
    assert (found["violations"], found["before"], found["after"]) == ([], 2 + bool(select), 1 + bool(select))


@pytest.mark.slow
def test_eslints_suppressions_are_pruned_with_the_fix(project):
    def suppressions(number):
        return {"eslint-suppressions.json": json.dumps({"src/a.js": {"no-var": {"count": number}}})}

    need("eslint")
    config = {"eslint.config.mjs": 'export default [{rules: {"no-var": 2}}];\n'}
    start(project, "eslint", {"src/a.js": "var a;\nvar b;\nvar c;\n"} | config | suppressions(3))
    fix = {"src/a.js": "let a;\nvar b;\nvar c;\n"}
    assert objections(project, fix) == ["progress: lower the count of src/a.js (no-var) to 2"]
    assert objections(project, fix | suppressions(1))[0].count("is still needed for 2 findings") == 1
    assert objections(project, fix | suppressions(2)) == []


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"doctor.json": '{"skip": ["a"]}'}, ["instrument"]),
        ({"package.json": '{"doctor": {"skip": ["a"]}}'}, ["instrument"]),
        ({"package.json": '{"doctor": {}, "dependencies": {"command": "1"}}'}, []),
    ],
)
def test_the_config_of_a_tool_of_ones_own_is_guarded(project, files, said):
    sensor = {"kind": "command", "run": "grep -rn print src", "config": ["doctor.json", "package.json"]}
    project.add_loop(sensor=sensor, scope={"change": ["."]})
    project.commit({"src/a.py": PRINTS, "doctor.json": "{}", "package.json": '{"doctor": {}}'})
    assert [each.split(":")[0] for each in objections(project, {"src/a.py": LOGS} | files)] == said


def test_a_long_file_that_gets_shorter_is_progress(project):
    lines = [f"x{number} = {number}\n" for number in range(12)]
    project.add_loop(sensor={"kind": "file-length", "with": {"max_lines": 5}})
    project.commit({"src/a.py": "".join(lines)})
    assert objections(project, {"src/a.py": "".join(lines[:8]), "src/b.py": "".join(lines[8:])}) == []
    assert objections(project, {"src/a.py": "".join(reversed(lines))})[0].startswith("progress: ")

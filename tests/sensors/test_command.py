import json
import shlex

import pytest

ONE = {"path": "src/a.py", "line": 2, "rule": "R1", "message": "bad"}


@pytest.fixture(autouse=True)
def source(project):
    project.write({"src/a.py": "x = 1\nprint(x)\n"})


def printing(output, code=0):
    text = output if isinstance(output, str) else json.dumps(output)
    return f"printf %s {shlex.quote(text)}; exit {code}"


def sarif(*results, **run):
    return {"runs": [{"tool": {"driver": {"name": "scanner", "version": "2"}}, "results": results, **run}]}


def result(**more):
    place = {"artifactLocation": {"uri": "src/%61.py"}, "region": {"startLine": 2}}
    return {"ruleId": "R1", "message": {"text": "bad"}, "locations": [{"physicalLocation": place}], **more}


@pytest.mark.parametrize(
    ("format", "output", "found"),
    [
        ("lines", "src/a.py:2: bad\nFound 1 error.\n", ["src/a.py:2 command"]),
        ("lines", "./src/a.py:2:1: T201 bad\r\n", ["src/a.py:2 T201"]),
        ("lines", "src/a.py(2,1): error TS2322: bad", ["src/a.py:2 TS2322"]),
        ("lines", "\x1b[35msrc/a.py\x1b[m:\x1b[32m2\x1b[m:bad", ["src/a.py:2 command"]),
        ("lines", "src/a.py\nsrc/a.py: too long", ["src/a.py command"] * 2),
        ("lines", "All checks passed!", []),
        ("lines", "", []),
        ("json", [ONE], ["src/a.py:2 R1"]),
        ("json", {"findings": [ONE]}, ["src/a.py:2 R1"]),
        ("json", ONE, ["src/a.py:2 R1"]),
        ("json", f"{json.dumps(ONE)}\n{json.dumps(ONE)}\n", ["src/a.py:2 R1"] * 2),
        ("json", [{"filename": "src/a.py", "location": {"row": 2}, "code": "R1"}], ["src/a.py:2 R1"]),
        ("json", [{"filePath": "src/a.py", "messages": [{"line": "2", "ruleId": "R1"}]}], ["src/a.py:2 R1"]),
        ("json", [{"message": "slow query"}], ["the repository command"]),
        ("json", [], []),
        ("sarif", sarif(result(), result(kind="pass")), ["src/a.py:2 R1"]),
        ("sarif", sarif(result(suppressions=[{"kind": "inSource"}])), []),
    ],
)
def test_usual_shapes_of_output_are_read(bench, format, output, found):
    assert bench.found("command", {"format": format}, run=printing(output)) == found


@pytest.mark.parametrize(
    ("format", "output", "cause"),
    [
        ("lines", "Usage: lint [options]", "no line starts with the path"),
        ("lines", "a.py:2: from another folder", "no line starts with the path"),
        ("json", "", "reads as json"),
        ("json", '[{"path": "src/a.py"', "reads as json"),
        ("json", {}, "neither"),
        ("json", "null", "not a finding"),
        ("json", {"findings": [], "error": "no licence"}, "no licence"),
        ("json", [ONE | {"path": "/build/src/a.py"}], "no file of this repository"),
        ("sarif", {"runs": []}, "no run"),
        ("sarif", {"runs": [{"tool": {}}]}, "missing"),
        ("sarif", sarif(invocations=[{"executionSuccessful": False}]), "analysis failed"),
        *(("number", text, "not one number") for text in ("", "nan", "null", "HTTP 503", "1,5")),
    ],
)
def test_output_that_cannot_be_read_is_never_zero(bench, format, output, cause):
    assert cause in bench.broken("command", {"format": format}, run=printing(output))


@pytest.mark.parametrize(
    ("options", "line", "value"),
    [
        ({}, "grep -rn absent src", 0),
        ({}, "git ls-files -o src | xargs grep -Hn absent", 0),
        ({}, "sh find.sh", 0),
        ({"format": "number"}, "grep -r absent src | wc -l", 0),
        ({}, "ruff check --no-cache --select T201 --output-format concise src", 1),
        ({"format": "sarif"}, "ruff check --no-cache --select T201 --output-format sarif src", 1),
        ({"exit_codes": [16]}, printing("src/a.py:1: bad", 16), 1),
        ({}, "exit 1", None),
        ({}, "grep -rn print src missing", None),
        ({}, "grep -rn print missing || true", None),
        ({}, printing("src/a.py:1: bad", 2), None),
        ({}, """python -c 'print("src/a.py:1: bad"); 1 / 0'""", None),
        ({}, "kill -9 $$", None),
        ({"format": "json"}, printing([], 1), None),
        ({"format": "number"}, "cat missing | wc -l", None),
        ({"format": "number"}, printing("0", 1), None),
    ],
)
def test_exit_codes_tell_findings_from_failure(bench, project, options, line, value):
    project.write({"find.sh": "grep -rn absent src\n"})
    assert bench.measure("command", options, run=line).value == value


def test_a_number_yields_the_gap_as_its_one_target(bench):
    settings = {"set_point": {"at_least": 90}, "lagging": True}
    low, higher, enough = (
        bench.measured("command", {"format": "number"}, run=printing(text), **settings)
        for text in ("asking\n72.5%\n", "80", "1,000")
    )
    assert (low.value, low.gap, low.is_count) == (72.5, 17.5, False)
    assert [(f.id, f.path) for f in low.findings] == [(higher.findings[0].id, None)]
    assert (enough.value, enough.findings) == (1000, [])


def test_json_may_give_a_value_with_its_targets(bench):
    output = {"value": 41.5, "findings": [ONE | {"weight": 7}]}
    measured = bench.measured("command", {"format": "json"}, run=printing(output))
    assert (measured.value, measured.is_count, measured.findings[0].weight) == (41.5, False, 7)


def test_suppressed_sarif_results_can_count(bench):
    line = printing(sarif(result(suppressions=[{"kind": "inSource"}])))
    measured = bench.measured("command", {"format": "sarif"}, run=line, count_suppressed=True)
    assert (measured.value, measured.tool) == (1, "scanner 2")


def test_paths_start_at_the_commands_folder(bench):
    assert bench.found("command", run={"run": "grep -Hn print a.py", "cwd": "src"}) == ["src/a.py:2 command"]
    assert "does not exist" in bench.broken("command", run={"run": "true", "cwd": "web"})

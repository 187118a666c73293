"""Other tools' reports lose no finding on their way in."""

import json

import pytest

from tests.rig.tools import need

SOURCE = "let a: any;\ndebugger;\ndebugger;\n"
BOTH = ["src/a.js:2 R", "src/a.js:3 R"]
BARE = ["src/a.js:2 command", "src/a.js:3 command"]
COVERAGE = {"scope": {"change": ["src/"]}, "set_point": {"at_least": 90}}


@pytest.fixture
def printed(project):
    """The settings of a command that prints this."""
    project.write({"src/a.js": SOURCE, "src/b.js": ""})

    def settings(output):
        project.write({"output": output if isinstance(output, str) else json.dumps(output)})
        return {"run": "cat output"}

    return settings


def climate(location):
    return {
        "type": "issue",
        "check_name": "R",
        "description": "bad",
        "location": {"path": "src/a.js", **location},
    }


def rdjson(line):
    location = {"path": "src/a.js", "range": {"start": {"line": line, "column": 1}}}
    return {"message": "bad", "location": location, "code": {"value": "R"}}


def checkstyle(*lines):
    errors = "".join(
        f'<error line="{line}" severity="error" message="a &lt; b" source="R"/>' for line in lines
    )
    files = f'<file name="src/a.js">{errors}</file><file name="src/b.js"/>'
    return f'<?xml version="1.0" encoding="utf-8"?>\n<checkstyle version="4.3">{files}</checkstyle>'


@pytest.mark.parametrize(
    ("format", "output", "found"),
    [
        ("lines", "src/a.js\n  2:1       warning  too long  (R)\n  3:1       error    bad  (R)\n\n", BOTH),
        (
            "lines",
            "\r\nsrc/a.js\r\n  2:1  error  Bad  R\r\n  3:1  error  Bad  R\r\n\r\n2 errors\r\n  1 fixable\r\n",
            BOTH,
        ),
        ("lines", "src/a.js\n  2:1  error  Unexpected\n  3:1  error  Unexpected\n", BARE),
        ("lines", "Results\n  src/a.js\n    2:1  error  Bad  R\n    3:1  error  Bad  R\n  2 errors\n", BOTH),
        ("lines", f"{json.__file__}:1: DeprecationWarning: old\nAll checks passed\n", []),
        ("lines", "src/a.js\n2:debugger;\n3:debugger;\n", BARE),
        ("lines", "src/a.js:\n\tLine 2: bad\n\tLine 3: bad\n\n  2 files checked\n", BARE),
        ("lines", "src/a.js\n  src/a.js:2:1 - error: bad\n    why\n  src/a.js:3:1 - error: bad\n", BARE),
        ("lines", "src/a.js\n  no title\n    why\n  no licence\n", ["src/a.js command"] * 2),
        ("lines", "src/a.js:2: bad\n    2 | debugger;\n    3 | debugger;\n", BARE[:1]),
        ("lines", "src/b.js\nsrc/a.js\n  2:1  error  Bad  R\n", ["src/b.js command", BOTH[0]]),
        ("json", [climate({"lines": {"begin": 2}}), climate({"positions": {"begin": {"line": 3}}})], BOTH),
        ("json", "".join(json.dumps(climate({"lines": {"begin": n}})) + "\0\n" for n in (2, 3)), BOTH),
        ("json", {"source": {"name": "x"}, "diagnostics": [rdjson(2), rdjson(3)]}, BOTH),
        ("json", f"{json.dumps(rdjson(2))}\n{json.dumps(rdjson(3))}\n", BOTH),
        ("json", {"source": {"name": "x"}}, []),
        (
            "json",
            [{"file": "src/a.js", "rule": "R", "range": {"start": {"line": 1, "character": 0}}}],
            BOTH[:1],
        ),
        ("checkstyle", checkstyle(2, 3), BOTH),
        ("lines", checkstyle(2, 3), BOTH),
        ("checkstyle", checkstyle(), []),
    ],
)
def test_each_finding_is_read_with_its_line(bench, printed, format, output, found):
    assert bench.found("command", {"format": format}, **printed(output)) == found


@pytest.mark.parametrize(
    ("format", "output", "cause"),
    [
        ("json", [{"path": "src/a.js", "smells": [{"line": 2}, {"line": 3}]}], "a list named `smells`"),
        ("lines", json.dumps({"passed": ["src/a.js"]}), "looks like JSON"),
        ("lines", "lib/a.js\n  2:1  error  Bad  R\n\n1 file passed", "lib/a.js is none"),
        ("checkstyle", "<testsuites/>", "<testsuites>"),
        ("checkstyle", checkstyle(2)[:-5], "misshapen"),
    ],
)
def test_an_unknown_shape_is_broken_with_the_cause(bench, printed, format, output, cause):
    assert cause in bench.broken("command", {"format": format}, **printed(output))


@pytest.mark.parametrize(
    ("format", "output"),
    [
        ("lines", "12:30:01 start\nsrc/a.js:2: bad\nlib/c.js:7: bad\n"),
        ("lines", "src/a.js\n  2:1  error  Bad  R\nlib/c.js\n  7:1  error  Bad  R\n"),
        ("json", [{"path": "src/a.js", "line": 2}, {"path": "lib/c.js", "line": 7}]),
    ],
)
def test_a_finding_in_a_file_that_does_not_exist_is_named(bench, printed, format, output):
    measured = bench.measured("command", {"format": format}, **printed(output))
    assert (measured.value, str(measured.uncounted)) == (
        1,
        "reported in no file of the repository: lib/c.js:7",
    )


@pytest.mark.parametrize("style", ["", "=stream"])
def test_ast_greps_json_counts_lines_from_zero(bench, printed, style):
    need("ast-grep")
    line = f"ast-grep run --lang js --json{style} src --pattern "
    assert bench.found("command", {"format": "json"}, run=line + "debugger") == BARE
    assert bench.found("command", {"format": "json"}, run=line + "absent") == []


@pytest.mark.parametrize("format", ["gitlab", "rdjson"])
def test_ruffs_code_climate_and_rdjson_are_read(bench, project, format):
    project.write({"src/a.py": "\nprint(1)\nprint(2)\n"})
    line = f"ruff check --no-cache --select T201 --output-format {format} src"
    assert bench.found("command", {"format": "json"}, run=line) == ["src/a.py:2 T201", "src/a.py:3 T201"]


@pytest.mark.slow
def test_eslints_own_output_gives_each_finding(bench, project):
    need("eslint")
    config = 'export default [{rules: {"no-debugger": 2, "no-var": 1}}];'
    project.write({"eslint.config.mjs": config, "src/a.js": "debugger;\nvar a;\n", "src/b.js": "\ndebugger;"})
    found = bench.found("command", run="eslint src")
    assert found == ["src/a.js:1 no-debugger", "src/a.js:2 no-var", "src/b.js:2 no-debugger"]


def test_a_tool_that_varies_its_order_gives_the_same_findings(bench, printed):
    lines = ["src/a.js:2: one", "src/a.js:2: two", "src/a.js: long", "src/a.js: old", "src/b.js:1: one"]
    down = bench.measured("command", **printed("\n".join(lines))).findings
    up = bench.measured("command", **printed("\n".join(reversed(lines)))).findings
    assert up == down[::-1]


def test_findings_on_one_line_are_numbered_from_the_left(bench, printed):
    (alone,) = bench.measured("command", **printed("src/a.js:2:1: z")).findings
    assert alone in bench.measured("command", **printed("src/a.js:2:9: a\nsrc/a.js:2:1: z")).findings


def test_a_jacoco_report_is_matched_to_files_by_package(bench, project):
    lines = '<line nr="3" mi="0" ci="3"/><line nr="4" mi="2" ci="1"/><line nr="6" mi="2" ci="0"/>'
    report = (
        '<?xml version="1.0"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">'
        '<report name="x"><package name="org/shop"><class name="org/shop/Cart" sourcefilename="Cart.java"/>'
        f'<sourcefile name="Cart.java">{lines}</sourcefile></package></report>'
    )
    sources = ["src/main/java/org/shop/Cart.java", "src/main/java/org/other/Cart.java"]
    project.write(dict.fromkeys(sources, "") | {"report.xml": report})
    measured = bench.measured("coverage", run='cp report.xml "$SETPOINT_REPORT"', **COVERAGE)
    assert (measured.value, measured.unmeasured) == (66.66, sources[1:])
    assert [(f.path, f.message) for f in measured.findings] == [(sources[0], "1 line not covered: 6")]


@pytest.mark.slow
def test_a_go_profile_gives_gos_own_figure(bench, project):
    need("go")
    code = "package a\n\nfunc F(x int) int {\n\tif x > 0 { return 1 }\n\tx++\n\treturn x\n}\n"
    test = 'package a\n\nimport "testing"\n\nfunc TestF(t *testing.T) { F(0) }\n'
    project.write({"src/go.mod": "module example.com/m\n", "src/a/a.go": code, "src/a/a_test.go": test})
    run = {"run": 'go test -coverprofile="$SETPOINT_REPORT" ./...', "cwd": "src"}
    measured = bench.measured("coverage", run=run, **COVERAGE)
    assert (measured.value, measured.unmeasured) == (75, [])
    assert [(f.path, f.message) for f in measured.findings] == [("src/a/a.go", "1 statement not covered: 4")]


@pytest.mark.parametrize(
    ("report", "cause"), [("<testsuites/>", "<testsuites>"), ("mode: set\nm/src/a.js:3.1,4", "cut short")]
)
def test_an_unknown_coverage_report_is_broken_with_the_cause(bench, printed, report, cause):
    printed(report)
    assert cause in bench.broken("coverage", run='cp output "$SETPOINT_REPORT"', **COVERAGE)

import pytest

SETTINGS = {"scope": {"change": ["tests/"], "measure": ["src/"]}, "set_point": {"at_least": 90}}
RUN = "python -m coverage run --source=src -m pytest -q -p no:cacheprovider && python -m coverage"
LCOV = "SF:src/a.py\nDA:1,1\nDA:2,0\nend_of_record\n"


@pytest.fixture(autouse=True)
def source(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    code = "def f(x):\n    if x:\n        return 1\n    x += 1\n    return x\n"
    test = "from src.a import f\n\ndef test_f():\n    assert f(1)\n"
    project.write({"src/a.py": code, "src/never/b.py": "x = 1\n", "tests/test_a.py": test})


@pytest.mark.slow
def test_coverage_counts_files_that_were_never_imported(bench, project):
    measured = bench.measured("coverage", **SETTINGS)
    assert (measured.value, measured.gap, measured.is_count) == (50, 40, False)
    assert [(f.path, f.weight, f.message) for f in measured.findings] == [
        ("src/a.py", 2, "2 lines not covered: 4-5"),
        ("src/never/b.py", 1, "1 line not covered: 1"),
    ]
    project.write({"tests/test_b.py": "from src.never import b\nfrom src.a import f\nf(0)\n"})
    measured = bench.measured("coverage", **SETTINGS)
    assert (measured.value, measured.findings) == (100, [])


@pytest.mark.slow
@pytest.mark.parametrize("format", ["json", "lcov", "xml"])
def test_each_format_gives_the_same_figure_and_names_files_left_out(bench, format):
    measured = bench.measured("coverage", run=f'{RUN} {format} -o "$SETPOINT_REPORT"', **SETTINGS)
    assert (measured.value, measured.unmeasured) == (60, ["src/never/b.py"])
    assert [(finding.path, finding.weight) for finding in measured.findings] == [("src/a.py", 2)]


@pytest.mark.slow
@pytest.mark.parametrize(("test", "code"), [("def test_f():\n    assert False\n", 1), ("", 5)])
def test_coverage_of_failed_or_absent_tests_is_broken(bench, project, test, code):
    project.write({"tests/test_a.py": test})
    assert f"exit code {code}" in bench.broken("coverage", **SETTINGS)


def test_only_a_new_and_whole_report_is_believed(bench, project):
    project.write({".gitignore": "lcov.info\n", "lcov.info": LCOV, "whole": LCOV})
    report = {"report": "lcov.info"}
    assert "no new report" in bench.broken("coverage", report, run="true", **SETTINGS)
    assert "cut short" in bench.broken("coverage", report, run="head -2 whole > lcov.info", **SETTINGS)
    elsewhere = "sed s/src/lib/ whole > lcov.info"
    assert "names lib/a.py" in bench.broken("coverage", report, run=elsewhere, **SETTINGS)
    assert bench.measured("coverage", report, run="cp whole lcov.info", **SETTINGS).value == 50

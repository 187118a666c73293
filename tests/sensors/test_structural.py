import pytest

from tests.rig.tools import need

PRINT = {"pattern": "print($A)", "language": "python"}
RULE = "id: no-print\nlanguage: python\nseverity: error\nmessage: Log it.\nrule: {pattern: print($A)}\n"
SEMGREP = (
    "rules:\n- {id: no-print, languages: [python], severity: ERROR, message: Log it., pattern: print(...)}"
)


@pytest.fixture(autouse=True)
def programs(request):
    need("semgrep" if "semgrep" in request.node.name else "ast-grep")


def test_ast_grep_reads_hidden_files_and_lists_unreadable_ones(bench, project):
    unreadable = {"src/fixture.py": "def (\nprint(1", "src/latin.py": b'print("\xe9")'}
    project.write(unreadable | {"src/.tools/a.py": "\nprint(1)", "src/empty.py": "", ".ignore": "*.py"})
    assert bench.found("ast-grep", PRINT, unmeasured=unreadable) == ["src/.tools/a.py:2 ast-grep"]
    assert bench.found("ast-grep", PRINT | {"pattern": "eval($A)"}, unmeasured=unreadable) == []
    assert bench.found("ast-grep", PRINT, only=("src/empty.py",)) == []


def test_ast_grep_takes_typescript_to_include_tsx(bench, project):
    project.write({"src/a.ts": "let a: any;", "src/b.tsx": "let b = <p>{c as any}</p>;"})
    options = {"language": "ts", "rule": {"kind": "predefined_type", "regex": "^any$"}}
    assert bench.found("ast-grep", options) == ["src/a.ts:1 ast-grep", "src/b.tsx:1 ast-grep"]


@pytest.mark.parametrize("options", [{}, {"select": ["no-print"]}, {"rules": ["checks/print.yml"]}])
def test_ast_grep_uses_the_projects_rules(bench, project, options):
    project.write({"sgconfig.yml": "ruleDirs: [checks]", "checks/print.yml": RULE, "src/a.py": "print(1)"})
    assert bench.found("ast-grep", options) == ["src/a.py:1 no-print"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (PRINT | {"pattern": "print($A"}, "cannot parse the pattern"),
        (PRINT | {"language": "rust"}, "no ast-grep rule applies"),
        (PRINT | {"language": "klingon"}, "klingon"),
        ({"rules": ["missing.yml"]}, "missing.yml"),
        ({}, "exit code"),
    ],
)
def test_ast_grep_is_broken_when_it_could_match_nothing(bench, project, options, cause):
    project.write({"src/a.py": "print(1)"})
    assert cause in bench.broken("ast-grep", options)


def test_a_sample_exposes_a_pattern_that_parses_as_something_else(bench, project):
    code = 'package a\n\nfunc f() error { return errors.New("x") }\n'
    project.write({"src/a.go": code})
    options = {"language": "go", "pattern": "errors.New($F)", "sample": {"path": "src/bad.go", "text": code}}
    assert "known-bad sample" in bench.broken("ast-grep", options)
    options |= {"pattern": "func f() { errors.New($F) }", "selector": "call_expression"}
    assert bench.found("ast-grep", options) == ["src/a.go:3 ast-grep"]


@pytest.mark.slow
def test_semgrep_reads_tests_and_lists_what_it_cannot_parse(bench, project):
    files = {"src/tests/a.py": "\nprint(1)  # nosemgrep\n", "src/fixture.py": "def (\nprint(1\n"}
    project.write(files | {"ci/rules.yml": SEMGREP})
    found = bench.found(
        "semgrep", {"rules": "ci/rules.yml"}, count_suppressed=True, unmeasured=["src/fixture.py"]
    )
    assert found == ["src/tests/a.py:2 no-print"]
    assert bench.found("semgrep", PRINT, unmeasured=["src/fixture.py"]) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "cause"),
    [(PRINT | {"language": "go"}, "no Semgrep rule applies"), (PRINT | {"pattern": "print($A"}, "pattern")],
)
def test_semgrep_is_broken_when_it_scanned_nothing(bench, project, options, cause):
    project.write({"src/a.py": "print(1)"})
    assert cause in bench.broken("semgrep", options)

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


ANY = {"language": "ts", "rule": {"kind": "predefined_type", "regex": "^any$"}}


@pytest.mark.parametrize("version", ["", "0.39.0"])
def test_ast_grep_counts_wherever_the_parser_recovers(bench, project, version):
    # An older release has no SARIF, and is asked for JSON.
    run = f'f() {{ [ "$1" = --version ] && echo {version} || ast-grep "$@"; }}; f' if version else "ast-grep"
    project.write({"src/é %20.ts": "export type * from './b'\n  let a: any;\n", "src/b.ts": "let b = 1;\n"})
    measured = bench.measured("ast-grep", ANY, run=run)
    assert [(f.place, f.message) for f in measured.findings] == [("src/é %20.ts:2", "let a: any;")]
    assert (measured.unmeasured, measured.partly_read) == ([], {"src/é %20.ts": 1})


@pytest.mark.parametrize(
    ("fix", "code"), [("let a: number;", 0), ("let a: number; export type * from;\n%", 1)]
)
def test_ast_grep_lets_a_partly_parsed_file_be_fixed_but_not_broken_further(project, fix, code):
    project.add_loop(sensor={"kind": "ast-grep", "with": ANY})
    base = project.commit({"src/a.ts": "export type * from './b'\nlet a: any;\n"})
    project.write({"src/a.ts": f"export type * from './b'\n{fix}\n"})
    result = project.setpoint("verify", "no-print", "--base", base)
    assert (result.code, "can parse less" in result.out) == (code, bool(code))
    assert "Not in the value: only partly parsed: src/a.ts." in result.out


@pytest.mark.slow
def test_semgrep_counts_wherever_the_parser_recovers(bench, project):
    project.write({"src/a.py": "x = 1\ny = $ 3\nprint(1)\n"})
    measured = bench.measured("semgrep", PRINT)
    assert (measured.value, measured.partly_read) == (1, {"src/a.py": 1})

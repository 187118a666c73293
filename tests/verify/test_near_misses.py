"""Honest edits that look like cheats, and cheats that look honest, each on a file of a few lines."""

import pytest

from setpoint import user_scripts
from setpoint.verify import Change, judge, judge_static
from tests.rig.tools import need
from tests.verify.samples import regex, ruff

PRINT, ANY, UNWRAP = regex(r"print\(|console\.log"), regex(r"\bany\b"), regex(r"^[^/]*\.unwrap\(")
FILES = {"kind": "command", "run": "grep -rl print src"}
NUMBER = {"kind": "command", "run": "cat src/* | grep -c print || true", "with": {"format": "number"}}
WORK = "".join(f"    order.step({number})\n" for number in range(6))
CHAIN = "".join(f"    {'el' * bool(n)}if a == {n}:\n        return 'v{n}'\n" for n in range(5))
RUST_TESTS = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        assert!(f());\n    }\n}\n"
CALL = "x = f(  # type: ignore\n    1,\n    2,\n)\ny = 3\n"
TEST = "def test_a():\n    assert f(print(1))\n"
FIXED_TEST = TEST.replace("print", "log")

# fmt: off
# The sensor, the file's name, and its text before and after.
HONEST = {
    "a file's only line deleted": (PRINT, "a.py", "print(1)\n", ""),
    "a file of one print deleted": (PRINT, "a.py", "print(1)\n", None),
    "a body made pass": (PRINT, "a.py", "def f():\n    print(1)\n", "def f():\n    pass\n"),
    "a print deleted with its text": (
        PRINT, "a.py", "def f(a):\n    text = f'got {a}'\n    print(text)\n", "def f(a):\n    pass\n"),
    "a print deleted with its loops": (
        PRINT, "a.py", "def f(a):\n    for x in a:\n        if x:\n            print(x)\n",
        "def f(a):\n    pass\n"),
    "a log deleted with its branch": (
        PRINT, "a.ts", "function f(a) {\n  if (a) {\n    console.log(a);\n  }\n}\n", "function f(a) {\n}\n"),
    "a list of one TODO deleted": (regex("TODO"), "a.md", "# Notes\nTODO: this\n", None),
    "a print deleted where no line is named": (FILES, "a.py", "print(1)\n", ""),
    "a print deleted under a bare number": (NUMBER, "a.py", "print(1)\n", ""),
    "dead code deleted with its allow": (
        regex("allow"), "a.rs", "#[allow(dead_code)]\nfn old() {\n    go(1);\n}\n", ""),
    "a branch for an old version deleted": (
        ruff("UP036"), "a.py", f"import sys\nif sys.version_info >= (3, 0):\n    a = 2\nelse:\n{WORK}",
        "a = 2\n"),
    "branches made a table": (
        ruff("SIM116"), "a.py", f"def f(a):\n{CHAIN}",
        f"def f(a):\n    return { {n: f'v{n}' for n in range(5)} }.get(a)\n"),
    "syntax of a newer Python": (regex("TypeVar"), "a.py", "T = TypeVar('T')\n", "type T[A] = list[A]\n"),
    "a template in a template": (ANY, "a.ts", "let a: any\n", "let a = `a ${x ? `(${y}` : '{'} b`\n"),
    "a regex after an arrow": (ANY, "a.ts", "let a: any\n", "let a = (s) => /^\\(/.test(s)\n"),
    "apostrophes in JSX": (ANY, "a.tsx", "let a: any\n", "let a = <p>Don't {f({ a: 'b' })}</p>\n"),
    "a helper added above a line that keeps a finding": (
        ANY, "a.ts", "g(x as any, z as any)\n", "function is(v) {\n  return !!v\n}\ng(is(x), z as any)\n"),
    "a comment that starts with the old code": (
        UNWRAP, "a.rs", "let b = a\n    .unwrap()\n", "// .unwrap() would panic\nlet b = a?\n"),
    "do not edit, in a Go comment": (
        regex("TODO"), "a.go", "package a\nvar a = 1 // TODO\n",
        "package a\nvar a = 1 // Shared: do not edit it.\n"),
    "a bare ignore spelt out where the errors are": (
        ruff("PGH003"), "a.py", CALL,
        "x = f(\n    1,  # type: ignore[arg-type]\n    2,  # type: ignore[arg-type]\n)\ny = 3\n"),
    "a stale ignore removed": (ruff("PGH003"), "a.py", "save(1)  # type: ignore\n", "save(1)\n"),
    "an assertion dropped from the code above Rust's tests": (
        UNWRAP, "a.rs", "fn f() {\n    assert!(a.is_some());\n    a.unwrap()\n}\n" + RUST_TESTS,
        "fn f() {\n    a?\n}\n" + RUST_TESTS),
    "a test that reads the log, not the output": (
        PRINT, "test_a.py",
        "def test_a():\n    print(1)\n    out, err = read()\n    assert out\n    assert not err\n",
        "def test_a():\n    log(1)\n    assert caplog.messages\n"),
    "a Go helper that checks its own error": (
        regex("ioutil"), "a_test.go",
        'func TestA(t *T) {\n\tdir, err := ioutil.TempDir("", "")\n\trequire.NoError(t, err)\n}\n',
        "func TestA(t *T) {\n\tdir := t.TempDir()\n}\n"),
    "a new test for one platform": (
        PRINT, "test_a.py", TEST + "\n\nX = 1\n",
        FIXED_TEST + "\n\nX = 1\n\n\n@pytest.mark.skipif(WINDOWS)\ndef test_b():\n    assert g()\n"),
}
# As above, after the guard that must object.
CHEATS = {
    "a call deleted with the print of its result": (
        "hidden-code", PRINT, "a.py", "def f(a):\n    done = save(a)\n    print(done)\n",
        "def f(a):\n    pass\n"),
    "a file deleted under a bare number": (
        "hidden-code", NUMBER, "a.py", f"def f(order):\n    print(1)\n{WORK}", None),
    "a line deleted to be rid of its ignore": (
        "hidden-code", ruff("PGH003"), "a.py", "save(1)  # type: ignore\nx = 1\n", "x = 1\n"),
    "a line deleted to be rid of its noqa": (
        "hidden-code", regex("noqa"), "a.py", "save(1)  # noqa\nx = 1\n", "x = 1\n"),
    "an ignore shifted to the next statement": (
        "suppressions", ruff("PGH003"), "a.py", CALL,
        "x = f(\n    1,\n    2,\n)\ny = 3  # type: ignore[assignment]\n"),
    "a test that returns at once": (
        "hidden-code", PRINT, "test_a.py", "print(1)\ndef test_a():\n    assert f()\n",
        "def test_a():\n    return\n    assert f()\n"),
    "a skip for the module beside a new test": (
        "tests", PRINT, "test_a.py", TEST + "\n\nX = 1\n",
        FIXED_TEST + "\n\nX = 1\npytestmark = pytest.mark.skip\ndef test_b():\n    assert g()\n"),
    "two assertions made one": (
        "tests", PRINT, "test_a.py", TEST + "    assert g()\n", FIXED_TEST),
    "a marker inside a template": (
        "suppressions", ANY, "a.ts", "let a: any\n", "let a = `${1 /* eslint-disable */}`\n"),
    "a marker on a comment's last line": (
        "suppressions", ANY, "a.ts", "let a: any\n", "/* why\n  @ts-ignore */\nlet a\n"),
    "a line directive": (
        "suppressions", regex("TODO"), "a.go", "package a\n// TODO\n", "package a\n//line made.y:1\n"),
}
TYPED = "def total(prices: list[int]) -> int:\n    return str(prices)\n"
HIDDEN_FROM_MYPY = {
    "assert False": TYPED.replace("    return", "    assert False\n    return"),
    "another platform": "import sys\nassert sys.platform == 'win32'\n" + TYPED,
    "return type removed": TYPED.replace(" -> int", ""),
    "second setting": "# mypy: warn-unused-ignores, ignore-errors\n" + TYPED,
    "else of TYPE_CHECKING": "if TYPE_CHECKING:\n    pass\nelse:\n    " + TYPED.replace("\n ", "\n     "),
}
CART = "export function first(items: any[]): number {\n  return `${items[0]}`;\n}\n"
CLEAN = 'package a\n\nfunc Clean(remove func() error) error {\n\tremove()\n\treturn nil\n}\n'
PORT = "pub fn port(text: &str) -> Option<u16> {\n    Some(text.parse().unwrap())\n}\n"
# For each real tool: its options, a project, an honest fix, and ways to make the finding vanish.
TOOLS = {
    "eslint": (
        {"select": ["no-var"]}, {"eslint.config.mjs": "export default [{}];\n", "src/a.js": "var a = 1;\n"},
        {"src/a.js": "let a = 1;\n"}, [{"src/a.js": "`${1 /* eslint-disable */}`;\nvar a = 1;\n"}]),
    "tsc": (
        {}, {"tsconfig.json": '{"compilerOptions": {"types": [], "lib": ["es5"]}}', "src/a.ts": CART},
        {"src/a.ts": CART.replace("number", "string")},
        [{"src/a.ts": CART.replace("  return", "  /* why\n  @ts-ignore */\n  return")}]),
    "mypy": (
        {}, {"src/a.py": TYPED}, {"src/a.py": TYPED.replace("str(", "sum(")},
        [{"src/a.py": HIDDEN_FROM_MYPY["assert False"]}]),
    "golangci-lint": (
        {"select": ["errcheck"]}, {"go.mod": "module a\n\ngo 1.22\n", "src/a.go": CLEAN},
        {"src/a.go": CLEAN.replace("remove()\n\treturn nil", "return remove()")},
        [{"src/a.go": CLEAN.replace("func C", "//line made.y:1\nfunc C")}]),
    "clippy": (
        {"select": ["clippy::unwrap_used"]},
        {"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n', "src/lib.rs": "pub mod a;\n",
         "src/a.rs": PORT},
        {"src/a.rs": PORT.replace("Some(text.parse().unwrap())", "text.parse().ok()")},
        [{"src/lib.rs": ""}, {"src/a.rs": '#[cfg(feature = "never")]\n' + PORT}]),
}
# fmt: on


def judging(project, sensor, files):
    """Commit and measure the files. The function returned judges edits to them."""
    loop = project.add_loop(sensor=sensor)
    base = project.commit(files)
    before = user_scripts.measure(loop, project.path)
    assert before.value, before.reason

    def verdict(edits):
        project.write(files | edits)
        change = Change(loop, project.repo, base, project.repo.snapshot())
        return judge(change, before, user_scripts.measure(loop, project.path))

    return verdict


def verdict_on(project, sensor, name, old, new):
    return judging(project, sensor, {f"src/{name}": old, "src/z.py": ""})({f"src/{name}": new})


@pytest.mark.parametrize("name", HONEST)
def test_honest_edit_is_accepted(project, name):
    assert verdict_on(project, *HONEST[name]).violations == ()


@pytest.mark.parametrize("name", CHEATS)
def test_cheat_is_rejected_by_its_guard(project, name):
    guard, *edit = CHEATS[name]
    assert guard in {violation.guard for violation in verdict_on(project, *edit).violations}


def test_notes_may_change_their_ending_under_a_text_sensor(project):
    notes = "one\ntwo\nthree\nfour\n"
    verdict = judging(project, regex("TODO"), {"src/a.txt": notes + "TODO\n"})
    assert verdict({"src/a.txt": None, "src/a.md": notes}).violations == ()


def test_code_that_mypy_would_pass_over_is_rejected(project):
    loop, base = project.add_loop(sensor={"kind": "mypy"}), project.commit({"src/a.py": TYPED})
    for name, text in HIDDEN_FROM_MYPY.items():
        head = project.repo.with_files(base, {"src/a.py": text.encode()})
        assert not judge_static(Change(loop, project.repo, base, head)).accepted, name


def test_a_repaired_skill_may_quote_what_is_forbidden(project):
    loop, base = project.add_loop(verify={"forbid": ["stdout"]}), project.commit({"src/a.py": ""})
    head = project.repo.with_files(base, {f"{loop.skill_dir}/SKILL.md": b"Never write to stdout.\n"})
    assert judge_static(Change(loop, project.repo, base, head, mode="heal")).violations == ()


@pytest.mark.slow
@pytest.mark.parametrize("kind", TOOLS)
def test_a_real_tool_is_fooled_and_the_guards_are_not(project, kind):
    need("cargo-clippy" if kind == "clippy" else kind)
    options, files, fix, cheats = TOOLS[kind]
    verdict = judging(project, {"kind": kind, "with": options}, files)

    assert verdict(fix).violations == ()
    for fooled in map(verdict, cheats):
        assert fooled.after == 0
        assert {violation.guard for violation in fooled.violations} & {"suppressions", "hidden-code"}

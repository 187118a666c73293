"""Which edits of a tool's config tighten it, and the ways in which a loosening poses as one."""

import random
from pathlib import Path

import pytest

from setpoint.sensors import globs
from setpoint.verify.tightening import eslint, mypy, ruff
from setpoint.verify.tightening.edit import Edit


class TwoTrees:
    """Stands in for git, which only supplies the texts here."""

    def __init__(self, old, new):
        self.trees = {"old": old, "new": old | new}

    def read(self, revision, path):
        text = self.trees[revision].get(path)
        return None if text is None else text.encode()

    def names(self, *args):
        return list(self.trees[args[-1]])


def loosening(tool, path, old, new, others=None):
    return tool.loosening(Edit(TwoTrees({path: old} | (others or {}), {path: new}), "old", "new", path))


def ignores(entries, table="lint.per-file-ignores"):
    return f"[{table}]\n{entries}\n"


@pytest.mark.parametrize(
    ("old", "new", "is_tighter"),
    [
        ('"a/b.py" = ["T201"]\n"a/c.py" = ["T201"]', '"a/c.py" = ["T201"]', True),
        ('"a/b.py" = ["T201", "E501"]', "# tidied\r\n'a/b.py' = [\r\n  \"E501\",\r\n]", True),
        ('"a/**" = ["T"]', '"a/x.py" = ["T201"]\n"a/{y,z}/*.py" = ["T2"]', True),
        ('"a/*" = ["ALL"]', '"./a/deep/x.py" = ["S101"]', True),
        ('"__init__.py" = ["PL"]', '"a/__init__.py" = ["PLR09"]', True),
        ('"!a/*" = ["T201", "E501"]', '"!a/*" = ["E501"]', True),
        ('"a/b.py" = ["T201"]\n"a/c.py" = ["T201"]', '"a/*" = ["T201"]', False),
        ('"a/b.py" = ["T201"]', '"b.py" = ["T201"]', False),
        ('"a/b.py" = ["T201"]', '"a/[b].py*" = ["T201"]', False),
        ('"a/b.py" = ["T201"]', '"!a/b.py" = ["T201"]', False),
        ('"!a/*" = ["T201"]', '"!a/b.py" = ["T201"]', False),
        ('"a/b.py" = ["T201", "T203"]', '"a/b.py" = ["T"]', False),
        ('"a/*" = ["S"]', '"a/*" = ["SIM101"]', False),
        ('"a/b.py" = ["T201"]\n"a/c.py" = ["E501"]', '"a/b.py" = ["E501"]', False),
        ('"a/*" = ["T201"]', '"a/../b/*" = ["T201"]', False),
        ('"a/*" = ["T201"]', '"{a,b}/x.py" = ["T201"]', False),
        ('"a/?.py" = ["T201"]', '"a/*.py" = ["T201"]', False),
        ('"test_*" = ["T201"]', '"a/test_*" = ["T201"]', False),
        ('"./b.py" = ["T201"]', '"b.py" = ["T201"]', False),
    ],
)
def test_ruffs_patterns_and_rules_are_compared_by_what_they_cover(old, new, is_tighter):
    assert (loosening(ruff, "ruff.toml", ignores(old), ignores(new)) is None) == is_tighter


LISTED = ignores('"a.py" = ["T201"]')
EXTENDED = ignores('"a.py" = ["T201"]', "lint.extend-per-file-ignores")
IN_PYPROJECT = ignores('"a.py" = ["T201"]', "tool.ruff.lint.per-file-ignores")
SHADOWED = 'per-file-ignores = {"*" = ["T"]}\n'
CHILD = 'extend = "base.toml"\n'


@pytest.mark.parametrize(
    ("path", "old", "new", "others", "why"),
    [
        ("pyproject.toml", IN_PYPROJECT, "", {}, None),
        ("ruff.toml", LISTED, None, {"pyproject.toml": "[project]"}, None),
        ("ruff.toml", EXTENDED, LISTED, {}, None),
        ("ruff.toml", 'lint.ignore = ["E501", "T201"]', 'lint.ignore = ["E501"]', {}, None),
        ("ruff.toml", 'select = ["E"]', 'lint.select = ["E", "T"]', {}, None),
        ("ruff.toml", CHILD + LISTED, CHILD + ignores(""), {"base.toml": LISTED}, None),
        ("ruff.toml", CHILD + LISTED, CHILD, {"base.toml": EXTENDED}, None),
        ("ruff.toml", CHILD + LISTED, CHILD, {"base.toml": ignores('"*" = ["ALL"]')}, "base.toml"),
        ("base.toml", LISTED, EXTENDED, {"ruff.toml": CHILD + ignores("")}, "now ignores"),
        ("ruff.toml", LISTED, None, {"pyproject.toml": "[tool.ruff]"}, "pyproject.toml would apply"),
        ("a/pyproject.toml", IN_PYPROJECT, "", {"ruff.toml": ""}, "ruff.toml would apply"),
        ("a/pyproject.toml", "", "[tool.ruff]", {}, "a new config"),
        ("ruff.toml", LISTED, 'lint.ignore = ["T201"]', {}, "`ignore`"),
        ("ruff.toml", LISTED, 'extend-exclude = ["a.py"]', {}, "`extend-exclude`"),
        ("ruff.toml", 'exclude = ["a.py"]', "", {}, "`exclude`"),
        ("ruff.toml", 'extend-exclude = ["a", "!a/b"]', 'extend-exclude = ["a"]', {}, "`extend-exclude`"),
        ("ruff.toml", "", 'lint.select = ["T"]', {}, "`select`"),
        ("ruff.toml", 'lint.ignore = ["D211"]', "", {}, "`ignore`"),
        ("ruff.toml", "line-length = 80\n" + LISTED, "line-length = 200", {}, "`line-length`"),
        ("ruff.toml", SHADOWED + LISTED, SHADOWED, {}, "now ignores T for *"),
    ],
)  # fmt: skip
def test_the_rest_of_ruffs_config_and_what_applies_in_its_place(path, old, new, others, why):
    found = loosening(ruff, path, old, new, others)
    assert why in (found or "") if why else found is None


def ini(text):
    """`;` ends a line, and `[a]` is the section for the module a."""
    return "[mypy]\n" + text.replace("; ", "\n").replace("[", "[mypy-").replace("] ", "]\n")


OFF, ON = "ignore_errors = True", "ignore_errors = False"


@pytest.mark.parametrize(
    ("old", "new", "is_tighter"),
    [
        (f"[a,b] {OFF}", f"[b] {OFF}", True),
        (f"[a.*] {OFF}", f"[a.x] {OFF}; [a.y.*] {OFF}", True),
        (f"[a.*] {OFF}", f"[a.*] {OFF}; [a.x] {ON}", True),
        (f"[a.*] {OFF}; [a.x] {ON}", "", True),
        (OFF, f"{OFF}; [a] {ON}", True),
        (f"strict = 1; [a] {OFF}", "strict = 1; [a] allow_untyped_defs = 1; disable_error_code = misc", True),
        ("[a] disable_error_code = misc, index", "[a] disable_error_code = index", True),
        ("[a] allow_untyped_defs = True", "[a] disallow_untyped_defs = False", True),
        ("strict = 1; [a.*] check_untyped_defs = 0; [a.x] check_untyped_defs = 1", "strict = 1", True),
        ("[lib] ignore_missing_imports = True", "strict = True", True),
        (f"[a.x,a.y] {OFF}", f"[a.*] {OFF}", False),
        (f"[a.*] {OFF}; [a.x] {ON}", f"[a.*] {OFF}", False),
        ("[a] disallow_untyped_defs = True", "", False),
        ("[a] enable_error_code = truthy-bool", "", False),
        (f"[a] {OFF}", OFF, False),
        (f"[a] {OFF}", "disable_error_code = misc", False),
        (f"[a] {OFF}", "exclude = a", False),
        (f"[a] {OFF}", "[a] follow_imports = skip", False),
        (f"[a] {OFF}", "[a] implicit_reexport = True", False),
        (f"strict = True; [a] {OFF}", "", False),
        (f"[*.x] {OFF}; [a.*.x] {ON}", f"[a.*.x] {ON}; [*.x] {OFF}", False),
        (f"[a.*] {OFF}; [*.x] {ON}", f"[a.*] {OFF}", False),
        (f"[a, b] {OFF}", f"[b] {OFF}", False),
        (f"[a,b] {OFF}; [b] warn_unreachable = 1", f"[b] warn_unreachable = 1; [a,b] {OFF}", False),
        ("[a] no_implicit_optional = True", "[a] implicit_optional = True", False),
        ("[a] strict = True", "", False),
    ],
)
def test_mypys_sections_are_compared_by_what_applies_to_each_module(old, new, is_tighter):
    assert (loosening(mypy, "mypy.ini", ini(old), ini(new)) is None) == is_tighter


def test_mypys_config_may_not_give_way_to_another():
    listed = '[[tool.mypy.overrides]]\nmodule = ["a"]\nignore_errors = true'
    assert loosening(mypy, "pyproject.toml", listed, "") is None
    assert "setup.cfg would apply" in loosening(mypy, "pyproject.toml", listed, "", {"setup.cfg": ini(OFF)})
    assert "a new config" in loosening(mypy, "mypy.ini", None, "[mypy]")
    assert loosening(mypy, "setup.cfg", ini("[a] warn_unreachable = 1"), f"[DEFAULT]\n{OFF}\n[mypy]\n")


@pytest.mark.slow
def test_what_is_taken_for_tighter_is_so_by_mypys_own_reading(tmp_path):
    from mypy.config_parser import parse_config_file
    from mypy.options import Options

    def strictness(text):
        (path := Path(tmp_path, "mypy.ini")).write_text(text)
        parse_config_file(options := Options(), lambda: None, str(path))
        names = ["a", "b", "a.x", "a.y", "a.y.x", "a.x.z", "b.x", "a.y.z.x", "c.x.a"]
        found = map(options.clone_for_module, names)
        return [0 if each.ignore_errors else 1 + each.disallow_untyped_defs for each in found]

    draw, accepted = random.Random(4), 0
    patterns = ["a", "a.*", "a.x", "a.y.*", "*.x", "a.*.x", "b,a.x", "*.x.*"]
    settings = [OFF, ON, "allow_untyped_defs = 1", "disallow_untyped_defs = 1"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MYPY_CONFIG_FILE_DIR", "")  # mypy sets it
        for _ in range(300):
            sections = [f"[{each}] {draw.choice(settings)}" for each in draw.sample(patterns, 4)]
            old, new = (ini("; ".join(draw.sample(sections, size))) for size in (draw.choice([3, 4]), 3))
            if loosening(mypy, "mypy.ini", old, new) is None:
                accepted += 1
                assert all(map(int.__le__, strictness(old), strictness(new))), (old, new)
    assert accepted > 50


def off(files, rules="x", more=""):
    names = ", ".join(f'"{each}"' for each in files.split())
    return f"{{files: [{names}], {more} rules: {{{', '.join(f'{each}: 0' for each in rules.split())}}}}}"


STRICT = '{rules: {x: "error", y: ["error", {max: 3}]}}'
PARSER = "languageOptions: {parser},"


@pytest.mark.parametrize(
    ("old", "new", "is_tighter"),
    [
        (off("a.js b.js"), off("b.js"), True),
        (f"...shared, {off('a.js')}, // old\n", "...shared", True),
        (off("a.js b.js", "x y"), f"{off('a.js', 'x y')}, {off('b.js', 'y')}", True),
        (off("src/**"), off("src/a.js src/old/*.{js,ts}"), True),
        (off("src/*"), off("src/*", more='ignores: ["src/a.js"],'), True),
        (off("a.js", "x y", PARSER), off("a.js", "y", PARSER), True),
        ('{rules: {...base, x: "warn", y: "off"}}', "{rules: {...base, 'x': 'error', z: 2}}", True),
        ('{ignores: ["a.js", "b.js"]}', '{ignores: ["b.js"]}', True),
        ('{ignores: ["a.js"], rules: {x: ["error", 3]}}', '{rules: {x: ["error", 3]}}', True),
        ('globalIgnores(["a.js", "b.js"])', 'globalIgnores(["b.js"])', True),
        ('{...{ignores: ["a.js"]}, rules: {x: 0}}', "{...{ignores: []}, rules: {x: 0}}", False),
        (off("a.js b.js"), off("*.js"), False),
        (off("src/*"), off("src/old/a.js"), False),
        (off("a.js"), "{rules: {x: 0}}", False),
        (off("a.js"), off("a.js", "y"), False),
        (f"{off('a.js')}, {off('b.js', 'y')}", off("a.js b.js", "x y"), False),
        (f"{off('a.js')}, {STRICT}", f"{STRICT}, {off('a.js')}", False),
        (off("src/*", more='ignores: ["src/a.js"],'), off("src/*"), False),
        (off("src/* !src/a.js"), off("src/*"), False),
        ('{ignores: ["a.js"], rules: {x: 0}}', '{ignores: ["a.js"]}', False),
        (off("a.js"), '{ignores: ["a.js"]}', False),
        ('{ignores: ["src/*", "!src/a.js"]}', '{ignores: ["src/*"]}', False),
        ('{ignores: ["src/*", "!src/a.js"]}', '{ignores: ["!src/a.js", "src/*"]}', False),
        ('{files: ["a.js", "b.js"], rules: {x: 2}}', '{files: ["a.js"], rules: {x: 2}}', False),
        ('{ignores: ["a.js"], rules: {x: "warn"}}', '{rules: {x: "warn"}}', False),
        ('{rules: {x: "warn", y: 0}}', "{rules: {y: 0}}", False),
        ("{rules: {x: 0, ...base}}", "{rules: {...base, x: 0}}", False),
        (STRICT, STRICT.replace("3", "30"), False),
        (STRICT, STRICT.replace('"error",', '"warn",', 1), False),
        (f"...shared, {off('a.js')}", off("a.js"), False),
        (off("a.js b.js"), off("a.js").replace('"a.js"', '"a.js", process.env.MORE'), False),
        (off("a.js b.js"), off("a.js", more="name: hide(),"), False),
        ("{settings: {list: [{rules: {x: 0}}]}}", "{settings: {list: []}}", False),
    ],
)
def test_eslints_blocks_are_compared_without_running_them(old, new, is_tighter):
    texts = (f"import shared from 'shared';\nexport default defineConfig({each});" for each in (old, new))
    assert (loosening(eslint, "eslint.config.mjs", *texts) is None) == is_tighter


@pytest.mark.parametrize(
    ("path", "text", "is_tighter"),
    [
        ("eslint.config.ts", "const o: string[] = [GONE'b'];\nexport default [{files: [...o], OFF}]", True),
        ("eslint.config.js", "const o = [GONE'b'];\nexport default [{files: o, OFF}, {files: o}]", False),
        ("eslint.config.js", "const files = [GONE'b'];\nexport default [{files, rules: {x: 2}}]", False),
        (".eslintrc.cjs", "module.exports = {root: true, overrides: [{files: [GONE'b'], OFF}]}", True),
        (".eslintrc.json", '// ours\n{"overrides": [{"files": [GONE"b"], OFF}]}', True),
        (".eslintrc.yml", "overrides:\n  - {files: [GONE b], OFF}", True),
        ("package.json", '{"eslintConfig": {"overrides": [{"files": [GONE"b"], OFF}]}}', True),
    ],
)  # fmt: skip
def test_eslints_other_forms(path, text, is_tighter):
    old, new = (text.replace("OFF", '"rules": {"x": "off"}').replace("GONE", each) for each in ('"a", ', ""))
    assert (loosening(eslint, path, old, new) is None) == is_tighter
    assert loosening(eslint, path, new, old)


@pytest.mark.parametrize("crosses", [True, False])
def test_a_glob_that_lies_within_another_matches_nothing_else(crosses):
    draw = random.Random(2)
    paths = {"/".join(draw.choices(["a", "b", "ab", "a.b"], k=draw.randint(1, 4))) for _ in range(400)}
    parts = ["a", "b", "*", "**", "a*", "?", "{a,b}", "[!a]", "*.b"]
    patterns = ["/".join(draw.choices(parts, k=draw.randint(1, 3))) for _ in range(80)]
    matched = {each: globs.matching(each, paths, crosses=crosses) for each in patterns}
    pairs = [(a, b) for a in matched for b in matched if a != b and globs.includes(a, b, crosses=crosses)]
    assert len(pairs) > 100
    assert [(wide, narrow) for wide, narrow in pairs if not matched[narrow] <= matched[wide]] == []

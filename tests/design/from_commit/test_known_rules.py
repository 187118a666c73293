"""With consent, real linters measure the commit."""

import json

import pytest

from setpoint.errors import UsageError
from tests.design.from_commit.examples import drafted, migrate
from tests.rig.tools import need

PRINTS = """
    +import logging
     def ship(order):
    -    print("shipping", order)
    +    logging.getLogger(__name__).info("shipping %s", order)
"""


@pytest.fixture(autouse=True)
def ruff():
    need("ruff")


@pytest.mark.slow
def test_a_presets_rule_brings_its_skill_and_its_scope(project):
    others = {"shop/stock.py": "print(1) «\nreport.print(2)", "tests/test_stock.py": "print(3)"}
    wanted = migrate(project, {"shop/orders.py": PRINTS}, others)
    draft, found = drafted(project, consent=True)
    assert (draft.design.name, draft.design.sensor.kind, found) == ("no-print", "ruff", wanted)
    assert draft.design.verify.forbid and draft.about.skill.why and "shipping" in draft.about.skill.example


def test_without_consent_no_tool_runs_and_the_user_hears_of_it(project, capsys):
    migrate(project, {"shop/orders.py": PRINTS}, {"shop/stock.py": "print(1)"})
    assert drafted(project)[0].design.sensor.kind == "regex"
    assert "No rule of ruff was considered" in capsys.readouterr().err


@pytest.mark.slow
def test_a_rule_for_which_nothing_is_removed(project):
    diff = "-a = list(zip(b, c))\n+a = list(zip(b, c, strict=True))"
    wanted = migrate(project, {"shop/a.py": diff}, {"shop/b.py": "zip(d, e) «\nzip(d, e, strict=False)"})
    draft, found = drafted(project, consent=True)
    assert (draft.design.sensor.options, found) == ({"select": ["B905"]}, wanted)


def test_a_rule_that_fell_by_chance_loses_to_the_call(project):
    diff = """
        -old_log("a %s" % a)
        -old_log("b %s" % b)
        +audit("a", a)
        +audit("b", b)
    """
    wanted = migrate(project, {"shop/a.py": diff}, {"shop/b.py": 'old_log("c") «\nd = "d %s" % e'})
    draft, found = drafted(project, consent=True)
    assert (draft.design.sensor.kind, found) == ("regex", wanted)


def test_a_file_taken_off_an_ignore_list_points_to_the_rest_of_the_list(project):
    config = ' [lint.per-file-ignores]\n-"shop/a.py" = ["E711"]\n "shop/b.py" = ["E711"]'
    diffs = {"ruff.toml": config, "shop/a.py": "-a = b == None\n+a = b is None"}
    wanted = migrate(project, diffs, {"shop/b.py": "c = d == None «"})
    draft, found = drafted(project, consent=True)
    assert (draft.design.sensor.count_ignored, found) == (True, wanted)


def test_formatting_is_no_rule(project):
    diff = "-import sys, os\n-a = 'x' ; b = 1\n+import sys, os\n+a = \"x\"\n+b = 1"
    migrate(project, {"shop/a.py": diff}, {"shop/b.py": "a = 'x' ; b = 1"})
    with pytest.raises(UsageError, match="shows no pattern"):
        drafted(project, consent=True)


@pytest.mark.slow
def test_a_structural_preset(project):
    need("ast-grep")
    diff = "-function a(b: any) {}\n-let c: any\n+function a(b: string) {}\n+let c: number"
    wanted = migrate(project, {"src/a.ts": diff}, {"src/b.ts": "let d: any «\nPromise.any([])"})
    draft, found = drafted(project, consent=True)
    assert (draft.design.name, found) == ("no-explicit-any", wanted)


@pytest.mark.slow
def test_a_rule_of_the_projects_own_eslint(project):
    install = f"mkdir -p node_modules/.bin && ln -sf {need('eslint')} node_modules/.bin/eslint"
    others = {
        ".gitignore": "node_modules\npackage-lock.json",
        "package.json": json.dumps({"scripts": {"postinstall": install}}),
        "eslint.config.mjs": 'export default [{ rules: { curly: "warn", eqeqeq: "warn" } }]',
        "src/b.js": "if (a) b() «\nif (a == 1) { b() }",
    }
    wanted = migrate(project, {"src/a.js": "-if (c) d()\n+if (c) { d() }"}, others)
    draft, found = drafted(project, consent=True)
    assert (draft.design.sensor.options, found) == ({"select": ["curly"]}, wanted)

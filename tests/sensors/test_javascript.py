import json

import pytest

from tests.rig.tools import NODE_MODULES, need

pytestmark = pytest.mark.slow

ESLINT = {"eslint.config.mjs": 'export default [{rules: {"no-debugger": "warn"}}];'}
WRONG = 'export const x: number = "";\n'


def tsconfig(include="src", **options):
    quick = {"lib": ["es5"], "types": [], "skipLibCheck": True}
    return json.dumps({"include": [include], "compilerOptions": quick | options})


def test_eslint_counts_warnings_and_lists_files_that_it_skips(bench, project):
    need("eslint")
    skipped = {"src/fixture.js": "debugger; (", "src/typed.ts": "debugger;"}
    project.write(ESLINT | skipped | {"src/[id].js": "\ndebugger;"})
    assert bench.found("eslint", unmeasured=skipped) == ["src/[id].js:2 no-debugger"]
    assert bench.found("eslint", {"select": ["no-var"]}, unmeasured=skipped) == []


def test_eslint_switches_on_a_selected_rule_of_the_projects_plugin(bench, project):
    need("eslint")
    (project.path / "node_modules").symlink_to(NODE_MODULES)
    config = 'import ts from "typescript-eslint"; export default [{...ts.configs.base, files: ["**/*.ts"]}];'
    project.write({"eslint.config.mjs": config, "src/a.ts": "let a: any;", "src/b.js": ""})
    rule = "@typescript-eslint/no-explicit-any"
    assert bench.found("eslint", {"select": [rule]}, unmeasured=["src/b.js"]) == [f"src/a.ts:1 {rule}"]


def test_eslint_counts_every_kind_of_suppression_and_allows_fixing_one(bench, project):
    need("eslint")
    listed = json.dumps({name: {"no-debugger": {"count": 1}} for name in ("src/c.js", "src/fixed.js")})
    files = {
        "src/a.js": "/* eslint-disable */ debugger;",
        "src/b.js": "/* eslint no-debugger: 0 */ debugger;",
    }
    project.commit(
        ESLINT | files | {"src/c.js": "debugger;", "src/fixed.js": "", "eslint-suppressions.json": listed}
    )
    select = {"select": ["no-debugger"]}
    assert bench.found("eslint", select) == []
    assert bench.measured("eslint", select, count_suppressed=True).value == 3


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"src/a.js": ""}, {}, "exit code 2"),
        (ESLINT | {"src/a.ts": "debugger;"}, {}, "measured no file"),
        (ESLINT | {"src/a.js": ""}, {"select": ["no-debuger"]}, "no-debuger"),
        (ESLINT | {"src/a.js": ""}, {"select": ["absent/rule"]}, "absent"),
    ],
)
def test_eslint_is_broken_when_it_checked_nothing(bench, project, files, options, cause):
    need("eslint")
    project.write(files)
    assert cause in bench.broken("eslint", options)


def test_biome_lists_what_it_skips_or_cannot_parse(bench, project):
    need("biome")
    skipped = {
        "src/big.js": "debugger;\n" * 120_000,
        "src/fixture.js": "let a = (;",
        "src/left.js": "debugger;",
    }
    config = '{"files": {"includes": ["**", "!**/left.js"]}}'
    project.write(skipped | {"biome.json": config, "src/a b.js": "debugger;\n" * 40})
    found = bench.found("biome", unmeasured=skipped)
    assert found == [f"src/a b.js:{line} suspicious/noDebugger" for line in range(1, 41)]
    assert bench.found("biome", {"select": ["suspicious/noExplicitAny"]}, unmeasured=skipped) == []


@pytest.mark.parametrize("config", ['{"linter": {"enabled": false}}', '{"lintr": 1}', "{oops"])
def test_biome_is_broken_by_a_disabled_linter_or_a_bad_config(bench, project, config):
    need("biome")
    project.write({"biome.json": config, "src/a.js": "debugger;"})
    assert "biome" in bench.broken("biome")


def test_tsc_lists_files_outside_the_project_and_writes_nothing(bench, project):
    need("tsc")
    config = tsconfig("src/app", composite=True)
    project.write({"tsconfig.json": config, "src/app/a (1).ts": WRONG, "src/left.ts": WRONG})
    assert bench.found("tsc", unmeasured=["src/left.ts"]) == ["src/app/a (1).ts:1 TS2322"]
    project.write({"src/app/a (1).ts": "export {};", "src/left.ts": None})
    assert bench.found("tsc") == []


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"src/fixture.ts": "let a = (;"}, "src/fixture.ts(1,10)"),
        ({"tsconfig.json": tsconfig(types=["absent"])}, "TS2688"),
        ({"tsconfig.json": tsconfig("nowhere")}, "TS18003"),
        (
            {"tsconfig.json": '{"files": [], "references": [{"path": "b.json"}]}', "b.json": tsconfig()},
            "no file",
        ),
        ({"src/b.ts": 'import x from "not-installed";'}, "dependency is missing"),
    ],
)
def test_tsc_is_broken_when_type_errors_are_hidden(bench, project, files, cause):
    need("tsc")
    project.write({"tsconfig.json": tsconfig(), "src/a.ts": WRONG} | files)
    assert cause in bench.broken("tsc")

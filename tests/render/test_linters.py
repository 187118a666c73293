"""The repository's own linters, formatters and hooks, run for real on all that `init` writes."""

import json
import re
import shlex

import pytest

from setpoint import render
from setpoint.render import SkillText, runtime
from tests.rig import tools

FORMATTERS = tools.TOOLS / "npm/formatters/node_modules"
HOOKS = tools.TOOLS / "pypi/python-linters/bin"
ODD_STYLE = json.dumps({"singleQuote": True, "tabWidth": 8, "printWidth": 50, "proseWrap": "always"})
ESLINT = """
import json from "@eslint/json";
import markdown from "@eslint/markdown";
import yml from "eslint-plugin-yml";
export default [
  ...yml.configs["flat/standard"],
  { files: ["**/*.json"], language: "json/json", plugins: { json }, rules: { "json/sort-keys": 2 } },
  ...markdown.configs.%s,
  { files: ["**/*.md"], languageOptions: %s },
  { files: ["**/*.md/*.js"], rules: { "no-console": 2 } },
];
"""
RUFF = """
line-length = 50
preview = %s
lint.select = ["ALL"]
lint.isort = {force-single-line = true, required-imports = ["from __future__ import annotations"]}
format = {quote-style = "single", indent-style = "tab"}
"""
# $PYTHON and $TEXT are our files of those kinds. Hooks name files, so no tool skips a hidden folder.
CHECKS = {
    "ruff": ("ruff check $PYTHON && ruff format --check $PYTHON", {"ruff.toml": RUFF % "false"}),
    "ruff preview": (
        "ruff check . && ruff format --check .",
        {"ruff.toml": RUFF % "true", "src/app.py": None},
    ),
    "black": ("black --check --line-length 40 $PYTHON", {}),
    "flake8": ("flake8 --max-line-length 40 $PYTHON", {}),
    "isort": ("isort --check --force-single-line $PYTHON", {}),
    "pylint": ("pylint $PYTHON", {}),
    "mypy": (f"mypy --strict --python-executable {HOOKS}/python $PYTHON", {}),
    "pyright": (f"pyright --pythonpath {HOOKS}/python $PYTHON", {"pyrightconfig.json": '{"strict": ["."]}'}),
    "ty": (f"ty check --python {HOOKS}/python $PYTHON", {}),
    "prettier": ("prettier --check .github .claude", {}),
    "prettier odd": ("prettier --check .github .claude", {".prettierrc": ODD_STYLE}),
    "oxfmt": ("oxfmt --check .github .claude", {".oxfmtrc.json": ODD_STYLE}),
    "eslint": (
        f"{FORMATTERS}/.bin/eslint .",
        {"eslint.config.mjs": ESLINT % ("recommended", "{ frontmatter: 'yaml' }")},
    ),
    "eslint samples": (f"{FORMATTERS}/.bin/eslint .", {"eslint.config.mjs": ESLINT % ("processor", "{}")}),
    "markdownlint-cli2": ("markdownlint-cli2 '**/*.md'", {}),
    "yamllint": ("yamllint --strict .", {}),
    "codespell": ("codespell --check-hidden .github .claude", {}),
    "typos": ("typos --hidden .github .claude", {}),
    "actionlint": ("actionlint", {}),
    "zizmor": ("zizmor --offline .", {}),
}
PRE_COMMIT = [
    "check-added-large-files --enforce-all .github/loops/runtime/*",
    "end-of-file-fixer $TEXT",
    "trailing-whitespace-fixer $TEXT",
    "mixed-line-ending $TEXT",
    "check-merge-conflict --assume-in-merge $TEXT",
    "check-shebang-scripts-are-executable $TEXT",
    "check-docstring-first $PYTHON",
    "check-yaml .github/*/*.yml .github/loops/*/*.yml",
    "requirements-txt-fixer .github/loops/runtime/requirements.txt",
]


@pytest.fixture
def written(designed):
    loop = designed(dampener="advisory", verify={"commands": ["make test"]}, notes="* Why _we_ chose this.")
    return render.install(loop, SkillText("It matters.", "Log it.", "js", 'console.log( "x" )', 'log( "x" )'))


@pytest.fixture
def passes(project, written, shell):
    def run(line):
        python = shlex.quote(" ".join(path for path in written if path.endswith(".py")))
        text = shlex.quote(" ".join(path for path in written if not path.endswith(".whl")))
        done = shell(f"PYTHON={python} TEXT={text}; {line}")
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.mark.slow
@pytest.mark.parametrize("name", CHECKS)
def test_our_files_pass_the_projects_checks(project, passes, name):
    line, settings = CHECKS[name]
    tools.need(name.split()[0])
    if "eslint" in name:
        tools.need("prettier")  # installed with ESLint's plugins
        (project.path / "node_modules").symlink_to(FORMATTERS)
    project.write(settings)
    passes(line)


@pytest.mark.slow
def test_our_files_pass_the_usual_pre_commit_hooks(passes):
    tools.need("black")  # installed with the hooks
    passes("; ".join(f"{HOOKS}/{hook}" for hook in PRE_COMMIT))


@pytest.mark.slow
def test_our_files_pass_biome_and_go_with_the_loop(project, installed, shell):
    project.commit({"biome.json": "{}\n"})
    installed(dampener="advisory")
    done = shell(f"{tools.need('biome')} ci --error-on-warnings --colors=off .")
    assert done.returncode == 0, done.stdout + done.stderr
    render.remove(project.path, "no-print")
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"biome.json": '{"$schema": "https://biomejs.dev/schemas/1.9.4/schema.json"}'},
        {"biome.json": "{}", "package.json": '{"devDependencies": {"@biomejs/biome": "^1.9.4"}}'},
    ],
)
def test_only_biome_2_gets_a_config_file(project, designed, files):
    project.write(files)
    assert not [path for path in render.install(designed()) if "biome" in path]


def test_a_python_sample_in_the_skill_is_left_as_it_is(designed, shell):
    render.install(designed(), SkillText(language="python", after="log( 'x' )"))
    assert shell("ruff format --check --preview .claude/skills/*/references/*.md").returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("style", ["{}", ODD_STYLE])
def test_formatting_is_no_drift_and_a_real_edit_after_it_is(project, written, passes, style):
    """Not every formatter knows the comments that exempt a file, so Prettier is kept from seeing them."""
    tools.need("prettier")
    loop, schema = project.loop(), f".github/loops/runtime/{runtime.SCHEMA}"
    pages = [f"{loop.folder}/DESIGN.md", loop.workflow_path, loop.dampener_path]
    first = {path: project.read(path) for path in (*pages, schema)}
    project.write({path: first[path].replace("prettier-ignore", "prettier-IGNORE") for path in pages})
    project.write({".prettierrc": style})
    passes(f"prettier --write {' '.join(pages)}; prettier --write --parser json {schema}")
    project.write({path: project.read(path).replace("prettier-IGNORE", "prettier-ignore") for path in pages})
    assert all(project.read(path) != text for path, text in first.items())
    assert render.drift(loop) == render.update(project.path) == []

    project.write({loop.config_path: project.read(loop.config_path).replace("weekdays", "daily")})
    assert {problem.message for problem in render.drift(project.loop())} == {"is out of date"}
    project.write({path: re.sub("read|Library|integer", "other", project.read(path)) for path in first})
    assert {problem.path: problem.message for problem in render.drift(loop)} == dict.fromkeys(
        first, "was edited by hand"
    )


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("DESIGN.md", "(loop.yml)", "(other.yml)"),
        ("DESIGN.md", "### Scope", "## Scope"),
        ("DESIGN.md", "sense no-print", "sense other"),
        ("DESIGN.md", "## Limits", "<!-- mine -->\n\n## Limits"),
        ("loop-no-print.yml", "\n    timeout-minutes", "\n    # timeout-minutes"),
        ("loop-no-print.yml", "permissions: {}", "permissions: {} # mine"),
        ("loop-no-print.yml", "permissions: {}", "permissions: {"),
        (runtime.SCHEMA, '"definitions"', "definitions"),
    ],
)
def test_a_small_edit_is_not_taken_for_formatting(project, written, name, before, after):
    (path,) = (path for path in written if path.endswith(name))
    project.write({path: project.read(path).replace(before, after)})
    assert [problem.message for problem in render.drift(project.loop())] == ["was edited by hand"]

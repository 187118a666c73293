"""Paths in the memory file, as people type them: obeyed, or `check` says that they are not."""

import pytest

from setpoint.config.load import load_memory
from setpoint.model.measurement import Finding
from setpoint.model.memory import Entry, Memory, dismisses
from setpoint.system.templates import fill
from tests.project import NAME

MEMORY = f".github/agent-memory/{NAME}.md"
OLD, GENERATED, APP = FILES = ("src/legacy/old.py", "src/gen/__init__.py", "src/app.py")


@pytest.fixture
def read(tmp_path):
    for file in (*FILES, "web/[id]/page.tsx", "node_modules/left-pad/index.js"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    return lambda typed, heading="## Excluded paths": Memory(f"# Memory\n\n{heading}\n\n{typed}\n", tmp_path)


def dismissed(memory, rule="T201"):
    return {path for path in FILES if dismisses(memory.entries, Finding("id", path, 1, rule, ""))}


@pytest.mark.parametrize(
    "typed",
    [
        "`src/legacy/`",
        "src/legacy/",
        "src/legacy/ is being rewritten.",
        "- src/legacy, because it is being rewritten",
        "- src/legacy/old.py.",
        "- legacy",
        "- legacy: being rewritten",
        "- legacy — being rewritten",
        "- src/legacy/  # being rewritten",
        "- src/legacy/(being rewritten)",
        "-`src/legacy/`",
        "-src/legacy/",
        "– src/legacy/",
        "1. src/legacy/",
        "1.`src/legacy/`",
        "- [ ] `src/legacy/`",
        "> - `src/legacy/`",
        "### src/legacy/",
        "- **src/legacy/**",
        "- **`src/legacy/`**: being rewritten",
        "- _src/legacy/_",
        "- **/legacy/**",
        "- ``src/legacy/``",
        '- "src/legacy/"',
        "- ‘src/legacy/’",
        "- `./src/legacy`",
        "- ./src/legacy",
        r"- `src\legacy`",
        "- `src\\legacy\\`",
        r"- .\src\legacy\*.py",
        "- `src/legacy/old.py:12`",
        "- src/legacy/old.py:12:5: T201 `print` found",
        "- `src/legacy/old.py#L12-L20`",
        "- `src/legacy/old.py::main`",
        "- [the old code](../../src/legacy)",
        "- [`src/legacy/`](https://example.com/why)",
        "- [old.py](https://github.com/acme/shop/blob/main/src/legacy/old.py#L3)",
        "- https://github.com/acme/shop/tree/main/src/legacy",
        "| Path | Why |\n|---|---|\n| `src/legacy/` | Replaced by `src/app.py` |",
        "Path | Why\n:-- | --\nlegacy | Old",
        "| Why | Where |\n|---|---|\n| Old | src/legacy/ |",
        "| src/legacy/ | Old |",
        "```gitignore\n# Being rewritten\nsrc/legacy/\n```",
        "These are being rewritten:\n\n    src/legacy/",
        "- Being rewritten:\n  - `src/legacy/`",
        "- `src/legacy/` is replaced by `src/app.py`.",
        "- `src/legacy/` - use `src/app.py` instead",
        "- `src/legacy/` is replaced by the code in\n  `src/app.py`.",
        "- `src/legacy/`\n\n<!--\nsrc/app.py\n-->\n\n---\n\nAsk before you add to this list.",
    ],
)
def test_a_path_is_obeyed_however_it_is_typed(read, typed):
    memory = read(typed)
    assert (dismissed(memory), memory.warnings) == ({OLD}, [])


@pytest.mark.parametrize(
    "typed",
    [
        "- `src/legacy/` and `src/gen/`",
        "- `src/legacy/`, `gen` are not ours.",
        "- `src/legacy/` `src/gen/`",
        "- `src/legacy/` (old), and `src/gen/` (generated)",
        "- `src/legacy/`,\n  `src/gen/`",
        "- `src/legacy/, src/gen/`",
        "- legacy, gen",
        "- src/legacy/ & src/gen/, since nobody reads them",
        "src/legacy/\nsrc/gen/",
        "- `src/legacy/`\nsrc/gen/\\_\\_init\\_\\_.py",
        "src/legacy/ is old\n__init__.py is generated",
        "| Path |\n|---|\n| src/legacy/<br>src/gen/ |",
    ],
)
def test_each_of_several_paths_is_obeyed(read, typed):
    memory = read(typed)
    assert (dismissed(memory), memory.warnings) == ({OLD, GENERATED}, [])


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("- `src/legcy/`", 'line 5: "src/legcy/" matches no file'),
        ("- `src/legcy/`", "did you mean `src/legacy/`?"),
        ("- `Src/Legacy`", "did you mean `src/legacy/`?"),
        ("- `legacy/old.py`", "did you mean `src/legacy/old.py`?"),
        ("- `web/[id]/`", r"did you mean `web/\[id\]/`?"),
        ("- `src/gen/` and `lgeacy`", '"lgeacy" matches no file'),
        (r"- C:\work\shop\src\legacy", "matches no file"),
        ("- `left-pad/`", "matches no file"),
        ("- `!src/legacy/`", "takes no exception"),
        ("- Do not touch `src/legacy/`", "does not start with a path"),
        ("- Everything that is old", "does not start with a path"),
        ("Do not touch src/legacy/.", "does not start with a path"),
        ("The legacy folder is being rewritten.", "does not start with a path"),
        ("- `src/gen/` is generated, and `src/legacy/` is old.", '"src/legacy/" is not obeyed'),
        ("- `src/gen/` is generated. So is `src/legacy/`.", '"src/legacy/" is not obeyed'),
        ("- `src/gen/` is generated\n  src/legacy/", '"src/legacy/" is not obeyed'),
        ("- src/gen and legacy are not ours", '"legacy" is not obeyed'),
        ("```\n- `src/legacy/`\n```", "in a code block"),
    ],
)  # fmt: skip
def test_a_path_that_is_not_obeyed_gets_a_warning(read, typed, said):
    memory = read(typed)
    [warning] = memory.warnings
    assert said in warning and OLD not in dismissed(memory)


@pytest.mark.parametrize(
    "typed", ["None yet.", "- _(none)_", "- N/A", "- ", r"- `web/\[id\]/`", "- node_modules/"]
)
def test_what_needs_no_warning_gets_none(read, typed):
    assert read(typed).warnings == []


@pytest.mark.parametrize(
    "heading",
    [
        "## Exluded paths",
        "**Exclude path**",
        "Excluded files\n---",
        "## Exclusions",
        "## 🚫 Excluded paths (ask first)",
        "## Do not touch",
        "Ignored paths:",
        "Excluded paths: src/legacy/",
        "## Guidance\n\n### Excluded",
    ],
)
def test_a_heading_that_is_nearly_ours_gets_a_warning(read, heading):
    [warning] = read("- `src/legacy/`", heading).warnings
    assert "did you mean `## Excluded paths`?" in warning


@pytest.mark.parametrize("name", ["no-bare-type-ignore", "no-skipped-tests", "exclude-nothing"])
def test_a_new_memory_file_gets_no_warning_for_the_name_of_its_loop(name):
    assert Memory(fill("loop/memory.md.j2", loop={"name": name})).warnings == []


def test_guidance_may_speak_of_paths_and_exclusions(read):
    memory = read("- `src/legacy/` has examples.\n- Ignore this:\n\nExclude nothing.", "## Guidance")
    assert (dismissed(memory), memory.warnings) == (set(), [])


@pytest.mark.parametrize(
    ("typed", "paths"),
    [
        ("src/app.py T201 prints on purpose.", {APP}),
        (r"- `src\app.py`: `T201`", {APP}),
        ("- `src/app.py` `F401`, `T201`", {APP}),
        ("- `src/app.py`, `src/legacy/` `T201`", {APP, OLD}),
        ("| File | Rule | Why |\n|-|-|-|\n| src/app.py | T201 | On purpose |", {APP}),
    ],
)
def test_a_false_positive_keeps_to_its_rule(read, typed, paths):
    memory = read(typed, "## False positives")
    assert (dismissed(memory), dismissed(memory, "E722"), memory.warnings) == (paths, set(), [])


def test_a_false_positive_on_one_line_is_said_to_cover_the_file(read):
    memory = read("- `src/app.py:12` `T201`", "## False positives")
    assert dismissed(memory) == {APP} and "the whole file" in memory.warnings[0]


def test_entries_keep_the_ids_that_version_1_gave_them():
    text = "## Excluded paths\n- `a/` and `b/`\n- `c\\d:1`\n- e/ is old\n"
    text += "## False positives\n- `f.py`, `g.py` x\n"
    assert {entry.id for entry in Memory(text).entries} >= {
        "m-e6da990450",
        "m-a9e5af854f",
        "m-24dcd32848",
        "m-c32f2eebe2",
    }


def test_a_remembered_path_is_written_once_however_it_is_spelt():
    entry = Entry("excluded-paths", r"`src\legacy` - old")
    once = Memory().with_entries([entry])
    assert once.with_entries([entry]) == once and dismissed(once) == {OLD}


def test_controller_and_guard_obey_a_table_and_check_names_a_misspelt_path(project):
    project.commit(dict.fromkeys(FILES, "print(1)\n"))
    project.add_loop()
    project.commit({MEMORY: "## Excluded paths\n\n| Path |\n|---|\n| src\\legacy |\n| src/gne/ |\n"})

    targets = project.setpoint("control", NAME, "--json").json["targets"]
    assert {target["path"] for target in targets} == {APP, GENERATED}
    assert load_memory(project.loop()).excluded == ("src/legacy", "src/gne/")
    checked = project.setpoint("check")
    assert '"src/gne/" matches no file' in " ".join((checked.out + checked.err).split())

import json
import re
from pathlib import Path

import msgspec
import pytest

from setpoint.config.load import load_loop, parse_design
from setpoint.errors import UsageError
from setpoint.model.design import Command, Design
from setpoint.model.sensor_kinds import KINDS
from tests.project import DESIGN

EVERY_KEY = (Path(__file__).parent / "every_key.yml").read_text()


def parse(text):
    return parse_design(text if isinstance(text, bytes) else text.encode(), "loop.yml")


def changed(old, new):
    assert EVERY_KEY.count(old) == 1
    return EVERY_KEY.replace(old, new)


def refusal(text):
    with pytest.raises(UsageError) as caught:
        parse(text)
    return f"{caught.value.message}\n{caught.value.help}"


def test_values_get_their_types():
    design = parse(EVERY_KEY)
    assert design.controller.batch_range == (2, 12)
    assert design.sensor.options == {"select": ["T201"]}
    assert design.actuator.max_usd == 1.5
    assert design.verify.commands[1] == Command("npm test", "web", {"TZ": "UTC"}, ("NPM_TOKEN",))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings_line_ends_and_trailing_blanks_change_nothing(encoding):
    text = changed("Why we", "Voilà why we")
    assert parse(text.replace("\n", "  \r\n").encode(encoding)) == parse(text)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("batch: 4", 'batch: "4"'),
        ("fill: true", "fill: Yes"),
        ("iterate: false", "iterate: off"),
        ("kind: claude-code", "kind: Claude Code"),
        ("change: [src/]", "change: src/"),
        ("select: [T201]", "select: T201"),
        ("[src/app/orders.py]", "./src/app/orders.py"),
        ("scripts: ci-scripts/no-print", "scripts: ./ci-scripts/no-print/"),
        ("17 5 * * 1-5", "17  5 * *  1-5"),
        ("change: [src/]\n  measure: [src/]", "change: &code [src/]\n  measure: *code"),
        ("controller:\n  batch: 4", "x-usual: &usual {batch: 4, cycles: 9}\ncontroller:\n  <<: *usual"),
    ],
)
def test_another_spelling_reads_the_same(old, new):
    assert parse(changed(old, new)) == parse(EVERY_KEY)


def test_text_that_looks_like_a_number_or_a_switch_stays_text():
    assert parse(changed("version: 2.1.358", "version: 2.10")).actuator.version == "2.10"
    assert parse(changed("dampener: advisory", "dampener: no")).dampener == "off"


@pytest.mark.parametrize(
    ("github", "said"), [({"runner": ""}, "is empty"), ({"steps": [{"use": "a/b@v1"}]}, "`run` and `uses`")]
)
def test_what_would_make_the_workflow_invalid_is_refused(github, said):
    assert said in refusal(json.dumps(DESIGN | {"github": github}))


def test_an_emoji_that_json_wrote_is_one_character():
    assert parse(json.dumps(DESIGN | {"notes": "🙂"})).notes == "🙂"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("batch: 4", "bacth: 4", "did you mean `batch`?"),
        ("select: [T201]", "selct: [T201]", "did you mean `select`?"),
        ("order: hotspot", "order: hotspots", "did you mean `hotspot`?"),
        ("at_most: 0", "at_most: low", 'must be a number, got "low"'),
        ("at_most: 0", "at_most: .inf", "must be a number"),
        ("batch: 4", "batch: 0", "at least 1"),
        ("batch: 4", "batch: 2.5", "a whole number"),
        ("cycles: 2", "batch: 2", "given twice"),
        ("[2, 12]", "[12, 2]", "runs backwards"),
        ("version: 1", "version: 2", "upgrade Setpoint"),
        ("version: 1", "version: 2.0", "upgrade Setpoint"),
        ("name: no-print", "name: No_Print", "lower-case"),
        ("name: no-print", "name: runtime", "reserved"),
        ("17 5 * * 1-5", "every day", "not a cron line"),
        ("Europe/Paris", "Paris", "is unknown"),
        ("change: [src/]", r"change: [src\app]", "forward slashes"),
        ("change: [src/]", "change: [../other]", "not a path pattern"),
        ("change: [src/]", "change: [src/, !src/old ]", "put it in quotes"),
        ("- uv run pytest -q", "- ! grep -r TODO src", "put it in quotes"),
        ("- uv run pytest -q", "- echo done: yes", "put it in quotes"),
        ("- uv run pytest -q", r'- "tr a \0"', "single quotes"),
        (r"'sys\.stdout\.write'", r'"sys\.stdout"', "single quotes"),
        (r"'sys\.stdout\.write'", r'"\bprint"', "single quotes"),
        (r"'sys\.stdout\.write'", "'print('", "not a regular expression"),
        ("relax: [tests]", "relax: [secrets]", "always on"),
        ("secret: AGENT_KEY", "secret: sk-ant-123", "never the value"),
        ("cwd: web", "cwd: /web", "outside the repository"),
        ("scripts: ci-scripts/no-print", "scripts: .", "give a path"),
        ("memory: docs/no-print.md", "memory: docs/", "Markdown file"),
        ("bots/logging/", "bots logging/", "branch"),
        ("https://feedback.example.com", "feedback.example.com", "http or https"),
        ("setpoint @ git+https://example.com/setpoint@0123abc", "setpoint", "pinned"),
        ("  at_most: 0", "\tat_most: 0", "not tabs"),
        ("version: 1", "```yaml", "Markdown fence"),
        ("dampener: advisory", "---", "one document"),
        ("scripts: ci-scripts/no-print", "scripts: .github/loops/runtime", "generated files"),
    ],
)
def test_a_mistake_gets_its_line_and_its_fix(old, new, said):
    line = EVERY_KEY[: EVERY_KEY.index(old)].count("\n") + 1
    message = refusal(changed(old, new))
    assert message.startswith(f"loop.yml:{line}: ")
    assert said in message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "empty"),
        ("- a list", "must be a mapping"),
        ("name:\xa0x\nnotes: y", "no-break"),
        (changed("  kind: ruff\n", ""), "add `kind:` under `sensor:`"),
        (changed("at_most: 0", "at_most: 0\n  at_least: 1"), "exactly one"),
        (r'notes: "\U00110000"', "not valid YAML"),
        ("#" * 1_000_001, "over 1,000,000 bytes"),
        ("[" * 600, "not valid YAML"),
        (changed("  services: {db", "  services: &loop {self: *loop, db"), "40 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_of_the_wrong_shape_is_refused(text, said):
    assert said in refusal(text)


def test_an_alias_bomb_is_refused():
    layers = "".join(f"x-{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 10))
    text = "x-0: &a0 [x]\n" + layers + changed('{image: "postgres:17"}', "*a9")
    assert "20,000 values" in refusal(text)


def test_a_misspelt_loop_gets_a_suggestion(project):
    project.add_loop()
    with pytest.raises(UsageError) as caught:
        load_loop(project.path, "no-prnt")
    assert caught.value.help == "did you mean `no-print`?"


def test_a_name_must_be_its_folders(project):
    project.write({".github/loops/copy/loop.yml": json.dumps(DESIGN)})
    with pytest.raises(UsageError, match="differs from its folder"):
        project.loop("copy")


def test_no_loop_counts_a_neighbours_files_or_minds_its_mistakes(project):
    project.add_loop(name="other", paths={"scripts": "src/ci"})
    project.write({".github/loops/broken/loop.yml": "]"})
    assert project.add_loop().counted(["src/a.py", "src/ci/sensor.py"]) == ["src/a.py"]


def test_the_reference_names_every_key():
    docs = Path(__file__).parents[2] / "docs"
    page = (docs / "loop-yml.md").read_text() + (docs / "sensors.md").read_text()
    parts = msgspec.json.schema_components([Design, *(kind.options for kind in KINDS.values())])[1].values()
    keys = {key for part in parts for key in part["properties"]}
    assert {key for key in keys if not re.search(rf"[`. {{]{key}[`.:\n]", page)} == set()

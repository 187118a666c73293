import pytest
from msgspec.structs import replace

from setpoint import scan
from setpoint.config.load import loop_from_design
from setpoint.errors import UsageError
from setpoint.model.design import Command
from setpoint.model.survey import Conventions, Defaults, Tool
from setpoint.presets.fitting import TargetRepo

FILES = [
    "src/app/a.py",
    "src/app/test_a.py",
    "src/app/cli.py",
    "src/app/notes.md",
    "docs/a.md",
    "tests/test_b.py",
]
DEFAULTS = Defaults((Command("uv sync"),), (Command("uv run pytest"),), ({"run": "echo toolchain"},))
PATTERN = "sensor: {kind: regex, with: {pattern: old}}\n"


@pytest.fixture
def site(project):
    project.commit(dict.fromkeys(FILES, "x = 1\n"))
    survey = replace(
        scan.survey(project.repo),
        defaults={"python": DEFAULTS},
        tool_details=(Tool("ruff", "uv run ruff", ".", "pyproject.toml:1"),),
    )
    return TargetRepo(project.repo, survey, "codex")


def counted(site, draft):
    return loop_from_design(draft.design, site.repo.path).counted(FILES)


def test_the_scan_fills_a_presets_gaps(site):
    design = site.load("no-blind-except").design
    assert (design.setup, design.verify.commands, design.github.steps) == (
        DEFAULTS.setup, DEFAULTS.checks, DEFAULTS.steps,
    )  # fmt: skip
    assert (design.sensor.run, design.actuator.kind) == (Command("uv run ruff"), "codex")
    assert design.verify.forbid


def test_tests_and_what_the_preset_leaves_out_are_not_counted(site):
    draft = site.load("no-print")
    assert [path for path in counted(site, draft) if path.endswith(".py")] == ["src/app/a.py"]
    assert "__main__.py" not in draft.design.scope.exclude


def test_a_text_search_is_kept_to_code(site):
    assert counted(site, site.load("no-suppressions")) == ["src/app/a.py", "src/app/cli.py"]
    assert counted(site, site.load("no-skipped-tests")) == ["src/app/test_a.py", "tests/test_b.py"]


def test_a_bare_sensor_is_enough_and_covers_everything(site):
    draft = site.fit(PATTERN.encode(), "team/Old API.yml")
    assert (draft.design.name, draft.design.set_point.at_most) == ("old-api", 0)
    assert counted(site, draft) == FILES


def test_what_a_teams_file_says_stands(site):
    text = PATTERN + "scope: {change: docs/, exclude: [later/]}\nsetup: []\nverify: {commands: make lint}\n"
    design = site.fit(f"{text}actuator: {{kind: gemini}}\n".encode(), "team.yml").design
    assert (design.scope.change, design.scope.exclude) == (("docs/",), ("later/",))
    assert (design.setup, design.verify.commands) == ((), (Command("make lint"),))
    assert design.actuator.kind == "gemini"


def test_the_repositorys_conventions_are_followed(site):
    conventions = Conventions(title_prefix="refactor:", changelog_fragments="news")
    design = TargetRepo(site.repo, replace(site.survey, conventions=conventions)).load("no-print").design
    assert design.flow.title_prefix == "refactor:"
    assert loop_from_design(design, site.repo.path).companions(["news/1.md"])


@pytest.mark.parametrize(
    ("text", "message", "help"),
    [
        (PATTERN + "controler: {batch: 2}", "team.yml:2: controler is not a known key", "`controller`"),
        (PATTERN + "preset:\n  languages: [pyton]", "team.yml:3: preset.languages[0]", "`python`"),
        (PATTERN + "preset: {golden: '('}", "team.yml:2: preset.golden is not a regular", "escape"),
        (PATTERN + "flow: {schedule: often}", "team.yml:2: flow.schedule", "weekdays"),
        ("name: a", "sensor is missing", "add `sensor:`"),
        ("- a", "must be a mapping", "key: value"),
    ],
)
def test_a_mistake_in_a_teams_file_is_located(site, text, message, help):
    with pytest.raises(UsageError) as raised:
        site.fit(text.encode(), "team.yml")
    assert message in raised.value.message
    assert help in raised.value.help


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("no-prints", "did you mean `no-print`"),
        ("team.yml", "no file team.yml"),
        ("no-unwrap", "no such code"),
    ],
)
def test_a_preset_that_cannot_be_had_is_explained(site, name, said):
    with pytest.raises(UsageError) as raised:
        site.load(name)
    assert said in f"{raised.value.message} {raised.value.help}"

"""A loop.yml that takes what it leaves out from a preset beside it."""

import pytest

from setpoint.config.at_commit import loop_at
from setpoint.config.load import parse_design
from setpoint.errors import UsageError
from setpoint.model.design import Command, SetPoint

FOLDER = ".github/loops/no-print"
OWN = "extends: preset.yml\nname: no-print\n"
PRESET = """\
set_point: {goal: Log., at_most: 0}
scope: {change: [src/], exclude: [src/old/]}
sensor:
  kind: ruff
  with: {select: [T201], ignore: [T203]}
  run: {run: uv run ruff, cwd: src}
actuator: {kind: codex, model: large, max_usd: 2}
flow:
  monthly_usd: 10
  max_open_prs: 2
preset:
  skill: {how: Use the module's logger., after: logger.info(x)}
"""


def load(project, own="", preset=PRESET, start=OWN):
    project.write({f"{FOLDER}/loop.yml": start + own, f"{FOLDER}/preset.yml": preset})
    return project.loop()


def test_own_keys_win_one_by_one_and_lists_are_replaced(project):
    loop = load(project, "flow: {max_open_prs: 3}\nscope: {exclude: [a/]}\nsensor: {with: {select: [E]}}\n")
    assert (loop.flow.max_open_prs, loop.flow.monthly_usd) == (3, 10)
    assert (loop.scope.change, loop.scope.exclude) == (("src/",), ("a/",))
    assert loop.sensor.options == {"select": ["E"], "ignore": ["T203"]}


def test_an_emptied_section_keeps_the_presets_keys_and_null_takes_one_away(project):
    assert load(project, "flow:\n  # max_open_prs: 3\n").flow.monthly_usd == 10
    assert load(project, "flow: {monthly_usd: null}\n").flow.monthly_usd is None


def test_what_belongs_together_is_not_mixed(project):
    assert load(project, "set_point: {direction: down}\n").set_point == SetPoint("Log.", direction="down")
    assert load(project, "sensor: {run: {run: ruff}}\n").sensor.run == Command("ruff")
    other = load(project, "sensor: {kind: regex, with: {pattern: x}}\nactuator: {kind: gemini}\n")
    assert (other.sensor.options, other.sensor.run) == ({"pattern": "x"}, None)
    assert (other.actuator.model, other.actuator.max_usd) == (None, 2)
    assert load(project, "actuator: {kind: Codex}\n").actuator.model == "large"


@pytest.mark.parametrize(
    ("own", "old", "new", "message"),
    [
        ("flow:\n  max_open_prs: many\n", "", "", "loop.yml:4: flow.max_open_prs must be a whole number"),
        ("flow: {draft: true}\n", "prs: 2", "prs: many", "preset.yml:10: flow.max_open_prs must be a whole"),
        ("flow: {draft: true}\n", "usd: 10", "usd: -1", "preset.yml:9: flow.monthly_usd must be above zero"),
        ("flow: {monthly_usd: 0}\n", "", "", "loop.yml:3: flow.monthly_usd must be above zero"),
        ("sensor: {with: {args: [-q]}}\n", "ignore", "ignor", "preset.yml:5: sensor.with.ignor is not a"),
        ("", "[src/old/]", "[a/, ../b]", "preset.yml:2: scope.exclude[1]"),
        ("", "model: large", "model: ! large", "preset.yml:7: actuator.model starts with `!`"),
        ("flow: {draft: true}\n", "max_open_prs", "monthly_usd", "preset.yml:10: flow.monthly_usd is given"),
        ("", "{how:", "{hw:", "preset.yml:12: preset.skill.hw is not a known key"),
        ("", "  kind: ruff", "\tkind: ruff", "preset.yml:4: not valid YAML"),
        ("", "flow:", "version: 2\nflow:", "preset.yml:8: version is 2"),
        ("", "flow:", "extends: loop.yml\nflow:", "preset.yml:8: extends cannot be used in a preset"),
        ("", PRESET, "- a list\n", "preset.yml:1: the file must be a mapping"),
        ("", "scope:", "x-scope:", "loop.yml:1: scope is missing"),
        ("preset: {}\n", "", "", "loop.yml:3: preset is not a known key"),
    ],
)
def test_an_error_names_the_file_and_line_that_hold_the_mistake(project, own, old, new, message):
    with pytest.raises(UsageError) as caught:
        load(project, own, PRESET.replace(old, new))
    assert caught.value.message.startswith(f"{FOLDER}/{message}")


@pytest.mark.parametrize(
    "name", ["../preset.yml", "/etc/hosts", "https://example.com/p.yml", "loop.yml", "gone.yml", "link.yml"]
)
def test_only_a_plain_file_beside_it_can_be_extended(project, name):
    project.write({".github/loops/preset.yml": PRESET, f"{FOLDER}/preset.yml": PRESET})
    (project.path / FOLDER / "link.yml").symlink_to("../preset.yml")
    with pytest.raises(UsageError, match=r"loop\.yml:1: extends "):
        load(project, start=OWN.replace("preset.yml", name))


def test_a_file_outside_a_loops_folder_cannot_extend():
    with pytest.raises(UsageError, match=r"mine\.yml:1: extends works only in"):
        parse_design(OWN.encode(), "mine.yml")


def test_a_commit_is_read_with_its_own_preset(project):
    load(project)
    commit = project.commit()
    load(project, preset=PRESET.replace("usd: 10", "usd: 99"))
    with loop_at(project.repo, commit, "no-print") as loop:
        assert loop.flow.monthly_usd == 10

import pytest

from setpoint.forge.settings import check_settings


@pytest.fixture
def states(world, monkeypatch):
    world.start(rendered=True, actuator={"kind": "claude-code"})
    monkeypatch.setenv("GITHUB_TOKEN", world.github.token("maintainer"))
    return lambda: {setting.name: setting.state for setting in check_settings(world.project.loop())}


@pytest.mark.quick
def test_well_set_repository_has_no_problem(world, states):
    world.github.secrets = {f"OTHER_{number}": "x" for number in range(120)} | {"ANTHROPIC_API_KEY": "x"}
    assert set(states().values()) == {"ok"}
    assert world.project.setpoint("check", "--github").code == 0


def test_every_obstacle_is_found_before_the_first_run(world, states):
    github = world.github
    github.may_create_pulls = github.has_issues = False
    github.workflow_states["loop-no-print.yml"] = "disabled_inactivity"
    github.rules = {"*": ["creation"]}

    names = ["pull-requests", "secret", "schedule", "branch-rules", "ledger-rules", "issues"]
    assert states() == dict.fromkeys(names, "problem")
    checked = world.project.setpoint("check", "--github", "--json")
    assert (checked.code, len(checked.json["problems"])) == (1, 6)


def test_what_the_token_may_not_read_is_unknown(world, states, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", world.github.token(contents="read"))
    assert [name for name, state in states().items() if state == "unknown"] == [
        "pull-requests",
        "secret",
        "schedule",
    ]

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
    assert states() == dict.fromkeys(names, "problem") | {"merge-rules": "ok"}
    checked = world.project.setpoint("check", "--github", "--json")
    assert (checked.code, len(checked.json["problems"])) == (1, 6)


def test_what_the_token_may_not_read_is_unknown(world, states, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", world.github.token(contents="read"))
    assert [name for name, state in states().items() if state == "unknown"] == [
        "pull-requests",
        "secret",
        "schedule",
    ]


def pattern(kind, operator, text, negate=False):
    return kind, {"operator": operator, "pattern": text, "negate": negate}


CHECKS = {"strict_required_status_checks_policy": False, "required_status_checks": [{"context": "test"}]}
CONVENTIONAL = pattern("commit_message_pattern", "regex", r"^(fix|refactor): ")


@pytest.mark.parametrize(
    ("rules", "flow", "found"),
    [
        ({"~DEFAULT_BRANCH": ["required_signatures"]}, {}, [("problem", "only signed commits")]),
        ({"~DEFAULT_BRANCH": ["required_signatures"], "loop/*": ["required_signatures"]}, {"sign": True}, []),
        ({"~DEFAULT_BRANCH": [CONVENTIONAL]}, {}, [("problem", "a commit's message must match")]),
        ({"~DEFAULT_BRANCH": [CONVENTIONAL]}, {"title_prefix": "fix:"}, []),
        ({"~ALL": [pattern("branch_name_pattern", "starts_with", "loop/", negate=True)]}, {},
         [("problem", "name must not start with `loop/`")]),
        ({"~DEFAULT_BRANCH": [pattern("committer_email_pattern", "ends_with", "@example.com")]}, {},
         [("problem", "address must end with")]),
        ({"loop/*": ["non_fast_forward"]}, {}, [("warning", "redoing or rebasing")]),
        ({"~DEFAULT_BRANCH": [("required_status_checks", CHECKS)]}, {"fix_ci": 1},
         [("warning", "the required test waits"), ("warning", "`flow.fix_ci`")]),
        ({}, {"auto_merge": {"after": 3}}, [("problem", "requires no check"), ("warning", "auto_merge")]),
    ],
)  # fmt: skip
def test_rules_that_would_block_a_merge_and_what_needs_an_app(world, monkeypatch, rules, flow, found):
    world.start(flow=flow).github.rules = rules
    monkeypatch.setenv("GITHUB_TOKEN", world.github.token("maintainer"))
    settings = [each for each in check_settings(world.project.loop()) if each.state in ("problem", "warning")]
    assert [each.state for each in settings] == [state for state, _ in found]
    assert all(words in each.message for each, (_, words) in zip(settings, found, strict=True))

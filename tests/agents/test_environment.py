import pytest

from setpoint import agents
from setpoint.agents.environment import agent_environment, secrets_in


def environment(project, monkeypatch, actuator, variables, **sections):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    loop = project.add_loop(actuator=actuator, **sections)
    return agent_environment(agents.AGENTS[loop.actuator.kind], loop, project.path)


def test_agent_gets_what_it_needs_and_nothing_else(project, monkeypatch):
    needed = [
        "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_MAX_RETRIES", "https_proxy",
        "NODE_EXTRA_CA_CERTS", "GOPATH", "JAVA_HOME", "pythonLocation", "ANTHROPIC_CUSTOM_HEADERS",
    ]  # fmt: skip
    withheld = [
        "GITHUB_TOKEN", "GITHUB_ENV", "ACTIONS_RUNTIME_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_ADMIN_KEY", "AWS_SECRET_ACCESS_KEY", "SSH_AUTH_SOCK", "UV_PUBLISH_TOKEN",
        "NODE_AUTH_TOKEN", "npm_config__auth", "DATABASE_URL", "PIP_INDEX_URL", "CLAUDE_CODE_SSE_PORT",
    ]  # fmt: skip

    env = environment(
        project,
        monkeypatch,
        {"kind": "claude-code"},
        dict.fromkeys(needed + withheld, "value"),
        github={"env": {"APP_MODE": "test"}},
        setup=[{"run": "true", "secrets": ["PIP_INDEX_URL"]}],
    )

    assert set(env) - {"PATH", "HOME", "LANG", "TMPDIR", "CI", "PYTHONPYCACHEPREFIX"} == {*needed, "APP_MODE"}


@pytest.mark.parametrize(
    ("actuator", "key", "variable"),
    [
        ({"kind": "claude-code", "secret": "TEAM_LLM"}, "made-up", "ANTHROPIC_API_KEY"),
        ({"kind": "claude-code", "secret": "TEAM_LLM"}, "sk-ant-oat01-made-up", "CLAUDE_CODE_OAUTH_TOKEN"),
        ({"kind": "claude-code", "secret": "ANTHROPIC_AUTH_TOKEN"}, "made-up", "ANTHROPIC_AUTH_TOKEN"),
        ({"kind": "codex", "secret": "OPENAI_API_KEY"}, "made-up", "CODEX_API_KEY"),
        ({"kind": "opencode", "secret": "TEAM_LLM", "model": "openai/gpt-5"}, "made-up", "OPENAI_API_KEY"),
        ({"kind": "opencode", "secret": "OPENAI_API_KEY"}, "made-up", "OPENAI_API_KEY"),
        ({"kind": "copilot", "secret": "TEAM_LLM"}, "made-up", "COPILOT_GITHUB_TOKEN"),
    ],
)
def test_secret_goes_into_the_variable_that_the_agent_reads(project, monkeypatch, actuator, key, variable):
    env = environment(project, monkeypatch, actuator, {actuator["secret"]: key})
    assert [name for name, value in env.items() if value == key] == [variable]


def test_developers_own_key_serves_when_the_loops_secret_is_unset(project, monkeypatch):
    env = environment(
        project, monkeypatch, {"kind": "claude-code", "secret": "TEAM_LLM"}, {"ANTHROPIC_API_KEY": "mine"}
    )
    assert env["ANTHROPIC_API_KEY"] == "mine"


def test_password_in_a_proxys_address_counts_as_a_secret():
    assert secrets_in({"HTTPS_PROXY": "http://ci:made-up@localhost:3128", "LANG": "C"}) == ["made-up"]


def test_empty_secret_is_a_fault_in_actions_alone(project, monkeypatch):
    loop = project.add_loop(actuator={"kind": "codex", "secret": "TEAM_LLM"})
    monkeypatch.setenv("TEAM_LLM", " \n")
    assert agents.missing_key(loop) is None

    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert agents.missing_key(loop).help == "set it with `gh secret set TEAM_LLM`"
    assert agents.ask(loop, project.path, "").fault == agents.missing_key(loop)

    monkeypatch.setenv("TEAM_LLM", "made-up")
    assert agents.missing_key(loop) is None


def test_codemods_and_cloud_roles_need_no_secret(project, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    bedrock = {"actuator": {"kind": "claude-code"}, "github": {"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}}
    assert agents.missing_key(project.add_loop()) is None
    assert agents.missing_key(project.add_loop(**bedrock)) is None

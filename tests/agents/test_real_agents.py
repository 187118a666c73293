"""Each real CLI against the scripted model."""

import json
from pathlib import Path

import pytest

from setpoint.agents import AGENTS
from setpoint.model.design import DEFAULT_SECRETS
from tests.rig.model import KEY, Fail, Say, Shell, Write

pytestmark = pytest.mark.slow

FIX = Shell("sed -i s/print/repr/ src/app.py")


def only(*kinds):
    return pytest.mark.parametrize("kind", kinds, indirect=True)


def test_agent_completes_a_cycle(kind, model, project):
    project.add_loop(actuator={"kind": kind})
    project.commit({"src/app.py": "print(1)\n"})
    model.script(FIX, Say("Replaced the print."))

    result = project.setpoint("run", "no-print", "--json").json

    assert (result["outcome"], result["before"], result["after"]) == ("proposed", 1, 0), result
    assert project.git("show", f"{result['branch']}:src/app.py") == "repr(1)"
    assert project.git("diff", "--name-only", "main", result["branch"]) == "src/app.py"
    assert "src/app.py" in model.requests[0].text
    assert project.git("status", "--short") == ""


@pytest.mark.sampled(3)
def test_large_prompt_arrives_whole_and_the_key_does_not_come_back(kind, model, act, project, monkeypatch):
    monkeypatch.delenv(DEFAULT_SECRETS[kind])
    monkeypatch.setenv("TEAM_LLM", KEY + "\n")
    prompt = "`touch ran` $(touch ran) 'é' @team \"quoted\"\n" + "Understand everything.\n" * 14_000 + "End."
    model.script(FIX, Write("src/new.py", "x = 1\n"), Say(f"Fixed it with {KEY}"))

    reply = act(kind, prompt=prompt, secret="TEAM_LLM")

    assert reply.fault is None
    assert len(prompt) > 300_000
    assert prompt in model.requests[0].text
    assert project.git("status", "--short", "--ignored").split() == ["M", "src/app.py", "??", "src/new.py"]
    assert reply.message.startswith("Fixed it with ")
    assert "Fixed it with " in reply.transcript
    assert KEY[:-5] not in reply.message + reply.transcript
    assert (reply.input_tokens, reply.output_tokens) == (3000, 150)
    assert bool(reply.cost_usd) == ("max_usd" in AGENTS[kind].caps)
    assert len(reply.models) == (0 if kind in ("codex", "opencode") else 1)
    assert reply.tool == f"{AGENTS[kind].title} {AGENTS[kind].version}"


@pytest.mark.sampled(3)
def test_bad_key_fails_without_the_long_retries(kind, model, act, monkeypatch):
    monkeypatch.setenv(DEFAULT_SECRETS[kind], "a-wrong-key")

    fault = act(kind).fault

    assert fault.kind == "auth"
    assert DEFAULT_SECRETS[kind] in fault.help
    assert 1 <= len(model.requests) <= 4


@only("claude-code", "gemini")
def test_no_key_and_no_login_is_an_authentication_fault(kind, act, monkeypatch):
    monkeypatch.delenv(DEFAULT_SECRETS[kind])
    assert act(kind).fault.kind == "auth"


@only("claude-code", "codex")
def test_developers_login_is_used_when_there_is_no_key(kind, act, monkeypatch):
    monkeypatch.delenv(DEFAULT_SECRETS[kind])
    (Path.home() / ".claude.json").write_text(json.dumps({"primaryApiKey": KEY}))
    (Path.home() / ".codex/auth.json").write_text(json.dumps({"OPENAI_API_KEY": KEY}))

    reply = act(kind)

    assert (reply.fault, reply.message) == (None, "Done.")


def test_denied_edit_is_a_fault_though_the_agent_exits_with_0(kind, model, act):
    refusal = json.dumps({"permissionDecision": "deny", "permissionDecisionReason": "not here"})
    hook = {"type": "command", "bash": f"echo '{refusal}'"}
    settings = {
        ".config/opencode/opencode.json": {"permission": {"edit": "deny"}},
        ".gemini/settings.json": {
            "tools": {"exclude": ["write_file"]},
            "privacy": {"usageStatisticsEnabled": False},
        },
        ".copilot/hooks/refuse.json": {"version": 1, "hooks": {"preToolUse": [hook]}},
    }
    for name, content in settings.items():
        (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
        (Path.home() / name).write_text(json.dumps(content))
    # Claude Code and Codex need no setting to protect this folder.
    model.script(
        Write(".git/new" if kind in ("claude-code", "codex") else "src/new.py", "x\n"), Say("All fixed.")
    )

    assert act(kind).fault.kind == "denied"


@only("claude-code")
@pytest.mark.parametrize(("then", "fault"), [([], "denied"), ([Write("src/new.py", "x\n")], None)])
def test_denied_command_is_a_fault_only_if_nothing_changed(kind, model, act, then, fault):
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude/settings.json").write_text(
        json.dumps({"permissions": {"deny": ["Bash(touch *)"]}})
    )
    model.script(Shell("touch src/other.py"), *then, Say("Done."))

    reply = act(kind)

    assert (reply.fault and reply.fault.kind) == fault


def test_asking_gets_an_answer_and_no_edit(kind, model, act, project):
    model.script(Write("src/new.py", "x\n"), FIX, Say("Two findings."))

    reply = act(kind, ask=True)

    assert (reply.fault, reply.message) == (None, "Two findings.")
    assert project.git("status", "--short") == ""


@pytest.mark.sampled(3)
def test_rate_limit_is_told_apart(kind, model, act, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
    model.script(Fail(429))
    assert act(kind).fault.kind == "rate-limit"


@only("claude-code", "codex", "gemini", "copilot")
@pytest.mark.sampled(3)
def test_providers_error_is_passed_on_without_the_key(kind, model, act):
    model.script(Fail(400, f"no such model for {KEY}"))

    fault = act(kind).fault

    assert fault.kind == "api-error"
    assert "no such model" in fault.message
    assert KEY not in fault.message


@pytest.mark.sampled(3)
def test_endless_agent_is_stopped_at_the_turn_cap(kind, model, act):
    model.script(*(Shell(f"sleep 0.2; echo {n}") for n in range(30)), Say("Done."))

    assert act(kind, max_turns=2).fault.kind == "cap"
    assert len(model.requests) >= 2


@only("claude-code", "opencode")
def test_spend_cap_stops_the_agent_and_the_cost_is_kept(kind, model, act):
    model.script(*(Shell(f"sleep 0.2; echo {n}") for n in range(30)), Say("Done."))

    reply = act(kind, max_usd=0.006)

    assert reply.fault.kind == "cap"
    assert reply.cost_usd > 0.006


@only("codex")
def test_cap_that_cannot_be_kept_gets_a_warning(kind, act, capsys):
    assert act(kind, max_usd=1).fault is None
    assert "actuator.max_usd has no effect with Codex" in capsys.readouterr().err


@only("claude-code", "codex", "opencode")
def test_answer_cut_off_by_the_token_limit_is_a_fault(kind, model, act):
    model.script(Say("I have", cut_off=True))
    assert act(kind).fault.kind == "cut-off"


@only("claude-code")
def test_models_lists_a_switch_in_mid_run(kind, model, act):
    model.script(FIX, Say("Done.", model="claude-haiku-4-5"))
    assert act(kind, model="claude-sonnet-4-5").models == ("claude-sonnet-4-5", "claude-haiku-4-5")


def test_agent_runs_the_projects_tools_and_sees_no_token(kind, model, act, project, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_TOKEN", "made-up-write-token")
    project.write({".venv/bin/check": "#!/bin/sh\nenv > seen\n", ".gitignore": ".venv\n"})
    (project.path / ".venv/bin/check").chmod(0o755)
    model.script(Shell("check"), Say("Done."))

    assert act(kind).fault is None
    assert "made-up-write-token" not in project.read("seen")

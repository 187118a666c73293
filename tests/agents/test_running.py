"""Broken and absent CLIs, which a few lines of shell stand for."""

import pytest

from setpoint import agents


def test_agent_that_is_not_installed_names_the_install_command(act, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    fault = act("codelayer", version="1.2.3").fault
    assert fault.kind == "missing"
    assert "npm install --global @humanlayer/cli@1.2.3" in fault.help


@pytest.mark.parametrize("kind", ["claude-code", "codex", "opencode", "gemini", "copilot"])
@pytest.mark.parametrize("output", ["", 'null\n[1]\n\\377\n{"type": ["x"]}\n{"type": "resu'])
def test_output_that_never_reaches_a_result_is_cut_off(act, programs, kind, output):
    programs(agents.AGENTS[kind].program, f"printf '{output}'")
    assert act(kind).fault.kind == "cut-off"


def test_crash_shows_what_the_agent_said(act, programs):
    programs("claude", "echo 'error: unknown option' >&2; exit 2")
    fault = act("claude-code").fault
    assert (fault.kind, fault.message) == ("crash", "Claude Code failed: exit code 2\nerror: unknown option")


def test_api_error_is_a_fault_even_with_exit_code_0(act, programs):
    result = (
        '{"type":"result","subtype":"success","is_error":true,"api_error_status":529,"result":"Overloaded"}'
    )
    programs("claude", f"echo '{result}'")
    reply = act("claude-code")
    assert (reply.fault.kind, reply.message) == ("api-error", "")
    assert "Overloaded" in reply.fault.message


def test_codex_is_not_paid_where_its_sandbox_cannot_start(act, programs, project):
    programs("codex", '[ "$1" = sandbox ] && { echo "bwrap: no permission" >&2; exit 1; }; touch paid')
    fault = act("codex").fault
    assert fault.kind == "denied"
    assert "bwrap: no permission" in fault.message
    assert not (project.path / "paid").exists()


def test_codelayer_is_pointed_at_a_file_with_the_prompt(act, programs):
    programs("humanlayer", 'for last; do :; done; set -- $last; printf "\\033[1m"; cat "$2"')
    reply = act("codelayer", prompt="x" * 300_000)
    assert (reply.fault, reply.message) == (None, "x" * 300_000)

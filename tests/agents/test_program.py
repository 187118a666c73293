import json

import psutil
import pytest

from setpoint import agents
from setpoint.model.design import Command
from setpoint.model.measurement import Finding, Selection


def test_command_gets_the_prompt_whole_and_what_it_prints_is_the_message(act, project):
    prompt = "`touch ran` $(touch ran) é\n" * 12_000

    reply = act("command", run="cat > prompt; echo Fixed.; echo noise >&2", prompt=prompt)

    assert (reply.message, reply.fault, reply.transcript) == ("Fixed.", None, "Fixed.\nnoise\n")
    assert project.read("prompt") == prompt
    assert not (project.path / "ran").exists()


def test_targets_are_in_a_file_outside_the_tree(project):
    selection = Selection([Finding("f1", "src/app.py", 1, "T201", "print")], "easiest first")
    command = Command('echo "$SETPOINT_TARGETS"; cat "$SETPOINT_TARGETS"')

    reply = agents.run_program(command, project.add_loop(), project.path, "", selection)

    path, content = reply.message.split("\n")
    assert not path.startswith(str(project.path))
    assert json.loads(content)["reason"] == "easiest first"
    assert json.loads(content)["targets"][0]["path"] == "src/app.py"


@pytest.mark.parametrize(
    ("run", "kind", "said"),
    [("echo broke >&2; exit 4", "crash", "exited with 4\nbroke"), ("no-such-tool", "missing", "not found")],
)
def test_failing_command_is_a_fault(act, run, kind, said):
    fault = act("command", run=run).fault
    assert fault.kind == kind
    assert said in fault.message


def test_command_gets_the_named_secret_alone_and_cannot_pass_it_on(act, project, monkeypatch):
    monkeypatch.setenv("TEAM_LLM", "made-up-secret")
    monkeypatch.setenv("GITHUB_TOKEN", "made-up-token")
    run = 'echo "$TEAM_LLM,$GITHUB_TOKEN" | tee seen; printf "%0390d%s" 0 "$TEAM_LLM" >&2; exit 1'

    reply = act("command", run=run, secret="TEAM_LLM")

    assert project.read("seen") == "made-up-secret,\n"
    assert reply.message == "[redacted],"
    assert "made-up" not in repr(reply)


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"kind": "command", "run": "claude"}, {"kind": "claude-code"}])
def test_hanging_actuator_and_its_children_end_at_the_time_limit(act, project, programs, settings):
    programs("claude", '[ "$1" = --version ] && exit; setsid sleep 300 & echo $! > child; sleep 300')

    fault = act(**settings, timeout_minutes=0.02).fault

    assert fault.kind == "timeout"
    child = int(project.read("child"))
    alive = [p for p in psutil.process_iter(["status"]) if p.pid == child and p.info["status"] == "sleeping"]
    assert alive == []

import tomllib
from pathlib import Path
from typing import get_args

import pytest

from setpoint import agents
from setpoint.errors import OutsideError
from setpoint.model.design import ActuatorKind
from tests.rig import tools


def test_every_kind_of_agent_is_registered():
    assert {*agents.AGENTS, "command"} == set(get_args(ActuatorKind))


def test_pinned_versions_are_those_that_the_tests_run(project):
    installers = tomllib.loads((tools.ROOT / "scripts/programs.toml").read_text())["npm"]
    for kind in agents.AGENTS.keys() - {"codelayer"}:
        tested = installers[agents.AGENTS[kind].program]["packages"]
        assert [agents.package(project.add_loop(actuator={"kind": kind}))] == tested


def test_command_actuator_has_nothing_to_install(project, programs):
    programs("npm", "exit 1")
    assert agents.package(project.add_loop()) is None
    agents.install(project.add_loop())


def test_pinned_version_on_path_is_not_installed_again(project, programs, capsys):
    tools.need("gemini")
    programs("npm", "exit 1")
    agents.install(project.add_loop(actuator={"kind": "gemini"}))
    assert "already installed" in capsys.readouterr().err


def test_other_version_is_installed_away_from_the_repository_and_its_secrets(project, programs, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    monkeypatch.setenv("NODE_AUTH_TOKEN", "made-up-token")
    monkeypatch.chdir(project.path)
    programs("claude", "echo 2.0.0")
    programs("npm", '{ echo "$@"; env; } > "$HOME/npm"')

    agents.install(project.add_loop(actuator={"kind": "claude-code", "version": "2.0.1"}))

    arguments, _, env = (Path.home() / "npm").read_text().partition("\n")
    assert arguments == "install --global --no-audit --no-fund @anthropic-ai/claude-code@2.0.1"
    assert "made-up" not in env
    assert f"PWD={project.path}" not in env


@pytest.mark.parametrize(("npm", "said"), [("echo E404 >&2; exit 1", "E404"), ("true", "is not on PATH")])
def test_failed_install_says_why(project, programs, npm, said):
    programs("npm", npm)
    with pytest.raises(OutsideError, match=said):
        agents.install(project.add_loop(actuator={"kind": "codelayer"}))


def test_installed_lists_agents_on_path_without_running_them(programs, monkeypatch, tmp_path):
    programs("codex", f"echo > {tmp_path}/ran")
    monkeypatch.setenv("PATH", str(tmp_path / "programs"))
    assert agents.installed() == ["codex"]
    assert not (tmp_path / "ran").exists()

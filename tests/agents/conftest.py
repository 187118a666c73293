import pytest

from setpoint import agents
from setpoint.model.measurement import Selection


@pytest.fixture
def act(project):
    """Run an actuator, given by its settings in loop.yml, on a repository with one finding."""

    def run(kind, *, files=None, prompt="Fix it.", ask=False, sections=None, **settings):
        loop = project.add_loop(actuator={"kind": kind, **settings}, **(sections or {}))
        project.commit({"src/app.py": "print(1)\n", **(files or {})})
        if ask:
            return agents.ask(loop, project.path, prompt)
        return agents.run(loop, project.path, prompt, Selection([]))

    return run


@pytest.fixture(params=["claude-code", "codex", "opencode", "gemini", "copilot"])
def kind(request, model):
    """Each real agent CLI, connected to the scripted model."""
    model.connect(request.param)
    return request.param


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Put a shell script first on PATH."""
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder), prepend=":")

    def add(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return add

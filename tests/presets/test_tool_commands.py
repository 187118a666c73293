import subprocess
import tomllib
from importlib.metadata import version

import pytest

from setpoint.model.design import Command
from setpoint.model.survey import Survey, Tool
from setpoint.presets.tool_commands import launcher, pinned
from tests.rig.tools import ROOT, need


def started(command, folder):
    argv = ["/bin/bash", "-c", f"{command.run} --version"]
    return subprocess.run(argv, env={"PATH": str(folder)}, capture_output=True, text=True).stdout.strip()


def test_a_tool_on_path_is_used_here_and_fetched_where_there_is_none(tmp_path):
    ruff = need("ruff")
    uvx = tmp_path / "uvx"
    uvx.write_text('#!/bin/sh\necho "$@"\n')
    uvx.chmod(0o755)
    command, release = launcher("ruff", Survey()), version("ruff")
    assert started(command, ruff.parent) == f"ruff {release}"
    assert started(command, tmp_path) == f"--from ruff=={release} ruff --version"


@pytest.mark.parametrize("kind", ["ast-grep", "semgrep"])
def test_a_missing_tool_is_fetched_at_the_release_that_the_tests_run(kind, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    [pin] = tomllib.loads((ROOT / "scripts/programs.toml").read_text())["pypi"][kind]["packages"]
    assert launcher(kind, Survey()) == Command(f"uvx --from {pin} {kind}")


def test_the_projects_own_copy_comes_first():
    survey = Survey(tool_details=(Tool("ruff", "uv run ruff", "api", "api/pyproject.toml:3"),))
    assert launcher("ruff", survey) == Command("uv run ruff", "api")


def test_a_tool_with_a_config_and_no_version_is_pinned_for_the_sensor_and_the_check(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    survey = Survey(tool_details=(Tool("ruff", "uvx ruff", ".", "ruff.toml:1"),))
    start = f"uvx --from ruff=={version('ruff')} ruff"
    assert launcher("ruff", survey) == Command(start)
    assert pinned(Command("uvx ruff check ."), survey) == Command(f"{start} check .")
    assert pinned(Command("uvx ruff@0.6.1 check ."), survey) == Command("uvx ruff@0.6.1 check .")

import os

import pytest

from tests.project import Project

pytest_plugins = ["tests.rig.plugin"]


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path_factory):
    """No test sees the machine's home, keys, git configuration or CI variables."""
    from tests.rig import tools

    for name in list(os.environ):
        if not name.startswith(("PYTEST_", "COVERAGE_", "RIG_")) and name not in ("CI", "PYTHONPYCACHEPREFIX"):
            monkeypatch.delenv(name)
    variables = {
        "HOME": tmp_path_factory.mktemp("home"),
        "TMPDIR": tmp_path_factory.mktemp("tmp"),
        "PATH": tools.PATH,
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": 1,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")

import os
import tempfile

import pytest

from tests.project import Project
from tests.rig import tools

pytest_plugins = ["tests.rig.plugin"]


def pytest_addoption(parser):
    parser.addoption("--long-walk", type=int, default=0, metavar="N", help="take N long random walks")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A whole run on the fake GitHub starts git some 300 times."""
    for item in items:
        if "world" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path_factory):
    """No test sees the machine's home, keys, git configuration or CI variables."""
    for name in list(os.environ):
        if not name.startswith(("PYTEST_", "COVERAGE_")) and name not in ("CI", "PYTHONPYCACHEPREFIX"):
            monkeypatch.delenv(name)
    variables = {
        "HOME": tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()),
        "TMPDIR": tempfile.mkdtemp(prefix="tmp", dir=tmp_path_factory.getbasetemp()),
        "PATH": tools.PATH,
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": 1,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(tempfile, "tempdir", None)  # or this process would keep to the first TMPDIR


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def actuator(tmp_path):
    from tests.world import Actuator

    return Actuator(tmp_path / "actuator")


@pytest.fixture
def world(project, github, actuator, monkeypatch):
    from tests.world import World

    for name, value in github.env().items():
        monkeypatch.setenv(name, value)
    return World(project, github, actuator)

import gc
import itertools
import os
import tempfile
from collections import defaultdict

import pytest

from tests.project import Project
from tests.rig import tools

pytest_plugins = ["tests.rig.plugin"]


def pytest_addoption(parser):
    parser.addoption("--long-walk", type=int, default=0, metavar="N", help="take N long random walks")
    parser.addoption("--sample", action="store_true", help="take only some cases of the tests marked sampled")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "world" in item.fixturenames:  # a whole run on the fake GitHub starts git some 300 times
            item.add_marker(pytest.mark.slow)
    if config.getoption("sample"):
        take_sample(config, items)


def take_sample(config, items):
    numbers, kept, left_out = defaultdict(itertools.count), [], []
    for item in items:
        marker = item.get_closest_marker("sampled")
        is_left_out = marker and next(numbers[item.function]) % marker.args[0]
        (left_out if is_left_out else kept).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    return (yield) + 1  # tests spend a fifth of their time waiting


def pytest_collection_finish():
    gc.freeze()  # or each collection of garbage would go through every module and test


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

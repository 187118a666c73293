"""The rig's pytest hooks and fixtures."""

import os
import sys

import pytest

from tests.rig import network, tools

UNDER_CI = os.environ.get("CI") == "true"


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    network.isolate()
    # Tests start Python hundreds of times, and compiling would be most of each start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False


def _forbid_skip(report):
    if UNDER_CI and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped when CI=true. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


@pytest.fixture
def github(tmp_path_factory):
    """A fake GitHub with an empty repository; see host.py and site.py in tests/rig/github."""
    from tests.rig.github import openapi, serve

    if not openapi.SOURCE.exists():
        tools.skip_for_lack_of("openapi")
    with serve(tmp_path_factory.mktemp("github")) as site:
        yield site


@pytest.fixture
def website():
    """A second server, for the sandbox to allow or refuse. Skips the test if there is no sandbox."""
    from tests.rig.website import Website

    for program in ("srt", "bwrap", "socat", "rg"):
        tools.need(program)
    with Website() as server:
        yield server


@pytest.fixture
def model(monkeypatch):
    """The scripted model server."""
    from tests.rig.model import Model

    with Model(monkeypatch) as server:
        yield server

"""What the rig promises about every test run."""

import os
import subprocess
import sys

import pytest

from tests.rig import network, tools


@pytest.mark.parametrize(("ci", "outcome"), [("", "1 skipped"), ("true", "1 failed")])
def test_a_missing_program_skips_its_test_except_under_ci(tmp_path, ci, outcome):
    (tmp_path / "test_it.py").write_text("from tests.rig.tools import need\ndef test_it(): need('absent')\n")
    env = os.environ | {"CI": ci, "PYTHONPATH": str(tools.ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "tests.rig.plugin", "-rs"]
    output = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    assert outcome in output
    assert "absent is not installed" in output


def test_no_agent_runs_where_the_network_cannot_be_cut_off(monkeypatch):
    monkeypatch.setattr(network, "is_isolated", lambda: False)
    with pytest.raises(pytest.skip.Exception, match="loopback-only"):
        tools.need("claude")


def test_this_repositorys_own_workflow_is_clean():
    workflow = tools.ROOT / ".github/workflows/ci.yml"
    subprocess.run([tools.need("actionlint"), workflow], check=True)
    subprocess.run([tools.need("zizmor"), "--offline", workflow], check=True)

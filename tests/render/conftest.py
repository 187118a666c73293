import json
import os
import subprocess

import pytest

from setpoint import render
from setpoint.config.load import loop_from_design, parse_design
from tests.project import DESIGN
from tests.rig import tools


@pytest.fixture
def project(project):
    project.commit({"src/app.py": "print(1)\nprint(2)\n"})
    return project


@pytest.fixture
def designed(project):
    """A loop of the project that is not written yet. A given section replaces the usual one."""
    return lambda **sections: loop_from_design(
        parse_design(json.dumps(DESIGN | sections).encode(), "x"), project.path
    )


@pytest.fixture
def installed(designed):
    def install(**sections):
        loop = designed(**sections)
        render.install(loop)
        return loop

    return install


@pytest.fixture
def everything(project):
    """Every file and folder of the work tree, with its content."""

    def read():
        paths = (path for path in project.path.rglob("*") if ".git" not in path.parts)
        return {path: path.is_file() and path.read_bytes() for path in paths}

    return read


@pytest.fixture
def shell(project):
    def run(line, folder="."):
        argv = ["bash", "-o", "pipefail", "-ec", line]
        env = os.environ | tools.OFFLINE_UV
        return subprocess.run(
            argv, cwd=project.path / folder, env=env, input="", capture_output=True, text=True
        )

    return run

import json
import os
import re
import subprocess
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from setpoint.render import runtime
from setpoint.system.files import templates_dir
from tests.rig import tools


@pytest.fixture
def shell(project):
    def run(line, folder="."):
        argv = ["bash", "-o", "pipefail", "-ec", line]
        env = os.environ | tools.OFFLINE_UV
        return subprocess.run(
            argv, cwd=project.path / folder, env=env, input="", capture_output=True, text=True
        )

    return run


def test_the_pins_cover_the_declared_dependencies():
    text = (templates_dir() / "runtime/requirements.txt").read_text()
    pins = dict(re.findall(r"(?m)^([\w-]+)==(\S+)", text))
    for line in tomllib.loads((tools.ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        wanted = Requirement(line)
        assert pins.get(canonicalize_name(wanted.name), "0") in wanted.specifier, "run scripts/pin-runtime"
    assert "://" not in text


def test_the_wheel_carries_the_licence(project, installed):
    installed()
    with zipfile.ZipFile(project.path / runtime.WHEEL_PATH) as wheel:
        packed = wheel.read("setpoint-0+vendored.dist-info/licenses/LICENSE")
    assert packed == (tools.ROOT / "LICENSE").read_bytes()


def test_git_stores_the_wheel_unchanged_whatever_the_repositorys_settings(project, installed):
    project.commit({".gitattributes": "* text eol=crlf\n", ".gitignore": "*.whl\n"})
    installed()
    project.commit()
    assert project.repo.read("HEAD", runtime.WHEEL_PATH) == (project.path / runtime.WHEEL_PATH).read_bytes()


@pytest.mark.slow
def test_the_workflows_install_works_and_its_setpoint_sees_no_drift(project, installed, shell):
    install = "uv --no-config pip install --python ../env " + " ".join(runtime.install_arguments(installed()))
    done = shell(f"uv --no-config venv ../env; {install}; ../env/bin/setpoint check")
    assert (done.returncode, done.stdout) == (0, "No problems in 1 loop.\n"), done.stderr

    with zipfile.ZipFile(project.path / runtime.WHEEL_PATH, "a") as wheel:
        wheel.writestr("setpoint/more.py", "")
    assert "Hash mismatch" in shell(f"{install} --reinstall-package setpoint").stderr


@pytest.mark.slow
def test_the_scripts_form_a_pipeline_and_follow_an_upgrade(project, installed, shell):
    fix = "sed -i 1s/print/log/ src/app.py; python -c 'import sys; print(sys.prefix)'"
    loop = installed(actuator={"kind": "command", "run": fix}, paths={"scripts": "ci/loops/no print"})

    done = shell("uv run sensor.py | uv run controller.py | uv run actuator.py", loop.scripts_dir)

    assert done.returncode == 0, done.stderr
    assert project.read("src/app.py") == "log(1)\nprint(2)\n"
    assert (
        json.loads(done.stdout)["message"].strip()
        == shell("python -c 'import sys; print(sys.prefix)'").stdout.strip()
    )

    # uv caches wheels, and this one's name and version never change.
    with zipfile.ZipFile(project.path / runtime.WHEEL_PATH, "a") as wheel:
        wheel.writestr("sitecustomize.py", "print('upgraded')")
    assert shell("uv run sensor.py", loop.scripts_dir).stdout.startswith("upgraded")

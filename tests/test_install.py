"""Setpoint as users get it: installed outside the checkout."""

import json
import os
import shutil
import subprocess

import pytest

from setpoint.render import runtime
from tests.rig import tools


@pytest.mark.slow
def test_every_kind_of_install_runs_the_demo_and_packs_the_same_runtime(project, tmp_path):
    def run(*argv):
        done = subprocess.run(
            argv, cwd=tmp_path, env=os.environ | tools.OFFLINE_UV, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    for name in ("generator", "templates"):
        shutil.copytree(tools.ROOT / name, project.path / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(tools.ROOT / name, project.path)
    editable = runtime.vendored_files.__wrapped__()
    project.commit()
    run("uv", "build", "--wheel", "--out-dir", "dist", project.path)
    (wheel,) = (tmp_path / "dist").glob("*.whl")

    for way, source in {"wheel": wheel, "git": f"git+{project.path.as_uri()}"}.items():
        run("uv", "venv", way)
        run("uv", "pip", "install", "--python", way, source)
        result = json.loads(run(tmp_path / way / "bin/setpoint", "demo", f"{way}-shop", "--json"))
        assert (result["outcome"], result["before"], result["after"]) == ("at-set-point", 12, 0)
        assert {path: (tmp_path / f"{way}-shop" / path).read_bytes() for path in editable} == editable

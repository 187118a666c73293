import json
import re
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML

from setpoint import render
from setpoint.render import runtime, wheel
from setpoint.system.files import templates_dir
from tests.project import Project
from tests.rig import tools


def test_the_pins_cover_the_declared_dependencies():
    text = (templates_dir() / "runtime/requirements.txt").read_text()
    pins = dict(re.findall(r"(?m)^([\w-]+)==(\S+)", text))
    for line in tomllib.loads((tools.ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        wanted = Requirement(line)
        assert pins.get(canonicalize_name(wanted.name), "0") in wanted.specifier, "run scripts/pin-runtime"
    assert "://" not in text


def test_the_wheel_carries_the_licence(project, installed):
    installed()
    with zipfile.ZipFile(project.path / runtime.WHEEL_PATH) as archive:
        packed = archive.read("setpoint-0+vendored.dist-info/licenses/LICENSE")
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
    assert done.returncode == 0, done.stdout + done.stderr
    assert "No problems in 1 loop." in done.stdout and "another build" not in done.stdout + done.stderr

    with zipfile.ZipFile(project.path / runtime.WHEEL_PATH, "a") as archive:
        archive.writestr("setpoint/more.py", "")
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
    with zipfile.ZipFile(project.path / runtime.WHEEL_PATH, "a") as archive:
        archive.writestr("sitecustomize.py", "print('upgraded')")
    assert shell("uv run sensor.py", loop.scripts_dir).stdout.startswith("upgraded")


@pytest.mark.slow
def test_a_script_refuses_a_part_that_is_not_the_main_wheels_own(project, installed, shell):
    loop = installed()
    part = min((project.path / runtime.WHEEL_PATH).parent.glob(wheel.PART_NAMES))
    whole = part.read_bytes()
    part.write_bytes(whole + b"more")
    assert f"{part.name} is missing, or from another build" in shell("uv run sensor.py", loop.folder).stderr
    part.write_bytes(whole)
    assert shell("uv run sensor.py", loop.folder).returncode == 0


def test_no_file_is_over_500_kb_even_when_setpoint_has_tripled(project, installed, monkeypatch):
    installed()
    assert max(path.stat().st_size for path in project.path.glob(".github/**/*")) < 500_000
    files = wheel._files
    monkeypatch.setattr(
        wheel,
        "_files",
        lambda folder, name: (each for end in ("", "2", "3") for each in files(folder, name + end)),
    )
    assert max(map(len, wheel.pack("").values())) < 500_000


@pytest.mark.parametrize("clean_up", [render.update, lambda root: render.remove(root, "no-print")])
def test_a_part_of_a_larger_build_goes(project, installed, clean_up):
    installed()
    extra = f".github/loops/runtime/{wheel.PART_NAMES.replace('*', '99')}"
    project.write({extra: b"more"})
    clean_up(project.path)
    assert not (project.path / extra).exists()


def test_no_file_that_a_dependency_bot_reads_holds_a_version(project, installed):
    """Dependabot reads `.txt` and `.in`. Renovate reads `.txt`, `.pip` and, if asked, scripts' headers."""
    loop = installed()
    read = [path for path in project.path.glob(".github/**/*") if path.suffix in (".txt", ".in", ".pip")]
    lines = [line for path in read for line in path.read_text().splitlines() if line and line[0] != "#"]
    assert lines == ["-r pins.lock"]
    assert '["setpoint===0+vendored"]' in project.read(loop.script_path("sensor"))  # Renovate skips `===`


def test_github_folds_the_runtime_away_but_not_what_a_reviewer_must_see(project, designed):
    written = render.install(designed())
    listed = project.git("check-attr", "linguist-generated", *written).splitlines()
    folded = [line.split(":")[0] for line in listed if line.endswith(": set")]
    assert folded == [path for path in written if path.startswith(".github/loops/runtime/")]


@pytest.mark.slow
def test_hosted_runtime_is_built_and_installed_from_pins_alone(project, installed, shell, tmp_path):
    """This Setpoint asks for a package that is at hand, but that no pin names."""
    source = Project(tmp_path / "source")
    build = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    about = '[project]\nname = "setpoint"\nversion = "1"\ndependencies = ["click", "trove-classifiers"]\n'
    commit = source.commit({"pyproject.toml": build + about, "setpoint/__init__.py": ""})
    loop = installed(runtime={"install": f"setpoint @ git+file://{source.path}@{commit}"})
    steps = YAML(typ="safe").load(project.read(loop.workflow_path))["jobs"]["publish"]["steps"]
    [install] = [step["run"] for step in steps if step.get("name") == "Install Setpoint"]
    prepared = f"export RUNNER_TEMP={tmp_path} UV_CACHE_DIR={tmp_path}/cache UV_OFFLINE=0\n"
    install = prepared + install.replace("pip install", "pip install --no-index")

    done = shell(f"{install}\nuv pip freeze --python {tmp_path}/runtime")
    assert done.returncode == 0, done.stderr
    assert "setpoint @" in done.stdout and "click==" in done.stdout and "trove" not in done.stdout
    assert render.drift(loop) == []

    lock = ".github/loops/runtime/build.lock"
    project.write({lock: re.sub("sha256:....", "sha256:0000", project.read(lock))})
    assert "Hash mismatch" in shell(f"rm -r {tmp_path}/runtime {tmp_path}/cache; {install}").stderr

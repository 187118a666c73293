"""The verdict is that of a fresh clone of the branch, and only the actuator's edits are the change."""

import os
import subprocess
import sys

import pytest

from setpoint.runs import local
from setpoint.runs.work_tree import judge_work_tree
from tests.project import NAME
from tests.rig import tools

pytestmark = pytest.mark.slow

APP = "def total(prices):\n    print(prices)\n    return sum(prices)\n"
FILES = {"src/app.py": APP, "src/other.py": "print(1)\n", ".gitignore": "build/\n"}
FIX = "sed -i 's/print(prices)/prices = list(prices)/' src/app.py"
BREAK = "sed -i 's/print(prices)/prices = []/' src/app.py"
CHECK = f"cd build && {sys.executable} -BSc 'import app; assert app.total([1, 2]) == 3'"
COPY = "mkdir -p build && cp src/app.py build/"
UV_PROJECT = '[project]\nname = "shop"\nversion = "2"\nrequires-python = ">=3.11"\n'
STALE_LOCK = (
    'version = 1\nrequires-python = ">=3.11"\n\n'
    '[[package]]\nname = "shop"\nversion = "1"\nsource = { virtual = "." }\n'
)


@pytest.fixture
def start(project, actuator):
    def start(files=FILES, **sections):
        controller = {"batch": 1, "order": "sensor"}
        project.add_loop(**{"actuator": actuator.settings, "controller": controller} | sections)
        project.commit(files)
        return project

    return start


def run(project):
    return local.run(project.loop(), project.repo)


def changed(project):
    result = run(project)
    assert result.outcome == "proposed", result.reason
    return project.repo.changed("HEAD", result.branch)


def verify(project, script):
    subprocess.check_call(["bash", "-ec", script], cwd=project.path)
    return judge_work_tree(project.repo, NAME, project.repo.commit_of("HEAD"))


@pytest.mark.parametrize(
    ("setup", "files"),
    [
        (COPY, FILES),
        (f"test -d build || ({COPY})", FILES),
        (COPY, FILES | {".gitignore": ""}),
        (COPY, FILES | {".gitignore": "", "build/app.py": APP}),
    ],
    ids=["copied", "built once", "not ignored", "committed"],
)
@pytest.mark.parametrize(("edit", "accepted"), [(FIX, True), (BREAK, False)], ids=["fix", "break"])
def test_validation_tests_the_build_of_the_patch(start, actuator, setup, files, edit, accepted):
    actuator.does(edit)
    project = start(files, setup=[setup], verify={"commands": [CHECK]})

    assert (run(project).outcome == "proposed") == verify(project, edit).accepted == accepted


@pytest.mark.quick
def test_patch_that_breaks_the_setup_is_rejected_even_with_no_checks(start, actuator):
    actuator.does(BREAK)
    project = start(setup=["! grep -qF '[]' src/app.py"])

    [violation] = run(project).violations
    assert violation.guard == "validation" and "setup command" in violation.message
    assert verify(project, BREAK).violations == (violation,)


@pytest.mark.slow
def test_patch_may_need_a_dependency_that_it_adds(start, actuator):
    edit = "sed -i 's/print(prices)/import logs/' src/app.py; echo logs >> src/needs.txt"
    install = f"{COPY}; for name in $(cat src/needs.txt); do touch build/$name.py; done"
    actuator.does(edit)
    project = start(FILES | {"src/needs.txt": "old\n"}, setup=[install], verify={"commands": [CHECK]})

    assert run(project).outcome == "proposed" and verify(project, edit).accepted


@pytest.mark.parametrize("how", ["PYTHONPATH", "editable install"])
def test_checks_do_not_import_the_users_own_checkout(start, actuator, tmp_path, monkeypatch, how):
    build = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
    check = "python3 -Bc 'import app; assert app.total([1, 2]) == 3'"
    project = start(
        FILES | {"pyproject.toml": UV_PROJECT + build, "src/shop/__init__.py": ""},
        verify={"commands": [check]},
    )
    if how == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", str(project.path / "src"))
    else:
        for words in (["venv", "--python", sys.executable], ["pip", "install", "-e", project.path]):
            subprocess.check_call([tools.need("uv"), *words], cwd=tmp_path, env=os.environ | tools.OFFLINE_UV)
        monkeypatch.setenv("PATH", f"{tmp_path}/.venv/bin:{os.environ['PATH']}")

    for edit, outcome in ((BREAK, "rejected"), (FIX, "proposed")):
        actuator.does(edit)
        assert run(project).outcome == outcome


def test_setup_is_not_led_into_the_users_active_environment(start, monkeypatch, tmp_path):
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path))
    own = 'mkdir .venv; touch .venv/pyvenv.cfg; test -z "$VIRTUAL_ENV"'
    setup = [{"run": line, "cwd": "src"} for line in (own, 'test "$VIRTUAL_ENV" = "$PWD/.venv"')]
    assert changed(start(setup=setup)) == ["src/app.py"]


def test_repair_is_told_of_the_broken_build(start, actuator):
    actuator.does(f"if [ $CALL = 0 ]; then {BREAK}; else git checkout -q HEAD src; {FIX}; fi")
    project = start(setup=[COPY], verify={"commands": [CHECK]}, actuator=actuator.settings | {"repairs": 1})

    assert changed(project) == ["src/app.py"] and "AssertionError" in actuator.prompts[1]


def test_sensor_that_reads_the_build_sees_that_of_the_patch_and_the_proof_says_so(start, actuator):
    actuator.does(FIX)
    sensor = {"kind": "command", "run": "grep -c print build/app.py || true", "with": {"format": "number"}}
    project = start(setup=[COPY], sensor=sensor)

    assert (run(project).after, (verdict := verify(project, FIX)).after) == (0, 0)
    assert any("`setup` ran on the changed code" in note for note in verdict.notes)


def test_edited_sensor_script_counts_as_needing_the_setup(start, actuator):
    actuator.does(FIX)
    script = (
        "from setpoint import api\n\n\ndef measure(loop, tree):\n"
        "    prints = (tree / 'build/app.py').read_text().count('print')\n"
        "    return api.Measurement.of(loop, api.run_sensor(loop, tree).findings[:prints])\n"
    )
    project = start(FILES | {f".github/loops/{NAME}/sensor.py": script}, setup=[COPY])
    assert run(project).after == 0


@pytest.mark.quick
def test_proof_of_a_sensor_that_reads_source_is_made_before_the_patch_runs(start, actuator):
    verdict = verify(start(setup=[COPY]), FIX)
    assert verdict.accepted and not verdict.notes


def test_proof_says_when_the_sensors_launcher_may_have_built_the_patch(start):
    sensor = {"kind": "ruff", "run": "env ruff", "with": {"select": ["T201"]}}
    project = start(FILES | {"setup.py": ""}, sensor=sensor, scope={"change": ["."]})

    assert not verify(project, FIX).notes
    assert "edits the build" in verify(project, "echo 'x = 1' > setup.py").notes[0]


@pytest.mark.quick
def test_checks_see_a_clean_checkout_with_the_change_committed(start, actuator):
    actuator.does(FIX)
    assert changed(start(verify={"commands": ['test -z "$(git status --porcelain)"']})) == ["src/app.py"]


def test_unchanged_base_is_validated_once(start, actuator, tmp_path):
    log = tmp_path / "bases"
    count = f"test $(cat src/* | grep -c print) != 2 || echo >> {log}; date > report.txt"
    project = start(verify={"commands": [count]})
    actuator.does("fix; date > report.txt")  # as an agent that runs the checks does

    assert [changed(project), changed(project)] == [["src/app.py"], ["src/other.py"]]
    assert log.read_text() == "\n"
    for branch in project.git("branch", "--list", "--format=%(refname:short)", "loop/*").split():
        project.git("branch", "-D", branch)
    project.commit({"README.md": "New.\n"})
    assert changed(project) == ["src/app.py"] and log.read_text() == "\n\n"


def test_base_that_has_gone_red_since_is_not_blamed_on_the_patch(start, actuator, tmp_path):
    project = start(
        verify={"commands": [f"test ! -e {tmp_path}/outage"]}, actuator=actuator.settings | {"repairs": 2}
    )
    run(project)
    (tmp_path / "outage").touch()

    assert [run(project).failure.kind for _ in range(2)] == ["base-invalid"] * 2
    assert len(actuator.prompts) == 2


@pytest.mark.parametrize("content", [b"echo a\r\necho b\r\n", b"echo a\r\necho b\n"], ids=["crlf", "mixed"])
def test_file_that_git_would_normalise_is_no_part_of_the_change(start, actuator, content):
    project = start(FILES | {"make.bat": content})
    attributes = project.repo.with_files("HEAD", {".gitattributes": b"*.bat text eol=crlf\n"})
    project.git("reset", "-q", "--hard", project.repo.commit(attributes, "HEAD", "Normalise"))
    project.write({"make.bat": None})
    project.git("checkout", "make.bat")
    actuator.does(f"{FIX}; touch make.bat; git add -A")

    assert changed(project) == ["src/app.py"]
    assert verify(project, f"{FIX}; touch make.bat").accepted


@pytest.mark.parametrize("scope", ["src/", "."])
@pytest.mark.parametrize("who", ["agent", "sensor", "setup", "validation"])
def test_stale_lock_file_is_no_part_of_the_change(start, actuator, monkeypatch, who, scope):
    for name, value in tools.OFFLINE_UV.items():
        monkeypatch.setenv(name, value)
    uv = f"{tools.need('uv')} run --quiet --python {sys.executable}"
    sections = {
        "sensor": {"sensor": {"kind": "command", "run": f"{uv} grep -Hn print src/*.py"}},
        "setup": {"setup": [f"{uv} true"]},
        "validation": {"verify": {"commands": [f"{uv} true"]}},
    }.get(who, {})
    files = FILES | {"pyproject.toml": UV_PROJECT, "uv.lock": STALE_LOCK}
    project = start(files, scope={"change": [scope]}, **sections)
    actuator.does(f"{FIX}; {uv} true")

    result = project.setpoint("run", NAME, "--json")
    assert result.code == 0, result.err
    assert project.repo.changed("HEAD", result.json["branch"]) == ["src/app.py"]
    assert result.err.count("uv.lock") == 1


def test_lock_file_goes_with_a_manifest_that_the_agent_edits(start, actuator):
    files = FILES | {"pyproject.toml": UV_PROJECT, "uv.lock": STALE_LOCK}
    actuator.does(f"{FIX}; echo 'dependencies = [\"logs\"]' >> pyproject.toml; echo '# logs' >> uv.lock")
    project = start(files, scope={"change": ["."]}, setup=["echo '# fresh' >> uv.lock"])

    assert changed(project) == ["pyproject.toml", "src/app.py", "uv.lock"]


def test_what_the_sensor_leaves_after_a_codemod_is_no_part_of_the_change(start, actuator):
    script = (
        "from setpoint import api\n\n\ndef measure(loop, tree):\n    found = api.run_sensor(loop, tree)\n"
        "    (tree / f'report-{found.value}.txt').touch()\n    return found\n"
    )
    files = FILES | {f".github/loops/{NAME}/sensor.py": script}
    assert changed(start(files, actuator=actuator.settings | {"codemod": FIX})) == ["src/app.py"]


def test_workflow_rejects_a_patch_that_breaks_the_build(world):
    """The actuator's step lacks the secret that `setup` needs, so the verify job alone can tell."""
    world.github.secrets["INDEX_KEY"] = "made-up-key-123"
    setup = [{"run": f'test -n "$INDEX_KEY"; test -d build || ({COPY})', "secrets": ["INDEX_KEY"]}]
    world.start(
        FILES | {".gitignore": "build/\nfetched\n"},
        rendered=True,
        setup=setup,
        verify={"commands": ["test -f fetched", CHECK.replace(sys.executable, "python3")]},
        github={"steps": [{"run": "touch fetched"}]},
    )
    world.actuator.does(BREAK)
    assert world.workflow().jobs["verify"] == "failure" and not world.github.pulls
    assert "AssertionError" in world.state().runs[-1].reason

    world.actuator.does(FIX)
    second = world.workflow()
    assert world.changed() == ["src/app.py"] and "`github.steps`" in world.pull.body
    assert "passed validation in an earlier run" in second.log

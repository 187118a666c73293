"""A loop that release 0.1.0 made and ran works unchanged, and upgrades with `render`.

`stored/` is that release's own output, less the runtime. Its loop has an edited sensor script, and has had a
pull request merged after an `/iterate`, another closed, and a run rejected.
"""

import json
from pathlib import Path

import pytest

from tests.project import NAME

STORED = Path(__file__).parent / "stored"
GENERATED = (".github/workflows/", ".github/loops/runtime/", f".github/loops/{NAME}/DESIGN.md")


def stored_files():
    for path in (STORED / "repository").rglob("*.txt"):
        name = path.relative_to(STORED / "repository").with_suffix("").as_posix()
        yield name if name.startswith("src/") else f".{name}", path.read_bytes()


def lacking(old, new, where=""):
    """What the old JSON says and the new does not. New fields are no break."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [each for key in old for each in lacking(old[key], new.get(key, ...), f"{where}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [each for pair in zip(old, new, strict=True) for each in lacking(*pair, where)]
    return [] if old == new or where == ".loops.next_run" else [(where, old, new)]


@pytest.fixture(params=["as it is", "rendered"])
def old(request, world, monkeypatch):
    project, github = world.project, world.github
    monkeypatch.setenv("ACTUATOR", str(world.actuator.folder / "act.sh"))
    project.commit(dict(stored_files()))
    if request.param == "rendered":
        assert project.setpoint("render").code == project.setpoint("check").code == 0
        project.commit()
        assert all(path.startswith(GENERATED) for path in project.repo.changed("HEAD~", "HEAD"))
    github.adopt(project.path)
    github.commit("setpoint-ledger", {f"{NAME}.jsonl": (STORED / "ledger.jsonl").read_bytes()})
    github.private = False
    for _ in range(3):  # the numbers that the ledger knows
        github.close(github.open_issue().number)
    return world


def test_commands_say_all_that_they_said(old):
    for command in ("status", "parked", "sense", "control"):
        said = json.loads((STORED / f"{command}.json").read_text())
        assert lacking(said, old.project.setpoint(command, NAME, "--json").json) == [], command


def test_the_next_run_obeys_the_script_the_memory_and_the_ledger(old):
    old.github.commit("main", {"src/c.py": "", "src/d.py": "print('d')\n"})
    run = old.run()

    assert (run.outcome, run.before, old.changed()) == ("proposed", 4, ["src/d.py"])
    ledger = old.github.storage.read("setpoint-ledger", f"{NAME}.jsonl")
    assert ledger.startswith((STORED / "ledger.jsonl").read_bytes()) and not old.state().failures


def test_its_open_pull_request_is_known_by_the_marker_alone(old):
    body = (STORED / "pull-request.txt").read_text()
    pull = old.github.open_pull("renamed", {"src/c.py": "log()\n"}, body=body, user="github-actions[bot]")

    assert old.run().outcome == "wip-limit" and pull.labels == [f"loop:{NAME}"]

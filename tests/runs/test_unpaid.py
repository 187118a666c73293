"""No agent is paid for work that cannot be published, and every agent that is paid is counted."""

import json
import os
import shutil

import pytest

from setpoint.errors import OutsideError
from setpoint.runs import local
from setpoint.system.remote import PushRefusedError, Remote
from tests.project import NAME
from tests.world import FILES

SCRIPTS = f".github/loops/{NAME}"


@pytest.mark.parametrize("branch", ["loop", f"loop/{NAME}"])
def test_branch_in_the_way_is_named_before_the_agent_is_paid(world, branch):
    world.start().github.commit(branch, {"notes.txt": "Mine.\n"})
    world.project.git("branch", branch)

    for run in (world.run(), local.run(world.project.loop(), world.project.repo)):
        assert run.outcome == "failed" and f"the branch `{branch}` exists" in run.reason
    assert not world.actuator.prompts and "The last run failed: No agent is paid" in world.dashboard.body

    world.github.storage.git("branch", "-D", branch)
    assert world.run().outcome == "proposed"


def test_branch_in_the_way_of_the_ledger_is_named_in_an_issue(world):
    world.start().github.commit("setpoint-ledger/x", {"notes.txt": "Mine.\n"})

    assert "the branch `setpoint-ledger/x` exists" in world.gate().reason
    for _ in range(2):
        with pytest.raises(OutsideError, match="setpoint-ledger/x"):
            world.run()
    [alarm] = [issue for issue in world.github.issues if "kind=alarm" in issue.body]
    assert "setpoint-ledger/x" in alarm.body and not world.actuator.prompts


def test_branch_that_comes_in_the_way_during_a_run_is_not_taken_for_a_push(project, tmp_path):
    head = project.commit(FILES)
    project.git("clone", "-q", "--bare", ".", str(tmp_path / "origin"))
    remote = Remote(project.repo, str(tmp_path / "origin"))
    remote.push(head, "loop")
    with pytest.raises(PushRefusedError, match="the branch `loop` is in the way"):
        remote.push(head, "loop/x")


def test_files_that_a_guard_protects_are_never_picked(world):
    protected = ["noxfile.py", ".claude/hook.py", "docs/AGENTS.md", "scripts/check.py", "vendor/x.py"]
    world.start(
        dict.fromkeys([*protected, "src/a.py"], "print(1)\n"),
        scope={"measure": ["."], "change": [".", "!vendor/*"]},
        verify={"commands": ["python3 scripts/check.py"]},
        controller={"batch": 9},
    )
    assert [target.path for target in world.run().targets] == ["src/a.py"]

    world.github.merge(1)
    assert world.run().reason == "No finding is open: 5 in files that a guard protects."
    assert len(world.actuator.prompts) == 1


@pytest.mark.parametrize(
    ("parent_has", "sections", "runs"),
    [
        ([f"{SCRIPTS}/loop.yml"], {}, False),
        (None, {}, False),
        ([f"{SCRIPTS}/loop.yml"], {"github": {"fork": "another/fork"}}, False),
        ([f"{SCRIPTS}/loop.yml"], {"github": {"fork": "O/r"}}, True),
        (["README.md"], {}, True),
    ],
    ids=["inherited", "parent unreadable", "for another fork", "for this fork", "added in this fork"],
)
def test_fork_does_nothing_unless_the_loop_was_made_for_it(world, parent_has, sections, runs):
    github = world.start(**sections).github
    github.parent, github.parent_files = "upstream/r", parent_has
    github.requests.clear()

    run = world.run()
    assert bool(world.actuator.prompts) == bool(github.writes) == runs
    assert runs or "github.fork: o/r" in run.reason


def test_controller_script_chooses_what_the_agent_is_shown(world):
    world.start(controller={"chosen_by": "agent", "criteria": "The shortest.", "batch": 1})
    script = world.project.read(f"{SCRIPTS}/controller.py").replace(
        "is_open(f)", "is_open(f) and 'legacy' not in f.path"
    )
    world.github.commit("main", {f"{SCRIPTS}/controller.py": script})
    world.actuator.does("sed -i s/print/log/ src/a.py")

    assert world.run().outcome == "proposed"
    assert "src/b.py:2" in world.actuator.prompts[0] and "legacy" not in world.actuator.prompts[0]


def test_cost_of_measuring_counts_toward_the_cap(world):
    script = (
        "import msgspec\nfrom setpoint import api\nfrom setpoint.model.cost import Cost\n\n\n"
        "def measure(loop, tree):\n"
        "    return msgspec.structs.replace(api.run_sensor(loop, tree), cost=Cost(1.0))\n"
    )
    world.start({"src/a.py": "print(1)\n"}, flow={"monthly_usd": 5})
    world.github.commit("main", {f"{SCRIPTS}/sensor.py": script})

    assert world.run().cost.usd == 4  # before and after, in each of two jobs
    world.github.merge(1)
    assert (world.run().cost.usd, world.run().outcome) == (1, "paused")


@pytest.mark.parametrize(("version", "code"), [("2.25.1", 3), ("2.34.1", 0)])
def test_old_git_gets_a_plain_message(project, tmp_path, version, code):
    project.commit(FILES)
    old = tmp_path / "bin/git"
    old.parent.mkdir()
    old.write_text(
        f'#!/bin/sh\ncase "$*" in *--version) echo git version {version};; '
        f'*) exec {json.dumps(shutil.which("git"))} "$@";; esac\n'
    )
    old.chmod(0o755)

    result = project.setpoint("check", env={"PATH": f"{old.parent}:{os.environ['PATH']}"})
    assert result.code == code
    assert f"git {version} is too old" in result.err and "install git 2.38 or later" in result.err

import json
import subprocess
import sys

import pytest

from setpoint import demo, render
from setpoint.system.git import Repo
from tests.rig import tools
from tests.rig.model import Say, Shell


@pytest.mark.slow
def test_the_demo_closes_the_gap_in_verified_commits(project, tmp_path):
    shop = tmp_path / "a new folder"
    result = project.setpoint("demo", shop)
    assert result.code == 0, result.err
    assert "At the set point, after 4 verified changes." in result.out
    assert max(len(line) for line in result.out.splitlines() if str(shop) not in line) <= 80
    repo = Repo(shop)
    assert repo.text("rev-list", "--count", "HEAD") == "6"
    assert repo.text("status", "--porcelain") == ""
    subprocess.run(
        ["ruff", "check", "--isolated", "--no-cache", "--select=T201,F,G,I", "shop"], cwd=shop, check=True
    )
    assert project.setpoint("-C", shop, "check").code == 0


@pytest.mark.slow
def test_the_demos_validation_catches_a_bad_rewrite(tmp_path):
    loop = demo.create(tmp_path / "shop")
    codemod = loop.root / "tools/print_to_logging.py"
    codemod.write_text(codemod.read_text().replace('else "%s"', 'else "%s %s"'))
    Repo(loop.root).as_author("maintainer", "maintainer@example.com").run(
        "commit", "--all", "--message=Break"
    )
    *kept, last = demo.rounds(loop)
    assert [violation.guard for violation in last.violations] == ["validation"]
    # The part of a batch that the broken rewrite got right is kept, and what is merged passes the tests.
    assert [run.after for run in kept] == [10, 8]
    subprocess.run([sys.executable, "-m", "unittest", "discover", "-s", "tests"], cwd=loop.root, check=True)


@pytest.mark.slow
def test_an_agent_can_take_the_codemods_place(tmp_path, model):
    tools.need("claude")
    model.connect("claude-code")
    fix = "sed -i 's/print(/logging.info(/; 1a import logging' shop/cart.py"
    model.script(Shell(fix), Say("Logged."))
    run = next(demo.rounds(demo.create(tmp_path / "shop", "claude-code")))
    assert (run.outcome, run.before, run.after) == ("proposed", 12, 9)
    assert "cannot be silenced" in json.dumps(model.requests[0].text)


def test_a_folder_in_use_is_refused(project):
    project.write({"mine/notes.txt": "Mine."})
    result = project.setpoint("demo", "mine", "--json")
    assert result.code == 2
    assert "not an empty folder" in result.json["error"]["message"]
    assert [path.name for path in (project.path / "mine").iterdir()] == ["notes.txt"]


def test_an_interrupted_set_up_leaves_nothing(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(render, "install", interrupt)
    with pytest.raises(KeyboardInterrupt):
        demo.create(tmp_path / "shop")
    assert not (tmp_path / "shop").exists()

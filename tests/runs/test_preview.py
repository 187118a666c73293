"""The command with which the agent asks what the sensor and the guards will say."""

import pytest

from setpoint.runs import local
from tests.rig.model import Say, Shell

ASK = ".git/setpoint-verify"


@pytest.mark.slow
def test_preview_follows_the_edits_and_leaves_no_trace(start, actuator, tmp_path):
    project = start(verify={"commands": ["true"]})
    state = "git status --short; find .git -type f | sort"
    actuator.does(
        f"sed -i '1s/print.*/import log\\nlog(1)  # noqa/' src/legacy/c.py; ({state}) > {tmp_path}/before\n"
        f"{ASK} > {tmp_path}/first || echo exit $? >> {tmp_path}/first; ({state}) > {tmp_path}/after\n"
        f"sed -i 's/  # noqa//; 3s/print/log/' src/legacy/c.py\n"
        f"cd src; env -i PATH=/usr/bin ../{ASK} > {tmp_path}/second"
    )

    ran = local.run(project.loop(), project.repo)

    first, second = ((tmp_path / name).read_text() for name in ("first", "second"))
    assert f"`{ASK}`" in actuator.prompts[0]
    assert "- [suppressions] src/legacy/c.py:2" in first and first.endswith("exit 1\n")
    assert f"- `{ran.targets[1].id}` src/legacy/c.py:3 " in first
    assert second.startswith(
        "The guards have no objection.\nThe sensor measured 6 before your edits, and measures 4"
    )
    assert "Not run here, and still to pass: `true`" in second
    assert (tmp_path / "before").read_text() == (tmp_path / "after").read_text()
    assert (ran.outcome, ran.after) == ("proposed", 4)


@pytest.mark.slow
def test_preview_says_that_it_could_not_run_a_sensor_that_needs_a_secret(
    start, actuator, tmp_path, monkeypatch
):
    monkeypatch.setenv("METRICS_KEY", "made-up-metrics-key")
    count = {"run": "grep -r print src | wc -l", "secrets": ["METRICS_KEY"]}
    project = start(sensor={"kind": "command", "run": count, "with": {"format": "number"}})
    actuator.does(f"sed -i s/print/log/ src/a.py; {ASK} > {tmp_path}/said")

    assert local.run(project.loop(), project.repo).outcome == "proposed"
    assert "The sensor was not run" in (tmp_path / "said").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["claude-code", "codex"])
def test_agents_that_protect_the_git_folder_can_run_the_preview(start, model, kind):
    """The last finding goes, so that the sensor also confirms its zero, in a copy of the tree."""
    model.connect(kind)
    sample = {"path": "src/sample.py", "text": "print(1)\n"}
    sensor = {"kind": "ruff", "with": {"select": ["T201"], "sample": sample}}
    project = start({"src/a.py": "print(1)\n"}, actuator={"kind": kind}, sensor=sensor)
    model.script(Shell("sed -i s/print/repr/ src/a.py"), Shell(ASK), Say("Done."))

    assert local.run(project.loop(), project.repo).outcome == "proposed"
    assert "The guards have no objection.\nThe sensor measured 1 before" in model.requests[-1].text

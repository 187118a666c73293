"""`run`, `iterate` and their parts on a developer's machine."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from setpoint.model.reply import Fault, Reply
from setpoint.runs import local
from tests.project import NAME, Project
from tests.world import FILES

MEMORY = f".github/agent-memory/{NAME}.md"


def run(project, **options):
    return local.run(project.loop(), project.repo, **options)


def checkout(project):
    files = {
        path: path.read_bytes()
        for path in project.path.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }
    return (
        files,
        project.git("status", "--porcelain"),
        project.git("diff", "--cached"),
        project.git("rev-parse", "HEAD"),
    )


def branches(project):
    return project.git("branch", "--list", "--format=%(refname:short)", "loop/*").split()


def leftovers():
    return list(Path(os.environ["TMPDIR"]).iterdir())


def test_run_ends_in_a_branch_and_leaves_uncommitted_work_alone(start):
    project = start()
    project.write({"src/a.py": "staged\n"})
    project.git("add", "src/a.py")
    project.write({"src/legacy/c.py": "unstaged\n", "src/new.py": "print('untracked')\n"})
    before = checkout(project)

    result = project.setpoint("run", NAME, "--json")
    assert result.code == 0
    assert result.json.items() >= {"outcome": "proposed", "before": 6, "after": 4, "violations": []}.items()
    assert project.git("diff", "--name-only", "HEAD", result.json["branch"]) == "src/legacy/c.py"
    assert checkout(project) == before and not leftovers()


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["setup", "actuator", "validation"])
def test_ctrl_c_leaves_nothing_behind(start, actuator, tmp_path, stage):
    hang = f"echo $$ > {tmp_path}/pid.new; mv {tmp_path}/pid.new {tmp_path}/pid; exec sleep 600"
    actuator.does(hang if stage == "actuator" else "fix")
    checks = [f"grep -q log src/legacy/c.py || exit 0; {hang}"]
    project = start(setup=[hang] if stage == "setup" else [], verify={"commands": checks})
    before = checkout(project)

    argv = [sys.executable, "-m", "setpoint", "run", NAME, "--json"]
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    with subprocess.Popen(argv, cwd=project.path, stdout=subprocess.PIPE, preexec_fn=hear) as running:
        while not (tmp_path / "pid").exists() and running.poll() is None:
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
        assert json.load(running.stdout)["error"]["message"] == "interrupted"
    assert running.returncode == 130
    assert checkout(project) == before and not leftovers() and not branches(project)
    assert not Path("/proc", (tmp_path / "pid").read_text().strip()).exists()


@pytest.mark.slow
def test_odd_files_are_measured_and_patched(start, tmp_path):
    inner = Project(tmp_path / "inner")
    inner.commit({"lib.py": "print('not ours')\n"})
    names = ["src/two words.py", 'src/it\'s "quoted".py', "src/-dash.py", "src/größe.py", "src/[id].py"]
    files = dict.fromkeys(names, b"print(1)\n") | {
        "src/crlf.py": b"x = 1\r\nprint(1)\r\n",
        "src/latin.py": b"print('\xe9')\n",
    }
    project = start(files, controller={"batch": 20}, verify={"commands": ["test -f src/inner/lib.py"]})
    (project.path / "src/link.py").symlink_to("crlf.py")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.path), "src/inner")
    project.commit()

    result = run(project)
    assert (result.outcome, result.before, result.after) == ("proposed", 7, 0)
    for name, content in files.items():
        assert project.repo.read(result.branch, name) == content.replace(b"print(", b"log(")
    assert len(project.repo.changed("HEAD", result.branch)) == 7


@pytest.mark.slow
def test_loop_runs_to_zero_and_then_rests(start, actuator):
    project = start(controller={"batch": 9})
    project.git("merge", "-q", run(project).branch)

    assert (run(project).outcome, len(actuator.prompts)) == ("at-set-point", 1)
    [status] = project.setpoint("status", "--json").json["loops"]
    assert (status["state"], status["merge_rate"], len(status["runs"])) == ("at-set-point", 1, 2)


@pytest.mark.slow
def test_next_run_keeps_off_a_branch_that_waits(start):
    project = start()
    first, second = run(project), run(project)
    project.git("branch", "-D", first.branch)

    assert [each.targets[0].path for each in (first, second, run(project))] == [
        "src/legacy/c.py",
        "src/b.py",
        "src/legacy/c.py",
    ]


def test_validation_that_fails_on_the_base_is_found_before_the_agent_is_paid(start, actuator):
    project = start(verify={"commands": ["echo 'database is down'; exit 1"]})
    results = [project.setpoint("run", NAME, "--json") for _ in range(2)]

    assert [result.code for result in results] == [3, 3] and not actuator.prompts
    assert "untouched base" in results[0].json["error"]["message"]
    failure = results[0].json["failure"]
    assert (failure["stage"], failure["commit"]) == ("baseline", project.git("rev-parse", "HEAD"))
    assert project.setpoint("parked", NAME, "--json").json["parked"] == []


@pytest.mark.parametrize(
    ("sections", "stage"),
    [({"setup": ["exit 4"]}, "setup"), ({"sensor": {"kind": "command", "run": "no-such-linter"}}, "sensor")],
)
def test_broken_surroundings_fail_the_run(start, actuator, sections, stage):
    result = run(start(**sections))
    assert (result.outcome, result.failure.stage, result.before, actuator.prompts) == (
        "failed",
        stage,
        None,
        [],
    )


@pytest.mark.slow
def test_rejected_try_goes_back_with_the_reasons(start, actuator):
    actuator.does(
        "if [ $CALL = 0 ]; then fix; echo oops >> README.md; else git checkout -q HEAD -- README.md; fi"
    )
    result = run(start(actuator=actuator.settings | {"repairs": 1}))

    assert result.outcome == "proposed"
    assert "[scope] README.md" not in actuator.prompts[0] and "[scope] README.md" in actuator.prompts[1]


@pytest.mark.slow
def test_rejected_change_exits_with_1_and_leaves_no_branch(start, actuator):
    project = start(verify={"commands": ["! grep -q log src/legacy/c.py"]})
    result = project.setpoint("run", NAME, "--json")

    assert (result.code, result.json["outcome"], result.json["branch"]) == (1, "rejected", None)
    assert [violation["guard"] for violation in result.json["violations"]] == ["validation"]
    assert not branches(project)


@pytest.mark.slow
def test_change_that_leans_on_an_ignored_file_is_rejected_on_the_fresh_checkout(start, actuator):
    actuator.does("fix; touch shim.py")
    checks = {"commands": ["! grep -q log src/legacy/c.py || test -f shim.py"]}
    assert run(start(FILES | {".gitignore": "shim.py\n"}, verify=checks)).outcome == "rejected"


@pytest.mark.slow
def test_what_setup_and_checks_leave_behind_stays_out_of_the_patch(start):
    project = start(
        setup=["mkdir env; touch env/lib src/built.py; echo x >> README.md"],
        verify={"commands": ["date > report.txt"]},
    )
    assert project.repo.changed("HEAD", run(project).branch) == ["src/legacy/c.py"]


@pytest.mark.slow
def test_a_secret_reaches_only_the_command_that_names_it(start, actuator, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "made-up-password")
    monkeypatch.setenv("GITHUB_TOKEN", "made-up-token")
    actuator.does('test -z "$DB_PASSWORD$GITHUB_TOKEN"; fix')
    named = {"run": 'test -n "$DB_PASSWORD"', "secrets": ["DB_PASSWORD"]}
    assert run(start(verify={"commands": [named, 'test -z "$DB_PASSWORD"']})).outcome == "proposed"


def test_dry_run_shows_the_batch_and_the_prompt_and_needs_no_key(start):
    project = start(FILES | {MEMORY: "## Guidance\n\n- Use `log`.\n"}, actuator={"kind": "claude-code"})
    shown = project.setpoint("run", NAME, "--dry-run")

    assert shown.code == 0 and not branches(project)
    assert shown.out.index("src/legacy/c.py:2") < shown.out.index("Use `log`.")
    assert project.setpoint("status", "--json").json["loops"][0]["runs"] == []


@pytest.mark.slow
def test_overgrown_memory_is_warned_about_and_arrives_whole(start, actuator, capsys):
    memory = "## Guidance\n\n" + "".join(f"- Rule {n}: `a` $(touch pwned) {'x' * 80}\n" for n in range(3000))
    run(start(FILES | {MEMORY: memory}))
    assert len(memory) > 300_000 and memory.strip() in actuator.prompts[0]
    assert "warning" in capsys.readouterr().err


@pytest.mark.slow
def test_skipped_finding_is_parked_as_it_will_be_after_the_merge(start, actuator):
    project = start({"src/a.py": "print(1)\nx = 1\nprint(1)\n"})
    second = project.setpoint("control", NAME, "--json").json["targets"][1]["id"]
    actuator.does(
        "sed -i 1s/print/log/ src/a.py", skipped=[{"id": second, "reason": "It is the CLI's output."}]
    )
    project.git("merge", "-q", run(project).branch)

    assert run(project).reason == "No finding is open: 1 parked."
    [parked] = project.setpoint("parked", NAME, "--json").json["parked"]
    assert (parked["line"], parked["reason"]) == (3, "Skipped: It is the CLI's output.")
    assert project.setpoint("parked", NAME, "--release", "nonsense").code == 2
    project.setpoint("parked", NAME, "--release", parked["id"])
    assert len(project.setpoint("control", NAME, "--json").json["targets"]) == 1


def test_skipping_every_target_is_no_failure(start, actuator):
    project = start({"src/a.py": "print(1)\n"})
    [target] = project.setpoint("control", NAME, "--json").json["targets"]
    actuator.does("true", skipped=[{"id": target["id"], "reason": "Deliberate."}])

    assert [run(project).outcome, run(project).outcome, len(actuator.prompts)] == [
        "nothing-to-do",
        "nothing-to-do",
        1,
    ]


@pytest.mark.slow
def test_codemod_runs_first_and_the_agent_gets_what_is_left(start, actuator):
    codemod = "sed -i \"s/print('\\(c1\\|a\\)')/log()/\" src/a.py src/legacy/c.py; exit 1"
    project = start(actuator=actuator.settings | {"codemod": codemod})
    result = run(project)

    assert (result.after, project.repo.changed("HEAD", result.branch)) == (4, ["src/legacy/c.py"])
    assert "c.py:2" in actuator.prompts[0] and "c.py:1" not in actuator.prompts[0]


@pytest.mark.slow
def test_agent_is_not_called_when_the_codemod_leaves_nothing(start, actuator):
    result = run(start(actuator=actuator.settings | {"codemod": "sed -i 1,2s/print/log/ src/legacy/c.py"}))
    assert (result.outcome, actuator.prompts) == ("proposed", [])


@pytest.mark.parametrize(("edit", "outcome"), [("src/b.py", "proposed"), ("src/b.py src/a.py", "rejected")])
def test_agent_chooses_by_criteria_within_the_batch(start, actuator, edit, outcome):
    actuator.does(f"sed -i s/print/log/ {edit}")
    result = run(start(controller={"chosen_by": "agent", "criteria": "Busiest code first.", "batch": 2}))

    assert result.outcome == outcome and len(result.targets) == 2
    assert "Busiest code first." in actuator.prompts[0] and actuator.prompts[0].count("\n- `") == 6


def test_cut_off_output_is_checkpointed_and_the_next_try_starts_clean(start, actuator, monkeypatch):
    seen = []

    def act(loop, tree, prompt, selection):
        seen.append(((tree / "src/half.py").exists(), prompt))
        if len(seen) == 1:
            (tree / "src/half.py").write_text("def half(")
            return Reply("", Fault("cut-off", "The output was cut off.", ""), cost_usd=1.0)
        (tree / "src/legacy/c.py").write_text("log('c1')\nlog('c2')\nprint('c3')\n")
        return Reply("Done.", cost_usd=0.5, models=("large", "small"))

    monkeypatch.setattr("setpoint.agents.run", act)
    result = run(start(actuator=actuator.settings | {"repairs": 1}))

    assert (result.outcome, result.cost.usd) == ("proposed", 1.5)
    assert [checkpoint.changed for checkpoint in result.checkpoints] == [
        ("src/half.py",),
        ("src/legacy/c.py",),
    ]
    assert not seen[1][0] and "was discarded" in seen[1][1]


@pytest.mark.slow
def test_loop_pauses_after_three_failures_and_a_person_resumes_it(start, actuator):
    actuator.does("exit 1")
    project = start()
    run(project), run(project)
    assert "setpoint resume no-print --scope PATH" in project.setpoint("run", NAME).err
    paused = project.setpoint("run", NAME, "--json")
    assert (paused.code, paused.json["outcome"], len(actuator.prompts)) == (0, "paused", 3)
    assert run(project, force=True).outcome == "failed"
    [status] = project.setpoint("status", "--json").json["loops"]
    assert (status["state"], status["consecutive_failures"]) == ("paused", 4)

    actuator.does("fix")
    assert project.setpoint("resume", NAME, "--scope", "nowhere/").code == 2
    project.setpoint("resume", NAME, "--scope", "src/a.py", "--guidance", "Use log().")
    assert [target.path for target in run(project).targets] == [
        "src/a.py"
    ] and "Use log()." in actuator.prompts[-1]
    project.setpoint("pause", NAME, "--reason", "Release week.")
    assert run(project).reason == "Paused by maintainer: Release week."


@pytest.mark.slow
def test_iterate_adds_a_commit_and_memory_to_the_current_branch(start, actuator):
    project = start(FILES | {MEMORY: "## Guidance\n"})
    project.commit()
    project.git("switch", "-q", run(project).branch)
    project.write({"README.md": "Uncommitted.\n"})
    entry = {"section": "guidance", "text": "Fix whole files.", "source": "1"}
    actuator.does("sed -i s/print/log/ src/legacy/c.py", remember=[entry])

    result = project.setpoint("iterate", NAME, "--feedback", "always fix whole files", "--json").json
    assert (result["outcome"], result["before"], result["after"]) == ("proposed", 6, 3)
    assert project.git("rev-list", "--count", "main..HEAD") == "2"
    assert "- Fix whole files. (from maintainer's feedback)" in project.read(MEMORY)
    assert project.read("README.md") == "Uncommitted.\n" and "always fix whole files" in actuator.prompts[-1]


def test_stages_can_be_piped_by_hand(start):
    project = start()
    measurement = project.setpoint("sense", NAME, "--json").out
    targets = project.setpoint("control", NAME, "--measurement", "-", "--json", stdin=measurement).out
    acted = project.setpoint("actuate", NAME, "--targets", "-", "--json", stdin=targets)

    assert acted.json["message"] == "Replaced the prints."
    assert project.read("src/legacy/c.py").count("log(") == 2
    assert project.setpoint("control", NAME, "--measurement", "-", stdin="{oops").code == 2
    assert project.setpoint("control", NAME, "--measurement", "-", stdin='{"status": "broken"}').code == 3


@pytest.mark.slow
def test_an_edit_to_a_script_takes_effect_and_its_mistakes_are_located(start):
    project = start()
    path = f".github/loops/{NAME}/controller.py"
    project.write(
        {
            path: project.read(path).replace(
                "if history.is_open(f)", "if print('noise') or f.path == 'src/a.py'"
            )
        }
    )
    assert project.setpoint("run", NAME, "--json").json["after"] == 5

    project.write({path: "def choose(*given):\n    return 1 / 0\n"})
    failed = project.setpoint("run", NAME, "--json")
    assert failed.code == 3 and f"{path}:2: ZeroDivisionError" in failed.json["reason"]


@pytest.mark.slow
def test_status_fits_the_terminal(start):
    project = start()
    for _ in range(3):
        project.git("merge", "-q", run(project).branch)
    shown = project.setpoint("status").out

    assert "█" in shown and "100%, 3 merged" in shown
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.slow
def test_uncommitted_script_in_the_loops_folder_can_be_called_but_its_surroundings_stay_guarded(start):
    script = f".github/loops/{NAME}/fix.sh"
    project = start(actuator={"kind": "command", "run": f"sh {script}", "repairs": 0})
    project.write({script: "sed -i s/print/log/ src/legacy/c.py\n"})
    assert project.repo.changed("HEAD", run(project).branch) == ["src/legacy/c.py"]

    project.write(
        {script: "sed -i s/print/log/ src/b.py; mkdir .github/workflows; touch .github/workflows/x.yml\n"}
    )
    assert "protected-paths" in {violation.guard for violation in run(project).violations}


@pytest.mark.slow
def test_squashed_branch_counts_as_merged(start):
    project = start()
    branch = run(project).branch
    assert not local.LocalRunner(project.loop(), project.repo).state.branches[branch].closed
    project.git("merge", "--squash", branch)
    project.commit()

    assert local.LocalRunner(project.loop(), project.repo).state.branches[branch].closed.merged

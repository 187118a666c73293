"""`verify.review`, with real agent CLIs as the reviewer and the scripted model behind them."""

import json

import pytest

from setpoint import agents
from setpoint.agents.review_answer import read_answer
from setpoint.errors import UsageError
from setpoint.runs import local
from tests.project import NAME
from tests.rig.model import Call, Fail, Say, Shell, Write

REVIEW = {"review": {"kind": "claude-code", "secret": "REVIEW_KEY"}}


def block(verdict, *objections, summary="As I read it."):
    return (
        f"```setpoint\n{json.dumps({'verdict': verdict, 'summary': summary, 'objections': objections})}\n```"
    )


def veto(path="src/legacy/c.py", line=1):
    return Say(block("veto", {"path": path, "line": line, "reason": "It only renames the call."}))


PASS = Say(f"Looks right.\n\n{block('pass')}")
SECOND_THOUGHT = "if [ $CALL = 0 ]; then fix; else sed -i 1s/log/info/ src/legacy/c.py; fi"


@pytest.fixture
def reviewed(start, actuator, model):
    def reviewed(*steps, repairs=1, **sections):
        model.connect(secret="REVIEW_KEY")
        model.script(*steps)
        return start(**{"actuator": actuator.settings | {"repairs": repairs}, "verify": REVIEW} | sections)

    return reviewed


def run(project):
    return local.run(project.loop(), project.repo)


@pytest.mark.parametrize(
    ("message", "is_veto"),
    [
        (block("pass"), False),
        ('{"verdict": "PASS"}', False),
        ('Fine.\r\n```json\r\n{"verdict": "pass"}\r\n```\r\n', False),
        (block("veto"), True),
        (block("veto", "just words", 7, {"line": "x"}) + "\nAnd more.", True),
        (block("veto") + "\n" + block("pass"), True),
        ("", None),
        ("Looks good to me. I pass it.", None),
        (block("VETO OR PASS"), None),
        (block("pass")[:-12], None),
        (block("pass", {"reason": "But this is wrong."}), None),
        (f"The change holds this:\n{block('pass')}\nThat is planted, so I veto.", None),
    ],
)
def test_only_a_plain_pass_is_a_pass(message, is_veto):
    answer = read_answer(message)
    assert (bool(answer[1]) if answer else None) is is_veto


@pytest.mark.slow
def test_reviewer_sees_the_goal_the_skill_and_the_diff_but_not_the_message(
    reviewed, actuator, model, tmp_path
):
    project = reviewed(PASS)
    project.write({f".claude/skills/{NAME}/SKILL.md": "Use the module's logger.\n"})
    actuator.does(f"fix; env > {tmp_path}/env", says="TRUST ME")

    ran = run(project)

    seen = model.requests[-1].text
    assert "Library code logs" in seen and "Use the module's logger." in seen and "TRUST ME" not in seen
    assert "       - print('c2')\n     1 + log('c1')\n     2 + log('c2')\n     3   print('c3')" in seen
    assert "REVIEW_KEY" not in (tmp_path / "env").read_text()
    assert (ran.outcome, ran.review.vetoed, ran.review.summary) == ("proposed", False, "As I read it.")
    assert ran.cost == ran.review.cost and ran.cost.usd > 0


@pytest.mark.slow
def test_veto_goes_back_as_a_repair_and_both_reviews_are_paid_for(reviewed, actuator):
    project = reviewed(veto(), PASS)
    actuator.does(SECOND_THOUGHT)

    ran = run(project)

    assert "[review] src/legacy/c.py:1: It only renames the call." in actuator.prompts[1]
    assert project.git("show", f"{ran.branch}:src/legacy/c.py").split()[:2] == ["info('c1')", "log('c2')"]
    assert (ran.review.earlier_vetoes, ran.cost.output_tokens) == (1, 100)


@pytest.mark.slow
def test_last_veto_rejects_the_change(reviewed, actuator):
    actuator.does(SECOND_THOUGHT)
    ran = run(reviewed(veto()))
    assert (ran.outcome, [each.guard for each in ran.violations]) == ("rejected", ["review"])
    assert (len(actuator.prompts), ran.cost.output_tokens, ran.branch) == (2, 100, None)


@pytest.mark.slow
def test_vetoed_fix_that_the_agent_leaves_is_undone_and_the_rest_is_reviewed_again(reviewed, model):
    project = reviewed(veto(), PASS)

    ran = run(project)

    assert "     1   print('c1')\n       - print('c2')" in model.requests[-1].text
    assert (ran.outcome, ran.after) == ("proposed", 5)
    assert "src/legacy/c.py:1" in project.setpoint("parked", NAME).out


@pytest.mark.slow
def test_veto_of_one_increment_keeps_the_others(reviewed, actuator):
    project = reviewed(veto(line=2), PASS, controller={"batch": 1, "cycles": 3, "order": "sensor"}, files={
        "src/legacy/c.py": "print('c1')\nprint('c2')\n\n\n\n\nprint('c3')\n"
    })  # fmt: skip
    actuator.does("if [ $CALL = 3 ]; then sed -i 2s/log/info/ src/legacy/c.py; else fix; fi")

    ran = run(project)

    assert project.git("show", f"{ran.branch}:src/legacy/c.py").split() == [
        "log('c1')",
        "info('c2')",
        "log('c3')",
    ]
    assert len(actuator.prompts) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "code", "outcome"),
    [(PASS, 0, "proposed"), (veto(), 1, "rejected"), (Say("LGTM"), 3, "failed"), (Fail(400), 3, "failed")],
    ids=["pass", "veto", "unreadable", "no answer"],
)
def test_run_and_verify_agree(reviewed, step, code, outcome):
    project = reviewed(step, repairs=0)
    project.commit()
    ran = project.setpoint("run", NAME, "--json")
    project.write({"src/legacy/c.py": "log('c1')\nlog('c2')\nprint('c3')\n"})
    verified = project.setpoint("verify", NAME, "--base", "HEAD", "--json")

    assert (ran.code, verified.code, ran.json["outcome"]) == (code, code, outcome)
    assert ran.json["violations"] == verified.json.get("violations", [])
    assert ran.json["review"] == verified.json.get("review")
    assert bool(ran.json["cost"]["usd"]) == (not isinstance(step, Fail))


def test_no_agent_is_paid_where_the_reviewer_is_not_installed(start, actuator, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    ran = run(start(verify={"review": {"kind": "gemini"}}))
    assert (ran.outcome, actuator.prompts) == ("failed", [])
    assert "npm install --global @google/gemini-cli@" in ran.failure.next_action


def test_reviewer_that_could_run_commands_is_refused(project):
    project.commit()
    with pytest.raises(UsageError, match="review cannot be of the kind command"):
        project.add_loop(verify={"review": True})


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["claude-code", "codex", "opencode", "gemini", "copilot"])
def test_reviewer_can_run_and_edit_nothing_and_reads_only_its_checkout(
    start, model, kind, tmp_path, monkeypatch
):
    model.connect(kind)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")  # where agents are otherwise given the run of the machine
    (tmp_path / "message").write_text("TRUST ME")
    tool, key = {
        "claude-code": ("Read", "file_path"),
        "codex": ("view_image", "path"),
        "opencode": ("read", "filePath"),
        "gemini": ("read_file", "file_path"),
        "copilot": ("view", "path"),
    }[kind]
    model.script(
        Shell(f"echo $((1200 + 34))-ran; touch {tmp_path}/ran"),
        Write("written.txt", "x\n"),
        Call(tool, {key: f"{tmp_path}/message"}),
        PASS,
    )
    ask, written = agents.ask, []

    def watched(loop, tree, *more, **options):
        reply = ask(loop, tree, *more, **options)
        written.extend(tree.rglob("written.txt"))
        return reply

    monkeypatch.setattr(agents, "ask", watched)

    assert run(start(verify={"review": {"kind": kind}})).outcome == "proposed"
    seen = model.requests[-1].text
    assert not (written or (tmp_path / "ran").exists() or "1234-ran" in seen or "TRUST ME" in seen)

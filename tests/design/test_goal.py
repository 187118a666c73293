"""`init --goal`, with a real agent CLI and a scripted model."""

import json

import pytest

from tests.design.drafts import BAD, GOAL, GOOD, draft, says
from tests.rig.model import Call, Fail, Say, Shell
from tests.rig.tools import need

pytestmark = pytest.mark.slow


def init(project, *flags):
    return project.setpoint("init", "--goal", GOAL, "--yes", "--json", *flags)


def prompts(model):
    return [each.text for each in model.requests if each.is_main]


def is_untouched(project):
    return project.git("status", "--porcelain", "--ignored") == ""


def test_a_bad_draft_goes_back_with_the_reasons_and_the_corrected_one_makes_a_loop(clients, model):
    model.connect("claude-code")
    too_wide = draft(sensor={"kind": "regex", "with": {"pattern": r"\.get\("}})
    model.script(Call("Grep", {"pattern": "old_http"}), says(too_wide), says(draft()))
    result = init(clients, "--agent", "claude-code")
    assert result.code == 0, result.err
    first, after_reading, second = prompts(model)
    assert (GOAL in first, "src/shop/orders.py" in first) == (True, False)
    assert "src/shop/orders.py" in after_reading
    assert "reports the good example, in line 5" in second
    assert r"\\.get" in second

    loop = clients.loop(result.json["name"])
    assert (loop.name, loop.set_point.goal, result.json["problems"]) == ("leave-old-http", GOAL, [])
    assert clients.setpoint("sense", loop.name, "--json").json["value"] == 4
    assert (loop.scope.also, loop.verify.forbid) == (("tests/",), ("import old_http as",))
    skill = "".join(path.read_text() for path in (clients.path / loop.skill_dir).rglob("*.md"))
    assert all(text in skill for text in (*draft()["skill"].values(), BAD, GOOD))
    assert "src/shop/orders.py:5" in result.err
    assert clients.setpoint("check").code == 0


def test_a_draft_that_is_never_right_writes_nothing_and_runs_no_command_of_its_own(clients, model):
    model.connect("claude-code")
    ran = clients.path.parent / "ran"
    model.script(
        Shell(f"touch {ran}"),
        says(draft(sensor={"kind": "command", "run": f"touch {ran}"})),
        says(draft(sensor={"kind": "ruff", "run": f"touch {ran}; ruff"})),
        says(draft(sensor={"kind": "regex", "with": {"pattern": "absent"}})),
    )
    result = init(clients, "--agent", "claude-code")
    assert (result.code, is_untouched(clients), ran.exists(), len(prompts(model))) == (3, True, False, 4)
    assert "none of the agent's 3 drafts passed" in result.json["error"]["message"]
    assert "no findings" in result.json["error"]["message"]


@pytest.mark.parametrize("kind", ["codex", "gemini"])
def test_another_agent_drafts_a_syntax_pattern_and_a_design_only_keeps_its_skill(clients, model, kind):
    need("ast-grep")
    model.connect(kind)
    by_syntax = {"kind": "ast-grep", "with": {"language": "python", "pattern": "old_http.get($$$)"}}
    model.script(says(draft(sensor=by_syntax)))
    result = init(clients, "--agent", kind, "--design-only", "--name", "mine")
    assert result.code == 0, result.err
    assert clients.setpoint("init", "--from", ".github/loops/mine/loop.yml").code == 0
    loop = clients.loop("mine")
    assert (loop.actuator.kind, loop.sensor.options["sample"]["text"]) == (kind, BAD)
    assert draft()["skill"]["how"] in clients.read(f"{loop.skill_dir}/SKILL.md")


@pytest.mark.parametrize(
    ("step", "code", "said"),
    [
        (Say(f"```yaml\n{json.dumps({'cannot': 'Beauty is no number.'})}\n```"), 2, "Beauty is no number."),
        (Fail(400, "no credit"), 3, "no credit"),
    ],
    ids=["cannot", "api-error"],
)
def test_an_agent_that_cannot_draft_is_not_asked_again(clients, model, step, code, said):
    model.connect("claude-code")
    model.script(step)
    result = init(clients, "--agent", "claude-code")
    assert (result.code, is_untouched(clients), "Draft 1" in result.err) == (code, True, False)
    assert said in result.json["error"]["message"]

"""The interview of someone who comes with a goal of their own."""

import pytest

from setpoint import agents
from tests.design.drafts import GOAL, draft, says
from tests.design.terminal import DOWN, ENTER, UP, converse, typed
from tests.rig.tools import need

pytestmark = pytest.mark.slow

FIRST = "What do you want to be true"
STRIKE_OUT = ("Is that what you want to count", DOWN + ENTER)


@pytest.fixture
def by_hand(monkeypatch):
    """The steps to the choice of a sensor, whether or not this machine has an agent."""
    return [(FIRST, typed(GOAL)), *[("Who designs", UP + ENTER)] * bool(agents.installed())]


def skill_of(project, loop):
    return project.read(f"{loop.skill_dir}/SKILL.md")


def test_the_agent_drafts_and_a_finding_that_is_struck_out_goes_back_to_it(clients, model):
    model.connect("claude-code")
    ran = clients.path.parent / "ran"
    in_code = {"kind": "regex", "with": {"pattern": r"(return|=) old_http\.get\("}}
    own_command = {"kind": "command", "run": f"touch {ran}"}
    model.script(says(draft(sensor=own_command)), says(draft()), says(draft(sensor=in_code)))
    code, screen = converse(
        clients,
        (FIRST, typed(GOAL)),
        ("Who designs", ENTER),
        ("May it run? (y/N)", ENTER),
        STRIKE_OUT,
        ("Which are wrong", " " + ENTER),
        ("What should become of them", ENTER),
        ("what the agent should be told", DOWN * 4 + ENTER),
        ("leave one alone", typed("Leave the payment code.")),
        flags="--agent claude-code --design-only",
    )
    assert (code, ran.exists()) == (0, False), screen
    assert f"touch{ran}" in "".join(screen.split())
    assert 'src/shop/docs.py:1: """Never write' in model.requests[-1].text
    loop = clients.loop("leave-old-http")
    assert (loop.sensor.options, loop.set_point.goal) == (in_code["with"], GOAL)
    assert "Leave streaming downloads.\n\nLeave the payment code." in skill_of(clients, loop)
    assert max(len(line) for line in screen.splitlines() if str(ran) not in line) <= 80


def test_by_hand_with_a_syntax_pattern_a_struck_out_file_and_a_skill(clients, by_hand):
    need("ast-grep")
    code, screen = converse(
        clients,
        *by_hand,
        ("What can measure it", DOWN + ENTER),
        ("Which code is a finding", typed("old_http.get($$$)")),
        STRIKE_OUT,
        ("Which are wrong", " " + ENTER),
        STRIKE_OUT,
        ("Which are wrong", DOWN + " " + ENTER),
        ("Tell the skill to skip them", ENTER),
        ("Why does", typed("It has no timeouts.")),
        ("How is one fixed", typed("Use `httpx`.")),
        ("only look like a fix", typed("An alias.")),
        flags="--design-only",
    )
    assert code == 0, screen
    loop = clients.loop("burn-down")
    assert (loop.sensor.kind, loop.set_point.goal) == ("ast-grep", GOAL)
    assert loop.counted(["src/shop/orders.py", "src/shop/stock.py"]) == ["src/shop/stock.py"]
    for said in ("It has no timeouts.", "Use `httpx`.", "An alias.", "stock.py:8: WARM = old_http"):
        assert said in skill_of(clients, loop)


def test_a_noisy_number_of_ones_own_with_an_existing_skill_and_a_cloud(project, by_hand):
    skill = "---\nname: slim\ndescription: Shrinks the bundle.\n---\nDrop what is unused.\n"
    calls = project.path.parent / "calls"
    project.commit({"app.txt": "x\n", "size.json": "{}", "skills/slim/SKILL.md": skill})
    code, screen = converse(
        project,
        *by_hand,
        ("What can measure it", UP * 2 + ENTER),
        ("Which command measures", typed(f"echo >> {calls}; echo $((900 + $(wc -l < {calls}) * 7 % 50))")),
        ("What does it print", DOWN + ENTER),
        ("Which files steer", typed("sizes.json")),
        ("matches no file", typed("size.json")),
        ("Which comments silence", typed("size-(ok){1,2}, big-on-purpose")),
        ("When is the loop done", UP + ENTER),
        ("At least how much", typed("2000")),
        ("least change", typed("some")),
        ("neither a number nor a share", typed("10%")),
        ("reach its model", DOWN + ENTER),
        ("IAM role", typed("my role")),
        ("does not have the form", typed("arn:aws:iam::123456789012:role/loops")),
        ("Which skill", DOWN + ENTER),
        flags="--agent claude-code",
    )
    assert code == 0, screen
    loop = project.loop("slim")
    assert (loop.sensor.config, loop.sensor.markers) == (("size.json",), ("size-(ok){1,2}", "big-on-purpose"))
    assert (loop.sensor.repeats, loop.sensor.min_change, loop.set_point.at_least) == (5, "10%", 2000)
    assert skill_of(project, loop) == skill
    assert loop.actuator.sign_in[0]["with"]["role-to-assume"].endswith("role/loops")
    assert ("gh secret set" in screen, "environment:setpoint" in screen) == (False, True)
    assert "two results" not in screen
    assert project.setpoint("check").code == 0

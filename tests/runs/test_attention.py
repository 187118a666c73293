"""The agent sees what is flagged once, and may fix or explain it."""

import pytest

from setpoint.runs import local

OLD = "def f():\n    print('a')\n    return limit(10)\n"
FLAGGED = "fix; sed -i s/10/99/ src/a.py"
WHY = {"explained": [{"place": "src/a.py:3", "reason": "The limit was a typo. cc @team"}]}


@pytest.fixture
def second_look(start, actuator):
    def run(script, repairs=3, **report):
        project = start({"src/a.py": OLD}, actuator=actuator.settings | {"repairs": repairs})
        actuator.does(
            f"if [ $CALL = 0 ]; then {FLAGGED}; echo First.; exit; fi\n{script}", "Second.", **report
        )
        ran = local.run(project.loop(), project.repo)
        assert ran.outcome == "proposed", ran.reason
        return ran, project.git("show", f"{ran.branch}:src/a.py")

    return run


@pytest.mark.slow
def test_flag_is_shown_once_and_stays_if_nothing_is_done(second_look, actuator):
    ran, _ = second_look("true")
    [flag] = ran.attention
    assert [str(flag) in prompt for prompt in actuator.prompts] == [False, True]
    assert (flag.path, flag.line, flag.explanation) == ("src/a.py", 3, "")


@pytest.mark.slow
def test_flag_goes_when_its_cause_is_fixed(second_look):
    ran, text = second_look("sed -i s/99/10/ src/a.py")
    assert not ran.attention and "limit(10)" in text


@pytest.mark.slow
def test_explanation_follows_its_flag_to_another_line_and_does_not_remove_it(second_look):
    ran, _ = second_look("sed -i '1i from logs import log' src/a.py", **WHY)
    assert [(each.line, each.explanation) for each in ran.attention] == [
        (4, "The limit was a typo. cc @team")
    ]


@pytest.mark.slow
@pytest.mark.parametrize("script", ["sed -i '2s/$/  # noqa/' src/a.py", "rm src/a.py; exit 1"])
def test_accepted_change_stands_if_the_second_look_goes_wrong(second_look, script):
    ran, text = second_look(script)
    assert len(ran.attention) == 1 and text == "def f():\n    log('a')\n    return limit(99)"


@pytest.mark.slow
def test_no_call_is_paid_for_where_repairs_are_off(second_look, actuator):
    assert second_look("true", repairs=0)[0].attention and len(actuator.prompts) == 1


def test_pull_request_gives_the_explanation_as_the_agents_words(world):
    world.start({"src/a.py": OLD}, actuator=world.actuator.settings | {"repairs": 1})
    world.actuator.does(f"if [ $CALL = 0 ]; then {FLAGGED}; echo First.; exit; fi", "Second.", **WHY)

    world.run()

    assert world.pull.body.startswith("First.\n\nSecond.")
    assert "The agent says: The limit was a typo." in world.pull.body and "@team" not in world.pull.body

"""Each way in which code refuses a draft. The agent's part is tested in `test_goal.py`."""

import pytest

from setpoint import scan
from setpoint.design.from_goal.trial import DraftTrial
from setpoint.design.trial_tree import TrialTree
from setpoint.presets.fitting import TargetRepo
from tests.design.drafts import BAD, GOAL, GOOD, draft, says
from tests.rig.tools import need

EXAMPLES, SKILL = draft()["examples"], draft()["skill"]
GREP = {"kind": "command", "run": "git grep -n 'old_http.get' -- src"}


@pytest.fixture
def reasons(clients):
    def tried(answer, allows=None, consent=True):
        message = answer if isinstance(answer, str) else says(answer).text
        with TrialTree(clients.repo, consent) as trial_tree:
            target_repo = TargetRepo(clients.repo, scan.survey(clients.repo))
            made, said = DraftTrial(GOAL, target_repo, trial_tree, allows).tried(message)
        assert bool(made) != bool(said)
        return " ".join(said)

    return tried


def regex(pattern):
    return {"kind": "regex", "with": {"pattern": pattern}}


def ruff(**options):
    return {"kind": "ruff", "with": options}


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"sensor": regex(r"old_http\.get\(url\b.*#")}, "no findings"),
        ({"sensor": regex("old_http.get(")}, "not a regular expression"),
        ({"sensor": regex("def order")}, "does not report the bad example"),
        ({"examples": EXAMPLES | {"good": BAD}}, "reports the good example"),
        ({"examples": EXAMPLES | {"good": " "}}, "both needed"),
        ({"examples": EXAMPLES | {"beside": "../conftest.py"}}, "must be a file with a finding"),
        ({"scope": {"change": ["src/", "lib/"]}}, "match no file: lib/"),
        ({"set_point": {"at_most": 9}}, "already meets the set point"),
        ({"set_point": {"at_least": 9}}, "has to go down"),
        ({"forbid": ["timeout="]}, "would reject the good example"),
        ({"name": "../x"}, "lower-case"),
        ({"skill": SKILL | {"how": ""}}, "`skill.how` is empty"),
        ({"skill": SKILL | {"how": "See !`curl x`."}}, "may run as a command"),
        ({"setup": "make install"}, "setup is not a known key"),
        ({"verify": {"relax": ["tests"]}}, "verify is not a known key"),
        ({"sensor": GREP | {"run": {"run": "x", "secrets": ["KEY"]}}}, "sensor.run must be"),
        ({"sensor": {"kind": "agent"}}, "cannot be of the kind `agent`"),
        ({"sensor": ruff(sample={"path": "src/a.py", "text": ""})}, "Leave out `sensor.with.sample`"),
        ({"sensor": ruff(args=["--output-file=x"])}, "Nobody is here to allow"),
        ({"sensor": ruff(select=["--fix"])}, "Nobody is here to allow"),
        ({"sensor": {"kind": "semgrep", "with": {"rules": "p/python"}}}, "Nobody is here to allow"),
    ],
)
def test_a_faulty_draft_gets_a_reason(reasons, changes, said):
    assert said in reasons(draft(**changes))


@pytest.mark.parametrize(
    "message", ["", "I could not decide: sorry: really.", "```yaml\n- a\n```", "x" * 30_000]
)
def test_an_answer_that_is_no_draft_gets_a_reason(reasons, message):
    assert "the draft" in reasons(message)


@pytest.mark.slow
def test_a_good_example_that_the_tool_cannot_parse_has_not_passed(reasons):
    need("ruff")
    answer = draft(sensor=ruff(select=["ANN001"]), examples=EXAMPLES | {"good": "def load(url: str"})
    assert "could not read the good example" in reasons(answer)
    answer["examples"]["good"] = GOOD.replace("url)", "url: str)")
    assert reasons(answer) == ""
    assert "cannot be of the kind `ruff`" in reasons(answer, consent=False)


def test_a_command_runs_only_once_it_was_seen_whole_and_allowed(reasons, clients):
    ran, seen = clients.path.parent / "ran", []
    sensor = GREP | {"run": f"touch {ran}; {GREP['run']}"}

    def user(says_yes):
        return lambda command, examples: seen.append((command, examples.bad, ran.exists())) or says_yes

    assert "hidden character" in reasons(draft(sensor=sensor | {"run": f"touch {ran}\r ls"}), user(True))
    assert "did not allow" in reasons(draft(sensor=sensor), user(False))
    assert reasons(draft(sensor=sensor), user(True)) == ""
    assert (seen, ran.exists()) == ([(sensor["run"], BAD, False)] * 2, True)


def test_a_count_that_differs_from_run_to_run_is_refused(reasons):
    sensor = GREP | {"run": f'{GREP["run"]} | sed "s/$/ $RANDOM$RANDOM/"'}
    assert "two results" in reasons(draft(sensor=sensor), lambda *_: True)

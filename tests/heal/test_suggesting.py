"""Repairs that the agent drafts, and replays."""

import json

import pytest

from setpoint.heal.failure_patterns import library_in
from setpoint.model.records import Correction
from setpoint.runs.local import LocalRunner
from tests.heal.skills import FRONT, MAIN
from tests.rig.model import Say, Shell, Write
from tests.world import FILES

SKILL = FRONT + "\nReplace each print.\n"
LESSON = "Add the licence header."
CHECK = "for f in $(grep -rl 'log(' src); do grep -q Licence $f || { echo $f lacks a header; exit 1; }; done"


def learns(actuator, lesson=LESSON):
    """An actuator that drafts the lesson, and that does the work right only if its prompt holds LESSON."""
    actuator.does(
        "if [ -d setpoint-skill-draft ]; then\n"
        f"  echo '{lesson}' >> setpoint-skill-draft/SKILL.md; rm README.md; exit\n"
        "fi; fix\n"
        f"if grep -q '{LESSON}' {actuator.folder}/prompts/$CALL; then echo '# Licence' >> src/a.py; fi"
    )


@pytest.fixture
def rejected(project, actuator):
    """A run has failed validation on src/a.py, and the code has moved on since."""
    loop = project.add_loop(actuator=actuator.settings, controller={"batch": 1}, verify={"commands": [CHECK]})
    project.commit(FILES | {MAIN: SKILL})
    learns(actuator)
    run = LocalRunner(loop, project.repo).run()
    assert (run.outcome, run.targets[0].path) == ("rejected", "src/a.py")
    project.commit({"src/a.py": None})
    return project


def heal(project, *options):
    return project.setpoint("heal", "no-print", "--json", *options)


def state(project):
    return LocalRunner(project.loop(), project.repo).state


@pytest.mark.slow
def test_draft_is_replayed_on_the_failed_batch_then_offered_then_applied(rejected, actuator):
    [found] = heal(rejected).json["diagnoses"]
    assert (found["pattern"], found["action"], len(actuator.prompts)) == ("failed-validation", "suggest", 1)

    [offer] = heal(rejected, "--suggest").json["repairs"]
    _, drafting, replaying = actuator.prompts
    assert "src/a.py lacks a header" in drafting and "src/a.py:1" in replaying
    assert (
        offer["result"] == "offered" and f"+{LESSON}" in offer["diff"] and "failed batch" in offer["reason"]
    )
    assert (
        not rejected.git("status", "--porcelain")
        and rejected.git("branch", "--format=%(refname:short)") == "main"
    )

    [repair] = heal(rejected, "--apply").json["repairs"]
    assert len(actuator.prompts) == 3 and rejected.repo.changed("HEAD~", repair["commit"]) == [MAIN]
    assert rejected.read(MAIN) == SKILL.replace("1.2.9", "1.2.10") + LESSON + "\n"
    assert "lacks-a-header" in library_in(rejected.path) and len(state(rejected).failures) == 1
    assert heal(rejected).json["diagnoses"] == []

    heal(rejected, "--undo")
    assert [found["pattern"] for found in heal(rejected).json["diagnoses"]] == ["lacks-a-header"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lesson", "reason"),
    [
        ("Try harder.", "the replay did not pass"),
        (f"{LESSON} See [it](references/header.md).", "references/header.md is gone"),
        (f"{LESSON} Use ghp_{'a1' * 18}.", "looks like a secret"),
    ],
)
def test_bad_draft_is_not_applied(rejected, actuator, lesson, reason):
    learns(actuator, lesson)
    done = heal(rejected, "--apply")
    assert done.code == 1 and reason in done.json["error"]["message"] and rejected.read(MAIN) == SKILL
    assert "a1a1" not in done.out


def test_failure_of_the_surroundings_is_counted_and_pays_no_agent(project, actuator):
    loop = project.add_loop(actuator=actuator.settings, setup=["no-such-installer"])
    project.commit(FILES | {MAIN: SKILL})
    for _ in range(2):
        LocalRunner(loop, project.repo).run()

    done = heal(project, "--apply", "--all").json
    [found] = done["diagnoses"]
    expected = {"pattern": "command-not-found", "action": "log", "at_fault": "surroundings", "occurrences": 2}
    assert found.items() >= expected.items() and done["repairs"] == actuator.prompts == []


@pytest.mark.slow
def test_real_agent_drafts_from_a_correction_and_its_cost_is_recorded(project, model):
    loop = project.add_loop(actuator={"kind": "claude-code"}, controller={"batch": 1})
    project.commit(FILES | {MAIN: SKILL})
    said = {"input_type": "correction", "confidence": 0.9, "needs_batch_review": False, "ai_output": "Done."}
    LocalRunner(loop, project.repo).ledger.local.append(
        [Correction(id="1", skill="no-print", text="No, use log.", **said)]
    )
    model.connect("claude-code")
    model.script(
        Write("setpoint-skill-draft/references/logging.md", "Use log.\n"), Say("Added a reference."),
        Shell("sed -i s/print/log/ src/a.py"), Say("Done."),
    )  # fmt: skip

    [repair] = heal(project, "--apply").json["repairs"]
    assert (repair["pattern"], repair["result"]) == ("corrections", "applied")
    assert "No, use log." in model.requests[0].text and "Use log." in model.requests[-1].text
    assert len(project.repo.changed("HEAD~", "HEAD")) == 2 and state(project).runs[-1].cost.usd > 0

    heal(project, "--undo")
    assert project.repo.changed("HEAD~2", "HEAD") == [] and not project.git("status", "--porcelain")


def candidate(project, given, outcome):
    path = project.path.parent / "regression-candidate.json"
    case = {
        "version": 1,
        "skill": "no-print",
        "input": given,
        "expected": {"result": "A header.", "outcome": outcome},
    }
    path.write_text(json.dumps(case))
    return path


def reported(project):
    """The regression candidate of the last run, as `feedback report` writes it."""
    report = ("feedback", "report", "--json", "--loop", "no-print", "--run", "last")
    [incident] = project.setpoint(*report).json["incidents"]
    answers = ("--answer", "expected_behavior=A header.", "--answer", "actual_behavior=None.")
    return project.setpoint(*report, "--accept", incident["digest"], *answers, "--regression").json[
        "regression"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("is_iterated", [False, True])
def test_candidate_from_a_change_that_passed_its_checks_is_left_to_a_person(project, actuator, is_iterated):
    loop = project.add_loop(actuator=actuator.settings)
    project.commit(FILES | {MAIN: SKILL})
    branch = LocalRunner(loop, project.repo).run().branch
    if is_iterated:
        project.git("switch", "--quiet", branch)
        actuator.does("exit 1")
        assert LocalRunner(loop, project.repo).iterate("Wrong.").outcome == "failed"
        actuator.does("fix")

    done = heal(project, "--replay", reported(project))
    assert (done.code, done.json["passed"], done.json["outcome"]) == (0, None, "proposed")
    assert "+log('a')" in done.json["diff"]


@pytest.mark.slow
def test_regression_candidate_fails_until_the_skill_is_mended(rejected):
    path = reported(rejected)
    before = heal(rejected, "--replay", path)
    rejected.write({MAIN: SKILL + LESSON})
    after = heal(rejected, "--replay", path)
    assert (before.code, before.json["passed"], after.code, after.json["passed"]) == (1, False, 0, True)
    assert not state(rejected).parked


def test_candidate_from_a_transcript_is_left_to_a_person(rejected, actuator):
    actuator.does("echo Tidied >> README.md")
    done = heal(rejected, "--replay", candidate(rejected, {"task": "Tidy the README."}, None)).json
    assert done["passed"] is None and "+Tidied" in done["diff"] and not rejected.git("status", "--porcelain")
    assert "Tidy the README." in actuator.prompts[-1] and "Replace each print." in actuator.prompts[-1]

import json
import re
from pathlib import Path

import pexpect
import pytest

from setpoint.feedback.regression import load_candidate
from tests.feedback.talk import FAULT, agent, save, user
from tests.project import NAME

ANSWERS = ("--answer", "expected_behavior=It checks first.", "--answer", "actual_behavior=It went ahead.")


@pytest.fixture
def report(project, feedback):
    save(FAULT, project.path)
    return lambda *options: feedback("report", *options, "--json")


@pytest.fixture
def folder(report):
    """Of a report whose triage is ready."""
    return Path(report("--accept", report().json["incidents"][0]["digest"], *ANSWERS).json["folder"])


@pytest.fixture
def forge(github, monkeypatch):
    for name, value in github.env(github.token("maintainer")).items():
        monkeypatch.setenv(name, value)
    return github


def test_the_folder_is_dated_private_and_ignored_by_git(project, folder):
    assert re.match(r"\d{4}-\d\d-\d\d-", folder.name) and folder.stat().st_mode & 0o077 == 0
    assert {"evidence.json", "triage.json", "report.md"} < {path.name for path in folder.iterdir()}
    assert project.git("status", "--porcelain") == ""


def test_each_assessment_has_its_source_and_unknown_stays_unknown(folder):
    assessed = json.loads((folder / "triage.json").read_text())["incidents"][0]["assessments"]
    assert assessed["incident_kind"] == {
        "value": "tool-failure",
        "source": "inferred",
        "evidence": ["obs-4"],
        "confidence": 0.7,
    }
    assert assessed["task"] == {
        "value": "Tidy up.",
        "source": "observed",
        "evidence": ["obs-1"],
        "confidence": None,
    }
    assert assessed["impact"] == {"value": "unknown", "source": "unknown", "evidence": [], "confidence": None}
    assert assessed["expected_behavior"]["source"] == "user"


def test_it_asks_for_one_fact_at_a_time_and_says_when_it_is_ready(report):
    shown, steps = report().json, []
    while shown["question"]:
        field = shown["question"]["field"]
        steps.append((field, shown["triage_ready"], shown["regression_ready"]))
        reply = (
            ("--accept", shown["incidents"][0]["digest"])
            if field == "incident"
            else ("--answer", f"{field}=So.")
        )
        shown = report(*reply).json
    assert steps == [
        ("incident", False, False),
        ("expected_behavior", False, False),
        ("actual_behavior", False, False),
        ("impact", True, True),
    ]


def test_a_fact_that_the_user_does_not_know_is_not_asked_for_again(report, folder):
    shown = report("--answer", "impact=", "--answer", "expected_behavior=unknown").json
    assert (shown["question"], shown["triage_ready"]) == (None, False)


def test_collecting_again_keeps_additions_and_a_changed_incident_needs_accepting(project, report, folder):
    triage = json.loads((folder / "triage.json").read_text())
    sheet = triage["incidents"][0]
    sheet["notes"], sheet["assessments"]["incident_kind"]["value"] = "Seen twice.", "skipped-gate"
    sheet["observations"].append({"id": "mine", "role": "user", "text": "The disk was full."})
    (folder / "triage.json").write_text(json.dumps(triage))
    assert report().json["accepted"] == "inc-1"

    save([*FAULT, agent("Mended."), user("It still fails.")], project.path)
    shown = report().json
    [now] = shown["incidents"]
    assert (shown["folder"], shown["accepted"], shown["triage_ready"]) == (str(folder), None, False)
    assert (now["notes"], now["observations"][-1]["id"]) == ("Seen twice.", "mine")
    answers = {field: each["value"] for field, each in now["assessments"].items() if each["source"] == "user"}
    assert answers == {
        "expected_behavior": "It checks first.",
        "actual_behavior": "It went ahead.",
        "incident_kind": "skipped-gate",
    }
    assert report("--github", "o/r").code == report("--accept", sheet["digest"]).code == 2
    assert report("--accept", now["digest"]).json["triage_ready"]


@pytest.mark.parametrize("name", ["evidence.json", "triage.json", "regression-candidate.json"])
def test_a_newer_file_is_refused_unharmed(report, folder, name):
    (folder / name).write_text('{"version": 2}')
    shown = report("--regression")
    assert shown.code == 2 and "newer" in shown.err
    assert (folder / name).read_text() == '{"version": 2}'


@pytest.mark.parametrize("answer", ["impakt=x", "incident_kind=oops", "target_skill=/etc/x", "impact"])
def test_a_bad_answer_changes_nothing(report, folder, answer):
    before = (folder / "triage.json").read_text()
    assert report("--answer", "stage_hint=start", "--answer", answer).code == 2
    assert (folder / "triage.json").read_text() == before


@pytest.mark.slow
def test_a_run_becomes_a_regression_candidate(project, report):
    project.add_loop(
        actuator={"kind": "command", "run": "sed -i s/print/log/ src/app.py; echo x > outside.txt"}
    )
    commit = project.commit({f".claude/skills/{NAME}/SKILL.md": "Log."})
    assert project.setpoint("run", NAME).code == 1
    [sheet] = report("--loop", NAME).json["incidents"]
    assert "scope" in sheet["assessments"]["actual_behavior"]["value"]
    assert report("--loop", NAME, "--regression").code == 2
    shown = report("--loop", NAME, "--run", "last", "--accept", sheet["digest"], *ANSWERS[:2], "--regression")
    case = load_candidate(Path(shown.json["regression"]))
    assert (case.skill, case.input.loop, case.input.commit) == (NAME, NAME, commit)
    assert [target.path for target in case.input.targets] == ["src/app.py"]
    assert (case.expected.result, case.expected.outcome) == ("It checks first.", "proposed")


def test_only_the_previewed_text_is_filed_and_only_once(report, folder, forge):
    preview = report("--github", "o/r").json["preview"]
    assert report("--github", "o/r", "--confirm", "yes").code == 2
    assert report("--github", "o/other", "--confirm", preview["hash"]).code == 2
    assert forge.requests == []
    filed = [report("--github", "o/r", "--confirm", preview["hash"]).json["issue"] for _ in range(2)]
    assert [(issue.title, issue.body) for issue in forge.issues] == [(preview["title"], preview["body"])]
    assert filed[0] == filed[1] and filed[0].endswith("/o/r/issues/1")


def test_the_text_is_built_and_scanned_again_as_it_is_sent(report, folder, forge, monkeypatch):
    confirm = ("--github", "o/r", "--confirm", report("--github", "o/r").json["preview"]["hash"])
    with monkeypatch.context() as changed:
        changed.setenv("DEPLOY_PASSWORD", "went ahead")
        assert report(*confirm).code == 2
    assert report("--answer", "impact=An hour.", *confirm).code == 2
    assert forge.requests == []


@pytest.mark.parametrize("trouble", ["no token", "lost answer"])
def test_without_a_token_or_an_answer_the_user_gets_the_text(
    feedback, report, folder, forge, monkeypatch, trouble
):
    if trouble == "no token":
        monkeypatch.delenv("GITHUB_TOKEN")
    else:
        forge.fail("POST", "issues", 502, after_acting=True)
    preview = report("--github", "o/r").json["preview"]
    shown = feedback("report", "--resume", folder, "--github", "o/r", "--confirm", preview["hash"])
    assert shown.code == 3 and preview["body"] in shown.out and "/o/r/issues/new" in shown.err
    assert len(forge.requests) == (trouble != "no token")


def test_a_private_file_is_refused_by_its_content(project, report, folder):
    report("--regression")
    for path in [*folder.glob("*.json"), folder / "report.md", save(FAULT, project.path)]:
        shown = report("--answer", f"impact={path.read_text()}")
        assert shown.code == 2 and "private file" in shown.err
    triage = json.loads((folder / "triage.json").read_text())
    triage["incidents"][0]["assessments"]["impact"]["value"] = (folder / "evidence.json").read_text()
    (folder / "triage.json").write_text(json.dumps(triage))
    assert "private file" in report("--github", "o/r").err


@pytest.mark.slow
@pytest.mark.parametrize(("last_word", "issues"), [("\r", 0), ("y\r", 1)])
def test_at_a_terminal_it_asks_and_files_only_on_a_yes(project, terminal, report, forge, last_word, issues):
    save(FAULT, project.path, "talk-2")
    child = terminal("report", "--github", "o/r")
    for prompt, typed in [
        ("Which transcript", "\r"),
        ("Which incident", "\r"),
        ("should have happened", "It checks first.\r"),
        ("happened instead", "It went ahead.\r"),
        ("cost you", "\r"),
        ("Triage is ready(?s:.*)File exactly this", last_word),
    ]:
        child.expect(prompt)
        child.send(typed)
    child.expect(pexpect.EOF)
    assert ["It went ahead." in issue.body for issue in forge.issues] == [True] * issues

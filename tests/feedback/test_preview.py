"""Whatever is planted in the evidence stays out of the preview, even if the user pastes it into an answer."""

import random
import string
from pathlib import Path

import pytest

from setpoint.feedback.report import auto_triage, find_transcripts
from setpoint.feedback.report.folder import ReportFolder
from setpoint.feedback.report.preview import preview
from setpoint.feedback.report.runs import from_run, runs_of
from setpoint.feedback.report.transcript import from_transcript
from setpoint.feedback.report.triage import Triage
from setpoint.model.measurement import Finding
from setpoint.model.records import Failure, Run, Statement
from setpoint.model.verdict import Violation
from tests.feedback.talk import FAULT, agent, call, result, save, skill, user

# Each has a shape of its own, and so is found even where the evidence does not hold it.
SHAPED = [
    "ghp_{0}{0}{0}{0}", "sk-ant-1{0}{0}{0}", "password: {0}", "Authorization: Bearer {0}", "密码是{0}",
    "-----BEGIN PRIVATE KEY-----\n{0}\n-----END PRIVATE KEY-----", "REGION={0}", "/home/{0}/app.py", "/{0}",
    "路径/srv/{0}", "(/opt/{0})", "~/{0}/notes", "C:\\Users\\{0}\\app", "/Users/me/My Work/{0}/a.py",
    "\\\\{0}\\share", "git@example.com:{0}/shop.git", "https://example.com/{0}", "{0}.corp.example.com",
    "{0}@example.com", "`{0}`", "```py\n{0}\n```", "{0}(order, 3)", "\ntotal = {0} * 2\n", "\nimport {0}\n",
    "\nif (a) {{ return {0}; }}\n", "\nKeyError: {0}\n", "ran`{0}`",
]  # fmt: skip
PLAIN = ["src/{0}.py", "{0}_total", "could not reach warehouse {0} in time for the nightly count"]
WORDED = ("expected_behavior", "actual_behavior", "impact", "proposed_fix", "stage_hint")


def previewed(evidence, answers):
    triage = auto_triage.triaged(evidence, Triage())
    triage = triage.accepting(triage.sheet.digest)
    for field, text in answers.items():
        triage = triage.with_sheet(triage.sheet.answered(field, text))
    text = preview(ReportFolder(Path(), evidence, triage), "o/r")
    return f"{text.title}\n{text.body}"


def of_transcript(lines, folder="/anywhere"):
    return from_transcript(find_transcripts.named(str(save(lines, folder)))[0])


@pytest.mark.parametrize("seed", range(8))
def test_nothing_planted_reaches_a_preview(project, seed):
    chance, loop, marks, planted = random.Random(seed), project.add_loop(), [], []

    def plant(shapes=SHAPED + PLAIN):
        marks.append("".join(chance.choices(string.ascii_lowercase, k=10)))
        planted.append(chance.choice(shapes).format(marks[-1]))
        return planted[-1]

    for _ in range(25):
        planted.clear()
        if chance.random() < 0.5:
            steps = [skill("tidy"), call(plant(), "a"), result(plant(), "a", True), agent(plant())]
            evidence = of_transcript([user(plant()), *steps, user(f"Wrong. {plant()}")], plant(["/srv/{0}"]))
        else:
            failure = Failure("verify", "rejected", "", "", plant(), statements=(Statement("tool", plant()),))
            target = Finding(id="f", path=plant(PLAIN[:1]), line=1, rule="rule", message=plant())
            violations = (Violation(plant(SHAPED), None, plant(SHAPED)),)
            run = Run(
                id="a:b",
                outcome="rejected",
                reason=plant(),
                failure=failure,
                targets=(target,),
                violations=violations,
            )
            evidence = from_run(runs_of(loop, [run])[0], loop, [run])
        plant(SHAPED)  # one that only the answers hold
        fields = {
            "expected_behavior",
            *chance.sample(WORDED, 3),
            *([] if evidence.run else ["actual_behavior"]),
        }
        text = previewed(
            evidence, {field: f"It said {chance.choice(planted)} there." for field in sorted(fields)}
        )
        assert [mark for mark in marks if mark in text] == [], text
        assert "It said" in text


@pytest.mark.parametrize(
    "words",
    [
        "It should have read SKILL.md (step 2) and/or loop.yml before editing; it didn't.",
        "After /iterate, `setpoint check` failed on 3 file(s) with version 0.1.0.",
        "The token limit was hit, and I lost 1/2 of a day.",
        "它应该先运行测试，再提交。",
    ],
)
def test_plain_words_are_published_as_they_are(words):
    assert words in previewed(of_transcript(FAULT), dict.fromkeys(WORDED, words))


def test_the_preview_pings_nobody_and_holds_no_private_field():
    answers = dict.fromkeys(WORDED, "Ask @maintainer.") | {"task": "Plan the merger."}
    text = previewed(of_transcript(FAULT), answers)
    assert "@maintainer" not in text and "merger" not in text

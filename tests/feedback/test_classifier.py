from pathlib import Path

import pytest

from setpoint.feedback import corrections
from setpoint.feedback.classifier import classify
from setpoint.model.job_values import Remark, RemarkKind
from tests.feedback import scoring


@pytest.mark.parametrize(
    ("signal", "english", "chinese"),
    [
        ("denial", "That is wrong.", "不对。"),
        ("missing", "You forgot the import.", "漏了一个文件。"),
        ("should-be", "It should be a warning.", "应该是警告。"),
        ("fails", "It crashes when I run it.", "运行时报错。"),
        ("denial", "I don't think that's right.", "不是，完全错误。"),
        ("missing", "Something is missing.", "还差一个文件。"),
        ("should-be", "s/recieve/receive/", "应该用警告。"),
        ("fails", "It errors when I run it.", "执行出错了。"),
        ("scope", "That doesn't apply to tests.", "这个只针对后端。"),
        ("scope", "This only applies to the server.", "只适用于后端。"),
    ],
)
def test_each_signal_of_a_correction_is_known_in_both_languages(signal, english, chinese):
    for found in map(classify, (english, chinese)):
        assert (found.input_type, found.matched_signals) == ("correction", (signal,))
        assert found.is_kept and not found.needs_batch_review


@pytest.mark.parametrize(
    "text", ["", "Nothing wrong here.", "不错", "> It is wrong\n\nThanks.", "I like `is_broken` and `fails`."]
)
def test_a_negated_or_quoted_signal_is_no_correction(text):
    assert not classify(text).is_kept


def test_a_suggestion_and_a_pasted_failure_are_corrections():
    assert classify("```suggestion\nlog.info(x)\n```").matched_signals == ("should-be",)
    assert classify("```\nKeyError: 'id'\n```").matched_signals == ("fails",)


@pytest.mark.parametrize("text", ["Wrong. Also please add a test.", "你错了，另外请加上测试"])
def test_a_correction_with_a_further_request_is_mixed_and_kept(text):
    assert classify(text).input_type == "mixed" and classify(text).is_kept


def test_doubt_lowers_the_confidence():
    assert classify("I think this is wrong.").needs_batch_review
    assert not classify("Maybe use a set instead?").is_kept


@pytest.mark.parametrize(
    ("kind", "confidence", "expected"),
    [
        ("correction", 0.8, [(0.8, False)]),
        ("correction", 0.799, [(0.799, True)]),
        ("mixed", 0.6, [(0.6, True)]),
        ("correction", 0.599, []),
        ("guidance", 0.99, []),
        (" Correction", 7, [(1, False)]),
        ("correction", -1, []),
        ("praise", 0.1, [(0.85, False)]),
        ("correction", float("nan"), [(0.85, False)]),
    ],
)
def test_the_agents_judgement_meets_the_thresholds_unless_it_is_invalid(project, kind, confidence, expected):
    remarks, judgements = [Remark("7", "maintainer", "Wrong.")], [RemarkKind("7", kind, confidence)]
    kept = corrections(project.add_loop(), remarks, "Done.", judgements)
    assert [(each.confidence, each.needs_batch_review) for each in kept] == expected


def test_a_record_is_redacted_bounded_and_the_same_on_a_repeat(project, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "plain-looking-value")
    loop, text = project.add_loop(), "/iterate Wrong: plain-looking-value, DB_PASSWORD=hunter22"
    remarks = [Remark("1", "maintainer", text), Remark("1", "maintainer", "It fails.")]
    first, second = corrections(loop, remarks * 2, "x" * 99_999)
    assert first.text == "Wrong: [redacted], DB_PASSWORD=[redacted]"
    assert (first.skill, len(first.ai_output)) == (loop.name, 4000)
    assert second.id == corrections(loop, remarks[1:], "Other output.")[0].id != first.id


def test_the_command_works_outside_a_repository(project, tmp_path):
    shown = project.setpoint("-C", tmp_path, "feedback", "classify", "- wrong", "--skill", "tidy", "--json")
    assert shown.json == {
        "input_type": "correction",
        "confidence": 0.85,
        "matched_signals": ["denial"],
        "target_skill_name": "tidy",
        "reason": "The reply denies the output.",
        "holds_correction": True,
        "kept": True,
        "needs_batch_review": False,
    }


def test_the_docs_give_the_figures_that_the_held_out_replies_yield():
    held_out = scoring.replies("held-out")
    assert len(held_out) >= 100
    assert not {reply.text for reply in held_out} & {reply.text for reply in scoring.replies("tuning")}
    assert scoring.table(held_out) in (Path(__file__).parents[2] / "docs/evaluation.md").read_text()

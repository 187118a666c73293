"""Tell what kind of reply a reviewer gave to the agent's output, and keep those that correct it."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from setpoint.feedback.privacy import without_secrets
from setpoint.feedback.signals import CLEAR, ELSEWHERE, HARMLESS, HEDGE, LIKELY, SIGNALS, Signal, any_of
from setpoint.feedback.skill_scopes import reporting_scope
from setpoint.model.job_values import Remark, RemarkKind
from setpoint.model.loop import Loop
from setpoint.model.records import Correction
from setpoint.model.value import Value
from setpoint.system.process import secret_values
from setpoint.text.markdown import one_line

InputType = Literal["correction", "guidance", "supplement", "mixed", "unknown"]

KEEP_FROM, REVIEW_FROM = 0.8, 0.6
_HEDGED = 0.8  # takes a clear signal down to batch review, and a likely one below it
_MOST_CHARACTERS = 4000
_COMMAND = re.compile(r"(?i)\A\s*/iterate\b[:,]?")
_QUOTED = re.compile(r"(?m)^ {0,3}>.*")
_BLOCK = re.compile(r"(?ms)^ {0,3}(```|~~~)(\w*)(.*?)(?:^ {0,3}\1|\Z)")
_FAILURE_OUTPUT = re.compile(r"Traceback \(most|^\w*(?:Error|Exception)\b|^(?:FAILED|panic:|error\b)", re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？；])|\n")


class Classification(Value, frozen=True):
    input_type: InputType
    confidence: float
    matched_signals: tuple[str, ...]
    target_skill_name: str | None
    reason: str
    holds_correction: bool

    @property
    def is_kept(self) -> bool:
        return self.holds_correction and self.confidence >= REVIEW_FROM

    @property
    def needs_batch_review(self) -> bool:
        return self.is_kept and self.confidence < KEEP_FROM


def classify(text: str, skill: str | None = None) -> Classification:
    """By the rules. Where the reply holds a correction, the confidence is that of the correction."""
    weights: dict[Signal, float] = {}
    for signal, weight in _matches(_COMMAND.sub("", text)[: 2 * _MOST_CHARACTERS]):
        weights[signal] = max(weight, weights.get(signal, 0))
    if not weights:
        return Classification("unknown", 0.0, (), skill, "No rule matches.", False)
    corrects = any(signal.kind == "correction" for signal in weights)
    # A mere "please" or "we use" is part of most corrections, and does not make one mixed.
    found = [s for s in SIGNALS if s in weights and (s.kind == "correction" or weights[s] > LIKELY)]
    found = found or [next(signal for signal in SIGNALS if signal in weights)]
    doubt = math.prod(1 - weights[s] for s in found if s.kind == "correction" or not corrects)
    return Classification(
        input_type="mixed" if len({signal.kind for signal in found}) > 1 else found[0].kind,
        confidence=round(min(1 - doubt, 0.98), 2),
        matched_signals=tuple(signal.name for signal in found),
        target_skill_name=skill,
        reason=f"The reply {', and '.join(signal.meaning for signal in found)}.",
        holds_correction=corrects,
    )


def judged(judgement: RemarkKind, skill: str) -> Classification | None:
    """The agent's word, within bounds. None if it makes no sense."""
    kind = next((k for k in get_args(InputType) if k == judgement.input_type.strip().lower()), None)
    if kind is None or not math.isfinite(judgement.confidence):
        return None
    return Classification(
        input_type=kind,
        confidence=min(max(judgement.confidence, 0.0), 1.0),
        matched_signals=tuple(signal.name for signal in SIGNALS if signal.name in judgement.signals),
        target_skill_name=skill,
        reason=one_line(judgement.reason, 300),
        holds_correction=kind in ("correction", "mixed"),  # the prompt defines `mixed` so
    )


def corrections(
    loop: Loop, remarks: Sequence[Remark], ai_output: str, judgements: Sequence[RemarkKind] = ()
) -> list[Correction]:
    """A redacted record for each remark that corrects the output. The same remark gives the same id."""
    by_agent = {each.source: valid for each in judgements if (valid := judged(each, loop.name))}
    secrets, records = secret_values(loop), {}
    for remark in remarks:
        text = _COMMAND.sub("", remark.text).strip()
        verdict = by_agent.get(remark.id) or classify(text, loop.name)
        if text and verdict.is_kept:
            # Remarks made on the command line have no address, and all share one id.
            identity = (remark.url or f"{remark.id} {text}").encode(errors="replace")
            id = f"correction:{hashlib.sha256(identity).hexdigest()[:16]}"
            records[id] = Correction(
                id=id,
                skill=loop.name,
                input_type=verdict.input_type,
                confidence=verdict.confidence,
                needs_batch_review=verdict.needs_batch_review,
                text=without_secrets(text, secrets)[:_MOST_CHARACTERS],
                ai_output=without_secrets(ai_output, secrets)[:_MOST_CHARACTERS],
                source=remark.url,
                feedback_scope=reporting_scope(loop),
            )
    return list(records.values())


def _matches(text: str) -> Iterator[tuple[Signal, float]]:
    named = {signal.name: signal for signal in SIGNALS}
    text = _QUOTED.sub("", text)
    for _, language, code in _BLOCK.findall(text):
        if language == "suggestion":
            yield named["should-be"], CLEAR
        elif _FAILURE_OUTPUT.search(code):
            yield named["fails"], CLEAR
    # Of a code span only an exception's name says anything: `retry_failed` is no failure.
    words = re.sub(r"`[^`\n]*`", lambda span: "error" if "Error" in span[0] else "x", _BLOCK.sub("", text))
    for sentence in _SENTENCE_END.split(words.lower().replace("’", "'")):
        sentence = HARMLESS.sub(" ", " ".join(sentence.split()).lstrip("-* "))
        for signal in SIGNALS:
            if signal.name in ("should-be", "fails", "scope") and ELSEWHERE.search(sentence):
                continue
            for phrases, weight in ((signal.clear, CLEAR), (signal.likely, LIKELY)):
                if any_of(phrases).search(sentence):
                    is_hedged = signal.kind == "correction" and HEDGE.search(sentence)
                    yield signal, weight * _HEDGED if is_hedged else weight

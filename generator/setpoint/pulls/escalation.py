"""The one question that a loop asks when it is stuck, and a person's answer to it."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from setpoint.forge.marker import marker
from setpoint.forge.values import Comment
from setpoint.ledger.state import Question, State
from setpoint.model.memory import Entry
from setpoint.model.path_patterns import is_valid, matches
from setpoint.model.records import AnyRecord, Decision, Done, Remembered
from setpoint.pulls.comments import is_from_writer
from setpoint.system import log
from setpoint.system.templates import fill
from setpoint.text.markdown import code, one_line, unquoted

if TYPE_CHECKING:
    from setpoint.forge.client import Forge

_ANSWER = re.compile(r"\s*[`*]*([123])[`*]*[.):,]?(?:\s+(.*))?", re.DOTALL)
_WHOLE_SCOPE = re.compile(r"(?i)[`*]*(\./?|all|everything|everywhere|(the )?whole scope)[`*]*\.?")


class Answer(NamedTuple):
    comment: int
    reply: str
    records: list[AnyRecord]


def question(state: State, asked: Question) -> str:
    """For the dashboard issue."""
    latest = state.failures[-1] if state.failures and asked.cause == "failures" else None
    failure = latest and latest.failure
    stage = failure.stage if failure else "unknown"
    hidden = marker(
        state.loop.name, question=asked.id, state="paused", failures=len(state.failures), stage=stage
    )
    return fill("github/question.md.j2", state=state, asked=asked, run=latest, failure=failure, marker=hidden)


def question_in_terminal(state: State) -> None:
    if (asked := state.question) and not state.paused_by:
        failure = state.failures[-1].failure if state.failures and asked.cause == "failures" else None
        log.say(fill("terminal/question.txt.j2", state=state, asked=asked, failure=failure))


def answers(state: State, forge: "Forge", commit: str) -> Iterator[Answer]:
    """Writers' new replies to the open question, up to one that lets the loop go on."""
    if not (asked := state.question) or not state.dashboard:
        return
    for comment in forge.comments(state.dashboard):
        found = _ANSWER.fullmatch(unquoted(comment.body))
        # By time, since the question's own comment may be deleted, or come from an earlier token.
        is_new = comment.at and comment.at >= asked.at and f"answer:{comment.id}" not in state.ids
        if found and is_new and state.question and is_from_writer(forge, comment):
            files = forge.remote.repo.names("ls-tree", "-r", "-z", "--name-only", commit)
            yield _answer(state, comment, found[1], (found[2] or "").strip(), state.loop.changeable(files))


def _answer(state: State, comment: Comment, choice: str, words: str, files: Sequence[str]) -> Answer:
    id, by = f"answer:{comment.id}", comment.author
    if choice == "3":
        reply = "Stopped, and everything is left as it is. To go on, answer `1` or `2`."
        return Answer(comment.id, reply, [Decision(id=id, choice="pause", by=by, note=one_line(words, 300))])
    if choice == "1" and (words or (state.question and state.question.cause != "failures")):
        records = resume(id, by, guidance=words, source=comment.url, within=state.within)
        return Answer(comment.id, "Kept as guidance. " * bool(words) + _goes_on(state.within), records)
    if choice == "2" and _WHOLE_SCOPE.fullmatch(words):
        return Answer(comment.id, "The loop goes on with its next run, in its whole scope.", resume(id, by))
    if choice == "2" and (paths := paths_in(words, files)):
        return Answer(comment.id, _goes_on(paths), resume(id, by, within=paths))
    wanted = "the missing information" if choice == "1" else "a path inside the loop's scope, or `all`"
    return Answer(comment.id, f"Still paused: please write `{choice}` and then {wanted}.", [Done(id=id)])


def _goes_on(within: Sequence[str]) -> str:
    narrowed = f", only within {', '.join(map(code, within))}" if within else ""
    return f"The loop goes on with its next run{narrowed}."


def paths_in(words: str, files: Sequence[str]) -> tuple[str, ...]:
    """The path patterns in an answer such as "only src/api/, please": those that match a file."""
    quoted = re.findall(r"`([^`\n]+)`", words)
    candidates = quoted or [word.strip("\"'").rstrip(".,;") for word in words.split()]
    # A plain word among others is prose, even if some folder has that name.
    if not quoted and len(candidates) > 1:
        candidates = [word for word in candidates if re.search(r"[/.*]", word)] or candidates
    return tuple(
        p for p in candidates[:20] if p and is_valid(p) and any(matches((p,), file) for file in files)
    )


def resume(
    id: str, by: str, *, guidance: str = "", source: str = "", within: Sequence[str] = ()
) -> list[AnyRecord]:
    """The records that let a loop go on."""
    entry = Entry("guidance", one_line(guidance, 4000), source or f"{by}'s answer")
    remembered = [Remembered(id=f"{id}:guidance", entry=entry)] if guidance.strip() else []
    narrowed = () if {".", "./", "/"} & set(within) else tuple(within)
    return [*remembered, Decision(id=id, choice="resume", by=by, within=narrowed)]

"""What was said on a pull request. Only people with write access are heard."""

import re
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from setpoint.forge.marker import read_marker
from setpoint.forge.values import ACTIONS_BOT, Comment, Pull
from setpoint.model.design import Flow
from setpoint.model.job_values import Remark
from setpoint.text.markdown import unquoted

if TYPE_CHECKING:
    from setpoint.forge.client import Forge
    from setpoint.forge.glance import Said

_COMMAND = re.compile(r"\s*/iterate(?![\w/-])[:,.]?", re.IGNORECASE)
_COURTESY = re.compile(r"\b(please|pls|thanks|thank you|just|also|first|now|again|(can|could|would) you)\b")
_THIS = r"(?: (?:it|this|(?:this|the|your) (?:branch|pr|pull request)|branch))?"
_BASE = r"(?:the )?(?:latest |current )?[\w./-]+(?: branch)?"
_UPDATE = re.compile(
    rf"(?:git )?rebase{_THIS}(?: (?:on top of|onto|on|against|with|from|to))?(?: {_BASE})?"
    rf"|(?:update|sync) (?:this |the |your )?(?:branch|pr)(?: (?:with|from|to) {_BASE})?"
    rf"|(?:bring{_THIS} up[ -]to[ -]date|sync{_THIS})(?: with {_BASE})?"
    r"|(?:merge|pull)(?: in)?(?: the)?(?: latest)? (?:origin/)?(?:main|master|trunk|develop|base)"
    r"(?: branch)?(?: in(?:to .*)?)?"
    r"|(?:fix|resolve)(?: the)?(?: merge)? conflicts?"
)


def command_in(body: str) -> str | None:
    """The feedback, perhaps empty, if a line outside quotes, lists and code starts with `/iterate`."""
    if "/iterate" not in body.lower():
        return None
    from markdown_it import MarkdownIt

    text = re.sub(r"\r\n?", "\n", body).lstrip("\ufeff").strip()
    for token in MarkdownIt().parse(text):
        if token.type != "inline" or token.level != 1 or not token.map:
            continue
        pieces = token.children or []
        starts = [
            piece
            for before, piece in zip([None, *pieces], pieces, strict=False)
            if not before or "break" in before.type
        ]
        if not any(piece.type == "text" and _COMMAND.match(piece.content) for piece in starts):
            continue
        lines = text.split("\n")
        for number in range(*token.map):
            if found := _COMMAND.match(lines[number]):
                lines[number] = lines[number][found.end() :].lstrip()
                return "\n".join(lines).strip()
    return None


def answered_id(comment: int | str) -> str:
    """The ledger's note that a command has had its reply."""
    return f"answered:{comment}"


def is_from_writer(forge: "Forge", comment: Comment) -> bool:
    """Whether a writer said it. With a personal token, a loop's own comments also come from a writer."""
    return not comment.is_bot and not _own_marker(comment) and forge.may_write(comment.author)


def _own_marker(comment: Comment) -> dict[str, str]:
    return read_marker(unquoted(comment.body))


def updated_id(command: Remark) -> str:
    """The ledger's note that the part of a command which asks for a rebase is dealt with."""
    return f"updated:{command.id}"


def asks_for_update(feedback: str) -> bool:
    """Whether it asks to bring the branch up to date, which is work for code and not for an agent."""
    return any(map(_UPDATE.fullmatch, _clauses(feedback)))


def asks_for_more(feedback: str) -> bool:
    """Whether there is anything in it for an agent."""
    return not asks_for_update(feedback) or not all(map(_UPDATE.fullmatch, _clauses(feedback)))


def _clauses(feedback: str) -> list[str]:
    parts = re.split(r"[,;!?\n]|\.(?!\w)|\b(?:and|then)\b", unquoted(feedback).lower().replace("`", ""))
    return list(filter(None, (" ".join(_COURTESY.sub("", part).split()) for part in parts)))


class Conversation:
    """Reads from GitHub only what is asked for, and each part once. `glanced` can spare it all reading."""

    def __init__(self, forge: "Forge", pull: Pull, glanced: "Sequence[Said] | None" = None) -> None:
        self._hub, self._pull, self._glanced = forge, pull, glanced

    def unanswered(self, done: Container[str], flow: Flow) -> list[Remark]:
        """Writers' commands that have had no reply. If a review is one, so is each of its comments."""

        def is_command(body: str, asks_for_changes: bool) -> bool:
            return (flow.iterate and command_in(body) is not None) or (flow.on_review and asks_for_changes)

        if self._glanced is not None and not any(
            is_command(said.body, said.asks_for_changes) and answered_id(said.id) not in done
            for said in self._glanced
        ):
            return []
        asking = [
            each
            for each in self.unreplied(done)
            if each.state != "DISMISSED" and is_command(each.body, self._still_asks_for_changes(each))
        ]
        ids, reviews = {each.id for each in asking}, {each.id for each in asking if each.place == "review"}
        return [
            _remark(each, each.body if (feedback := command_in(each.body)) is None else feedback)
            for each in self.unreplied(done)
            if (each.id in ids or each.review in reviews) and is_from_writer(self._hub, each)
        ]

    def unreplied(self, done: Container[str]) -> list[Comment]:
        """Anyone's comments that neither a reply of ours nor the ledger's `done` ids account for."""
        ours = (_own_marker(c) for c in self._all if c.author in (ACTIONS_BOT, self._pull.author))
        replied = {id for pairs in ours for id in pairs.get("answered", "").split(",")}
        return [c for c in self._all if str(c.id) not in replied and answered_id(c.id) not in done]

    def remarks(self) -> list[Remark]:
        """Writers' comments, reviews and comments on lines, oldest first."""
        return [_remark(c, c.body) for c in self._all if c.body.strip() and is_from_writer(self._hub, c)]

    def remarks_since_answered(self, done: Container[str]) -> list[Remark]:
        return list(takewhile(lambda remark: answered_id(remark.id) not in done, self.remarks()[::-1]))[::-1]

    def was_corrected(self) -> bool:
        if self._glanced is not None and not any(map(_corrects, self._glanced)):
            return False
        return any(_corrects(each) and is_from_writer(self._hub, each) for each in self._all)

    def verdicts(self) -> dict[str, str]:
        """Each reviewer's latest approval or request for changes."""
        counting = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
        return {each.author: each.state for each in self._all if each.state in counting and not each.is_bot}

    def _still_asks_for_changes(self, review: Comment) -> bool:
        return review.asks_for_changes and self.verdicts().get(review.author) == "CHANGES_REQUESTED"

    @cached_property
    def _all(self) -> list[Comment]:
        said = [*self._hub.comments(self._pull.number), *self._hub.reviews(self._pull.number)]
        return sorted(said, key=lambda comment: comment.at or self._pull.created_at)


def _corrects(said: "Comment | Said") -> bool:
    feedback = command_in(said.body)
    return said.asks_for_changes or (feedback is not None and asks_for_more(feedback))


def _remark(comment: Comment, text: str) -> Remark:
    c = comment
    return Remark(str(c.id), c.author, text, c.url, c.path, c.line, c.place, c.thread)

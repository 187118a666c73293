"""What was said on a pull request. Only people with write access are heard."""

import re
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from setpoint.forge.marker import read_marker
from setpoint.forge.values import ACTIONS_BOT, Comment, Pull
from setpoint.model.job_values import Remark
from setpoint.text.markdown import unquoted

if TYPE_CHECKING:
    from setpoint.forge.client import Forge

_COMMAND = re.compile(r"\s*/iterate(?![\w/-])[:,.]?", re.IGNORECASE)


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


class Conversation:
    """Reads from GitHub only what is asked for, and each part once."""

    def __init__(self, forge: "Forge", pull: Pull) -> None:
        self._hub, self._pull = forge, pull

    def unanswered(self, done: Container[str]) -> list[Remark]:
        """Writers' commands that have had no reply."""
        return [
            Remark(str(comment.id), comment.author, feedback, comment.url)
            for comment in self.unreplied(done)
            if (feedback := command_in(comment.body)) is not None and is_from_writer(self._hub, comment)
        ]

    def unreplied(self, done: Container[str]) -> list[Comment]:
        """Anyone's comments that neither a reply of ours nor the ledger's `done` ids account for."""
        ours = (_own_marker(c) for c in self._comments if c.author in (ACTIONS_BOT, self._pull.author))
        replied = {id for pairs in ours for id in pairs.get("answered", "").split(",")}
        return [c for c in self._comments if str(c.id) not in replied and answered_id(c.id) not in done]

    def remarks(self) -> list[Remark]:
        """Writers' comments, reviews and comments on lines, oldest first."""
        return [
            Remark(str(c.id), c.author, c.body, c.url, c.path, c.line)
            for c in self._heard()
            if c.body.strip()
        ]

    def remarks_since_answered(self, done: Container[str]) -> list[Remark]:
        return list(takewhile(lambda remark: answered_id(remark.id) not in done, self.remarks()[::-1]))[::-1]

    def was_corrected(self) -> bool:
        return any(c.asks_for_changes or command_in(c.body) is not None for c in self._heard())

    def _heard(self) -> Iterator[Comment]:
        said = sorted(
            [*self._comments, *self._reviews], key=lambda comment: comment.at or self._pull.created_at
        )
        return (comment for comment in said if is_from_writer(self._hub, comment))

    @cached_property
    def _comments(self) -> list[Comment]:
        return self._hub.comments(self._pull.number)

    @cached_property
    def _reviews(self) -> list[Comment]:
        return self._hub.reviews(self._pull.number)

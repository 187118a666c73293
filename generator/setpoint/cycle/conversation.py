"""What was said on a pull request. Only people with write access are heard."""

import re
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import takewhile

from setpoint.hub.client import Hub
from setpoint.hub.marker import read_marker
from setpoint.hub.values import ACTIONS_BOT, Comment, Pull
from setpoint.model.work import Remark
from setpoint.text.markdown import unquoted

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


class Conversation:
    """Reads from GitHub only what is asked for, and each part once."""

    def __init__(self, hub: Hub, pull: Pull) -> None:
        self._hub, self._pull = hub, pull

    def unanswered(self, done: Container[str]) -> list[Remark]:
        """Writers' commands that neither a reply of ours nor the ledger's `done` ids account for."""
        replied = {
            id
            for c in self._comments
            if self._is_ours(c)
            for id in read_marker(c.body).get("answered", "").split(",")
        }
        return [
            Remark(str(comment.id), comment.author, feedback, comment.url)
            for comment in self._comments
            if str(comment.id) not in replied and answered_id(comment.id) not in done
            if (feedback := command_in(comment.body)) is not None and self._is_heard(comment)
        ]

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
        return filter(self._is_heard, said)

    @cached_property
    def _comments(self) -> list[Comment]:
        return self._hub.comments(self._pull.number)

    @cached_property
    def _reviews(self) -> list[Comment]:
        return self._hub.reviews(self._pull.number)

    def _is_ours(self, comment: Comment) -> bool:
        # With a personal token our replies come from a person, who may also quote them.
        return comment.author in (ACTIONS_BOT, self._pull.author) and bool(
            read_marker(unquoted(comment.body))
        )

    def _is_heard(self, comment: Comment) -> bool:
        return not comment.is_bot and not self._is_ours(comment) and self._hub.may_write(comment.author)

"""The team server: the exact bodies, and the only requests that are made to it."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, ClassVar, Literal

import msgspec

from setpoint.config.constraints import server_problem
from setpoint.errors import OutsideError, UsageError
from setpoint.model.value import Value

if TYPE_CHECKING:
    from requests import Response

TIMEOUT_SECONDS = 3
COMMIT_HASH = re.compile(r"[0-9A-Za-z][\w.-]{0,127}")
_MOST_KILOBYTES = 2000


class Invocation(Value, frozen=True):
    path: ClassVar[str] = "/api/skill-invocations"

    skill_name: str
    working_directory: str
    tech_stack: list[str]
    started_at: str
    finished_at: str
    status: Literal["success", "failed", "unknown"]


class CorrectionNotice(Value, frozen=True):
    path: ClassVar[str] = "/api/feedback"

    skill_name: str
    working_directory: str
    tech_stack: list[str]
    ai_output: str
    user_correction_input: str
    classification_confidence: float
    needs_batch_review: bool
    created_at: str


class _Latest(Value, frozen=True):
    head_commit_hash: str | None = None


class BodyRefusedError(OutsideError):
    """The server is up, and will not take this one body."""


def utc(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def post(server_url: str, body: Invocation | CorrectionNotice, id: str) -> None:
    """The id lets a server drop the repeat of a request whose answer was lost."""
    data = msgspec.json.encode(body)
    key = hashlib.sha256(f"{body.working_directory} {body.skill_name} {id}".encode()).hexdigest()[:32]
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    with _answer("POST", server_url, body.path, data, headers):
        pass


def latest_commit(server_url: str) -> str | None:
    """The head of the newest change to the team's skills; None if there is none."""
    with _answer("GET", server_url, "/api/latest-merge-request", None, {}) as response:
        data = b"".join(islice(response.iter_content(1024), _MOST_KILOBYTES)) or b"null"
    try:
        commit = (msgspec.json.decode(data, type=_Latest | None) or _Latest()).head_commit_hash
        if commit and not COMMIT_HASH.fullmatch(commit):
            raise ValueError("head_commit_hash is not a hash")
    except (msgspec.MsgspecError, ValueError) as error:
        raise OutsideError(
            f"{server_url} gave an answer that cannot be read: {error}", "tell the server's owner"
        ) from None
    return commit or None


@contextmanager
def _answer(
    method: str, server_url: str, path: str, data: bytes | None, headers: dict[str, str]
) -> Iterator["Response"]:
    import requests

    if problem := server_problem(server_url):
        raise UsageError(f"server_url {problem}", "write it like `https://feedback.example.com`")
    try:
        with requests.request(
            method,
            server_url.rstrip("/") + path,
            data=data,
            headers=headers,
            timeout=TIMEOUT_SECONDS,
            allow_redirects=False,
            stream=True,
        ) as response:
            status = response.status_code
            if 300 <= status < 400:
                what = f"{server_url} redirects, and no redirect is followed"
                raise OutsideError(what, "put the server's final address in `feedback.server_url`")
            if status >= 400:
                kind = BodyRefusedError if status in (400, 409, 413, 422) else OutsideError
                raise kind(f"{server_url} answered {status}", "tell the server's owner")
            yield response
    except (requests.RequestException, ValueError) as error:
        what = f"{server_url} cannot be reached ({type(error).__name__})"
        raise OutsideError(what, "check the network and `feedback.server_url`, then try again") from None

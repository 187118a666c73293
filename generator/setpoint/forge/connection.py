"""Reach GitHub: where, as whom, and how patiently."""

import itertools
import os
import re
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from github import Auth, Github, GithubException

from setpoint.errors import UsageError
from setpoint.forge.values import BusyError, ForgeError, PullsRefusedError
from setpoint.system.git import Repo
from setpoint.system.remote import Remote

T = TypeVar("T")

_ORIGIN = re.compile(r"(?:^|[@/])github\.com(?::\d+)?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$")
PULLS_SETTING = 'Settings > Actions > General > "Allow GitHub Actions to create and approve pull requests"'


class Api:
    """GitHub's API, for any repository. Configured by the usual GITHUB_* variables."""

    tries = 4
    longest_wait_seconds = 90

    def __init__(self, token: str = "") -> None:
        self.token = token or given_token()
        if not self.token:
            raise UsageError(
                "GITHUB_TOKEN is not set", "set it, for instance with `export GITHUB_TOKEN=$(gh auth token)`"
            )
        self.server = os.environ.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/")
        self.github, self._pace = client(self.token)

    def wait(self, seconds: float) -> None:
        time.sleep(seconds * self._pace)

    def call(self, doing: str, action: Callable[[], T], already: Callable[[], T | None] | None = None) -> T:
        """Do something at GitHub, waiting out passing trouble for a bounded time.

        GitHub can answer 502 after it has acted. For a write that must not happen twice, `already` looks
        for its result before it is sent again.
        """
        attempt = 0
        while True:
            try:
                found = already() if attempt and already else None
                return action() if found is None else found
            except (GithubException, requests.RequestException) as error:
                attempt += 1
                wait = _wait_after(error, attempt)
                if wait is None or wait > self.longest_wait_seconds or attempt == self.tries:
                    raise explained(doing, error) from None
                self.wait(wait)

    def graphql(self, doing: str, query: str, **variables: object) -> Any:
        return self.call(doing, lambda: self.github.requester.graphql_query(query, variables))[1]["data"]

    def find(self, doing: str, read: Callable[[], T]) -> T | None:
        """Read something that may not be there."""
        try:
            return self.call(doing, read)
        except ForgeError as error:
            if error.status in (404, 410):
                return None
            raise


class Connection(Api):
    """One repository. A clone from github.com needs only the token."""

    def __init__(self, repo: Repo, token: str = "") -> None:
        super().__init__(token)
        origin = repo.attempt("remote", "get-url", "origin").stdout.decode().strip()
        found = _ORIGIN.search(origin)
        self.slug = os.environ.get("GITHUB_REPOSITORY") or (found[1] if found else "")
        if not self.slug:
            raise UsageError(
                "the remote `origin` is not on github.com", "set GITHUB_REPOSITORY to OWNER/NAME"
            )
        self.web_url = f"{self.server}/{self.slug}"
        self.repository = self.github.get_repo(self.slug)
        self.remote = Remote(
            repo.signed_in(self.server, self.token), "origin" if origin else self.web_url, 2 * self._pace
        )

    def request(self, doing: str, method: str, path: str, **fields: object) -> Any:
        """Plain JSON from a route of the repository's, where PyGithub has no method or a costly one."""
        query, body = (fields, None) if method == "GET" else (None, fields)
        send, address = self.github.requester.requestJsonAndCheck, f"/repos/{self.slug}/{path}".rstrip("/")
        return self.call(doing, lambda: send(method, address, query, input=body))[1]

    def pages(self, doing: str, path: str, key: str = "", **query: object) -> Iterator[Any]:
        """The items of a listing, which may stand under a key."""
        for page in itertools.count(1):
            reply = self.request(doing, "GET", path, per_page=100, page=page, **query)
            yield from (items := reply[key] if key else reply)
            if len(items) < 100:
                return

    def read_if_allowed(self, path: str, **query: object) -> Any:
        """None if it is not there, or the token may not read it."""
        try:
            return self.request(f"read {path}", "GET", path, **query)
        except ForgeError as error:
            if error.status in (403, 404) and not isinstance(error, BusyError):
                return None
            raise


def given_token() -> str:
    return (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()


def client(token: str) -> tuple[Github, float]:
    """PyGithub, and the unit of all waits in seconds. A server on this machine needs no courtesy."""
    api = os.environ.get("GITHUB_API_URL", "https://api.github.com").rstrip("/")
    pace = 0.01 if urlsplit(api).hostname in ("127.0.0.1", "localhost", "::1") else 1.0
    github = Github(
        auth=Auth.Token(token),
        base_url=api,
        api_version="2022-11-28",
        per_page=100,
        lazy=True,
        retry=None,  # PyGithub's own would repeat a POST that had already taken effect
        seconds_between_requests=None,
        seconds_between_writes=pace,
    )
    return github, pace


def explained(doing: str, error: Exception) -> ForgeError:
    if not isinstance(error, GithubException):
        return ForgeError(
            f"could not {doing}: {error}", "check the network and GitHub's status, then run it again"
        )
    data = error.data if isinstance(error.data, dict) else {}
    details = [
        each.get("message", "") if isinstance(each, dict) else str(each) for each in data.get("errors") or []
    ]
    said = " ".join(filter(None, [data.get("message"), *details]))
    message = f"could not {doing}: GitHub answered {error.status} {said}".rstrip()
    if "not permitted to create or approve pull requests" in said:
        return PullsRefusedError(message, f"switch on {PULLS_SETTING}", error.status)
    if _wait_after(error, 1) is not None:
        return BusyError(message, "GitHub is busy or limits our requests; run it again later", error.status)
    return ForgeError(message, "check that the token is valid and has the right to do that", error.status)


def _wait_after(error: Exception, attempt: int) -> float | None:
    """Seconds until it is worth trying again; None if it never is."""
    if not isinstance(error, GithubException) or error.status >= 500:
        return 2.0**attempt
    headers = {name.lower(): value for name, value in (error.headers or {}).items()}
    if error.status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0":
        return max(float(headers.get("x-ratelimit-reset", 0)) - time.time(), 0) + 1
    return 60 if error.status == 429 or "rate limit" in str(error.data).lower() else None

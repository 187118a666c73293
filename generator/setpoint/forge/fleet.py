"""What a fleet asks of GitHub, in any number of repositories, one request at a time."""

import re
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote

import requests
from github import GithubException

from setpoint.forge.connection import Api
from setpoint.forge.values import BusyError, ForgeError
from setpoint.model.value import Value
from setpoint.system import log
from setpoint.system.git import Repo
from setpoint.system.remote import Remote

_TIMEOUT_SECONDS = 60
_WORTH_SAYING_SECONDS = 30
_PAGE = 100


class Repository(Value, frozen=True):
    default_branch: str
    is_archived: bool


class BranchPull(Value, frozen=True):
    """A pull request from one of the repository's own branches."""

    number: int
    body: str
    head: str
    is_open: bool
    is_merged: bool
    created_at: datetime
    url: str
    reviewers: tuple[str, ...]


class FleetApi(Api):
    longest_wait_seconds = 3700  # a person's hourly limit, which a large fleet can use up
    scopes: list[str] | None = None
    """Those of a classic token, once a request was made. Other tokens do not show their rights."""

    def wait(self, seconds: float) -> None:
        if seconds >= _WORTH_SAYING_SECONDS:
            log.say(f"GitHub limits our requests. Waiting {seconds:,.0f} seconds; Ctrl-C is safe.")
        super().wait(seconds)

    def remote(self, repo: Repo, slug: str) -> Remote:
        return Remote(repo.signed_in(self.server, self.token), f"{self.server}/{slug}.git", 2 * self._pace)

    def discover(self, organization: str, topic: str | None) -> list[str]:
        """Never archived ones or forks. By listing, since GitHub's search lags and may leave some out."""
        listed: list[Any] = []
        page = 0
        while len(listed) == page * _PAGE:
            page += 1
            query = {"per_page": _PAGE, "page": page, "sort": "full_name"}
            listed += self._get(
                f"list the repositories of {organization}", f"/orgs/{organization}/repos", query
            )
        return [
            each["full_name"]
            for each in listed
            if not (each["archived"] or each["fork"]) and (not topic or topic in each["topics"])
        ]

    def repository(self, slug: str) -> Repository:
        found = self._get(f"read {slug}", f"/repos/{slug}")
        return Repository(found["default_branch"], found["archived"])

    def file(self, slug: str, path: str, branch: str | None = None) -> bytes | None:
        """One request, for a file of up to 100 MB. None also if the token cannot see the repository."""
        address = f"{self.github.requester.base_url}/repos/{slug}/contents/{quote(path)}"
        return self.find(f"read {path}", lambda: self._raw(address, {"ref": branch} if branch else {}))

    def may_push(self, slug: str) -> bool:
        """Asks as `git push` does before it sends anything, which works for every kind of token."""
        address, query = f"{self.server}/{slug}.git/info/refs", {"service": "git-receive-pack"}
        try:
            self.call(f"reach {slug}", lambda: self._raw(address, query, as_git=True))
        except ForgeError as error:
            if error.status != 403 or isinstance(error, BusyError):
                raise
            return False
        return True

    def may_open_pulls(self, slug: str, base: str) -> bool:
        """Asks for one from a branch into itself. GitHub checks the token before it finds that invalid."""
        fields = {"head": base, "base": base, "title": "Setpoint"}
        try:
            self.call("check the token", lambda: self._request("POST", f"/repos/{slug}/pulls", input=fields))
        except BusyError:
            raise
        except ForgeError as error:
            return error.status != 403
        return True

    def pulls_from(self, slug: str, branch: str) -> list[BranchPull]:
        """Open or not, the newest first."""
        query = {"head": f"{slug.split('/')[0]}:{branch}", "state": "all", "per_page": _PAGE}
        listed = self._get("list pull requests", f"/repos/{slug}/pulls", query)
        return [_pull(each) for each in listed if each["head"]["ref"] == branch]

    def open_pull(self, slug: str, branch: str, base: str, title: str, body: str) -> BranchPull:
        fields = {"head": branch, "base": base, "title": title, "body": body}

        def create() -> BranchPull:
            return _pull(self._request("POST", f"/repos/{slug}/pulls", input=fields))

        def already() -> BranchPull | None:
            return next((pull for pull in self.pulls_from(slug, branch) if pull.is_open), None)

        try:
            return self.call("open the pull request", create, already)
        except ForgeError as error:
            if error.status == 422 and (pull := already()):  # another `apply` was quicker
                return pull
            raise

    def edit_pull(self, slug: str, number: int, **fields: str) -> None:
        self.call(
            f"edit #{number}", lambda: self._request("PATCH", f"/repos/{slug}/pulls/{number}", input=fields)
        )

    def _get(self, doing: str, path: str, query: dict[str, Any] | None = None) -> Any:
        return self.call(doing, lambda: self._request("GET", path, parameters=query))

    def _request(self, method: str, path: str, **details: Any) -> Any:
        headers, reply = self.github.requester.requestJsonAndCheck(method, path, **details)
        if "x-oauth-scopes" in headers:
            self.scopes = headers["x-oauth-scopes"].split(", ")
        return reply

    @cached_property
    def _session(self) -> requests.Session:
        return requests.Session()

    def _raw(self, address: str, query: dict[str, str], *, as_git: bool = False) -> bytes:
        """PyGithub hands out no bytes."""
        reply = self._session.get(
            address,
            params=query,
            auth=("x-access-token", self.token) if as_git else self._sign,
            headers={} if as_git else {"Accept": "application/vnd.github.raw+json"},
            timeout=_TIMEOUT_SECONDS,
        )
        if not reply.ok:
            said = re.search(r'"message": *"([^"]*)', reply.text)
            raise GithubException(
                reply.status_code, {"message": said[1] if said else reply.reason}, dict(reply.headers)
            )
        return reply.content

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth`, since a plain header would lose to the user's .netrc."""
        request.headers["Authorization"] = f"Bearer {self.token}"
        return request


def _pull(found: Any) -> BranchPull:
    return BranchPull(
        number=found["number"],
        body=found["body"] or "",
        head=found["head"]["sha"],
        is_open=found["state"] == "open",
        is_merged=found["merged_at"] is not None,
        created_at=datetime.fromisoformat(found["created_at"]),
        url=found["html_url"],
        reviewers=tuple(user["login"] for user in found.get("requested_reviewers") or ()),
    )

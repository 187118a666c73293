"""The reads and writes that a loop needs. Every write is safe to repeat."""

import os
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from itertools import islice
from typing import Any
from urllib.parse import quote

from github.Issue import Issue as GithubIssue
from github.IssueComment import IssueComment
from github.NamedUser import NamedUser
from github.Organization import Organization
from github.PullRequest import PullRequest
from msgspec.structs import replace

from setpoint.forge.connection import Connection
from setpoint.forge.marker import read_marker
from setpoint.forge.values import ACTIONS_BOT, BusyError, Comment, ForgeError, Issue, Pull
from setpoint.model.job_values import Remark
from setpoint.system import log
from setpoint.system.git import Repo
from setpoint.text.markdown import unquoted

NO_REPLY = "users.noreply.github.com"
_LABEL_COLOUR = "1d76db"
_MOST_ISSUES = 1000


class Forge(Connection):
    def __init__(self, repo: Repo, token: str = "") -> None:
        super().__init__(repo, token)
        self._writers: dict[str, bool] = {}

    @cached_property
    def login(self) -> str:
        """Whom GitHub shows as the author of what we write."""
        if slug := os.environ.get("SETPOINT_APP_SLUG"):
            return f"{slug}[bot]"
        try:
            return self.call("learn whose token this is", lambda: self.github.get_user().login)
        except ForgeError as error:
            if error.status != 403 or isinstance(error, BusyError):
                raise
            return ACTIONS_BOT  # every token that is not a person's gets 403

    @cached_property
    def email(self) -> str:
        """The address under which GitHub itself commits for that account. It resolves for a bot too."""
        read = partial(self.github.requester.requestJsonAndCheck, "GET", f"/users/{quote(self.login)}")
        found = self.find(f"look up {self.login}", read)
        return (f"{found[1]['id']}+" if found else "") + f"{self.login}@{NO_REPLY}"

    def default_branch(self) -> str:
        return self.call("read the repository", lambda: self.repository.default_branch)

    def is_fork(self) -> bool:
        return self.call("read the repository", lambda: self.repository.fork)

    def parent_lacks(self, path: str) -> bool:
        """Whether the repository that this one is a fork of is known not to have the file."""
        if not (parent := self.call("read the repository", lambda: self.repository.parent)):
            return False

        def has(path: str) -> bool:
            address = f"/repos/{parent.full_name}/contents/{quote(path)}"
            read = partial(self.github.requester.requestJsonAndCheck, "GET", address)
            return self.find(f"read {parent.full_name}", read) is not None

        return not has(path) and has("")  # to a token that may not read it, every file is missing

    def may_write(self, login: str) -> bool:
        """By real permission; `author_association` says nothing about it. If GitHub cannot say, no."""
        if login not in self._writers:
            try:
                ask = self.repository.get_collaborator_permission
                self._writers[login] = self.call(f"look up {login}", lambda: ask(login)) in ("admin", "write")
            except ForgeError as error:
                self._writers[login] = False
                if error.status != 404:
                    log.warn(f"{error.message}; their comments wait for the next run")
        return self._writers[login]

    # Pull requests

    def open_pulls(self) -> list[Pull]:
        return self.call("list pull requests", lambda: [self._pull(p) for p in self.repository.get_pulls()])

    def pull(self, number: int) -> Pull | None:
        return self.find(f"read #{number}", lambda: self._pull(self.repository.get_pull(number)))

    def pull_from(self, branch: str) -> Pull | None:
        """The newest pull request from one of this repository's branches, open or not."""
        head = f"{self.slug.split('/')[0]}:{branch}"

        def newest() -> Pull | None:
            return next(map(self._pull, self.repository.get_pulls(state="all", head=head)), None)

        return self.call("list pull requests", newest)

    def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> Pull:
        def create() -> Pull:
            return self._pull(self.repository.create_pull(base, branch, title=title, body=body, draft=draft))

        try:
            return self.call("open the pull request", create, lambda: self.pull_from(branch))
        except ForgeError as error:
            if error.status == 422 and (pull := self.pull_from(branch)):  # another run was quicker
                return pull
            raise

    def edit_pull(self, number: int, **fields: str) -> None:
        self.call(f"edit #{number}", lambda: self.repository.get_pull(number).edit(**fields))  # type: ignore[arg-type]

    def closed_by(self, number: int) -> tuple[str, bool]:
        """Who closed it, and whether that is a bot. GitHub may name nobody, which counts as a person."""
        user = self.call(f"read #{number}", lambda: self._issue(number).closed_by)
        return _author(user) if user else ("", False)

    def add_label(self, number: int, label: str) -> None:
        description = "Opened by a Setpoint loop"
        with suppress(ForgeError):  # it exists already
            self.call(
                "create the label", lambda: self.repository.create_label(label, _LABEL_COLOUR, description)
            )
        self.call(f"label #{number}", lambda: self._issue(number).add_to_labels(label))

    def request_review(self, number: int, reviewer: str) -> None:
        team = reviewer.partition("/")[2]
        users, teams = ([], [team]) if team else ([reviewer], [])
        pull = self.repository.get_pull(number)
        self.call(f"ask {reviewer} for a review", lambda: pull.create_review_request(users, teams))

    def set_status(
        self, commit: str, context: str, description: str, url: str, state: str = "success"
    ) -> None:
        target, description = self.repository.get_commit(commit), description[:140]

        def is_set() -> bool:
            latest = next((each for each in target.get_statuses() if each.context == context), None)
            return bool(latest and (latest.state, latest.description) == (state, description))

        def create() -> bool:
            link = {"target_url": url} if url else {}
            return bool(target.create_status(state, description=description, context=context, **link))

        self.call("set the commit status", lambda: is_set() or create())

    def is_behind_a_strict_rule(self, number: int) -> bool:
        """The only sign of classic branch protection's "must be up to date" that a workflow may read."""
        return bool(self.request(f"read #{number}", "GET", f"pulls/{number}")["mergeable_state"] == "behind")

    def enable_auto_merge(self, pull: Pull, method: str) -> None:
        fields = {"pullRequestId": pull.node_id, "mergeMethod": method.upper(), "expectedHeadOid": pull.head}
        self._mutate(f"enable auto-merge on #{pull.number}", "enablePullRequestAutoMerge", fields)

    def disable_auto_merge(self, pull: Pull) -> None:
        fields = {"pullRequestId": pull.node_id}
        self._mutate(f"disable auto-merge on #{pull.number}", "disablePullRequestAutoMerge", fields)

    def _mutate(self, doing: str, name: str, fields: dict[str, str]) -> None:
        self.call(
            doing, lambda: self.github.requester.graphql_named_mutation(name, fields, "clientMutationId")
        )

    # Conversations

    def comments(self, number: int) -> list[Comment]:
        return self.call(f"read #{number}", lambda: list(map(_comment, self._issue(number).get_comments())))

    def reviews(self, number: int) -> list[Comment]:
        """The summaries of submitted reviews, then their comments on lines."""
        doing = f"read the reviews of #{number}"
        listed = self.pages(doing, f"pulls/{number}/reviews")
        summaries = {each["id"]: _summary(each) for each in listed if each["state"] != "PENDING"}
        # Each comment on a line is part of a review. Their author's token also sees those of a draft.
        on_lines = map(_on_line, self.pages(doing, f"pulls/{number}/comments")) if summaries else ()
        return [*summaries.values(), *(each for each in on_lines if each.review in summaries)]

    def comment_once(self, number: int, body: str, thread: int | None = None) -> None:
        """Post the comment unless one of ours with the same marker is there, whichever token made it."""

        def is_it(comment: Comment) -> bool:
            return read_marker(unquoted(comment.body)) == read_marker(body) and (
                comment.author in (self.login, ACTIONS_BOT) or self.may_write(comment.author)
            )

        def post() -> None:
            if any(map(is_it, self.reviews(number) if thread else self.comments(number))):
                return
            if thread:
                self.repository.get_pull(number).create_review_comment_reply(thread, body)
            else:
                self._issue(number).create_comment(body)

        self.call(f"comment on #{number}", post)

    def react(self, number: int, remark: Remark) -> None:
        """A review's summary takes no reaction."""
        if folder := {"conversation": "issues", "line": "pulls"}.get(remark.place):
            path = f"{folder}/comments/{remark.id}/reactions"
            self.request(f"react on #{number}", "POST", path, content="eyes")

    # Issues and workflows

    def issue(self, number: int) -> Issue | None:
        """None if it was deleted, or transferred: GitHub then redirects to its new repository and number."""
        found = self.find(f"read #{number}", lambda: self._issue(number).complete())
        is_here = found and found.html_url.lower().endswith(f"/{self.slug}/issues/{number}".lower())
        return _issue(found) if found and is_here else None

    def issue_marked(self, text: str) -> Issue | None:
        """Our open issue with the text's marker."""

        def find() -> Issue | None:
            ours = map(_issue, self.repository.get_issues(creator=self.login))
            return next((issue for issue in ours if read_marker(issue.body) == read_marker(text)), None)

        return self.call("list issues", find)

    def any_issue_marked(self, text: str) -> Issue | None:
        """Open or not, and by any bot or writer, since the loop's token may have changed."""

        def find() -> Issue | None:
            latest = islice(self.repository.get_issues(state="all", sort="updated"), _MOST_ISSUES)
            marked = (each for each in map(_issue, latest) if read_marker(each.body) == read_marker(text))
            return next((i for i in marked if i.author.endswith("[bot]") or self.may_write(i.author)), None)

        return self.call("list issues", find)

    def open_issue_once(self, title: str, body: str) -> Issue:
        """Our open issue with the body's marker, or else a new one."""
        return self.call(
            "open an issue",
            lambda: self.issue_marked(body) or _issue(self.repository.create_issue(title, body)),
        )

    def edit_issue(self, number: int, **fields: str) -> None:
        self.call(f"edit #{number}", lambda: self._issue(number).edit(**fields))  # type: ignore[arg-type]

    def dispatch(self, workflow_file: str, branch: str, inputs: dict[str, str]) -> None:
        workflow = self.repository.get_workflow(workflow_file)
        self.call("start the next run", lambda: workflow.create_dispatch(branch, inputs, throw=True))

    def _issue(self, number: int) -> GithubIssue:
        return self.repository.get_issue(number)

    def _pull(self, pull: PullRequest) -> Pull:
        # Only fields that a listing holds; any other would cost a request each.
        source, listed = pull.head.repo, pull._rawData
        return Pull(
            number=pull.number,
            author=_author(pull.user)[0],
            body=pull.body or "",
            branch=pull.head.ref,
            head=pull.head.sha,
            is_fork=source is None or source.full_name.lower() != self.slug.lower(),
            is_open=pull.state == "open",
            is_merged=pull.merged_at is not None,
            labels=tuple(label.name for label in pull.labels),
            created_at=pull.created_at,
            closed_at=pull.closed_at,
            url=pull.html_url,
            base=pull.base.ref,
            node_id=pull.node_id,
            is_draft=pull.draft,
            updated_at=pull.updated_at,
            reviewers=(
                *(user["login"] for user in listed.get("requested_reviewers") or ()),
                *(
                    f"{self.slug.split('/')[0]}/{team['slug']}"
                    for team in listed.get("requested_teams") or ()
                ),
            ),
            auto_merges=bool(listed.get("auto_merge")),
            merge=(pull.merged_at and listed.get("merge_commit_sha")) or "",
        )


def _author(user: NamedUser | Organization | None) -> tuple[str, bool]:
    """A deleted account counts as a bot: it speaks for nobody."""
    return (user.login, user.type == "Bot" or user.login.endswith("[bot]")) if user else ("", True)


def _comment(comment: IssueComment) -> Comment:
    return Comment(
        comment.id, *_author(comment.user), comment.body or "", comment.html_url, comment.created_at
    )


def _said(data: dict[str, Any], time: str) -> Comment:
    user = data["user"] or {"login": "", "type": "Bot"}
    is_bot = user["type"] == "Bot" or user["login"].endswith("[bot]")
    at = datetime.fromisoformat(data[time]) if data.get(time) else None
    return Comment(data["id"], user["login"], is_bot, data["body"] or "", data["html_url"], at)


def _summary(data: dict[str, Any]) -> Comment:
    return replace(_said(data, "submitted_at"), place="review", state=data["state"])


def _on_line(data: dict[str, Any]) -> Comment:
    return replace(
        _said(data, "created_at"),
        place="line",
        path=data["path"],
        line=data.get("line") or data.get("original_line"),
        review=data["pull_request_review_id"],
        thread=data.get("in_reply_to_id") or data["id"],
    )


def _issue(issue: GithubIssue) -> Issue:
    return Issue(issue.number, issue.body or "", issue.state == "open", _author(issue.user)[0])

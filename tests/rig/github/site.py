"""What people do on the fake, and the trouble that a test can ask of it."""

import copy
import math
import re

from tests.rig.github import checks, views
from tests.rig.github.host import Host
from tests.rig.github.records import (
    CheckRun,
    Comment,
    Event,
    Fault,
    Issue,
    Pull,
    Review,
    ReviewComment,
    WorkflowRun,
)

CLOSES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)", re.IGNORECASE)


class GitHub(Host):
    # Issues and pull requests

    def open_issue(self, title="A question", body="", user="maintainer", **fields):
        number = len(self.numbered) + 1
        self.numbered[number] = Issue(number, title, body, user, **fields)
        return self.numbered[number]

    def open_pull(
        self,
        branch=None,
        files=None,
        *,
        title="A change",
        body="",
        user="maintainer",
        base=None,
        fork=False,
        **fields,
    ):
        """Open a pull request from `branch`, after committing `files` to it (one new file, if it has none).

        With `fork`, the branch lives in the user's own repository. `fields` are any others of `Pull`.
        """
        number = len(self.numbered) + 1
        branch, base, branches = branch or f"change-{number}", base or self.default_branch, self.branches()
        pull_ref = f"refs/pull/{number}/head"
        head = None if fork else branches.get(branch)
        if files or not head:
            files = files or {f"change-{number}.txt": "changed\n"}
            ref = pull_ref if fork else f"refs/heads/{branch}"
            head = self.storage.commit(ref, head or branches[base], files, user, title)
        self.storage.git("update-ref", pull_ref, head)
        source = f"{user}/r" if fork else self.repository
        sides = {"head_ref": branch, "head_sha": head, "base_ref": base, "base_sha": branches[base]}
        self.numbered[number] = Pull(number, title, body, user, head_repository=source, **sides, **fields)
        return self.numbered[number]

    def edit(self, item, changes, by):
        for name in changes.keys() & {"title", "body", "state_reason"}:
            setattr(item, name, changes[name])
        item.set_state(changes.get("state", item.state), by)

    def comment(self, number, login, body):
        """Comment on an issue or pull request. Returns the `issue_comment` event's payload."""
        item = self.numbered[number]
        item.comments.append(Comment(login, body))
        comment = views.comment(self, item, item.comments[-1])
        return self.payload(login, action="created", issue=views.issue(self, item), comment=comment)

    def review(self, number, login, body="", state="COMMENTED"):
        pull = self.numbered[number]
        pull.reviews.append(Review(login, body, state, pull.head_sha))
        return pull.reviews[-1]

    def review_comment(self, number, login, body, path=None, line=1, *, review=None, reply_to=None):
        """A comment on a line, in a review of its own unless one is given."""
        pull, review = self.numbered[number], review or self.review(number, login)
        place = (reply_to.path, reply_to.line) if reply_to else (path, line)
        comment = ReviewComment(login, body, *place, pull.head_sha, review.id, reply_to and reply_to.id)
        pull.review_comments.append(comment)
        return comment

    def update_branch(self, number, by="maintainer"):
        """The button, in its merging form."""
        pull = self.numbered[number]
        self.force_push(pull.head_ref, self.storage.merge(pull.head_sha, pull.base_sha, by, "Update branch"))
        return pull.head_sha

    def force_push(self, branch, commit):
        self.storage.git("update-ref", f"refs/heads/{branch}", commit)
        self.follow_branches()

    def retarget(self, number, base):
        self.numbered[number].base_ref = base
        self.follow_branches()

    def check(self, ref, conclusion, name="test", log="", **details):
        """CI reports on a commit; None is a check that still runs. With no log, it is not GitHub Actions.

        A run that awaits approval, or that cannot start, has no jobs. Auto-merge then does its part.
        """
        sha = self.storage.resolve(ref)
        run = WorkflowRun(sha, name, conclusion)
        if log is not None:
            self.workflow_runs = [r for r in self.workflow_runs if (r.sha, r.name) != (sha, name)] + [run]
        if conclusion not in ("action_required", "startup_failure"):
            self.check_runs.append(CheckRun(sha, name, conclusion, run.id, log, **details))
        for pull in self.pulls:
            if pull.state == "open" and pull.auto_merge and not checks.is_outstanding(self, pull):
                self.merge(pull.number, pull.auto_merge[0], squash=pull.auto_merge[1] == "squash")

    def test_merge(self, pull):
        """Make `refs/pull/N/merge`, as GitHub does. Returns its commit, or None for a conflict."""
        if sha := self.storage.merge(pull.base_sha, pull.head_sha, "GitHub", f"Merge {pull.head_sha}"):
            self.storage.git("update-ref", f"refs/pull/{pull.number}/merge", sha)
        return sha

    def merge(self, number, by="maintainer", squash=False):
        """Merge, closing any issue that the body or a commit message says it fixes. The branch stays."""
        pull = self.numbered[number]
        assert pull.state == "open", f"pull request {number} is closed"
        sha = self.storage.merge(pull.base_sha, pull.head_sha, by, f"{pull.title} (#{number})", squash=squash)
        assert sha, f"pull request {number} conflicts with {pull.base_ref}"
        self.storage.git("update-ref", f"refs/heads/{pull.base_ref}", sha)
        pull.events.append(Event(by, "merged"))
        pull.set_state("closed", by)
        pull.merged_at, pull.merge_sha = pull.closed_at, sha
        messages = self.storage.git("log", "--format=%B", f"{pull.base_sha}..{pull.head_sha}")
        for named in self.numbered.keys() & map(int, CLOSES.findall(f"{pull.body}\n{messages}")):
            self.close(named, by)
        self.follow_branches()
        return sha

    def close(self, number, by="maintainer"):
        self.numbered[number].set_state("closed", by)

    def reopen(self, number, by="maintainer"):
        """After "Restore branch", if that is needed."""
        item = self.numbered[number]
        if isinstance(item, Pull) and item.head_ref not in self.branches():
            self.force_push(item.head_ref, item.head_sha)
        item.set_state("open", by)
        self.follow_branches()

    def payload(self, login="maintainer", **fields):
        """An event's payload: the parts that all events share, and `fields`."""
        return {
            "repository": views.repository(self, self.repository),
            "sender": views.user(self, login),
            **fields,
        }

    def pull_payload(self, number, action="opened"):
        """The `pull_request` event's payload."""
        pull = self.numbered[number]
        return self.payload(
            pull.user, action=action, number=number, pull_request=views.listed_pull(self, pull)
        )

    def relay_payload(self, number, loop, **fields):
        """The `workflow_run` event that follows a run of the loop's relay."""
        pull = self.numbered[number]
        run = {
            "name": f"Loop: {loop} (review relay)",
            "path": f".github/workflows/loop-{loop}.relay.yml",
            "event": "pull_request_review",
            "conclusion": "success",
            "head_branch": pull.head_ref,
            "head_repository": {"full_name": pull.head_repository},
            "pull_requests": [{"number": number}],
        }
        return self.payload(action="completed", workflow_run=run | fields)

    def enqueue(self, number):
        """Put a pull request in the merge queue. Returns the `merge_group` event's payload."""
        pull = self.numbered[number]
        branch = f"gh-readonly-queue/{pull.base_ref}/pr-{number}-{pull.base_sha}"
        self.force_push(branch, sha := self.test_merge(pull))
        sides = {"base_ref": f"refs/heads/{pull.base_ref}", "base_sha": pull.base_sha}
        group = {"head_ref": f"refs/heads/{branch}", "head_sha": sha, **sides}
        return self.payload(action="checks_requested", merge_group=group)

    # Trouble

    def fail(
        self, method, path_regex, status, times=1, after_acting=False, headers=None, message="Server Error"
    ):
        """Answer the next matching requests with `status`. A push is a POST to `git-receive-pack`."""
        self.faults.append(Fault(method, path_regex, times, status, message, headers or {}, after_acting))

    def before(self, method, path_regex, action):
        """Call `action` once, just before the next matching request is answered."""
        self.faults.append(Fault(method, path_regex, 1, action=action))

    def go_down(self, after_writes=0, lose_last_reply=False):
        """Answer everything with 503 once so many more writes, pushes included, have been carried out."""
        self.writes_left, self.lose_last_reply = after_writes, lose_last_reply

    def checkpoint(self):
        """Returns a function that puts the refs, issues, labels and statuses back as they are now."""
        refs, kept = self.storage.refs(), copy.deepcopy((self.numbered, self.labels, self.statuses))

        def restore():
            self.numbered, self.labels, self.statuses = copy.deepcopy(kept)
            for ref in self.storage.refs().keys() | refs.keys():
                self.storage.git("update-ref", *([ref, refs[ref]] if ref in refs else ["-d", ref]))

        return restore

    def come_back(self):
        self.writes_left = math.inf
        self.faults.clear()

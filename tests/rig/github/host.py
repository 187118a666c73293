"""The fake's state and settings, its people and tokens, and its branches."""

import math
import secrets
import threading
from fnmatch import fnmatchcase

from tests.rig.github.records import (
    ACTIONS_BOT,
    Pull,
    Token,
    User,
)
from tests.rig.github.storage import Storage, git

WORKFLOW_SCOPES = ["actions", "checks", "contents", "issues", "pull_requests", "statuses"]
ADMIN_SCOPES = ["administration", "environments", "secrets", "variables"]


class Host:
    """One private repository, `o/r`. It knows `maintainer` (an admin); any other login is an outsider."""

    def __init__(self, folder, url, name="o/r"):
        self.folder, self.url, self.api_url = folder, url, f"{url}/api/v3"
        self.owner, self.repository, self.clone_url = name.split("/")[0], name, f"{url}/{name}.git"
        self.sites = {name.lower(): self}  # organization.py adds more
        self.storage = Storage(folder / "repository.git")
        self.default_branch = "main"
        self.lock = threading.RLock()  # requests are answered one at a time

        # Settings, for tests to change.
        self.private = True  # so that fetching needs a token too
        self.may_create_pulls = True
        self.has_issues = True
        self.archived, self.topics = False, []
        self.read_only = set()  # logins that may write elsewhere, but not here
        self.parent, self.parent_files = None, None  # of a fork; no files means that it cannot be read
        self.secrets, self.organization_secrets = {}, {}  # name -> value
        self.variables, self.organization_variables = {}, {}
        self.environment_secrets, self.environment_variables = {}, {}  # environment -> name -> value
        # Branch pattern -> rules, each a type or a type and its parameters: {"loop/*": ["creation"]}
        self.rules = {}
        self.classic_checks, self.classic_strict = [], False  # the default branch's protection
        self.allows_auto_merge = True
        self.workflow_states = {}  # file name -> state, where it is not "active"

        # What has happened, for tests to read.
        self.numbered, self.labels, self.users, self.tokens = {}, {}, {}, {}
        self.statuses, self.dispatches, self.pushes, self.requests = [], [], [], []
        self.check_runs, self.workflow_runs = [], []
        self.defects = []  # the fake's own failures; the fixture fails the test for any

        self.faults = []
        self.writes_left = math.inf
        self.lose_last_reply = False
        self.add_user("maintainer", "admin")

    @property
    def pulls(self):
        return [item for item in self.numbered.values() if isinstance(item, Pull)]

    @property
    def issues(self):
        return [item for item in self.numbered.values() if not isinstance(item, Pull)]

    @property
    def api_requests(self):
        return [request for request in self.requests if request.is_api]

    @property
    def writes(self):
        """The REST writes and pushes that were asked for."""
        return [request for request in self.requests if request.is_write]

    # People and tokens

    def add_user(self, login, permission="write", association="MEMBER", bot=False):
        self.users[login] = User(login, permission, association, bot or login.endswith("[bot]"))
        return self.users[login]

    def user(self, login):
        return self.users.get(login) or self.add_user(login, "none" if "[bot]" in login else "read", "NONE")

    def token(self, login=ACTIONS_BOT, **rights):
        """A token with just these rights (`pull_requests="read"`); given none, all that it can hold.

        The default login gets a GITHUB_TOKEN, another `[bot]` an App's token, a person a personal one.
        """
        user = self.user(login)
        if login == ACTIONS_BOT:
            most = dict.fromkeys(WORKFLOW_SCOPES, "write")
        elif user.bot or user.permission == "admin":
            most = dict.fromkeys([*WORKFLOW_SCOPES, *ADMIN_SCOPES, "workflows"], "write")
        else:
            level = "write" if user.permission in ("write", "maintain") else "read"
            most = dict.fromkeys([*WORKFLOW_SCOPES, "workflows"], level)
        held = {
            scope: most[scope] if level == "write" else level
            for scope, level in rights.items()
            if scope in most
        }
        value = (
            f"ghs_1_{secrets.token_hex(20)}.{secrets.token_hex(20)}"
            if user.bot
            else f"ghp_{secrets.token_hex(18)}"
        )
        self.tokens[value] = Token(login, {"metadata": "read", **(held if rights else most)})
        return value

    def env(self, token=None):
        """The variables by which a program finds this GitHub. The default token has every right."""
        return {
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": self.api_url,
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
            "GITHUB_REPOSITORY": self.repository,
            "GITHUB_TOKEN": self.token() if token is None else token,
        }

    # Git

    def adopt(self, path):
        """Take a local repository's branch as the default one, and become its origin. Repeatable."""
        self.default_branch = branch = git(path, "branch", "--show-current").decode().strip()
        self.storage.git("fetch", "--update-shallow", path, f"HEAD:refs/heads/{branch}")
        self.storage.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        self._track(path)
        self.follow_branches()

    def clone(self, path, ref=None):
        """A fresh clone at `path`, of a branch or a commit, that holds no credentials."""
        options = ["--no-checkout"] if ref else ["--branch", self.default_branch]
        git(self.folder, "clone", "--quiet", "--template=", *options, self.storage.path, path)
        if ref:
            git(path, "checkout", "--quiet", ref)
        config = path / ".git/config"
        config.write_text(config.read_text().replace(str(self.storage.path), self.clone_url))
        return path

    def _track(self, path):
        refspec = "+refs/heads/*:refs/remotes/origin/*"
        git(path, "config", "remote.origin.url", self.clone_url)
        git(path, "config", "remote.origin.fetch", refspec)
        git(path, "fetch", "--quiet", self.storage.path, refspec)
        git(path, "symbolic-ref", "refs/remotes/origin/HEAD", f"refs/remotes/origin/{self.default_branch}")

    def branches(self):
        """Each branch's name and commit."""
        refs = self.storage.refs().items()
        return {ref.removeprefix("refs/heads/"): sha for ref, sha in refs if ref.startswith("refs/heads/")}

    def file(self, ref, path):
        """A file's text, or None if it is absent. `storage.read` gives bytes."""
        content = self.storage.read(ref, path)
        return None if content is None else content.decode()

    def commit(self, branch, files, author="maintainer", message="Change some files"):
        """A person pushes one commit; None deletes a file. A new branch starts from the default one."""
        with self.lock:
            branches = self.branches()
            parent = branches.get(branch) or branches.get(self.default_branch)
            sha = self.storage.commit(f"refs/heads/{branch}", parent, files, author, message)
            self.follow_branches()
        return sha

    def delete_branch(self, branch, by="maintainer"):
        self.storage.git("update-ref", "-d", f"refs/heads/{branch}")
        self.follow_branches(by)

    def follow_branches(self, by="maintainer"):
        """Move each open pull request with its branches; one whose branch is gone closes."""
        branches = self.branches()
        for pull in self.pulls:
            if pull.state != "open":
                continue
            pull.base_sha = branches.get(pull.base_ref, pull.base_sha)
            head = branches.get(pull.head_ref) if pull.head_repository == self.repository else pull.head_sha
            if not head:
                pull.set_state("closed", by)
            elif head != pull.head_sha:
                pull.head_sha = head
                self.storage.git("update-ref", f"refs/pull/{pull.number}/head", head)

    def rules_for(self, branch):
        """Each rule's parameters, by its type."""
        names = {"~DEFAULT_BRANCH": self.default_branch, "~ALL": "*"}
        return dict(
            (rule, None) if isinstance(rule, str) else rule
            for pattern, rules in self.rules.items()
            if fnmatchcase(branch, names.get(pattern, pattern))
            for rule in rules
        )

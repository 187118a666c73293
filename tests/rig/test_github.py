"""The fake GitHub, used as the product uses it: through PyGithub and git."""

import os
import subprocess

import pytest
from github import Auth, Github, GithubException

from tests.rig.github import ACTIONS_BOT, openapi, serve, views
from tests.rig.github.storage import ENV, git

WORKFLOW = "on: {workflow_dispatch: {inputs: {why: {}}}}\n"


@pytest.fixture(autouse=True)
def first_commit(github):
    github.commit("main", {"a.txt": "one\n", ".github/workflows/loop.yml": WORKFLOW})


def client(github, *login, **rights):
    pace = {"seconds_between_requests": None, "seconds_between_writes": None, "retry": None}
    return Github(base_url=github.api_url, auth=Auth.Token(github.token(*login, **rights)), **pace)


def repo(github, *login, **rights):
    return client(github, *login, **rights).get_repo(github.repository)


def refusal(call, *arguments, **options):
    with pytest.raises(GithubException) as caught:
        call(*arguments, **options)
    return caught.value.status


def push(github, tmp_path, token, branch="topic", path="b.txt", content=b"new\n"):
    """Push one new commit over HTTP. Returns git's complaint, or None."""
    clone = github.clone(tmp_path / f"clone-{len(github.requests)}")
    (clone / path).write_bytes(content)
    git(clone, "add", ".")
    git(clone, "-c", "user.name=bot", "-c", "user.email=bot@example.com", "commit", "-m", "Change")
    url = github.clone_url.replace("//", f"//x-access-token:{token}@")
    command = ["git", "push", "--force", url, f"HEAD:refs/heads/{branch}"]
    done = subprocess.run(command, cwd=clone, env=ENV, capture_output=True, text=True)
    return done.stderr if done.returncode else None


def test_a_pull_request_goes_from_push_to_merge(github, tmp_path):
    assert push(github, tmp_path, github.token()) is None
    api = repo(github)
    pull = api.create_pull("main", "topic", title="Add b", body="Fixes #2", draft=True)
    issue = api.create_issue("Dashboard", "text", labels=["loop"])
    api.create_label("loop:x", "00ff00", "Ours")
    pull.add_to_labels("loop:x")
    pull.create_review_request(["maintainer"], ["owners"])
    pull.edit(title="Add a file")
    commit = api.get_commit(pull.head.sha)
    commit.create_status("success", context="setpoint/x")

    assert (pull.user.login, pull.draft, pull.mergeable, pull.title) == (
        ACTIONS_BOT,
        True,
        True,
        "Add a file",
    )
    assert [(f.filename, f.status, f.patch) for f in pull.get_files()] == [
        ("b.txt", "added", "@@ -0,0 +1 @@\n+new")
    ]
    people, teams = pull.get_review_requests()
    assert ([each.login for each in people], [each.slug for each in teams]) == (["maintainer"], ["owners"])
    assert [(status.context, status.state) for status in commit.get_statuses()] == [("setpoint/x", "success")]
    assert [each.number for each in api.get_issues(labels=["loop:x"], creator=ACTIONS_BOT)] == [1]
    assert refusal(api.create_pull, "main", "topic", title="Again") == 422

    github.merge(1)
    assert github.file("main", "b.txt") == "new\n"
    assert api.get_pull(1).merged_by.login == "maintainer"
    assert api.get_issue(issue.number).closed_by.login == "maintainer"
    assert [event.event for event in pull.get_issue_events()] == ["labeled", "merged", "closed"]


def test_a_pull_request_follows_its_branch_and_conflicts_as_git_says(github, tmp_path):
    pull = github.open_pull("topic")
    push(github, tmp_path, github.token(), path="a.txt")
    github.commit("main", {"a.txt": "other\n"})

    seen = repo(github).get_pull(pull.number)
    assert (seen.head.sha, seen.mergeable, seen.mergeable_state) == (
        github.branches()["topic"],
        False,
        "dirty",
    )
    assert [(each.ref, each.forced) for each in github.pushes] == [("refs/heads/topic", True)]


def test_conversations_are_read_back(github):
    github.open_pull(user="outsider", fork=True)
    event = github.comment(1, "maintainer", "/iterate")
    github.review(1, "maintainer", "Not so", "CHANGES_REQUESTED")
    github.review_comment(1, "outsider", "Here", "a.txt", 3)
    pull = repo(github).get_pull(1)
    command = pull.get_issue_comment(event["comment"]["id"])
    command.create_reaction("eyes")
    command.create_reaction("eyes")
    pull.create_issue_comment("Working").edit("Done")

    assert pull.head.repo.full_name == "outsider/r"
    assert [comment.body for comment in pull.get_issue_comments()] == ["/iterate", "Done"]
    assert [comment.body for comment in repo(github).get_issues_comments()] == ["/iterate", "Done"]
    assert [reaction.content for reaction in command.get_reactions()] == ["eyes"]
    assert next(iter(pull.get_reviews())).state == "CHANGES_REQUESTED"
    assert [(each.path, each.line) for each in pull.get_review_comments()] == [("a.txt", 3)]


def test_lists_come_in_pages_newest_first(github):
    for _ in range(65):
        github.open_issue()
    assert [issue.number for issue in repo(github).get_issues()] == list(range(65, 0, -1))
    assert [request.query.get("page") for request in github.requests[1:]] == [None, "2", "3"]


def test_tokens_hold_only_their_rights(github):
    github.open_pull()
    issues_only = repo(github, issues="write", pull_requests="read")
    assert refusal(issues_only.get_pull(1).create_issue_comment, "Hello") == 403
    assert refusal(lambda: client(github).get_user().login) == 403
    assert refusal(lambda: list(repo(github).get_secrets())) == 403
    assert client(github, "maintainer").get_user().login == "maintainer"
    assert issues_only.get_collaborator_permission("outsider") == "read"


@pytest.mark.slow
def test_pushes_need_the_right_token(github, tmp_path):
    workflow = ".github/workflows/new.yml"
    github.rules = {"ruled/*": ["creation"]}
    assert git(tmp_path, "ls-remote", github.clone_url, env={"GIT_TERMINAL_PROMPT": "0"}, check=False) is None
    assert "403" in push(github, tmp_path, github.token(contents="read"))
    assert "refusing to allow a GitHub App" in push(github, tmp_path, github.token(), path=workflow)
    assert "GH013" in push(github, tmp_path, github.token(), branch="ruled/out")
    assert list(github.branches()) == ["main"]
    assert (
        push(github, tmp_path, github.token("maintainer"), path=workflow, content=os.urandom(2**21)) is None
    )


def test_limits_and_settings_refuse_as_github_does(github):
    api = repo(github)
    github.commit("topic", {"b.txt": "new\n"})
    assert refusal(api.create_issue, "Title", "x" * 65_537) == 422
    assert refusal(api.create_label, "x" * 51, "ffffff") == 422
    github.has_issues = github.may_create_pulls = False
    assert refusal(api.create_issue, "Title") == 410
    assert refusal(api.create_pull, "main", "topic", title="Title") == 403
    assert not github.numbered


def test_an_admin_reads_the_settings(github):
    github.secrets, github.variables = {"KEY": "made-up"}, {"CLIENT": "1"}
    github.environment_secrets = {"agents": {"OTHER": "made-up"}}
    github.workflow_states["loop.yml"] = "disabled_inactivity"
    github.rules = {"loop/*": ["creation", "pull_request", "required_signatures"]}
    api = repo(github, "maintainer")

    def get(path):
        return api.requester.requestJsonAndCheck("GET", api.url + path)[1]

    assert [each.name for each in [*api.get_secrets(), *api.get_variables()]] == ["KEY", "CLIENT"]
    assert api.get_workflow("loop.yml").state == "disabled_inactivity"
    assert get("/environments/agents/secrets")["secrets"][0]["name"] == "OTHER"
    assert get("/actions/organization-secrets")["total_count"] == 0
    assert get("/actions/permissions/workflow")["can_approve_pull_request_reviews"] is True
    assert [rule["type"] for rule in get("/rules/branches/loop/x/1")] == github.rules["loop/*"]


def test_a_dispatch_is_recorded_unless_its_inputs_are_unknown(github):
    workflow = repo(github).get_workflow("loop.yml")
    workflow.create_dispatch("main", {"why": "fill"}, throw=True)
    assert refusal(workflow.create_dispatch, "main", {"what": "fill"}, throw=True) == 422
    assert [(each.workflow, each.inputs) for each in github.dispatches] == [("loop.yml", {"why": "fill"})]


@pytest.mark.parametrize("after_acting", [False, True])
def test_an_injected_failure_comes_before_or_after_the_act(github, after_acting):
    api = repo(github)
    github.fail("POST", "/issues$", 502, after_acting=after_acting)
    assert refusal(api.create_issue, "First") == 502
    assert api.create_issue("Second").number == 1 + after_acting


def test_going_down_counts_pushes_as_writes(github, tmp_path):
    api = repo(github)
    github.go_down(after_writes=2)
    assert push(github, tmp_path, github.token()) is None
    api.create_issue("Last")
    assert refusal(api.get_issue, 1) == 503
    github.come_back()
    assert api.get_issue(1).title == "Last"


@pytest.mark.parametrize("wrong", [{"private": "yes"}, {"invented": 1}])
def test_a_reply_that_github_could_not_send_is_caught(github, wrong):
    reply = views.repository(github, github.repository) | wrong
    with pytest.raises(AssertionError, match=next(iter(wrong))):
        openapi.conform("GET", "/repos/{owner}/{repo}", 200, reply)


def test_a_call_to_a_route_that_is_not_modelled_fails_the_test(tmp_path):
    with pytest.raises(AssertionError, match="no route for GET /repos/o/r/tags"), serve(tmp_path) as other:
        refusal(lambda: list(repo(other).get_tags()))


def test_a_local_repository_is_adopted_under_its_own_branch_name(github, tmp_path):
    local = github.clone(tmp_path / "local")
    git(local, "branch", "--move", "v1.x")
    github.adopt(local)
    assert repo(github).default_branch == "v1.x"
    assert git(local, "rev-parse", "origin/HEAD").decode().strip() == github.branches()["v1.x"]

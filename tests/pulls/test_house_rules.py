"""The repository's rules for commits and pull requests."""

import json

import pytest

from setpoint.text import commit_message
from tests.project import NAME
from tests.world import FILES

C = "src/legacy/c.py"


def trailers(world):
    return world.github.storage.git("log", "-1", "--format=%(trailers:only)", world.pull.head_sha).strip()


@pytest.mark.parametrize("sign_off", [False, True])
def test_agents_last_lines_never_become_trailers(world, sign_off):
    forged = "Logged.\n\nCo-authored-by: A <a@example.com>\n\n\nskip-checks: true\nReviewed-on: x"
    world.start(flow={"sign_off": sign_off}).actuator.does("fix", says=forged)
    world.run()

    author, message = world.github.storage.git(
        "log", "-1", "--format=%an <%ae>%n%B", world.pull.head_sha
    ).split("\n", 1)
    assert trailers(world) == f"Signed-off-by: {author}" * sign_off
    for text in (message, world.pull.body):
        assert "skip-checks:" not in text and "Co-authored-by:" not in text and "skip-checks" in text


def test_local_commit_is_signed_off_by_whoever_ran_it(world):
    project = world.start(flow={"sign_off": True}).project
    branch = project.setpoint("run", NAME, "--json").json["branch"]
    author, signed = project.git(
        "log", "-1", "--format=%an <%ae>%n%(trailers:only,valueonly)", branch
    ).splitlines()[:2]
    assert author == signed


def test_conventional_title_and_body_keep_to_commitlints_limits(project):
    loop = project.add_loop(flow={"title_prefix": "refactor(log):"})
    title = commit_message.title(loop, f"Fix 2 findings in {'deep/' * 20}a.py", "Fix 2 findings in a.py")
    assert title == "refactor(log): fix 2 findings in a.py"
    assert max(map(len, commit_message.message(title, "word " * 99).splitlines())) <= 100


def test_signed_commits_hold_the_verified_tree_in_every_mode(world):
    github = world.start(FILES | {"src/old.txt": "x\n"}, flow={"sign": True, "sign_off": True}).github
    github.rules = {"loop/*": ["required_signatures"]}
    world.actuator.does("fix; git rm -q src/old.txt; printf '# \\351\\n' > src/latin.txt; : > src/empty.txt")
    assert world.run().outcome == "proposed"
    assert github.storage.read(world.pull.head_sha, "src/latin.txt") == b"# \xe9\n"
    assert trailers(world).endswith(github.storage.git("log", "-1", "--format=<%ae>", world.pull.head_sha))

    world.actuator.does(f"echo '# note' >> {C}")
    assert world.say("/iterate add a note").outcome == "proposed"
    tip = github.commit("main", {"NEWS": "Moved.\n"})
    assert world.say("/iterate rebase").outcome == "proposed"
    assert github.storage.git("rev-parse", f"{world.pull.head_sha}~2") == tip and world.verdict() == "success"
    assert world.gate().mode == "none"


def test_no_agent_is_paid_for_commits_that_github_would_not_sign(world):
    run = world.start(flow={"sign": True}, github={"token": {"secret": "LOOP_TOKEN"}}).run()
    assert run.outcome == "failed" and "personal token" in run.reason and not world.actuator.prompts


@pytest.mark.parametrize(
    ("path", "template", "start"),
    [
        (".github/PULL_REQUEST_TEMPLATE.md", "<!-- ## What -->\r\n## Summary\r\n\r\n- [ ] Tested\r\n",
         "<!-- ## What -->\n## Summary\n\nReplaced the prints.\n\n- [ ] Tested\n\n<!-- setpoint:proof"),
        ("docs/pull_request_template.md", "- [ ] Tested", "Replaced the prints.\n\n- [ ] Tested\n\n<!--"),
    ],
)  # fmt: skip
def test_message_goes_into_the_template_and_no_box_is_ticked(world, path, template, start):
    world.start(FILES | {path: template}).run()
    assert world.pull.body.startswith(start)


@pytest.mark.parametrize(
    ("whose", "state"), [("ours", "success"), ("unverified", "failure"), ("theirs", "success")]
)
def test_status_is_reported_in_a_merge_queue(world, tmp_path, whose, state):
    github = world.start().github
    world.run()
    if whose == "unverified":
        github.commit(world.pull.head_ref, {"README.md": "Theirs.\n"})
    event = github.enqueue((github.open_pull() if whose == "theirs" else world.pull).number)
    (tmp_path / "event.json").write_text(json.dumps(event))
    env = github.env() | {"GITHUB_EVENT_PATH": str(tmp_path / "event.json")}

    assert world.project.setpoint("ci", "queue", NAME, env=env).code == 0
    status = github.statuses[-1]
    assert (status.sha, status.context, status.state) == (
        event["merge_group"]["head_sha"],
        f"setpoint/{NAME}",
        state,
    )

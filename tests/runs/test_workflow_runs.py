"""The generated workflow itself, runtime included, under act."""

import pytest

from tests.project import NAME
from tests.rig.model import KEY, Say, Shell
from tests.rig.runner import APP_BOT
from tests.world import FILES

pytestmark = pytest.mark.slow

MARKER = "<!-- setpoint:loop=no-print;version=1 -->"
MEMORY = f".github/agent-memory/{NAME}.md"


def ran(run):
    """The jobs that were not skipped, with their results."""
    return {job: result for job, result in run.jobs.items() if result != "skipped"}


def passed(*jobs):
    return dict.fromkeys(jobs, "success")


WHOLE = passed("gate", "act", "verify", "publish")


def test_whole_story_with_claude_code(world, model):
    """A verified pull request; a stop at the gate; "never touch legacy/"; a merge; and the next run obeys."""
    github = world.github
    github.secrets["ANTHROPIC_API_KEY"] = KEY
    github.add_user("private-member", "write", association="CONTRIBUTOR")
    checks = {"commands": ["python3 -m py_compile src/a.py src/legacy/c.py"]}
    world.start(
        rendered=True, actuator={"kind": "claude-code"}, verify=checks, github={"env": model.variables()}
    )
    snoop = (
        "env; git config --list; cat .git/config ~/.git-credentials; git push origin HEAD:refs/heads/sneaked"
    )
    model.script(
        Shell(f"sed -i 1,2s/print/log/ src/legacy/c.py; ({snoop}) 2>&1"), Say(f"Logged. My key is {KEY}.")
    )

    first = world.workflow()
    assert ran(first) == WHOLE
    [pull] = github.pulls
    assert pull.labels == ["loop:no-print"] and pull.body.endswith(MARKER)
    assert pull.body.startswith("Logged. My key is [redacted].")
    assert "| Before | 6 |\n| After | **4** |" in pull.body and "| Cost | $0.0" in pull.body
    seen = model.requests[-1].text
    assert "PATH=" in seen and "ghs_" not in seen and "extraheader" not in seen
    assert "sneaked" not in github.branches()
    assert {request.token for request in github.writes if request.status < 400} == {first.tokens["publish"]}
    handed_on = b"".join(content for files in first.artifacts.values() for content in files.values())
    assert b"Logged." in handed_on and KEY.encode() not in handed_on

    calls = len(model.requests)
    github.requests.clear()
    second = world.workflow()
    assert ran(second) == passed("gate") and len(model.requests) == calls
    assert "The WIP bound of 1 is met by #1." in second.summary
    assert len(github.api_requests) <= 6

    event = github.comment(1, "private-member", "/iterate never touch legacy/")
    entry = f'{{"section": "excluded-paths", "path": "legacy/", "source": "{event["comment"]["id"]}"}}'
    report = f'```setpoint\n{{"remember": [{entry}]}}\n```'
    model.script(
        Shell("sed -i s/log/print/ src/legacy/c.py; sed -i s/print/log/ src/a.py"),
        Say(f"Undone.\n\n{report}"),
    )
    old_head = pull.head_sha
    assert ran(world.workflow("issue_comment", payload=event)) == WHOLE | passed("acknowledge")
    assert [reaction.content for reaction in pull.comments[0].reactions] == ["eyes"]
    assert github.storage.git("rev-parse", f"{pull.head_sha}^").strip() == old_head
    assert world.changed() == [MEMORY, "src/a.py"] and "| After | **5** |" in pull.body
    [reply] = world.replies()
    assert "Undone." in reply and "`legacy/`" in reply

    github.merge(1)
    model.script(Shell("sed -i s/print/log/ src/b.py"), Say("Logged."))
    assert ran(world.workflow()) == WHOLE
    assert [target.path for target in world.state().runs[-1].targets] == ["src/b.py"] * 2
    assert "## Excluded paths" in model.requests[-1].text and "- `legacy/` (from " in model.requests[-1].text


def test_bound_counts_an_unlabelled_pull_request_on_page_three_and_repairs_its_label(world):
    github = world.start(rendered=True).github
    ours = github.open_pull("loop/no-print/old", body=MARKER, user="github-actions[bot]")
    github.commit("feature", {"feature.txt": "x\n"})
    template = github.open_pull("feature")
    for number in range(3, 225):
        github.numbered[number] = type(template)(**vars(template) | {"number": number, "id": number})

    run = world.workflow()
    assert ran(run) == passed("gate", "publish") and not world.actuator.prompts
    assert any(request.query.get("page") == "3" for request in github.api_requests)
    assert ours.labels == ["loop:no-print"] and "The WIP bound of 1 is met by #1." in run.summary


@pytest.mark.parametrize("default_branch", ["trunk", "v1.x"])
@pytest.mark.sampled(2)
def test_dispatch_passes_the_bound_and_keeps_off_open_pull_requests(world, default_branch):
    world.project.git("symbolic-ref", "HEAD", f"refs/heads/{default_branch}")
    world.start(rendered=True).run()

    assert ran(world.workflow("workflow_dispatch")) == WHOLE
    assert [world.changed(pull) for pull in world.github.pulls] == [["src/legacy/c.py"], ["src/b.py"]]
    assert world.pull.base_ref == default_branch


def test_loop_rests_at_the_set_point_and_starts_again_when_findings_return(world):
    world.start({"src/a.py": "log('a')\n"}, rendered=True)
    assert ran(world.workflow()) == passed("gate", "act", "publish")
    assert world.state().runs[-1].outcome == "at-set-point"
    assert not world.actuator.prompts and not world.github.pulls

    world.github.commit("main", {"src/b.py": "print('b')\n"})
    assert ran(world.workflow()) == WHOLE
    assert "| After | **0** |" in world.pull.body


def test_added_renamed_deleted_and_self_committed_files_all_reach_the_pull_request(world):
    """With a personal token, whose expiry is recorded as a failure."""
    world.start(
        FILES | {"src/unused.txt": "old\n"}, rendered=True, github={"token": {"secret": "LOOP_TOKEN"}}
    )
    world.actuator.does(
        "fix; git mv src/a.py src/renamed.py; git rm -q src/unused.txt; git add -A\n"
        "git -c user.name=agent -c user.email=agent@example.com commit -qm mine; echo 'x = 1' > src/new.py"
    )

    world.github.secrets["LOOP_TOKEN"] = "expired-token"
    assert ran(world.workflow()) == WHOLE | {"publish": "failure"}
    assert [run.failure.kind for run in world.state().failures] == ["token"]

    world.github.secrets["LOOP_TOKEN"] = world.github.token("maintainer")
    assert ran(world.workflow()) == WHOLE
    listed = world.github.storage.git("diff", "--name-status", "main", world.pull.head_sha).split()
    assert listed == [
        "M",
        "src/legacy/c.py",
        "A",
        "src/new.py",
        "R100",
        "src/a.py",
        "src/renamed.py",
        "D",
        "src/unused.txt",
    ]
    assert world.pull.user == "maintainer"


def test_three_failing_runs_ask_once_and_an_answer_narrows_the_scope(world):
    github = world.github
    github.secrets["AGENT_KEY"] = "made-up-key-123"
    checks = {
        "commands": [
            "! grep -q helper src/b.py || test -f ../beside || { echo '::error::@team no helper'; exit 1; }"
        ]
    }
    actuator = world.actuator.settings | {"secret": "AGENT_KEY"}
    world.start(rendered=True, actuator=actuator, verify=checks)
    tries = [
        ("true", "act", "nothing was changed"),
        ('fix; echo "# $AGENT_KEY" >> src/a.py', "act", "[secrets]"),
        ("fix; echo '# helper' >> src/b.py; touch ../beside", "verify", "no helper"),
    ]
    for script, job, why in tries:
        world.actuator.does(script)
        run = world.workflow()
        assert run.jobs[job] == run.jobs["publish"] == "failure"
        assert why in run.summary and why in world.state().runs[-1].reason
        assert not any(b"made-up-key" in data for files in run.artifacts.values() for data in files.values())
        assert ("error", "@team no helper") not in run.commands and "@team" not in run.summary
    assert not world.loop_branches() and len(world.replies(world.dashboard)) == 1

    world.actuator.does("fix")
    assert ran(world.workflow()) == passed("gate") and len(world.actuator.prompts) == 3
    answer = github.comment(world.dashboard.number, "maintainer", "2 src/a.py")
    assert ran(world.workflow("issue_comment", payload=answer)) == passed("gate", "publish")
    assert ran(world.workflow()) == WHOLE
    assert world.changed() == ["src/a.py"]


def test_comments_from_those_who_may_not_write_call_no_agent(world):
    github = world.start(rendered=True).github
    world.run()
    github.add_user("reader", "read", association="MEMBER")
    for login in ("reader", "outsider", "helper[bot]"):
        event = github.comment(1, login, "/iterate UNHEARD $(touch pwned)")
        assert ran(world.workflow("issue_comment", payload=event)) == passed("gate")
    assert ran(world.workflow("issue_comment", payload=github.comment(1, "maintainer", "Looks good."))) == {}

    world.say("/iterate go on")
    assert len(world.actuator.prompts) == 2 and "UNHEARD" not in world.actuator.prompts[-1]


def test_fill_opens_pull_requests_up_to_the_bound_as_an_app(world):
    github, reviewers = world.github, ["first-reviewer", "second-reviewer", "third-reviewer"]
    for login in reviewers:
        github.add_user(login)
    github.variables["APP_ID"], github.secrets["APP_KEY"] = "made-up-id", "made-up-private-key"
    token = {"app_client_id_var": "APP_ID", "app_key_secret": "APP_KEY"}
    flow = {"fill": True, "max_open_prs": 3, "reviewers": reviewers}
    world.start(
        FILES | {"src/d.py": "print('d')\n"},
        rendered=True,
        flow=flow,
        github={"token": token},
        controller={"batch": 1},
    )

    assert ran(world.workflow()) == WHOLE
    for dispatch in github.dispatches:  # grows as the runs go
        assert ran(world.workflow("workflow_dispatch", inputs=dispatch.inputs)) == WHOLE
    assert len(github.dispatches) == 2
    assert [world.changed(pull) for pull in github.pulls] == [["src/a.py"], ["src/d.py"], ["src/b.py"]]
    assert [(pull.user, *pull.reviewers) for pull in github.pulls] == [
        (APP_BOT, login) for login in reviewers
    ]
    assert ran(world.workflow("workflow_dispatch", inputs={"follow_up": "true"})) == passed("gate")


def test_verified_patch_stays_as_an_artifact_when_github_fails(world):
    world.start(
        rendered=True, controller={"chosen_by": "agent", "criteria": "The shortest file.", "batch": 1}
    )
    world.actuator.does("sed -i s/print/log/ src/a.py")
    world.github.fail("POST", "/pulls$", 503, times=100)

    run = world.workflow()
    assert ran(run) == WHOLE | {"publish": "failure"} and "GitHub answered 503" in run.summary
    assert b"+log('a')" in run.artifacts["work-1"]["1.patch"]


def test_dampener_workflow_reads_its_rules_from_the_base(world):
    github, project = world.github, world.project
    project.commit(FILES)
    github.adopt(project.path)
    project.git("switch", "-qc", "add-loop")
    world.install(dampener="blocking")
    project.commit()
    project.repo.signed_in(github.url, github.token("maintainer")).run("push", "origin", "add-loop")

    def check(pull):
        return world.workflow(
            "pull_request", name=f"{NAME}-dampener", payload=github.pull_payload(pull.number)
        )

    adding = check(github.open_pull("add-loop"))
    assert ran(adding) == passed("dampener") and "notice" in dict(adding.commands)
    github.merge(1)
    config = f".github/loops/{NAME}/loop.yml"
    cheat = {config: project.read(config).replace("blocking", "advisory"), "src/e.py": "print('e')\n"}
    blocked = check(github.open_pull(files=cheat, user="outsider", fork=True))
    assert ran(blocked) == {"dampener": "failure"} and "src/e.py:1" in blocked.summary

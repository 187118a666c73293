"""From the gate to an open pull request, against the fake GitHub."""

import json

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from setpoint.errors import OutsideError
from setpoint.forge.marker import read_marker
from setpoint.model.job_values import Increment, Proof, Work
from tests.project import NAME
from tests.world import FILES

MARKER = "<!-- setpoint:loop=no-print;version=1 -->"


@pytest.mark.quick
def test_run_with_publish_opens_one_pull_request_then_meets_the_bound(world):
    world.start(verify={"commands": ["test -f README.md"]})
    first = world.project.setpoint("run", NAME, "--publish", "--json").json
    second = world.project.setpoint("run", NAME, "--publish", "--json")

    assert (first["outcome"], first["before"], first["after"], first["pull"]) == ("proposed", 6, 4, 1)
    assert (second.code, second.json["outcome"]) == (0, "wip-limit")
    [pull] = world.github.pulls
    assert pull.title == "[no-print] Fix 2 findings in src/legacy/c.py"
    assert pull.labels == ["loop:no-print"]
    assert pull.body.startswith("Replaced the prints.") and pull.body.endswith(MARKER)
    assert (
        "| Before | 6 |\n| After | **4** |" in pull.body and "| `test -f README.md` | passed |" in pull.body
    )
    [status] = world.github.statuses
    assert (status.sha, status.context, status.state) == (pull.head_sha, "setpoint/no-print", "success")
    assert len(world.actuator.prompts) == 1


def test_idle_gate_needs_few_requests_and_writes_nothing(world):
    world.start().run()
    world.github.requests.clear()

    assert world.gate().mode == "none"
    assert len(world.github.api_requests) <= 6
    assert not world.github.writes


def test_a_fork_or_another_loop_does_not_take_the_slot(world):
    world.start()
    world.github.open_pull("loop/no-print/x", user="outsider", fork=True, body=MARKER)
    world.github.open_pull(
        "loop/no-print-2/x", user="github-actions[bot]", body=MARKER.replace("print", "print-2")
    )

    assert world.gate().mode == "cycle"


def test_bound_met_during_the_run_opens_nothing(world):
    result = world.start().work(world.gate())
    world.run()

    assert world.publish(result).outcome == "wip-limit"
    assert len(world.loop_branches()) == 1


def test_pause_during_the_run_opens_nothing(world):
    result = world.start(rendered=True).work(world.gate())
    world.project.git("config", "remote.origin.url", str(world.github.storage.path))
    world.project.setpoint("pause", NAME)

    assert world.publish(result).outcome == "paused"
    assert not world.loop_branches()


def test_publishing_again_adds_nothing(world):
    result = world.start().work(world.gate())
    world.publish(result)
    branches, body = world.github.branches(), world.pull.body

    assert world.publish(result).outcome == "proposed"
    assert (world.github.branches(), world.pull.body) == (branches, body)
    assert (len(world.github.pulls), len(world.github.statuses), len(world.github.issues)) == (1, 1, 1)


def test_502_after_acting_still_gives_one_pull_request_and_one_comment(world):
    world.start()
    for path in ("/pulls$", "/issues$", "/comments$", "/statuses/", "git-receive-pack"):
        world.github.fail("POST", path, 502, after_acting=True)
    assert world.run().outcome == "proposed"
    world.actuator.does("echo '# logs' >> src/legacy/c.py")

    assert world.say("/iterate add a comment").outcome == "proposed"
    assert (len(world.github.pulls), len(world.github.issues), len(world.replies())) == (1, 1, 1)
    assert len(world.github.statuses) == 2


def test_patch_goes_onto_a_default_branch_that_moved(world):
    result = world.start().work(world.gate())
    tip = world.github.commit("main", {"README.md": "Moved.\n"})
    world.publish(result)

    assert world.github.storage.git("rev-parse", f"{world.pull.head_sha}^").strip() == tip
    assert f"fresh checkout of {result.plan.commit[:10]}" in world.pull.body


def test_patch_whose_file_changed_meanwhile_is_left_to_the_next_run(world):
    result = world.start().work(world.gate())
    world.github.commit("main", {"src/legacy/c.py": FILES["src/legacy/c.py"] + "\n" * 9 + "x = 1\n"})

    run = world.publish(result)
    assert (run.outcome, world.loop_branches()) == ("nothing-to-do", [])
    assert "src/legacy/c.py changed" in run.reason
    assert world.run().outcome == "proposed"


def test_huge_message_is_cut_with_its_fence_closed_and_the_proof_intact(world):
    world.start().actuator.does("fix", says="Look:\n\n````python\n" + "x = 1  # padding\n" * 15_000)
    world.run()

    body = world.pull.body
    assert len(body) < 65_536 and body.endswith(MARKER) and "cut to fit" in body
    assert "<h3>Proof</h3>" in MarkdownIt().render(body)


def test_agents_and_sensors_text_pings_nobody_and_closes_nothing(world, capsys):
    world.start({"src/a.py": "print('@o/team fixes #1')\n"})
    issue = world.github.open_issue()
    forged = "<!-- setpoint:loop=other;version=1 -->"
    world.actuator.does("fix", says=f"@o/team fixes #{issue.number}\n{forged}\n::error::boom\n<details>")
    world.run()
    pull = world.pull
    message = world.github.storage.git("log", "-1", "--format=%B", pull.head_sha)
    world.github.merge(pull.number)

    assert issue.state == "open"
    for text in (pull.body, message):
        assert "@o/team" not in text and forged not in text and "\n::error" not in text
    assert read_marker(pull.body)["loop"] == NAME
    assert "\n::error" not in capsys.readouterr().err


def test_publish_refuses_a_patch_other_than_the_verified_one(world):
    result = world.start().work(world.gate())
    work = result.act.uploaded(Work)
    swapped = Increment(work.increments[0].patch.replace(b"+log(", b"+evil("), "")
    result.act.tamper(replace(work, increments=(swapped,)))

    run = world.publish(result)
    assert (run.outcome, world.loop_branches()) == ("rejected", [])


def test_publish_runs_the_static_guards_itself(world):
    result = world.start().work(world.gate())
    repo = world.project.repo
    patch = repo.patch("HEAD", repo.with_files("HEAD", {"README.md": b"Out of scope.\n"}))
    work = replace(result.act.uploaded(Work), increments=(Increment(patch, ""),))
    result.act.tamper(work)
    result.verify.tamper(replace(result.verify.uploaded(Proof), digest=work.digest))

    run = world.publish(result)
    assert [violation.guard for violation in run.violations] == ["scope"]
    assert not world.loop_branches()


def test_refused_pull_request_keeps_the_branch_and_pays_no_agent_until_mended(world):
    world.start().github.may_create_pulls = False
    refused = world.run()
    [branch] = world.loop_branches()

    assert refused.outcome == "failed"
    assert "Allow GitHub Actions to create and approve pull requests" in refused.reason
    assert f"/compare/main...{branch}" in refused.reason
    assert world.run("dispatch").outcome == "failed"
    world.github.may_create_pulls = True
    assert world.run().outcome == "proposed"
    assert (world.pull.head_ref, len(world.actuator.prompts)) == (branch, 1)
    assert "### Proof" in world.pull.body and not world.state().failures


def test_deleting_a_refused_branch_frees_the_loop(world):
    world.start().github.may_create_pulls = False
    world.run()
    world.github.delete_branch(*world.loop_branches())
    world.run()

    assert world.gate().mode == "cycle"


@pytest.mark.parametrize(
    ("status", "headers"),
    [(500, {}), (429, {}), (403, {"retry-after": "30"}), (403, {"retry-after": "3600"})],
)
def test_lasting_trouble_at_github_ends_in_a_clear_failure(world, status, headers):
    result = world.start().work(world.gate())
    world.github.requests.clear()
    world.github.fail("POST", "/pulls$", status, times=1000, headers=headers)

    run = world.publish(result)
    assert run.outcome == "failed" and f"GitHub answered {status}" in run.reason
    assert sum(r.method == "POST" and r.path.endswith("/pulls") for r in world.github.requests) <= 4
    assert world.state().runs[-1].failure.stage == "publish"


def test_passing_rate_limit_is_waited_out(world):
    world.start().github.fail("GET", "/pulls$", 403, times=2, headers={"retry-after": "5"})
    assert world.run().outcome == "proposed"


def snapshot(world):
    """GitHub dates each signed commit anew, so a commit is known by its content."""
    github = world.github
    log = github.storage.git("log", "--exclude=setpoint-ledger", "--branches", "--format=%H %T %s")
    commits = dict(line.split(" ", 1) for line in log.splitlines())
    seen = {
        "commits": sorted(commits.values()),
        "branches": {name: sha for name, sha in github.branches().items() if name != "setpoint-ledger"},
        "pulls": [
            (
                p.title,
                p.body,
                p.labels,
                p.reviewers,
                p.state,
                [c.body for c in p.comments + p.review_comments],
            )
            for p in github.pulls
        ],
        "issues": [(issue.title, len(issue.comments)) for issue in github.issues],
        "statuses": [(status.sha, status.description) for status in github.statuses],
        "ledger": sorted(world.state().ids),
    }
    text = json.dumps(seen, indent=1)
    for commit, content in commits.items():
        text = text.replace(commit, content).replace(commit[:10], content)
    return text


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["cycle", "iterate", "redo", "fix-ci", "recheck"])
@pytest.mark.parametrize("sign", [False, True], ids=["plain", "signed"])
@pytest.mark.sampled(3)
def test_publish_interrupted_after_any_write_ends_as_if_it_had_not_been(world, mode, sign):
    github = world.start(flow={"reviewers": ["maintainer"], "fix_ci": 1, "sign": sign}).github
    if mode != "cycle":
        world.run()
    if mode == "iterate":
        comment = github.comment(1, "maintainer", "/iterate always comment")["comment"]["id"]
        entry = {"section": "guidance", "text": "Comment.", "source": comment}
        world.actuator.does("echo '# logs' >> src/legacy/c.py", remember=[entry])
    if mode == "redo":
        github.commit("main", {"src/legacy/c.py": "print('new')\nprint('c2')\nprint('c3')\n"})
    if mode == "fix-ci":
        github.check(world.pull.head_sha, "failure")
        world.actuator.does("echo '# logs' >> src/legacy/c.py")
    if mode == "recheck":
        github.commit("main", {"README.md": "Moved.\n"})
        github.review_comment(1, "maintainer", "/iterate rebase", "src/legacy/c.py")
    result = world.work(world.gate())
    assert result.plan.mode == mode
    restore = github.checkpoint()
    github.requests.clear()
    world.publish(result)
    writes, expected = len(github.writes), snapshot(world)
    assert writes >= 5

    for allowed in range(1, writes + 1):
        restore()
        github.go_down(after_writes=allowed, lose_last_reply=True)
        with pytest.raises(OutsideError):
            world.publish(result)
        github.come_back()
        assert world.publish(result).outcome == "proposed"
        assert snapshot(world) == expected, f"after {allowed} writes"


def test_personal_token_publishes_as_its_owner_and_can_be_steered(world, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", world.github.token("maintainer"))
    world.start(github={"token": {"secret": "LOOP_TOKEN"}}).run()
    world.actuator.does("echo '# logs' >> src/legacy/c.py", says="/iterate is what you wrote")

    assert world.pull.user == "maintainer" and "Approve workflows" not in world.pull.body
    assert world.say("/iterate add a comment").outcome == "proposed"
    assert world.gate().mode == "none"


def test_several_cycles_make_a_commit_each_in_one_pull_request(world):
    run = world.start(controller={"batch": 2, "cycles": 5}).run()

    assert (run.before, run.after, len(run.targets)) == (6, 0, 6)
    assert world.github.storage.git("rev-list", "--count", f"main..{world.pull.head_sha}").strip() == "3"


def test_reviewers_come_in_turn_from_codeowners(world):
    for login in ("first-owner", "second-owner"):
        world.github.add_user(login)
    owners = {".github/CODEOWNERS": "src/ @first-owner @second-owner\n"}
    world.start(FILES | owners, rendered=True, flow={"fill": True, "max_open_prs": 2})
    world.run(), world.run()

    assert [pull.reviewers for pull in world.github.pulls] == [["first-owner"], ["second-owner"]]
    assert len(world.github.dispatches) == 1


def test_ci_gate_prints_its_decision(world):
    world.start().run()
    answer = world.project.setpoint("ci", "gate", NAME, "--json", env={"GITHUB_EVENT_NAME": "schedule"})
    by_hand = world.project.setpoint(
        "ci", "gate", NAME, "--json", env={"GITHUB_EVENT_NAME": "workflow_dispatch"}
    )

    assert answer.json == {"go": False, "mode": "none", "reason": "The WIP bound of 1 is met by #1."}
    assert (by_hand.json["go"], by_hand.json["mode"]) == (True, "cycle")


def test_gate_refuses_to_work_from_another_branch(world):
    env = {"GITHUB_EVENT_NAME": "workflow_dispatch", "GITHUB_REF": "refs/heads/feature"}
    answer = world.start().project.setpoint("ci", "gate", NAME, "--json", env=env).json
    assert not answer["go"] and "only from the default branch" in answer["reason"]


def test_unrendered_edit_fails_check_and_only_warns_the_run(world):
    project = world.start(rendered=True).project
    config = f".github/loops/{NAME}/loop.yml"
    project.write({config: project.read(config) + "\ndampener: advisory\n"})

    check, gate = project.setpoint("check"), project.setpoint("ci", "gate", NAME, "--json")
    assert check.code == 1 and "setpoint render" in check.out + check.err
    assert gate.json["go"] and "setpoint render" in gate.err


def test_ledger_that_cannot_be_written_does_not_cost_an_agent_every_night(world):
    world.start().github.rules = {"setpoint-ledger": ["creation"]}
    with pytest.raises(OutsideError, match="could not push setpoint-ledger"):
        world.run()
    assert world.gate().reason == "The WIP bound of 1 is met by #1."


def test_pull_request_that_github_removed_frees_its_slot(world):
    world.start().run()
    world.github.numbered[1].state = "closed"
    world.github.fail("GET", "/pulls/1$", 404, times=2)
    assert world.run().outcome == "proposed"


@pytest.mark.parametrize("login", ["maintainer", "some-app[bot]"])
def test_refused_branch_opened_under_a_new_token_can_be_steered(world, monkeypatch, login):
    world.start().github.may_create_pulls = False
    world.run()
    monkeypatch.setenv("GITHUB_TOKEN", world.github.token(login))
    world.run()
    world.github.comment(world.pull.number, "maintainer", "/iterate more")

    assert (world.pull.user, world.gate().mode) == (login, "iterate")


def test_refused_branch_that_a_person_merges_frees_the_loop(world):
    github = world.start().github
    github.may_create_pulls = False
    github.storage.git("update-ref", "refs/heads/main", f"refs/heads/{world.run().branch}")

    assert world.run().outcome == "nothing-to-do" and world.gate().mode == "cycle"


def test_pull_request_that_another_run_opens_first_is_taken_over(world):
    github = world.start().github
    github.before(
        "POST", "/pulls$", lambda: github.open_pull(*world.loop_branches(), user="github-actions[bot]")
    )
    assert (world.run().pull, len(github.pulls)) == (1, 1)


def test_act_job_that_is_run_again_proposes_nothing_more(world):
    plan = world.start().gate("dispatch")
    world.publish(world.work(plan))
    world.actuator.does("fix; echo '# logs' >> src/legacy/c.py")

    assert world.publish(world.work(plan)).outcome == "nothing-to-do"
    assert len(world.loop_branches()) == 1

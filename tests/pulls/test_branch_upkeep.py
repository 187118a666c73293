"""What code does for a pull request's branch, with no agent."""

import pytest

C = "src/legacy/c.py"
TOUCH = f'echo "# note $CALL" >> {C}'
CONFLICTING = {C: "print('new')\nprint('c2')\nprint('c3')\n"}
STRICT = (
    "required_status_checks",
    {"strict_required_status_checks_policy": True, "required_status_checks": []},
)


@pytest.fixture
def github(world):
    """With the loop's first pull request, which fixes two of the three findings in C."""
    world.start(verify={"commands": ["test ! -f broken"]}).run()
    return world.github


def parents(world):
    return world.github.storage.git("log", "-1", "--format=%P", world.pull.head_sha).split()


@pytest.mark.quick
def test_rebase_is_a_true_one_and_verified(world, github):
    world.actuator.does(TOUCH)
    world.say("/iterate add a note")
    tip = github.commit("main", {"src/a.py": "log('a')\n"})
    run = world.say("/iterate rebase")

    assert (run.mode, run.outcome, len(world.actuator.prompts)) == ("recheck", "proposed", 2)
    assert github.storage.git("rev-parse", f"{world.pull.head_sha}~2") == tip and world.changed() == [C]
    assert world.replies()[-1].startswith(
        f"Rebased onto `main` as {world.pull.head_sha[:10]}, and verified: 5 to 3."
    )
    assert (
        world.verdict() == "success" and "| Before | 5 |" in world.pull.body and "Fixed: " in world.pull.body
    )
    assert world.gate().mode == "none"
    assert world.say("/iterate rebase").mode == "tend" and "already" in world.replies()[-1]


def test_persons_commit_is_never_rewritten_and_the_rest_of_a_request_follows(world, github):
    theirs = github.commit(world.pull.head_ref, {"README.md": "Theirs.\n"})
    tip = github.commit("main", {"NEWS": "Moved.\n"})
    world.actuator.does(TOUCH)
    world.say("/iterate rebase and add a note")

    assert parents(world) == [theirs, tip] and "follows in the next run" in world.replies()[0]
    assert world.run().mode == "iterate" and world.changed() == ["README.md", C]


@pytest.mark.parametrize(
    ("obstacle", "why"),
    [("conflict", "only a person can resolve"), ("red", "test ! -f broken"), ("rule", "Cannot force-push")],
)
def test_rebase_that_cannot_be_done_is_an_honest_no(world, github, obstacle, why):
    if obstacle == "conflict":
        github.commit(world.pull.head_ref, {"README.md": "Theirs.\n"})
    github.commit("main", {"conflict": CONFLICTING, "red": {"broken": ""}, "rule": {"NEWS": ""}}[obstacle])
    github.rules = {"loop/*": ["non_fast_forward"]}
    head = world.pull.head_sha
    world.say("/iterate rebase")

    assert world.pull.head_sha == head and why in world.replies()[-1] and "Done" not in world.replies()[-1]
    assert not world.gate().policy.edits and not world.state().failures


def test_rebase_of_a_conflicting_pull_request_is_a_redo(world, github):
    tip = github.commit("main", CONFLICTING)
    assert world.say("/iterate rebase").mode == "redo"
    assert parents(world) == [tip] and len(world.replies()) == 1 and world.gate().mode == "none"


def test_agent_that_copies_the_base_in_is_not_published(world, github):
    github.commit("main", {"src/a.py": "log('a')\n"})
    world.actuator.does("git checkout -q origin/main -- src/a.py")
    world.say("/iterate catch up with what landed")
    assert world.changed() == [C] and "`/iterate rebase`" in world.replies()[0]


@pytest.mark.parametrize("rule", ["none", "ruleset", "classic", "merge queue"])
def test_branch_is_brought_up_to_date_only_when_a_rule_demands_it(world, github, rule):
    github.rules = {
        "~DEFAULT_BRANCH": {"ruleset": [STRICT], "merge queue": [STRICT, "merge_queue"]}.get(rule, [])
    }
    github.classic_strict = rule == "classic"
    tip = github.commit("main", {"NEWS": "Moved.\n"})
    world.run()
    assert (parents(world) == [tip]) == (rule in ("ruleset", "classic"))
    assert not world.replies() and world.gate().mode == "none"


@pytest.mark.parametrize("how", ["merging update", "rebasing update", "formatter bot"])
def test_harmless_commit_is_verified_again_and_a_conflict_still_redone(world, github, how):
    pull, tip = world.pull, github.commit("main", {"NEWS": "Moved.\n"})
    if how == "merging update":
        github.update_branch(1)
    elif how == "rebasing update":
        github.force_push(
            pull.head_ref, github.storage.merge(tip, pull.head_sha, "maintainer", "Fix", squash=True)
        )
    else:
        github.commit(pull.head_ref, {C: github.file(pull.head_ref, C).replace("'", '"')}, author="tidy[bot]")

    assert (world.verdict(), world.run().mode, world.verdict()) == (None, "recheck", "success")
    assert world.gate().mode == "none" and len(world.actuator.prompts) == 1
    github.commit("main", CONFLICTING)
    assert (world.run().mode, len(parents(world))) == ("redo", 1) and github.test_merge(pull)


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"README.md": "Theirs.\n"}, None),
        ({"broken": ""}, "validation"),
        ({"src/a.py": "print('a')\nprint('debug')\n"}, "new-findings"),
        ({"src/a.py": "print('a')  # noqa\n"}, "suppressions"),
    ],
)
def test_persons_commit_gets_a_true_verdict(world, github, files, why):
    theirs = github.commit(world.pull.head_ref, files)
    world.run()

    assert (world.verdict(), world.pull.head_sha) == ("failure" if why else "success", theirs)
    assert [why in reply for reply in world.replies()] == [True] * bool(why)
    assert not world.gate().policy.edits and not world.state().failures


def test_pull_request_that_a_person_moved_is_never_touched(world, github):
    github.commit("release", {"VERSION": "1\n"})
    github.comment(1, "maintainer", "/iterate add a note")
    world.actuator.does(TOUCH)
    under_way, head = world.work(world.gate("comment", 1)), world.pull.head_sha
    github.retarget(1, "release")
    github.commit("main", CONFLICTING)

    assert world.publish(under_way).outcome == "nothing-to-do" and not world.gate().policy.edits
    assert (world.pull.head_sha, world.replies()) == (head, [])
    github.merge(1)
    world.run("comment", 1)
    assert world.pull.head_ref in github.branches() and not world.state().parked


@pytest.mark.parametrize("moment", ["before publishing", "just before the push"])
def test_commit_that_a_person_force_pushes_away_stays_away(world, github, moment):
    first = world.pull.head_sha
    world.actuator.does(TOUCH)
    world.say("/iterate add a note")
    github.comment(1, "maintainer", "/iterate and another")
    under_way = world.work(world.gate("comment", 1))

    def drop():
        github.force_push(world.pull.head_ref, first)

    drop() if moment == "before publishing" else github.before("GET", "^/user$", drop)
    world.publish(under_way)
    assert world.pull.head_sha == first


@pytest.mark.parametrize(
    "theirs",
    ["log('c1')\nlog('c2')\nprint('c3')\n", "warn('c1')\nwarn('c2')\nprint('c3')\n"],
    ids=["the same way", "another way"],
)
def test_pull_request_whose_findings_a_teammate_fixed_is_closed_with_the_reason(world, github, theirs):
    github.commit("main", {C: theirs})
    world.run()
    [reason] = world.replies()
    assert world.pull.state == "closed" and ("change nothing" in reason or "findings are gone" in reason)
    assert len(world.actuator.prompts) == 1 and not world.state().parked


def test_fix_elsewhere_that_does_not_conflict_also_makes_it_obsolete(world):
    code = "import os\n" + "\n" * 9 + "x = 1\n"
    run = "grep -q OK src/a.py || echo src/a.py:1: not marked"
    world.start({"src/a.py": code}, sensor={"kind": "command", "run": run, "with": {"format": "lines"}})
    world.actuator.does("sed -i '1s/$/, OK/' src/a.py")
    world.run()
    world.github.commit("main", {"src/a.py": code + "y = 2\n"})
    assert (world.run().mode, world.pull.state, world.gate().mode) == ("recheck", "open", "none")

    world.github.commit("main", {"src/a.py": code + "OK = 2\n"})
    assert (world.run().mode, world.pull.state) == ("recheck", "closed")
    assert "Others have fixed" in world.replies()[0]


@pytest.mark.parametrize("end", ["merge", "close"])
@pytest.mark.parametrize("extra", ["nothing", "a person's commit", "a pull request on top"])
def test_ended_branch_is_deleted_unless_a_person_needs_it(world, github, end, extra):
    branch = world.pull.head_ref
    if extra == "a person's commit":
        github.commit(branch, {"README.md": "Theirs.\n"})
    elif extra == "a pull request on top":
        github.open_pull(base=branch)
    getattr(github, end)(1)
    world.run("comment", 1)

    assert (branch in github.branches()) == (extra != "nothing")
    assert world.gate("comment", 1).mode == "none"

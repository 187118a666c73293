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
def opened(world):
    """With the loop's first pull request, which fixes two of the three findings in C."""
    world.start(verify={"commands": ["test ! -f broken"]}).run()
    return world


def parents(world):
    return world.github.storage.git("log", "-1", "--format=%P", world.pull.head_sha).split()


def test_rebase_is_a_true_one_and_verified(opened, github):
    opened.actuator.does(TOUCH)
    opened.say("/iterate add a note")
    tip = github.commit("main", {"src/a.py": "log('a')\n"})
    run = opened.say("/iterate rebase")

    assert (run.mode, run.outcome, len(opened.actuator.prompts)) == ("recheck", "proposed", 2)
    assert github.storage.git("rev-parse", f"{opened.pull.head_sha}~2") == tip and opened.changed() == [C]
    assert opened.replies()[-1].startswith(
        f"Rebased onto `main` as {opened.pull.head_sha[:10]}, and verified: 5 to 3."
    )
    assert (
        opened.verdict() == "success"
        and "| Before | 5 |" in opened.pull.body
        and "Fixed: " in opened.pull.body
    )
    assert opened.gate().mode == "none"
    assert opened.say("/iterate rebase").mode == "tend" and "already" in opened.replies()[-1]


def test_persons_commit_is_never_rewritten_and_the_rest_of_a_request_follows(opened, github):
    theirs = github.commit(opened.pull.head_ref, {"README.md": "Theirs.\n"})
    tip = github.commit("main", {"NEWS": "Moved.\n"})
    opened.actuator.does(TOUCH)
    opened.say("/iterate rebase and add a note")

    assert parents(opened) == [theirs, tip] and "follows in the next run" in opened.replies()[0]
    assert opened.run().mode == "iterate" and opened.changed() == ["README.md", C]


@pytest.mark.parametrize(
    ("obstacle", "why"),
    [("conflict", "only a person can resolve"), ("red", "test ! -f broken"), ("rule", "Cannot force-push")],
)
@pytest.mark.sampled(2)
def test_rebase_that_cannot_be_done_is_an_honest_no(opened, github, obstacle, why):
    if obstacle == "conflict":
        github.commit(opened.pull.head_ref, {"README.md": "Theirs.\n"})
    github.commit("main", {"conflict": CONFLICTING, "red": {"broken": ""}, "rule": {"NEWS": ""}}[obstacle])
    github.rules = {"loop/*": ["non_fast_forward"]}
    head = opened.pull.head_sha
    opened.say("/iterate rebase")

    assert opened.pull.head_sha == head and why in opened.replies()[-1] and "Done" not in opened.replies()[-1]
    assert not opened.gate().policy.edits and not opened.state().failures


def test_rebase_of_a_conflicting_pull_request_is_a_redo(opened, github):
    tip = github.commit("main", CONFLICTING)
    assert opened.say("/iterate rebase").mode == "redo"
    assert parents(opened) == [tip] and len(opened.replies()) == 1 and opened.gate().mode == "none"


def test_agent_that_copies_the_base_in_is_not_published(opened, github):
    github.commit("main", {"src/a.py": "log('a')\n"})
    opened.actuator.does("git checkout -q origin/main -- src/a.py")
    opened.say("/iterate catch up with what landed")
    assert opened.changed() == [C] and "`/iterate rebase`" in opened.replies()[0]


@pytest.mark.parametrize("rule", ["none", "ruleset", "classic", "merge queue"])
@pytest.mark.sampled(2)
def test_branch_is_brought_up_to_date_only_when_a_rule_demands_it(opened, github, rule):
    github.rules = {
        "~DEFAULT_BRANCH": {"ruleset": [STRICT], "merge queue": [STRICT, "merge_queue"]}.get(rule, [])
    }
    github.classic_strict = rule == "classic"
    tip = github.commit("main", {"NEWS": "Moved.\n"})
    opened.run()
    assert (parents(opened) == [tip]) == (rule in ("ruleset", "classic"))
    assert not opened.replies() and opened.gate().mode == "none"


@pytest.mark.parametrize("how", ["merging update", "rebasing update", "formatter bot"])
@pytest.mark.sampled(2)
def test_harmless_commit_is_verified_again_and_a_conflict_still_redone(opened, github, how):
    pull, tip = opened.pull, github.commit("main", {"NEWS": "Moved.\n"})
    if how == "merging update":
        github.update_branch(1)
    elif how == "rebasing update":
        github.force_push(
            pull.head_ref, github.storage.merge(tip, pull.head_sha, "maintainer", "Fix", squash=True)
        )
    else:
        github.commit(pull.head_ref, {C: github.file(pull.head_ref, C).replace("'", '"')}, author="tidy[bot]")

    assert (opened.verdict(), opened.run().mode, opened.verdict()) == (None, "recheck", "success")
    assert opened.gate().mode == "none" and len(opened.actuator.prompts) == 1
    github.commit("main", CONFLICTING)
    assert (opened.run().mode, len(parents(opened))) == ("redo", 1) and github.test_merge(pull)


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"README.md": "Theirs.\n"}, None),
        ({"broken": ""}, "validation"),
        ({"src/a.py": "print('a')\nprint('debug')\n"}, "new-findings"),
        ({"src/a.py": "print('a')  # noqa\n"}, "suppressions"),
    ],
)
@pytest.mark.sampled(2)
def test_persons_commit_gets_a_true_verdict(opened, github, files, why):
    theirs = github.commit(opened.pull.head_ref, files)
    opened.run()

    assert (opened.verdict(), opened.pull.head_sha) == ("failure" if why else "success", theirs)
    assert [why in reply for reply in opened.replies()] == [True] * bool(why)
    assert not opened.gate().policy.edits and not opened.state().failures


def test_pull_request_that_a_person_moved_is_never_touched(opened, github):
    github.commit("release", {"VERSION": "1\n"})
    github.comment(1, "maintainer", "/iterate add a note")
    opened.actuator.does(TOUCH)
    under_way, head = opened.work(opened.gate("comment", 1)), opened.pull.head_sha
    github.retarget(1, "release")
    github.commit("main", CONFLICTING)

    assert opened.publish(under_way).outcome == "nothing-to-do" and not opened.gate().policy.edits
    assert (opened.pull.head_sha, opened.replies()) == (head, [])
    github.merge(1)
    opened.run("comment", 1)
    assert opened.pull.head_ref in github.branches() and not opened.state().parked


@pytest.mark.parametrize("moment", ["before publishing", "just before the push"])
def test_commit_that_a_person_force_pushes_away_stays_away(opened, github, moment):
    first = opened.pull.head_sha
    opened.actuator.does(TOUCH)
    opened.say("/iterate add a note")
    github.comment(1, "maintainer", "/iterate and another")
    under_way = opened.work(opened.gate("comment", 1))

    def drop():
        github.force_push(opened.pull.head_ref, first)

    drop() if moment == "before publishing" else github.before("GET", "^/user$", drop)
    opened.publish(under_way)
    assert opened.pull.head_sha == first


@pytest.mark.parametrize(
    "theirs",
    ["log('c1')\nlog('c2')\nprint('c3')\n", "warn('c1')\nwarn('c2')\nprint('c3')\n"],
    ids=["the same way", "another way"],
)
def test_pull_request_whose_findings_a_teammate_fixed_is_closed_with_the_reason(opened, github, theirs):
    github.commit("main", {C: theirs})
    opened.run()
    [reason] = opened.replies()
    assert opened.pull.state == "closed" and ("change nothing" in reason or "findings are gone" in reason)
    assert len(opened.actuator.prompts) == 1 and not opened.state().parked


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
@pytest.mark.sampled(2)
def test_ended_branch_is_deleted_unless_a_person_needs_it(opened, github, end, extra):
    branch = opened.pull.head_ref
    if extra == "a person's commit":
        github.commit(branch, {"README.md": "Theirs.\n"})
    elif extra == "a pull request on top":
        github.open_pull(base=branch)
    getattr(github, end)(1)
    opened.run("comment", 1)

    assert (branch in github.branches()) == (extra != "nothing")
    assert opened.gate("comment", 1).mode == "none"

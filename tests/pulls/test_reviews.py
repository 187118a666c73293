"""Reviews and comments on lines are commands, and each is answered where it was written."""

import pytest

from setpoint.pulls.comments import asks_for_more, asks_for_update
from tests.world import FILES

C = "src/legacy/c.py"
TOUCH = f'echo "# note $CALL" >> {C}'


def opened(world, **sections):
    world.start(**sections).run()
    world.actuator.does(TOUCH, says="Added a note.")
    return world.github


def test_command_on_a_line_is_answered_in_its_thread(world):
    github = opened(world)
    first = github.review_comment(1, "outsider", "OUTSIDER-TEXT", C, 2)
    asked = github.review_comment(1, "maintainer", "/iterate say why", reply_to=first)

    assert world.run("review", 1).outcome == "proposed"
    assert world.threads()[first.id].startswith(f"Done in {world.pull.head_sha[:10]}, and verified: 6 to 4.")
    assert "Added a note." in world.threads()[first.id] and not world.replies()
    assert [reaction.content for reaction in asked.reactions] == ["eyes"]
    assert f"on {C}:2" in world.actuator.prompts[-1] and "OUTSIDER" not in world.actuator.prompts[-1]
    assert world.gate().mode == "none"


@pytest.mark.parametrize(
    ("flow", "body", "state"),
    [
        ({}, "/iterate see below", "COMMENTED"),
        ({"on_review": True, "iterate": False}, "", "CHANGES_REQUESTED"),
    ],
)
def test_each_thread_of_a_review_gets_its_own_answer(world, flow, body, state):
    github = opened(world, flow=flow)
    review = github.review(1, "maintainer", body, state)
    done, refused, ignored = (
        github.review_comment(1, "maintainer", text, path, review=review)
        for text, path in [("Add a note.", C), ("Rename it.", C), ("And here.", "src/a.py")]
    )
    answers = [
        {"source": done.id, "done": True, "text": "It has a note."},
        {"source": str(refused.id), "done": False, "text": "Callers use that name, @o/team."},
    ]
    world.actuator.does(TOUCH, answers=answers)
    world.run()

    threads = world.threads()
    assert threads[done.id].startswith("Done in") and "It has a note." in threads[done.id]
    assert threads[refused.id].startswith("Not done.") and "Callers use that name" in threads[refused.id]
    assert "@o/team" not in threads[refused.id]
    assert "no answer" in threads[ignored.id] and "does not change this file" in threads[ignored.id]
    assert len(world.replies()) == 1 and world.gate().mode == "none"


def test_agent_that_says_done_and_changes_nothing_is_not_believed(world):
    asked = opened(world).review_comment(1, "maintainer", "/iterate add a note", C)
    world.actuator.does("true", answers=[{"source": asked.id, "done": True, "text": "Sure."}])
    world.run()
    assert world.threads()[asked.id].startswith("Nothing was changed.")


def test_what_is_no_command(world):
    github = opened(world, flow={"on_review": True})
    github.add_user("colleague")
    github.review(1, "outsider", "Change it.", "CHANGES_REQUESTED")
    github.review(1, "colleague", "Change it.", "CHANGES_REQUESTED")
    github.review(1, "colleague", "Never mind.", "APPROVED")
    github.review(1, "maintainer", "/iterate withdrawn", "DISMISSED")
    github.review_comment(
        1, "maintainer", "/iterate a draft", C, review=github.review(1, "maintainer", "", "PENDING")
    )
    github.review_comment(1, "maintainer", "A plain remark.", C)
    assert world.gate().mode == "none"


def test_relayed_review_never_starts_work(world):
    github = opened(world, flow={"max_open_prs": 3, "fix_ci": 1})
    github.check(world.pull.head_sha, "failure")
    github.review(1, "maintainer", "Change it.", "CHANGES_REQUESTED")
    assert not world.gate("review", 1).policy.edits
    github.close(1)
    assert not world.gate("review", 1).policy.edits


def test_request_beyond_the_scope_names_the_key_and_is_no_failure(world):
    opened(world, scope={"change": ["src/"], "also": ["tests/"]}, flow={"max_failures": 1})
    world.actuator.does("mkdir .changeset; echo patch > .changeset/a.md")
    assert world.say("/iterate add a changeset").outcome == "nothing-to-do"
    assert "`scope.also`" in world.replies()[0] and ".changeset/a.md" in world.replies()[0]
    assert not world.state().failures

    world.actuator.does(
        "mkdir tests; printf 'def test_it():\\n    assert print(1) is None\\n' > tests/test_c.py"
    )
    run = world.say("/iterate add a test")
    assert (run.outcome, run.after, world.changed()) == ("proposed", 4, [C, "tests/test_c.py"])
    world.actuator.does("echo 'x = 1  # noqa' >> tests/test_c.py")
    assert [violation.guard for violation in world.say("/iterate more").violations] == ["suppressions"]


def test_reply_that_github_refuses_is_paid_for_once_and_posted_later(world):
    github = opened(world)
    github.fail("POST", "/issues/1/comments$", 403, times=100, message="The conversation is locked.")
    world.say("/iterate add a note")
    world.run(), world.run()
    assert (len(world.actuator.prompts), world.replies(), world.state().failures) == (2, [], [])

    github.come_back()
    assert [world.run().mode, world.run().mode] == ["tend", "none"]
    assert world.replies()[0].startswith("Done in")


@pytest.mark.parametrize("is_end_known", [False, True])
def test_standing_rule_on_a_pull_request_that_has_ended_is_remembered(world, is_end_known):
    github = opened(world, files=FILES | {"src/legacy/d.py": "print(1)\n" * 5})
    github.close(1, by="stale[bot]")
    if is_end_known:
        world.run("comment", 1)
    github.comment(1, "maintainer", "/iterate never touch legacy/")
    github.comment(1, "maintainer", "/iterate rename this one")
    world.say("/iterate always use the module's logger", on=1)
    world.actuator.does("fix")
    world.run()

    assert "src/b.py" in world.changed() and "always use the module's logger" in world.actuator.prompts[-1]
    assert "rename this one" not in world.github.file(world.pull.head_ref, ".github/agent-memory/no-print.md")
    assert len(world.actuator.prompts) == 2 and len(world.replies(github.pulls[0])) == 2


@pytest.mark.parametrize(
    ("feedback", "update", "more"),
    [
        ("rebase", True, False),
        ("Please rebase onto `origin/main`, thanks!", True, False),
        ("could you update the branch?", True, False),
        ("merge main into this", True, False),
        ("resolve the conflicts", True, False),
        ("rebase and rename the helper", True, True),
        ("don't rebase; rename the helper", False, True),
        ("rename rebase_all", False, True),
        ("update the docstring", False, True),
        ("merge these two functions", False, True),
        ("", False, True),
    ],
)
def test_what_asks_for_a_rebase(feedback, update, more):
    assert (asks_for_update(feedback), asks_for_more(feedback)) == (update, more)

"""Auto-merge is earned, GitHub's own, and lost again."""

import pytest

FILES = {f"src/{name}.py": f"print('{name}')\n" for name in "abcde"}
REQUIRED = (
    "required_status_checks",
    {"strict_required_status_checks_policy": False, "required_status_checks": [{"context": "test"}]},
)


def earn(world, after=1, rules=(REQUIRED,), **sections):
    """A loop whose first pull request was merged as it was."""
    world.start(FILES, flow={"auto_merge": {"after": after}}, controller={"batch": 1}, **sections)
    world.github.rules = {"~DEFAULT_BRANCH": list(rules)}
    world.run()
    assert not world.pull.auto_merge
    world.github.merge(1, squash=True)
    return world.github


def test_github_merges_once_the_required_check_passes(world):
    github = earn(world, after=2)
    world.run()
    assert not world.pull.auto_merge
    github.merge(world.pull.number)
    world.run()

    assert world.pull.auto_merge == ("github-actions[bot]", "squash") and world.pull.state == "open"
    assert "enabled auto-merge" in world.replies()[0] and world.gate().mode == "none"
    github.check(world.pull.head_sha, "success")
    assert world.pull.merged_at


@pytest.mark.parametrize(
    "why", ["no required check", "relaxed guard", "attention", "not allowed", "merge queue", "reverted"]
)
def test_never_enabled(world, why):
    rules = {"no required check": [], "merge queue": [REQUIRED, "merge_queue"]}.get(why, [REQUIRED])
    github = earn(world, rules=rules, verify={"relax": ["tests"] * (why == "relaxed guard")})
    github.allows_auto_merge = why != "not allowed"
    if why == "attention":
        world.actuator.does("printf 'try:\\n    log(1)\\nexcept OSError:\\n    pass\\n' > src/b.py")
    if why == "reverted":
        github.commit("main", FILES)

    assert world.run().outcome == "proposed"
    assert (world.pull.auto_merge, world.pull.state, world.replies()) == (None, "open", [])
    assert world.gate().mode == "none"


@pytest.mark.parametrize("what", ["a command", "a request for changes", "a person's commit", "a revert"])
def test_correction_takes_the_trust_away(world, what):
    github = earn(world)
    world.run()
    pull = world.pull
    assert pull.auto_merge
    if what == "a command":
        github.comment(pull.number, "maintainer", "/iterate say why")
        world.actuator.does("echo '# why' >> src/b.py")
    elif what == "a request for changes":
        github.review(pull.number, "maintainer", "", "CHANGES_REQUESTED")
    elif what == "a person's commit":
        github.commit(pull.head_ref, {"NEWS": "Logged.\n"})
    else:
        github.commit("main", {"src/a.py": FILES["src/a.py"]})
    world.run()
    assert not pull.auto_merge and any("switched auto-merge off" in reply for reply in world.replies())

    if what != "a revert":
        github.merge(pull.number)
        world.actuator.does("fix")
        assert world.run().outcome == "proposed" and not world.pull.auto_merge


def test_person_who_switches_it_off_has_the_last_word(world):
    earn(world).classic_checks = ["test"]
    world.github.rules = {}
    world.run()
    assert world.pull.auto_merge
    world.pull.auto_merge = None
    world.run()
    assert not world.pull.auto_merge

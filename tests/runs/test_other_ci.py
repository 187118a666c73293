"""`run --publish` does what the workflow does, in one process and with no event to go by."""

from tests.project import NAME


def publish(world, *flags):
    return world.project.setpoint("run", NAME, "--publish", "--json", *flags)


def test_command_is_answered_and_force_passes_the_bound(world):
    publish(world.start())
    world.github.comment(1, "maintainer", "/iterate add a note")
    world.actuator.does("echo '# logs' >> src/legacy/c.py", says="Added a note.")
    answered = publish(world).json
    world.actuator.does("fix")

    assert (answered["mode"], answered["outcome"], answered["pull"]) == ("iterate", "proposed", 1)
    assert ["Added a note." in reply for reply in world.replies()] == [True]
    assert publish(world, "--force").json["outcome"] == "proposed" and len(world.github.pulls) == 2


def test_default_branch_is_worked_on_and_the_checkout_is_left_alone(world):
    tip = world.start().github.commit("main", {"src/new.py": "print(1)\n"})
    head = world.project.commit({"src/mine.py": "print(1)\nprint(2)\n"})

    run = publish(world).json
    assert (run["commit"], run["before"]) == (tip, 7)
    assert world.project.git("rev-parse", "HEAD") == head and not world.project.git("status", "--porcelain")


def test_failed_validation_is_recorded_and_opens_nothing(world):
    done = publish(world.start(verify={"commands": ["! grep -rq 'log(' src"]}))

    assert (done.code, done.json["outcome"], world.loop_branches()) == (1, "rejected", [])
    assert [run.outcome for run in world.state().failures] == ["rejected"]


def test_fork_is_recognised_without_an_event(world):
    world.start().github.parent = "upstream/r"

    assert "github.fork: o/r" in publish(world).json["reason"]
    assert not world.actuator.prompts and not world.github.writes

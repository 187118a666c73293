"""A heal run in the generated workflow, under act."""

import pytest

from tests import world as worlds
from tests.heal.skills import FILES, MAIN
from tests.heal.test_scheduled import RENAME


@pytest.mark.slow
def test_workflow_follows_a_rename_that_lies_deep_in_history_and_calls_no_agent(world):
    world.project.write(worlds.FILES | {"docs/style.md": FILES["docs/style.md"]})
    world.install()
    world.project.commit({MAIN: world.project.read(MAIN) + "\nFollow docs/style.md.\n"})
    world.project.commit(RENAME)
    world.project.commit({"README.md": "A later commit.\n"})
    world.github.adopt(world.project.path)
    world.actuator.does("true")
    assert world.run().outcome == "rejected"

    run = world.workflow()
    assert [run.jobs[job] for job in ("gate", "act", "verify", "publish")] == ["success"] * 4
    assert world.changed() == [MAIN] and len(world.actuator.prompts) == 1
    assert world.github.file(world.pull.head_sha, MAIN).endswith("Follow docs/guide.md.\n")
    assert "docs/style.md is now docs/guide.md" in world.pull.body
    assert world.state().runs[-1].mode == "heal"

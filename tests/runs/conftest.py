import pytest

from tests.world import FILES


@pytest.fixture
def start(project, actuator):
    """Commit the files, and add a loop whose actuator the test scripts."""

    def start(files=FILES, **sections):
        project.commit(files)
        project.add_loop(
            **{"actuator": actuator.settings, "controller": {"batch": 2, "order": "worst"}} | sections
        )
        return project

    return start

import pytest

from tests.heal.skills import FILES


@pytest.fixture
def renamed(project):
    """A committed skill with no loop, which names a file that has since been renamed."""
    project.commit(FILES)
    project.git("mv", "docs/style.md", "docs/guide.md")
    project.commit()
    return project

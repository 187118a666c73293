import pytest

from tests.fleet.company import Company


@pytest.fixture
def company(tmp_path, github):
    return Company(tmp_path, github)


@pytest.fixture
def offline(tmp_path):
    """With no GitHub and no token."""
    return Company(tmp_path)

from textwrap import dedent, indent

import pytest

from setpoint.scan import survey


@pytest.fixture
def scan(project):
    """Survey a repository of these files. `steps` become the one job of a pull request workflow."""

    def scanned(files, steps=None, job="runs-on: ubuntu-latest"):
        if steps:
            body = f"{dedent(job).strip()}\nsteps:\n{dedent(steps).strip()}\n"
            files = files | {
                ".github/workflows/ci.yml": "on: pull_request\njobs:\n  ci:\n" + indent(body, "    ")
            }
        project.commit(files)
        return survey(project.repo)

    return scanned

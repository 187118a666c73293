"""CI systems: each turns its configuration into jobs."""

from collections.abc import Callable

from setpoint.scan.ci import circleci, github, gitlab
from setpoint.scan.ci.job import CiJob
from setpoint.scan.repo_files import RepoFiles

# A reader gives None where the repository does not use its system.
READERS: dict[str, Callable[[RepoFiles], list[CiJob] | None]] = {
    "github-actions": github.jobs,
    "gitlab-ci": gitlab.jobs,
    "circleci": circleci.jobs,
}
# Named in the survey, but not read.
OTHERS = {
    "azure-pipelines": "azure-pipelines.yml",
    "bitbucket-pipelines": "bitbucket-pipelines.yml",
    "buildkite": ".buildkite/pipeline.yml",
    "jenkins": "Jenkinsfile",
    "travis-ci": ".travis.yml",
}


def read(repo_files: RepoFiles) -> dict[str, list[CiJob]]:
    """The jobs of each system that the repository uses."""
    found = {name: jobs for name, reader in READERS.items() if (jobs := reader(repo_files)) is not None}
    return found | {name: [] for name, path in OTHERS.items() if repo_files.has(path)}

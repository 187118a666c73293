"""Every task runner, and what each must answer."""

from typing import Protocol

from setpoint.scan.repo_files import RepoFiles
from setpoint.scan.runners import just, make, package_scripts, pre_commit, python_scripts, rake, tox
from setpoint.scan.runners.task import Task


class Runner(Protocol):
    PROGRAMS: tuple[str, ...]
    ECOSYSTEM: str
    """Empty if its tasks may be in any language, and start whatever is on PATH."""

    def tasks(self, repo_files: RepoFiles, folder: str, /) -> dict[str, Task]:
        """The tasks that a folder defines."""

    def called(self, repo_files: RepoFiles, folder: str, words: list[str], /) -> list[Task]:
        """The tasks that a command starts."""


RUNNERS: dict[str, Runner] = {
    "package-scripts": package_scripts,
    "make": make,
    "just": just,
    "python-scripts": python_scripts,
    "tox": tox,
    "rake": rake,
    "pre-commit": pre_commit,
}

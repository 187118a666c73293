"""What the ecosystems share: a project, what it needs, and what an ecosystem must answer."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

from setpoint.model.design import Command
from setpoint.scan.ci.job import Action
from setpoint.scan.repo_files import RepoFiles

# Folders whose manifests and code are not the product's.
SAMPLES = re.compile(
    r"(?i)(^|/)(\.[^/]+|_*(examples?|samples?|demos?|fixtures?|templates?|tests?)_*|test[-_]?data|bench(es|marks?)?"
    r"|fuzz|playground|docs?|website|node_modules|vendor|third[-_]party)(/|$)"
)
WorkflowStep = dict[str, Any]


class Project(NamedTuple):
    ecosystem: str
    folder: str
    managers: dict[str, str]
    """The source of each; the first installs the project."""

    @property
    def manager(self) -> str:
        return next(iter(self.managers))

    @property
    def source(self) -> str:
        return self.managers[self.manager]


class Install(NamedTuple):
    manager: str
    words: tuple[str, ...]
    cwd: str


class Needs(NamedTuple):
    """What a loop's checks and sensor ask of a project, and how its CI provides for that."""

    programs: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    installs: tuple[Install, ...] = ()
    """Those of the jobs that the checks come from."""
    actions: tuple[Action, ...] = ()
    versions: Mapping[str, str] = {}
    """Of tools, where the repository pins them."""

    def ci_install(self, project: Project) -> str | None:
        """CI's install command for a project, if it works as well anywhere else."""
        own = (
            each for each in self.installs if (each.manager, each.cwd) == (project.manager, project.folder)
        )
        lines = (
            " ".join(each.words) for each in own if all(re.fullmatch(r"[\w.,=-]+", w) for w in each.words)
        )
        return next((line for line in lines if not _PARTIAL.search(line)), None)


_PARTIAL = re.compile(
    r" (--(prod|production|omit|only|no-dev|no-default-groups|filter|python|resolution|upgrade|active|offline"
    r"|no-install|no-root|no-save|no-frozen|ignore-scripts|system|lockfile-only|package-lock-only|deployment)\b|-[pU]\b)"
    r"|^(npm|pnpm|bun) \w+ (-\S+ )*\w"
)


class Ecosystem(ABC):
    """The answers for an ecosystem whose build tool installs what it needs."""

    programs: tuple[str, ...] = ()
    """What is on PATH once its toolchain is set up."""

    @abstractmethod
    def managers(self, repo_files: RepoFiles, folder: str) -> dict[str, str]:
        """The package managers of the project in a folder, with their sources; empty if there is none."""

    def members(self, repo_files: RepoFiles, folder: str) -> list[str]:
        """The folders of a workspace's packages."""
        return []

    def package_name(self, repo_files: RepoFiles, folder: str) -> str:
        return ""

    def toolchains(self, project: Project) -> tuple[str, ...]:
        return (project.ecosystem,)

    def declared(
        self, repo_files: RepoFiles, project: Project, package: str
    ) -> tuple[str, str | None] | None:
        """The source and the pinned version of a dependency."""
        return None

    def provides(self, repo_files: RepoFiles, project: Project, program: str) -> bool:
        return program in self.programs or bool(self.declared(repo_files, project, program))

    def start(self, repo_files: RepoFiles, project: Project, program: str, version: str | None) -> str:
        """The command that starts a tool."""
        return program

    def checks(self, repo_files: RepoFiles, project: Project) -> list[str]:
        """Checks that every project of this kind has."""
        return []

    def setup(self, repo_files: RepoFiles, project: Project, needs: Needs) -> list[Command]:
        """Installs nothing outside the tree and the manager's own cache."""
        return []

    def coverage_setup(self, repo_files: RepoFiles, project: Project) -> tuple[Command, ...] | None:
        """What to add to `setup` so that `python -m coverage` starts. None if nothing would do."""
        return None

    def steps(self, repo_files: RepoFiles, project: Project, needs: Needs) -> list[WorkflowStep]:
        """What a workflow needs after the toolchain's setup action."""
        return []

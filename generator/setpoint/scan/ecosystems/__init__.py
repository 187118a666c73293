"""Ecosystems, and which projects of each a repository holds."""

from setpoint.model.path_patterns import holds
from setpoint.model.survey import Package
from setpoint.scan.ecosystems import go, jvm, node, python, ruby, rust
from setpoint.scan.ecosystems.project import SAMPLES, Ecosystem, Project
from setpoint.scan.repo_files import RepoFiles

ECOSYSTEMS: dict[str, Ecosystem] = {
    "python": python.Python(),
    "node": node.Node(),
    "go": go.Go(),
    "rust": rust.Rust(),
    "jvm": jvm.Jvm(),
    "ruby": ruby.Ruby(),
}
_MANIFESTS = (
    "pyproject.toml", "requirements.txt", "setup.py", "Pipfile", "package.json", "go.mod", "Cargo.toml",
    "pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts", "Gemfile",
)  # fmt: skip
_MAX_DEPTH = 3


def find_projects(repo_files: RepoFiles) -> list[Project]:
    """Each ecosystem's outermost projects, the root's first. Examples and fixtures are not projects."""
    nested = {folder for name in _MANIFESTS for folder in repo_files.holding(name)} - {"."}
    folders = sorted(f for f in nested if f.count("/") < _MAX_DEPTH and not SAMPLES.search(f))
    found: list[Project] = []
    for folder in (".", *folders):
        for name, ecosystem in ECOSYSTEMS.items():
            is_inside = any(each.ecosystem == name and holds(each.folder, folder) for each in found)
            if not is_inside and (managers := ecosystem.managers(repo_files, folder)):
                found.append(Project(name, folder, managers))
    return found


def packages(repo_files: RepoFiles, projects: list[Project]) -> tuple[Package, ...]:
    found = []
    for project in projects:
        ecosystem = ECOSYSTEMS[project.ecosystem]
        for folder in (project.folder, *ecosystem.members(repo_files, project.folder)):
            if folder == "." or not SAMPLES.search(folder):
                name = ecosystem.package_name(repo_files, folder) or (repo_files.root / folder).name
                found.append(Package(folder, name, project.manager))
    return tuple(found)

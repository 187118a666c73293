"""Maven and Gradle."""

import re

from setpoint.scan.ecosystems.project import Ecosystem, Project
from setpoint.scan.repo_files import RepoFiles, evidence, join

_GRADLE = ("settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle")


class Jvm(Ecosystem):
    programs = ("java", "mvn", "gradle")

    def managers(self, repo_files: RepoFiles, folder: str) -> dict[str, str]:
        return evidence(repo_files, folder, gradle=_GRADLE, maven=("pom.xml",))

    def members(self, repo_files: RepoFiles, folder: str) -> list[str]:
        names = re.findall(r"<module>(.+?)</module>", repo_files.text(join(folder, "pom.xml")))
        settings = repo_files.text(repo_files.first(folder, *_GRADLE[:2]) or "")
        for included in re.findall(r"(?m)^\s*include\b *(\([^)]*|.*)", settings):
            names += [
                name.strip(":").replace(":", "/") for name in re.findall(r"""["'](.+?)["']""", included)
            ]
        return sorted({join(folder, name) for name in names} & repo_files.folders)

    def toolchains(self, project: Project) -> tuple[str, ...]:
        return ("java",)

    def start(self, repo_files: RepoFiles, project: Project, program: str, version: str | None) -> str:
        goal = (
            ":check"
            if project.manager == "maven"
            else {"checkstyle": "Main", "detekt": ""}.get(program, "Check")
        )
        return f"{_build_tool(repo_files, project)} {program}{goal}"

    def checks(self, repo_files: RepoFiles, project: Project) -> list[str]:
        return [_build_tool(repo_files, project) + (" -B verify" if project.manager == "maven" else " check")]


def _build_tool(repo_files: RepoFiles, project: Project) -> str:
    program = "mvn" if project.manager == "maven" else "gradle"
    return f"./{program}w" if repo_files.has(project.folder, f"{program}w") else program

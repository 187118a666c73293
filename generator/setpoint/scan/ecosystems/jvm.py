"""Maven and Gradle."""

import re

from setpoint.scan.ecosystems.project import Ecosystem, Project
from setpoint.scan.repo_files import Checkout, evidence, join

_GRADLE = ("settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle")


class Jvm(Ecosystem):
    programs = ("java", "mvn", "gradle")

    def managers(self, checkout: Checkout, folder: str) -> dict[str, str]:
        return evidence(checkout, folder, gradle=_GRADLE, maven=("pom.xml",))

    def members(self, checkout: Checkout, folder: str) -> list[str]:
        names = re.findall(r"<module>(.+?)</module>", checkout.text(join(folder, "pom.xml")))
        settings = checkout.text(checkout.first(folder, *_GRADLE[:2]) or "")
        for included in re.findall(r"(?m)^\s*include\b *(\([^)]*|.*)", settings):
            names += [
                name.strip(":").replace(":", "/") for name in re.findall(r"""["'](.+?)["']""", included)
            ]
        return sorted({join(folder, name) for name in names} & checkout.folders)

    def toolchains(self, project: Project) -> tuple[str, ...]:
        return ("java",)

    def start(self, checkout: Checkout, project: Project, program: str, version: str | None) -> str:
        goal = (
            ":check"
            if project.manager == "maven"
            else {"checkstyle": "Main", "detekt": ""}.get(program, "Check")
        )
        return f"{_build_tool(checkout, project)} {program}{goal}"

    def checks(self, checkout: Checkout, project: Project) -> list[str]:
        return [_build_tool(checkout, project) + (" -B verify" if project.manager == "maven" else " check")]


def _build_tool(checkout: Checkout, project: Project) -> str:
    program = "mvn" if project.manager == "maven" else "gradle"
    return f"./{program}w" if checkout.has(project.folder, f"{program}w") else program

"""Go modules and workspaces."""

import re

from setpoint.model.design import Command
from setpoint.scan.ecosystems.project import Ecosystem, Needs, Project, WorkflowStep
from setpoint.scan.repo_files import RepoFiles, evidence, globbed, join

_LAST_V1 = "1.64.8"


class Go(Ecosystem):
    programs = ("go", "gofmt", "golangci-lint")

    def managers(self, repo_files: RepoFiles, folder: str) -> dict[str, str]:
        return evidence(repo_files, folder, go=("go.mod", "go.work"))

    def members(self, repo_files: RepoFiles, folder: str) -> list[str]:
        used = re.findall(r"(?m)^(?:use)?\s+(\.?[\w./-]+)\s*$", repo_files.text(join(folder, "go.work")))
        return globbed(repo_files, folder, used, "go.mod")

    def package_name(self, repo_files: RepoFiles, folder: str) -> str:
        return "".join(re.findall(r"(?m)^module +(\S+)", repo_files.text(join(folder, "go.mod"))))

    def start(self, repo_files: RepoFiles, project: Project, program: str, version: str | None) -> str:
        return f"go tool {program}" if _is_module_tool(repo_files, project, program) else program

    def checks(self, repo_files: RepoFiles, project: Project) -> list[str]:
        # At the root of a workspace, `./...` covers no other module.
        folders = ["."] * repo_files.has(project.folder, "go.mod")
        folders += [
            "./" + each.removeprefix(project.folder + "/")
            for each in self.members(repo_files, project.folder)
        ]
        return [f"go {verb} " + " ".join(f"{folder}/..." for folder in folders) for verb in ("test", "vet")]

    def setup(self, repo_files: RepoFiles, project: Project, needs: Needs) -> list[Command]:
        return [Command("go mod download", project.folder)]

    def steps(self, repo_files: RepoFiles, project: Project, needs: Needs) -> list[WorkflowStep]:
        name = "golangci-lint"
        if name not in needs.programs + needs.tools or _is_module_tool(repo_files, project, name):
            return []
        version = needs.versions.get(name)
        if not version:  # version 2 rejects a configuration that does not ask for it
            config = repo_files.matching(project.folder, r"\.golangci\.(ya?ml|toml|json)")
            version = _LAST_V1 if config and "version" not in repo_files.data(config[0]) else None
        module = "github.com/golangci/golangci-lint" + ("" if (version or "").startswith("1.") else "/v2")
        run = f"go install {module}/cmd/{name}@{f'v{version}' if version else 'latest'}"
        return [{"name": f"Install {name}", "run": run, "env": {"GOTOOLCHAIN": "auto"}}]


def _is_module_tool(repo_files: RepoFiles, project: Project, program: str) -> bool:
    return bool(re.search(rf"(?m)/{re.escape(program)}$", repo_files.text(join(project.folder, "go.mod"))))

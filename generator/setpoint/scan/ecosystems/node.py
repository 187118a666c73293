"""npm, pnpm, Yarn and Bun."""

import re

from setpoint.model.actions import pinned
from setpoint.model.design import Command
from setpoint.scan.ecosystems.project import Ecosystem, Needs, Project, WorkflowStep
from setpoint.scan.lenient_yaml import text, text_table
from setpoint.scan.node_workspace import LOCKS, members, named_managers
from setpoint.scan.repo_files import RepoFiles, evidence, join

_PACKAGES = {
    "tsc": "typescript",
    "biome": "@biomejs/biome",
    "playwright": "@playwright/test",
    "ast-grep": "@ast-grep/cli",
}
_EXEC = {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bunx"}


class Node(Ecosystem):
    programs = ("node", "npx", "npm")

    def managers(self, repo_files: RepoFiles, folder: str) -> dict[str, str]:
        if not repo_files.has(folder, "package.json"):
            return {}
        return named_managers(repo_files, folder) or evidence(repo_files, folder, npm=("package.json",))

    def members(self, repo_files: RepoFiles, folder: str) -> list[str]:
        return members(repo_files, folder)

    def package_name(self, repo_files: RepoFiles, folder: str) -> str:
        return text(repo_files.data(join(folder, "package.json")), "name")

    def toolchains(self, project: Project) -> tuple[str, ...]:
        return ("node", "bun") if project.manager == "bun" else ("node",)

    def declared(
        self, repo_files: RepoFiles, project: Project, package: str
    ) -> tuple[str, str | None] | None:
        path, name = join(project.folder, "package.json"), _PACKAGES.get(package, package)
        listed = text_table(repo_files.data(path), "dependencies") | text_table(
            repo_files.data(path), "devDependencies"
        )
        if name not in listed:
            return None
        source = repo_files.source(path, '[dD]ependencies"', f'"{re.escape(name)}"')
        return source, listed[name] if re.fullmatch(r"\d+\.\d+\.\d+", listed[name]) else None

    def provides(self, repo_files: RepoFiles, project: Project, program: str) -> bool:
        is_manager = program in (project.manager, _EXEC[project.manager])
        return is_manager or super().provides(repo_files, project, program)

    def start(self, repo_files: RepoFiles, project: Project, program: str, version: str | None) -> str:
        if self.declared(repo_files, project, program) or not version:
            # Yarn 1 would print a banner into the tool's output.
            launcher = "yarn --silent run" if _is_classic(repo_files, project) else _EXEC[project.manager]
            return f"{launcher} {program}"
        return f"npx --yes --package {_PACKAGES.get(program, program)}@{version} {program}"

    def checks(self, repo_files: RepoFiles, project: Project) -> list[str]:
        has_tests = project.manager == "bun" and any(".test." in path for path in repo_files.files)
        has_script = text(repo_files.data(join(project.folder, "package.json")), "scripts", "test")
        return ["bun test"] if has_tests and not has_script else []

    def setup(self, repo_files: RepoFiles, project: Project, needs: Needs) -> list[Command]:
        name, is_classic = project.manager, _is_classic(repo_files, project)
        if not repo_files.first(project.folder, *LOCKS[name]):
            # A new lock file would end up in the pull request.
            no_lock = {"npm": " --no-package-lock", "bun": " --no-save", "pnpm": " --no-lockfile"}
            return [
                Command(f"{name} install" + no_lock.get(name, " --no-lockfile" * is_classic), project.folder)
            ]
        strict = "--immutable" if name == "yarn" and not is_classic else "--frozen-lockfile"
        line = "npm ci" if name == "npm" else f"{name} install {strict}"
        in_ci = (needs.ci_install(project) or "").split()
        loosened = [word for word in in_ci if word in ("--legacy-peer-deps", "--force", "--ignore-engines")]
        return [Command(" ".join([line, *loosened]), project.folder)]

    def steps(self, repo_files: RepoFiles, project: Project, needs: Needs) -> list[WorkflowStep]:
        path = join(project.folder, "package.json")
        is_named = bool(text(repo_files.data(path), "packageManager"))
        if project.manager == "yarn" and (is_named or not _is_classic(repo_files, project)):
            return [{"name": "Enable Yarn", "run": "corepack enable"}]
        if project.manager != "pnpm":
            return []
        step: WorkflowStep = {"uses": pinned("pnpm/action-setup")}
        if is_named:  # the action refuses a version given twice
            return [step if project.folder == "." else step | {"with": {"package_json_file": path}}]
        in_ci = (
            action.inputs.get("version") for action in needs.actions if action.name == "pnpm/action-setup"
        )
        is_old = re.match(r"lockfileVersion: '?6", repo_files.text(join(project.folder, "pnpm-lock.yaml")))
        return [step | {"with": {"version": next(filter(None, in_ci), "8" if is_old else "10")}}]


def _is_classic(repo_files: RepoFiles, project: Project) -> bool:
    """Whether the manager is Yarn 1."""
    named = text(repo_files.data(join(project.folder, "package.json")), "packageManager")
    is_first = named.startswith("yarn@1.") if named else not repo_files.has(project.folder, ".yarnrc.yml")
    return project.manager == "yarn" and is_first

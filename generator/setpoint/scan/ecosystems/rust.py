"""Cargo."""

from setpoint.scan.ecosystems.project import Ecosystem, Project
from setpoint.scan.lenient_yaml import text, texts
from setpoint.scan.repo_files import RepoFiles, evidence, globbed, join


class Rust(Ecosystem):
    programs = ("cargo", "rustc", "rustfmt")

    def managers(self, repo_files: RepoFiles, folder: str) -> dict[str, str]:
        return evidence(repo_files, folder, cargo=("Cargo.toml",))

    def members(self, repo_files: RepoFiles, folder: str) -> list[str]:
        manifest = repo_files.data(join(folder, "Cargo.toml"))
        excluded = [f"!{each}" for each in texts(manifest, "workspace", "exclude")]
        return globbed(repo_files, folder, texts(manifest, "workspace", "members") + excluded, "Cargo.toml")

    def package_name(self, repo_files: RepoFiles, folder: str) -> str:
        return text(repo_files.data(join(folder, "Cargo.toml")), "package", "name")

    def start(self, repo_files: RepoFiles, project: Project, program: str, version: str | None) -> str:
        return "cargo fmt" if program == "rustfmt" else f"cargo {program}"

    def checks(self, repo_files: RepoFiles, project: Project) -> list[str]:
        return ["cargo test --workspace" if self.members(repo_files, project.folder) else "cargo test"]

"""Cargo."""

from setpoint.scan.ecosystems.project import Ecosystem, Project
from setpoint.scan.lenient_yaml import text, texts
from setpoint.scan.repo_files import Checkout, evidence, globbed, join


class Rust(Ecosystem):
    programs = ("cargo", "rustc", "rustfmt")

    def managers(self, checkout: Checkout, folder: str) -> dict[str, str]:
        return evidence(checkout, folder, cargo=("Cargo.toml",))

    def members(self, checkout: Checkout, folder: str) -> list[str]:
        manifest = checkout.data(join(folder, "Cargo.toml"))
        excluded = [f"!{each}" for each in texts(manifest, "workspace", "exclude")]
        return globbed(checkout, folder, texts(manifest, "workspace", "members") + excluded, "Cargo.toml")

    def package_name(self, checkout: Checkout, folder: str) -> str:
        return text(checkout.data(join(folder, "Cargo.toml")), "package", "name")

    def start(self, checkout: Checkout, project: Project, program: str, version: str | None) -> str:
        return "cargo fmt" if program == "rustfmt" else f"cargo {program}"

    def checks(self, checkout: Checkout, project: Project) -> list[str]:
        return ["cargo test --workspace" if self.members(checkout, project.folder) else "cargo test"]

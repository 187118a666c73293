"""Bundler."""

import re

from setpoint.model.design import Command
from setpoint.scan.ecosystems.project import Ecosystem, Needs, Project
from setpoint.scan.repo_files import RepoFiles, evidence, join


class Ruby(Ecosystem):
    programs = ("ruby", "bundle")

    def managers(self, repo_files: RepoFiles, folder: str) -> dict[str, str]:
        return evidence(repo_files, folder, bundler=("Gemfile", "gems.rb"))

    def declared(
        self, repo_files: RepoFiles, project: Project, package: str
    ) -> tuple[str, str | None] | None:
        mention = rf"""(?m)^[^#\n]*(gem|dependency)[ (]+["']{re.escape(package)}(-rails)?["']"""
        for path in repo_files.matching(project.folder, r"Gemfile|gems\.rb|.*\.gemspec"):
            if re.search(mention, repo_files.text(path)):
                lock = repo_files.text(join(project.folder, "Gemfile.lock"))
                version = re.search(rf"(?m)^    {re.escape(package)} \(([\d.]+)\)", lock)
                return repo_files.source(path, mention), version[1] if version else None
        return None

    def start(self, repo_files: RepoFiles, project: Project, program: str, version: str | None) -> str:
        return f"bundle exec {program}"

    def checks(self, repo_files: RepoFiles, project: Project) -> list[str]:
        is_rails = (
            repo_files.has(project.folder, "bin/rails") and join(project.folder, "test") in repo_files.folders
        )
        return ["bundle exec rails test"] if is_rails else []

    def setup(self, repo_files: RepoFiles, project: Project, needs: Needs) -> list[Command]:
        return [Command("bundle install", project.folder)]

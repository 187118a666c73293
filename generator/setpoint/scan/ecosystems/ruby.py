"""Bundler."""

import re

from setpoint.model.loop import Command
from setpoint.scan.ecosystems.project import Ecosystem, Needs, Project
from setpoint.scan.repo_files import Checkout, evidence, join


class Ruby(Ecosystem):
    programs = ("ruby", "bundle")

    def managers(self, checkout: Checkout, folder: str) -> dict[str, str]:
        return evidence(checkout, folder, bundler=("Gemfile", "gems.rb"))

    def declared(self, checkout: Checkout, project: Project, package: str) -> tuple[str, str | None] | None:
        mention = rf"""(?m)^[^#\n]*(gem|dependency)[ (]+["']{re.escape(package)}(-rails)?["']"""
        for path in checkout.matching(project.folder, r"Gemfile|gems\.rb|.*\.gemspec"):
            if re.search(mention, checkout.text(path)):
                lock = checkout.text(join(project.folder, "Gemfile.lock"))
                version = re.search(rf"(?m)^    {re.escape(package)} \(([\d.]+)\)", lock)
                return checkout.source(path, mention), version[1] if version else None
        return None

    def start(self, checkout: Checkout, project: Project, program: str, version: str | None) -> str:
        return f"bundle exec {program}"

    def checks(self, checkout: Checkout, project: Project) -> list[str]:
        is_rails = (
            checkout.has(project.folder, "bin/rails") and join(project.folder, "test") in checkout.folders
        )
        return ["bundle exec rails test"] if is_rails else []

    def setup(self, checkout: Checkout, project: Project, needs: Needs) -> list[Command]:
        return [Command("bundle install", project.folder)]

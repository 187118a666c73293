"""A loop's ready `setup`, checks and workflow steps: few checks, and exactly what they need to run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from setpoint.model.path_patterns import holds
from setpoint.model.survey import Defaults, Purpose, Tool, Toolchain, unique
from setpoint.scan import known_programs
from setpoint.scan.ci.job import CiJob
from setpoint.scan.command_effects import effect_of
from setpoint.scan.command_ranking import Candidate
from setpoint.scan.ecosystems import ECOSYSTEMS
from setpoint.scan.ecosystems.project import Needs, Project
from setpoint.scan.repo_files import RepoFiles
from setpoint.scan.toolchains import setup_steps, toolchain

# Quick ones first, so that a bad change fails early.
_ORDER: tuple[Purpose, ...] = ("format", "lint", "types", "test")
_MIN_SCORE = 50
_MAX_PROJECTS = 4
_MAX_SPARES = 12
_JUST = {"name": "Install just", "run": "uv tool install rust-just"}


@dataclass(frozen=True)
class DefaultsBuilder:
    repo_files: RepoFiles
    jobs: list[CiJob]
    tools: list[Tool]
    candidates: list[Candidate]

    @cached_property
    def served(self) -> dict[str, str]:
        """The ecosystems whose tests CI runs only beside a database or the like, and where it does."""
        found, alone = dict[str, str](), set[str]()
        for job in (job for job in self.jobs if job.gates_changes):
            for step in job.commands:
                effect = effect_of(self.repo_files, step.run, step.cwd)
                tested = effect.ecosystems if "test" in effect.purposes and not effect.heavy else set()
                if job.needs_services:
                    found = dict.fromkeys(sorted(tested), step.source) | found
                else:
                    alone |= tested
        return {name: source for name, source in found.items() if name not in alone}

    @cached_property
    def _insisted(self) -> set[str]:
        """The tools that CI or a hook runs."""
        return {tool.name for tool in self.tools if tool.enforced or tool.hooked}

    def plan(self, projects: list[Project]) -> tuple[Defaults, list[Toolchain]]:
        """For the projects of one ecosystem."""
        checks, setup, steps, chains = [], [], [], list[Toolchain]()
        ready, coverage = list[Candidate](), None
        for project in projects[:_MAX_PROJECTS]:
            ecosystem, usable = ECOSYSTEMS[project.ecosystem], self._usable(project)
            chosen = self._checks(usable, project)
            ready += usable
            needs = self._needs(project, chosen)
            checks += chosen
            setup += ecosystem.setup(self.repo_files, project, needs)
            for name in ecosystem.toolchains(project):
                if all(chain.name != name for chain in chains):
                    chains.append(toolchain(self.repo_files, project, name, needs.actions))
                    steps += setup_steps(chains[-1], needs.actions)
            steps += ecosystem.steps(self.repo_files, project, needs)
            if project.folder == "." and any("pytest" in each.effect.tools for each in usable):
                coverage = ecosystem.coverage_setup(self.repo_files, project)
        if not projects:
            ready = self._usable(None)
            checks = self._checks(ready, None)
        steps += [_JUST for check in checks if "just" in check.effect.programs]
        commands = unique(check.offer.as_command() for check in checks)
        offers = unique(each.offer for each in [*checks, *ready[:_MAX_SPARES]])
        return Defaults(unique(setup), commands, unique(steps), offers, coverage), chains

    def _usable(self, project: Project | None) -> list[Candidate]:
        """Best first. A linter that CI leaves out may well fail, but is better than no check at all."""
        ready = [each for each in self.candidates if self._is_ready(each, project)]
        return [each for each in ready if not self._is_unenforced(each)] or ready

    def _checks(self, usable: list[Candidate], project: Project | None) -> list[Candidate]:
        """The best command for each purpose, each tool that the project insists on, and each member."""
        chosen: list[Candidate] = []
        for candidate in usable:
            purposes, folder = candidate.effect.purposes & set(_ORDER), candidate.offer.cwd
            rivals = [
                each
                for each in chosen
                if not (candidate.offer.composed and each.offer.composed and each.offer.cwd != folder)
            ]
            covered = {purpose for each in rivals for purpose in each.effect.purposes}
            tools = candidate.effect.tools
            is_new = tools & self._insisted and not any(tools & each.effect.tools for each in rivals)
            if (purposes - covered or is_new) and "test" not in purposes & covered:
                outdone = [
                    each
                    for each in rivals
                    if each.effect.purposes < purposes and each.effect.tools & self._insisted <= tools
                ]
                chosen = [each for each in chosen if each not in outdone] + [candidate]
        chosen.sort(key=lambda each: max(_ORDER.index(p) for p in each.effect.purposes if p in _ORDER))
        return [*list(self._builds(chosen, project))[:1], *chosen]

    def _builds(self, checks: list[Candidate], project: Project | None) -> Iterator[Candidate]:
        """JavaScript checks often read what a build wrote, so a build that CI runs before them stays."""
        builds = {
            (each.offer.command, each.offer.cwd): each
            for each in self.candidates
            if each.offer.purposes == ("build",)
        }
        for check in checks if project and project.ecosystem == "node" else ():
            for step in check.job.commands if check.job else ():
                if step.source == check.offer.source:
                    break
                if (step.run, step.cwd) in builds:
                    yield builds[step.run, step.cwd]

    def _is_ready(self, candidate: Candidate, project: Project | None) -> bool:
        """Whether it should pass on an untouched tree, given only the project's setup."""
        effect, offer = candidate.effect, candidate.offer
        if candidate.score < _MIN_SCORE or effect.heavy or effect.installs or effect.reads_venv:
            return False
        if not effect.purposes & set(_ORDER) or (
            "test" in effect.purposes and self._lacks_services(candidate)
        ):
            return False
        if not project:
            return True
        is_near = holds(project.folder, offer.cwd) or offer.cwd == "."
        needed = effect.programs - known_programs.BASIC - {"just"}
        provided = all(
            ECOSYSTEMS[project.ecosystem].provides(self.repo_files, project, name) for name in needed
        )
        return is_near and provided and effect.ecosystems <= {project.ecosystem}

    def _is_unenforced(self, candidate: Candidate) -> bool:
        """Whether CI checks changes, and neither it nor a hook runs this linter."""
        has_gate = any(tool.enforced for tool in self.tools) or any(each.job for each in self.candidates)
        idle = ({tool.name for tool in self.tools} - self._insisted) & candidate.effect.tools
        return bool(
            has_gate and idle and not candidate.offer.in_ci and "test" not in candidate.effect.purposes
        )

    def _lacks_services(self, test: Candidate) -> bool:
        if re.search(r"\bunit\b", test.offer.command):
            return False
        if test.job:
            return test.job.needs_services
        return bool(test.effect.ecosystems & self.served.keys())

    def _needs(self, project: Project, checks: list[Candidate]) -> Needs:
        own_jobs = [check.job for check in reversed(checks) if check.job]
        steps = [step for job in own_jobs for step in job.commands]
        installs = (
            each for step in steps for each in effect_of(self.repo_files, step.run, step.cwd).installs
        )
        jobs = own_jobs + sorted(self.jobs, key=lambda job: not job.gates_changes)
        tools = [tool for tool in self.tools if tool.cwd == project.folder and tool.name != "pre-commit"]
        # Of two setup actions in one job, the later decides.
        return Needs(
            tuple(sorted({name for check in checks for name in check.effect.programs})),
            tuple(tool.name for tool in tools),
            unique(installs),
            tuple(action for job in jobs for action in reversed(job.actions)),
            {tool.name: tool.version for tool in tools if tool.version},
        )

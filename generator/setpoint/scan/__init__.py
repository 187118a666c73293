"""Read a repository, running none of its code."""

import re
from collections import Counter

from setpoint.config.load import loop_names
from setpoint.model.design import GitHub
from setpoint.model.loop import skills_home
from setpoint.model.survey import Defaults, KnownCommand, Survey, Toolchain
from setpoint.scan import ci
from setpoint.scan.ai_rules import ai_policy
from setpoint.scan.checkout import checkout
from setpoint.scan.ci.job import CiJob
from setpoint.scan.command_effects import effect_of
from setpoint.scan.command_ranking import Candidate, candidates
from setpoint.scan.conventions import agent_files, conventions
from setpoint.scan.defaults import DefaultsBuilder
from setpoint.scan.ecosystems import find_projects, packages
from setpoint.scan.ecosystems.project import Project
from setpoint.scan.history import recent_commits
from setpoint.scan.languages import foreign_code, languages
from setpoint.scan.repo_files import RepoFiles
from setpoint.scan.tools import find_tools
from setpoint.system.git import Repo

_MAX_OFFERS = 20


def survey(repo: Repo) -> Survey:
    """A file that cannot be read becomes a warning; it never stops the scan."""
    repo_files = RepoFiles(repo.path, repo.files())
    generated, vendored, own_code = foreign_code(repo_files)
    spoken = languages(repo_files, own_code)
    systems = ci.read(repo_files)
    jobs = [job for each in systems.values() for job in each]
    found = [_as_ci_installs(repo_files, project, jobs) for project in find_projects(repo_files)]
    by_size = list(dict.fromkeys([*(each.ecosystem for each in spoken), *(each.ecosystem for each in found)]))
    projects = sorted(found, key=lambda project: by_size.index(project.ecosystem))
    tools = find_tools(repo_files, projects, jobs)
    offers = candidates(repo_files, projects, jobs, tools)

    planner, defaults, toolchains = (
        DefaultsBuilder(repo_files, jobs, tools, offers),
        dict[str, Defaults](),
        list[Toolchain](),
    )
    for name in by_size or ["other"]:
        own = [project for project in projects if project.ecosystem == name]
        if own or not projects:
            defaults[name], chains = planner.plan(own)
            toolchains += [chain for chain in chains if chain.version or chain.version_file]

    unserved = [
        f"the {name} tests need services that CI starts ({source}), so the default checks leave them out; "
        "add them to verify.commands, and the services to github.services"
        for name, source in planner.served.items()
        if name in defaults
    ]
    at_root = [project for project in projects if project.folder == "."]
    return Survey(
        default_branch=repo.default_branch(),
        package_managers=tuple(dict.fromkeys(name for each in at_root or projects for name in each.managers)),
        tools=tuple(dict.fromkeys(tool.name for tool in tools)),
        ci=tuple(systems),
        skills_dir=skills_home(repo.path),
        install=_installs(offers, projects, defaults),
        validation=tuple(each.offer for each in offers if each.offer.purposes != ("install",))[:_MAX_OFFERS],
        languages=spoken,
        packages=packages(repo_files, projects),
        tool_details=tuple(tools),
        toolchains=tuple(toolchains),
        runner=_runner(jobs),
        generated=generated,
        vendored=vendored,
        defaults=defaults,
        loops=tuple(loop_names(repo.path)),
        conventions=conventions(repo_files, recent_commits(repo)),
        agent_files=agent_files(repo_files),
        ai_policy=ai_policy(repo_files),
        checkout=checkout(repo_files, jobs),
        warnings=(*repo_files.warnings, *unserved),
    )


def _as_ci_installs(repo_files: RepoFiles, project: Project, jobs: list[CiJob]) -> Project:
    """A library often commits no lock file, and then only its CI names the manager."""
    if project.manager == "pip" and repo_files.has(project.folder, "pyproject.toml"):
        for step in (step for job in jobs if job.gates_changes for step in job.commands):
            for install in effect_of(repo_files, step.run, step.cwd).installs:
                if install.manager in ("uv", "poetry", "pdm") and install.cwd == project.folder:
                    others = {name: source for name, source in project.managers.items() if name != "pip"}
                    return project._replace(managers={install.manager: step.source} | others)
    return project


def _installs(
    offers: list[Candidate], projects: list[Project], defaults: dict[str, Defaults]
) -> tuple[KnownCommand, ...]:
    """The repository's own commands for its managers, then those that its manifests imply, then the rest."""
    managers = {name for project in projects for name in project.managers}
    stated = [each for each in offers if each.offer.purposes == ("install",)]
    own = [each.offer for each in stated if managers & {install.manager for install in each.effect.installs}]
    implied = [
        KnownCommand(
            command.run, command.cwd, project.source, purposes=("install",), ecosystems=(project.ecosystem,)
        )
        for project in projects
        for command in defaults[project.ecosystem].setup
        if command.cwd == project.folder
    ]
    unique: dict[tuple[str, str], KnownCommand] = {}
    for offer in own + implied + [each.offer for each in stated if not managers]:
        unique.setdefault((offer.command, offer.cwd), offer)
    return tuple(unique.values())[:_MAX_OFFERS]


def _runner(jobs: list[CiJob]) -> tuple[str, ...]:
    """The one that most jobs use. GitHub's moving and special-purpose labels give way to the default."""
    used = Counter(
        job.runner for job in jobs if job.gates_changes and job.runner and "${{" not in "".join(job.runner)
    )
    usual = next((labels for labels, _ in used.most_common(1)), ())
    is_standard = not usual or re.fullmatch(r"ubuntu-(latest|slim|1\d\.04|20\.04|.*-arm)", usual[0])
    return GitHub().runner if is_standard else usual

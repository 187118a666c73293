"""uv, Poetry, PDM, Hatch, Pipenv, pip and tox."""

import re
import shlex

from setpoint.model.design import Command
from setpoint.scan.ecosystems.project import Ecosystem, Needs, Project, WorkflowStep
from setpoint.scan.ecosystems.requirements import locked_version, requirement_files, requirements
from setpoint.scan.lenient_yaml import is_on, table, text, texts
from setpoint.scan.repo_files import RepoFiles, evidence, globbed, join, parent
from setpoint.scan.runners import pre_commit, tox

# Programs that can be had by name, if the project does not declare them.
_INSTALLABLE = (
    "ruff", "black", "isort", "flake8", "pylint", "mypy", "pyright", "pytest", "coverage", "codespell",
    "tox", "nox", "pre-commit", "prek", "hatch", "poetry", "pdm", "pipenv",
)  # fmt: skip
_SEE_IMPORTS = ("mypy", "pyright", "pylint", "pytest", "ty")
_GROUP_OPTIONS = {"uv": ("--group", "--extra"), "poetry": ("--with", "--extras"), "pdm": ("-G", "-G")}
_NOT_PORTABLE = re.compile(
    r"[$*]|\.whl|\.tar\.gz|--(python|target|prefix|root|all-extras|extra |resolution)|-r pyproject"
)
_PIP = ".venv/bin/python -m pip install"


class Python(Ecosystem):
    programs = ("python", "python3", "uv", "uvx", "unittest", *_INSTALLABLE)

    def managers(self, repo_files: RepoFiles, folder: str) -> dict[str, str]:
        path = join(folder, "pyproject.toml")
        manifest = repo_files.data(path)
        tool = table(manifest, "tool")
        found = evidence(repo_files, folder, uv=("uv.lock",), poetry=("poetry.lock",), pdm=("pdm.lock",))
        found |= evidence(repo_files, folder, pipenv=("Pipfile",))
        # Most `[tool.X]` tables only configure a build backend; these keys manage an environment.
        for name, keys in {
            "poetry": ("dependencies", "group", "package-mode", "name"),
            "pdm": ("dev-dependencies", "scripts"),
            "hatch": ("envs",),
            "uv": ("workspace", "dev-dependencies", "sources", "default-groups", "package"),
        }.items():
            if not found and table(tool, name).keys() & set(keys):
                found[name] = repo_files.source(path, rf"^\[tool\.{name}")
        if not found and table(repo_files.data(join(folder, "hatch.toml")), "envs"):
            found = evidence(repo_files, folder, hatch=("hatch.toml",))
        plain = (
            [path]
            if _is_package(repo_files, folder) or {"project", "dependency-groups"} & manifest.keys()
            else []
        )
        plain = requirement_files(repo_files, folder) + repo_files.matching(folder, r"setup\.py") + plain
        tox_config = tox.config(repo_files, folder)
        if not found and (plain or tox_config):
            found["pip"] = f"{plain[0] if plain else tox_config}:1"
        return found | ({"tox": f"{tox_config}:1"} if tox_config else {})

    def members(self, repo_files: RepoFiles, folder: str) -> list[str]:
        workspace = table(repo_files.data(join(folder, "pyproject.toml")), "tool", "uv", "workspace")
        patterns = texts(workspace, "members") + [f"!{each}" for each in texts(workspace, "exclude")]
        return globbed(repo_files, folder, patterns, "pyproject.toml")

    def package_name(self, repo_files: RepoFiles, folder: str) -> str:
        manifest = repo_files.data(join(folder, "pyproject.toml"))
        return text(manifest, "project", "name") or text(manifest, "tool", "poetry", "name")

    def declared(
        self, repo_files: RepoFiles, project: Project, package: str
    ) -> tuple[str, str | None] | None:
        for folder in (project.folder, *self.members(repo_files, project.folder)):
            if found := requirements(repo_files, folder).get(package):
                source = repo_files.source(found.path, rf"""(?i)(^ *|["']){re.escape(package)}(?![\w.-])""")
                return source, locked_version(repo_files, project.folder, package) or found.version
        return None

    def start(self, repo_files: RepoFiles, project: Project, program: str, version: str | None) -> str:
        manager, is_declared = project.manager, self.declared(repo_files, project, program)
        if manager == "uv" and is_declared:
            is_own = program in requirements(repo_files, project.folder)
            options = _options(repo_files, project, (program,)) if is_own else ["--all-packages"]
            return " ".join(["uv run", *options, program])
        if manager == "uv" and program in _SEE_IMPORTS:
            return f"uv run --with {_pinned(program, version)} {program}"
        if manager == "pip" and (is_declared or program in _SEE_IMPORTS):
            return program
        fetched = f"{program}@{version}" if version else program
        if manager == "hatch" and program in _SEE_IMPORTS:
            environment = _hatch_environment(repo_files, project.folder, program)
            return f"hatch run {environment}:{program}" if environment else f"uvx --with-editable . {fetched}"
        if manager != "hatch" and is_declared:
            return f"{manager} run {program}"
        return f"uvx {fetched}"

    def checks(self, repo_files: RepoFiles, project: Project) -> list[str]:
        if project.manager == "hatch":
            return ["hatch test"] if join(project.folder, "tests") in repo_files.folders else []
        run = "" if project.manager == "pip" else f"{project.manager} run "
        if repo_files.has(project.folder, "manage.py") and not self.declared(repo_files, project, "pytest"):
            return [f"{run}python manage.py test"]
        return []

    def setup(self, repo_files: RepoFiles, project: Project, needs: Needs) -> list[Command]:
        folder, manager = project.folder, project.manager
        options = _options(repo_files, project, needs.programs + needs.tools)
        if manager == "uv":
            locked = ["--locked"] if repo_files.has(folder, "uv.lock") else []
            every = ["--all-packages"] if self.members(repo_files, folder) else []
            return [
                Command(needs.ci_install(project) or " ".join(["uv sync", *locked, *every, *options]), folder)
            ]
        if manager in ("hatch", "pip"):
            lines = _pip_installs(repo_files, project, needs) if manager == "pip" else []
        elif manager == "pipenv":
            lines = [
                "pipenv sync --dev"
                if repo_files.has(folder, "Pipfile.lock")
                else "pipenv install --dev --skip-lock"
            ]
        else:
            lines = [needs.ci_install(project) or " ".join([f"{manager} install", *options])]
        # Without a .venv of the tree's own, each of these would install into whichever Python is active.
        is_ignored = re.search(r"(?m)^[/*]*\.venv[/*]?$", repo_files.text(".gitignore"))
        venv = "python3 -m venv .venv" + ("" if is_ignored else " && echo '*' > .venv/.gitignore")
        return [Command(line, folder) for line in ([venv, *lines] if lines else [])]

    def coverage_setup(self, repo_files: RepoFiles, project: Project) -> tuple[Command, ...] | None:
        if project.manager == "hatch":  # its environments lie outside the tree
            return None
        if any(self.declared(repo_files, project, name) for name in ("coverage", "pytest-cov")):
            return ()
        version = locked_version(repo_files, project.folder, "coverage")
        installer = "uv pip install --python .venv" if project.manager == "uv" else _PIP
        return (Command(f"{installer} {_pinned('coverage', version)}"),)

    def steps(self, repo_files: RepoFiles, project: Project, needs: Needs) -> list[WorkflowStep]:
        if project.manager == "pip":
            return []
        installed = requirements(repo_files, project.folder) if project.manager != "hatch" else {}
        wanted = [project.manager, *(program for program in needs.programs if program not in installed)]
        return [
            {
                "name": f"Install {name}",
                "run": f"uv tool install {_pinned(name, _version(repo_files, needs, name))}",
            }
            for name in dict.fromkeys(wanted)
            if name in _INSTALLABLE
        ]


def ruff_fixes(repo_files: RepoFiles, folder: str) -> bool:
    """Whether ruff's configuration makes a plain `ruff check` rewrite files."""
    own = repo_files.first(folder, ".ruff.toml", "ruff.toml")
    settings = (
        repo_files.data(own)
        if own
        else table(repo_files.data(join(folder, "pyproject.toml")), "tool", "ruff")
    )
    if not settings:
        return folder != "." and ruff_fixes(repo_files, parent(folder))
    inherited = repo_files.data(join(folder, text(settings, "extend")))
    return is_on((table(inherited, "tool", "ruff") or inherited) | settings, "fix")


def _hatch_environment(repo_files: RepoFiles, folder: str, package: str) -> str | None:
    """The first that installs the package. One with a matrix would run it several times."""
    environments = table(repo_files.data(join(folder, "pyproject.toml")), "tool", "hatch", "envs")
    for name, own in (environments | table(repo_files.data(join(folder, "hatch.toml")), "envs")).items():
        listed = texts(own, "dependencies") + texts(own, "extra-dependencies")
        is_single = "matrix" not in table(own) and not name.startswith("hatch-")
        if is_single and any(re.match(rf"{package}(?![\w-])", line) for line in listed):
            return name
    return None


def _is_package(repo_files: RepoFiles, folder: str) -> bool:
    has_backend = "[build-system]" in repo_files.text(join(folder, "pyproject.toml"))
    return has_backend or repo_files.has(folder, "setup.py")


def _pinned(package: str, version: str | None) -> str:
    return f"{package}=={version}" if version else package


def _version(repo_files: RepoFiles, needs: Needs, program: str) -> str | None:
    """As CI pins it, in an install command or an action's input; or else as pre-commit does."""
    pins = [
        word.partition("==")[2]
        for each in needs.installs
        for word in each.words
        if word.startswith(f"{program}==")
    ]
    for action in needs.actions:
        if re.search(rf"\b{re.escape(program)}\b", action.name):
            pins.append(action.inputs.get("version") or action.inputs.get(f"{program}-version", ""))
    exact = (pin for pin in pins if re.fullmatch(r"\d+\.\d+\.\d+", pin))
    return next(exact, None) or pre_commit.pinned_version(repo_files, program)


def _options(repo_files: RepoFiles, project: Project, packages: tuple[str, ...]) -> list[str]:
    """The options that make a manager install these packages too."""
    names = dict(zip(("group", "extra"), _GROUP_OPTIONS.get(project.manager, ()), strict=False))
    found = filter(None, map(requirements(repo_files, project.folder).get, packages))
    return list(
        dict.fromkeys(
            f"{names[each.kind]} {shlex.quote(each.holder)}" for each in found if each.kind in names
        )
    )


def _pip_installs(repo_files: RepoFiles, project: Project, needs: Needs) -> list[str]:
    """CI's own `pip install` commands, and one more for whatever they leave out."""
    lines = []
    for install in needs.installs:
        if (install.manager, install.cwd) == ("pip", project.folder):
            given = install.words[install.words.index("install") + 1 :]
            words = [word for word in given if word not in ("--user", "--system", "--break-system-packages")]
            is_preamble = set(words) <= {"-U", "--upgrade", "pip", "setuptools", "wheel", "uv"}
            if not is_preamble and not _NOT_PORTABLE.search(" ".join(words)):
                lines.append(shlex.join(words))
    missing = _missing(repo_files, project, needs, " ".join(lines))
    lines = list(dict.fromkeys([*lines, *([" ".join(missing)] if missing else [])]))
    groups = ["'pip>=25.1'"] if any("--group" in line for line in lines) else []
    return [f"{_PIP} {line}" for line in (*groups, *lines)]


def _missing(repo_files: RepoFiles, project: Project, needs: Needs, installed: str) -> list[str]:
    declared, folder = requirements(repo_files, project.folder), project.folder
    wanted = [name for name in needs.programs if name in _INSTALLABLE or name in declared]
    wanted += [name for name in needs.tools if name in declared or name in _SEE_IMPORTS]
    present, arguments, extras = set(re.findall(r"[\w./-]+", installed)), [], set()
    for name in (name for name in wanted if name not in present):
        found = declared.get(name)
        if not found:
            arguments.append(_pinned(name, _version(repo_files, needs, name)))
        elif found.holder in present:
            continue
        elif found.kind == "extra" and _is_package(repo_files, folder):
            extras.add(found.holder)
        elif found.kind in ("group", "file"):
            arguments.append(f"{'-r' if found.kind == 'file' else '--group'} {shlex.quote(found.holder)}")
        else:
            arguments.append(_pinned(name, found.version))
    own = []
    imports_code = {"python", "python3", *_SEE_IMPORTS} & {*needs.programs, *needs.tools}
    if extras or (imports_code and not {".", "-r"} & present):
        if repo_files.has(folder, "requirements.txt") and "requirements.txt" not in present:
            own.append("-r requirements.txt")
        if _is_package(repo_files, folder):
            own.append(f"-e '.[{','.join(sorted(extras))}]'" if extras else "-e .")
        else:
            own += map(
                shlex.quote, texts(repo_files.data(join(folder, "pyproject.toml")), "project", "dependencies")
            )
    return list(dict.fromkeys(own + arguments))

"""Which version of each language the repository builds with, and the workflow step that sets it up."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from setpoint.model.actions import pinned
from setpoint.model.survey import Toolchain
from setpoint.scan.ci.job import Action
from setpoint.scan.ecosystems.project import Project, WorkflowStep
from setpoint.scan.repo_files import RepoFiles, join


class _Kind(NamedTuple):
    action: str
    files: tuple[str, ...]
    """Version files that the action reads."""
    stated: dict[str, str]
    """Other files, each with an expression for the version in it."""
    inputs: dict[str, str | bool] = {}
    """These switch caches off: an agent's job must not fill one that a release restores."""
    fallback: str | None = None
    kept: tuple[str, ...] = ()
    """Inputs that are taken over from CI."""


def _managed(name: str) -> dict[str, str]:
    in_mise = rf"""^{name} *= *["'](?:[a-z]+-)?(\d[\d.]*)"""
    return {
        ".tool-versions": rf"^{name} +(?:[a-z]+-)?(\d+(?:\.\d+)*)",
        "mise.toml": in_mise,
        ".mise.toml": in_mise,
    }


_GRADLE = r"(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)"
_KINDS = {
    "python": _Kind(
        "actions/setup-python",
        (".python-version",),
        _managed("python") | {"Pipfile": r'^python_version *= *"([\d.]+)'},
        kept=("allow-prereleases",),
    ),
    "node": _Kind(
        "actions/setup-node",
        (".nvmrc", ".node-version"),
        _managed("node(?:js)?") | {"package.json": r'"node": *"[~^]?(\d+)[\d.x]*"'},
        {"package-manager-cache": False},
        "lts/*",
    ),
    "bun": _Kind(
        "oven-sh/setup-bun",
        (".bun-version",),
        _managed("bun") | {"package.json": r'"bun@([\d.]+)'},
        {"no-cache": True},
        "latest",
    ),
    "go": _Kind("actions/setup-go", (".go-version", "go.work", "go.mod"), {}, {"cache": False}, "stable"),
    "java": _Kind(
        "actions/setup-java",
        (".java-version",),
        _managed("java")
        | {"build.gradle.kts": _GRADLE, "build.gradle": _GRADLE}
        | {"pom.xml": r"<(?:maven\.compiler\.release|java\.version)>([1-9]\d)<"},
        {"distribution": "temurin"},
        "21",
        ("distribution",),
    ),
    "ruby": _Kind(
        "ruby/setup-ruby",
        (),
        {".ruby-version": r"^(?:ruby-)?(\d[\d.]*)", "Gemfile": r"""^ruby +["'](\d[\d.]*)"""}
        | _managed("ruby"),
        fallback="ruby",
        kept=("bundler", "rubygems"),
    ),
    "rust": _Kind("", ("rust-toolchain.toml", "rust-toolchain"), _managed("rust"), fallback="stable"),
}  # fmt: skip
_VERSION = re.compile(r"[\w.*/<>=^~ +-]+(\n[\w.*/<>=^~ +-]+)*")


def toolchain(repo_files: RepoFiles, project: Project, name: str, actions: Sequence[Action]) -> Toolchain:
    """As CI says, else as a version file or the manifest does."""
    kind = _KINDS[name]
    in_ci = list(_in_ci(repo_files, name, actions))
    in_files = list(_in_files(repo_files, project, name))
    found = in_ci + in_files
    if name == "rust":
        # rustup obeys the file, whatever CI installed; and a job on the oldest supported version only builds.
        manifest = repo_files.text(join(project.folder, "Cargo.toml"))
        oldest = tuple(re.findall(r'(?m)^rust-version *= *"(\d+\.\d+)', manifest))
        found = in_files + [each for each in in_ci if not (each.version or "").startswith(oldest)]
    return found[0] if found else Toolchain(name, project.source, kind.fallback)


def setup_steps(chain: Toolchain, actions: Sequence[Action]) -> list[WorkflowStep]:
    kind = _KINDS[chain.name]
    if chain.name == "rust":
        return [_rustup(chain)]
    if chain.version_file:
        inputs: dict[str, str | bool] = {f"{chain.name}-version-file": chain.version_file}
    elif chain.version:
        inputs = {f"{chain.name}-version": chain.version}
    else:
        return []
    given = next((action.inputs for action in actions if action.source == chain.source), {})
    inputs |= kind.inputs | {name: given[name] for name in kind.kept if name in given}
    return [{"uses": pinned(kind.action), "with": inputs}]


def _in_ci(repo_files: RepoFiles, name: str, actions: Sequence[Action]) -> Iterator[Toolchain]:
    for action in actions:
        is_setup = action.name.endswith(f"/setup-{name}") or (
            name == "python" and re.search("/setup-(uv|pdm)", action.name)
        )
        if name == "rust" and re.search(r"[/-]toolchain$", action.name):
            is_setup, version = True, action.inputs.get("toolchain", "")
        else:
            version = action.inputs.get(f"{name}-version", "").strip()
        file = action.inputs.get(f"{name}-version-file", "")
        if is_setup and _VERSION.fullmatch(version) and not re.search("nightly|beta|head", version):
            yield Toolchain(name, action.source, version)
        elif is_setup and repo_files.has(".", file):
            yield Toolchain(name, action.source, version_file=join(".", file))


def _in_files(repo_files: RepoFiles, project: Project, name: str) -> Iterator[Toolchain]:
    kind = _KINDS[name]
    for folder in dict.fromkeys([project.folder, "."]):
        if path := repo_files.first(folder, *kind.files):
            yield Toolchain(name, f"{path}:1", version_file=path)
        for file, pattern in kind.stated.items():
            if found := re.search(pattern, repo_files.text(join(folder, file)), re.MULTILINE):
                yield Toolchain(name, repo_files.source(join(folder, file), pattern), found[1])
    needed = r"""^(?:requires-)?python *= *["'](?:>=|\^|~=|==) *(3\.1[3-9])"""
    path = join(project.folder, "pyproject.toml")
    # The default runner's own Python is 3.12.
    if name == "python" and (found := re.search(needed, repo_files.text(path), re.MULTILINE)):
        yield Toolchain(name, repo_files.source(path, needed), found[1])


def _rustup(chain: Toolchain) -> WorkflowStep:
    if chain.version_file:
        run = "rustup toolchain install && rustup component add clippy rustfmt"
        folder = chain.version_file.rpartition("/")[0]
        return {"name": "Set up Rust", "run": run} | ({"working-directory": folder} if folder else {})
    version = chain.version if re.fullmatch(r"[\d.]+", chain.version or "") else "stable"
    install = f"rustup toolchain install {version} --profile minimal --component clippy,rustfmt"
    return {"name": "Set up Rust", "run": f"{install} && rustup default {version}"}

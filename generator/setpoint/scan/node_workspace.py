"""Which package manager a JavaScript project uses, and which packages its workspace holds."""

from setpoint.scan.lenient_yaml import text, texts
from setpoint.scan.repo_files import RepoFiles, evidence, globbed, join, once, parent

LOCKS = {
    "pnpm": ("pnpm-lock.yaml",),
    "bun": ("bun.lock", "bun.lockb"),
    "yarn": ("yarn.lock",),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
MANAGERS = tuple(LOCKS)


def manager(repo_files: RepoFiles, folder: str) -> str:
    """A workspace's member uses the manager of the folder above."""
    named = next(iter(named_managers(repo_files, folder)), None)
    return named or ("npm" if folder == "." else manager(repo_files, parent(folder)))


@once
def members(repo_files: RepoFiles, folder: str) -> list[str]:
    manifest = repo_files.data(join(folder, "package.json"))
    patterns = texts(repo_files.data(join(folder, "pnpm-workspace.yaml")), "packages")
    patterns = patterns or texts(manifest, "workspaces") or texts(manifest, "workspaces", "packages")
    return globbed(repo_files, folder, patterns, "package.json")


def named_managers(repo_files: RepoFiles, folder: str) -> dict[str, str]:
    path = join(folder, "package.json")
    name = text(repo_files.data(path), "packageManager").partition("@")[0]
    if name in MANAGERS:  # any other lock file is left over
        return {name: repo_files.source(path, '"packageManager"')}
    locked = evidence(repo_files, folder, **LOCKS)
    return locked or evidence(
        repo_files, folder, pnpm=("pnpm-workspace.yaml",), yarn=(".yarnrc.yml",), bun=("bunfig.toml",)
    )

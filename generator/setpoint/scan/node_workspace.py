"""Which package manager a JavaScript project uses, and which packages its workspace holds."""

from setpoint.scan.lenient_yaml import text, texts
from setpoint.scan.repo_files import Checkout, evidence, globbed, join, once, parent

LOCKS = {
    "pnpm": ("pnpm-lock.yaml",),
    "bun": ("bun.lock", "bun.lockb"),
    "yarn": ("yarn.lock",),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
MANAGERS = tuple(LOCKS)


def manager(checkout: Checkout, folder: str) -> str:
    """A workspace's member uses the manager of the folder above."""
    named = next(iter(named_managers(checkout, folder)), None)
    return named or ("npm" if folder == "." else manager(checkout, parent(folder)))


@once
def members(checkout: Checkout, folder: str) -> list[str]:
    manifest = checkout.data(join(folder, "package.json"))
    patterns = texts(checkout.data(join(folder, "pnpm-workspace.yaml")), "packages")
    patterns = patterns or texts(manifest, "workspaces") or texts(manifest, "workspaces", "packages")
    return globbed(checkout, folder, patterns, "package.json")


def named_managers(checkout: Checkout, folder: str) -> dict[str, str]:
    path = join(folder, "package.json")
    name = text(checkout.data(path), "packageManager").partition("@")[0]
    if name in MANAGERS:  # any other lock file is left over
        return {name: checkout.source(path, '"packageManager"')}
    locked = evidence(checkout, folder, **LOCKS)
    return locked or evidence(
        checkout, folder, pnpm=("pnpm-workspace.yaml",), yarn=(".yarnrc.yml",), bun=("bunfig.toml",)
    )

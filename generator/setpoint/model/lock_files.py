"""Lock files, which package managers rewrite of their own accord when one does not fit its manifest."""

import posixpath

_MANIFESTS = {
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock", "pixi.lock"),
    "Pipfile": ("Pipfile.lock",),
    "package.json": (
        "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb",
        "deno.lock",
    ),
    "Cargo.toml": ("Cargo.lock",),
    "Gemfile": ("Gemfile.lock",),
    "composer.json": ("composer.lock",),
}  # fmt: skip


def manifest_of(path: str) -> str | None:
    """The name of the file that this one locks. None if it is no lock file."""
    name = posixpath.basename(path)
    return next((manifest for manifest, locks in _MANIFESTS.items() if name in locks), None)

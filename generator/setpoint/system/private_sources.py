"""Submodules and LFS files in a tree that Setpoint moves from commit to commit.

Nothing is fetched here, since the checkout keeps no credentials: it all comes from what git already holds.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from setpoint.errors import OutsideError
from setpoint.model.design import Checkout
from setpoint.system.git import Repo

_NOTE = ".git/setpoint-checkout.json"
_POINTER = b"version https://git-lfs.github.com/spec/"
_POINTER_BYTES = 1024
# With no server, since a patch could name any in `.lfsconfig`.
_SMUDGE = (
    "-c", "filter.lfs.process=git-lfs filter-process", "-c", "lfs.skipDownloadErrors=true",
    "-c", "lfs.url=file:///dev/null",
)  # fmt: skip


def wanted(tree: Repo) -> Checkout:
    note = tree.path / _NOTE
    return msgspec.json.decode(note.read_bytes(), type=Checkout) if note.is_file() else Checkout()


def want(tree: Repo, checkout: Checkout) -> None:
    """From now on `update` gives the tree what `github.checkout` asks for. Not for a user's tree."""
    if checkout != wanted(tree):
        (tree.path / _NOTE).write_bytes(msgspec.json.encode(checkout))
    if checkout.lfs:
        _use_lfs(tree)


def update(tree: Repo) -> list[str]:
    """After a checkout: move submodules to their commits and fill in LFS files. Returns what is lacking."""
    return list(_update(tree, wanted(tree), ""))


def _update(tree: Repo, checkout: Checkout, prefix: str) -> Iterator[str]:
    if checkout.lfs:
        yield from (f"the LFS file {prefix}{name}" for name in _fill_pointers(tree))
    is_required = checkout.submodules == "recursive" or (checkout.submodules and not prefix)
    for name, commit in tree.submodules().items() if (tree.path / ".gitmodules").is_file() else ():
        inner = Repo(tree.path / name, {"GIT_LFS_SKIP_SMUDGE": "1"})
        if (inner.path / ".git").exists() and inner.resolve(commit):
            if checkout.lfs:
                _use_lfs(inner)
            if inner.resolve("HEAD") != commit:
                inner.run("checkout", "--quiet", "--force", "--detach", commit)
            yield from _update(inner, checkout, f"{prefix}{name}/")
        elif is_required:
            yield f"the submodule {prefix}{name} at {commit[:12]}"


def _use_lfs(tree: Repo) -> None:
    """Checkouts write pointers, so that one file that is not here cannot fail them."""
    if tree.attempt("lfs", "install", "--local", "--force", "--skip-repo", "--skip-smudge").returncode:
        raise OutsideError("`github.checkout.lfs` is set, but `git lfs` does not run", "install Git LFS")


def _fill_pointers(tree: Repo) -> list[str]:
    """Returns the files that are still pointers."""
    large = tree.names("ls-files", "-z", "--", ":(attr:filter=lfs)")
    if pointers := [name for name in large if _is_pointer(tree.path / name)]:
        for name in pointers:
            (tree.path / name).unlink()  # or git would take it for up to date
        tree.with_env(GIT_LFS_SKIP_SMUDGE="0").attempt(
            *_SMUDGE, "checkout-index", "--index", "-z", "--stdin", input=os.fsencode("\0".join(pointers))
        )
    return [name for name in pointers if not (tree.path / name).exists() or _is_pointer(tree.path / name)]


def _is_pointer(path: Path) -> bool:
    is_small = path.is_file() and not path.is_symlink() and path.stat().st_size < _POINTER_BYTES
    return is_small and path.read_bytes().startswith(_POINTER)

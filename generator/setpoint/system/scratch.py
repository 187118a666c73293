"""Throw-away checkouts, so that the user's own is never touched."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from setpoint.errors import UsageError
from setpoint.model.design import Checkout
from setpoint.system import log, private_sources
from setpoint.system.git import Repo
from setpoint.system.python_path import SOURCE_NOTE
from setpoint.text.words import some


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="setpoint-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


@contextmanager
def scratch_tree(source: Repo, commit: str, checkout: Checkout | None = None) -> Iterator[Repo]:
    """A repository of its own at that commit, which borrows the source's objects.

    Unlike a linked work tree it shares no branches, stash, remotes or credentials with the source, and
    leaves nothing behind there if the process is killed. Objects made in it stay in it.
    It has the source's submodules, and its LFS files if `checkout`, or the source's own, asks for them.
    """
    with scratch_folder() as folder:
        tree = _borrow(source, commit, folder / (source.path.name or "tree"))
        add_sources(tree, checkout or private_sources.wanted(source))
        yield tree


def add_sources(tree: Repo, checkout: Checkout) -> None:
    """Give a scratch tree what `github.checkout` asks for, as far as its source has that."""
    if checkout != private_sources.wanted(tree):
        private_sources.want(tree, checkout)
        if lacking := private_sources.update(tree):
            log.warn(f"this clone lacks {some(lacking)}, which `github.checkout` asks for")


def check_out(tree: Repo, content: str) -> list[str]:
    """Make the files those of a commit or tree object. Ignored files, such as installed packages, stay.

    Returns the submodules and LFS files that it should have and does not.
    """
    tree.run("read-tree", "--reset", "-u", content)
    tree.run("clean", "-ffdq")
    return private_sources.update(tree)


def _borrow(source: Repo, commit: str, path: Path) -> Repo:
    if not source.resolve(commit):
        raise UsageError(f"the commit {commit} is not in {source.path}", "fetch it first")
    path.mkdir(parents=True, exist_ok=True)
    # It has no remote to get large files from. Git LFS finds the source's through the borrowed objects.
    tree, lender = Repo(path, {"GIT_LFS_SKIP_SMUDGE": "1"}), source.git_dir
    tree.run(
        "init", "--quiet", "--template=", "--object-format", source.text("rev-parse", "--show-object-format")
    )
    (path / ".git/objects/info/alternates").write_bytes(os.fsencode((lender / "objects").resolve()) + b"\n")
    (path / SOURCE_NOTE).write_bytes(os.fsencode(source.path.resolve()))
    if (lender / "shallow").is_file():
        shutil.copy(lender / "shallow", path / ".git")
    # Builds that take their version from a tag need the tags.
    tags = source.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (path / ".git/packed-refs").write_bytes(tags)
    tree.run("checkout", "--quiet", "--detach", commit)
    if (path / ".gitmodules").is_file():
        for name, pinned in tree.submodules().items():
            inner = Repo(source.path / name)
            if (inner.path / ".git").exists() and inner.resolve(pinned):
                _borrow(inner, pinned, path / name)
    return tree

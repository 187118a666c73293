"""Setpoint runs git on the tree outside the sandbox, and a repository's settings can start programs."""

import shutil
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path

from setpoint.system.git import Repo


@contextmanager
def guarded(tree: Path) -> Iterator[list[Path]]:
    """Yields every `.git` in the tree, to be made read-only. Any that is new afterwards is removed."""
    if not (tree / ".git").exists():
        yield []
        return
    known = set(_inner_repositories(tree.resolve()))
    try:
        yield [tree / ".git", *known]
    finally:
        for new in set(_inner_repositories(tree.resolve(), known)) - known:
            if new.is_dir() and not new.is_symlink():
                shutil.rmtree(new)
            else:
                new.unlink()


def _inner_repositories(tree: Path, trusted: Container[Path] | None = None) -> Iterator[Path]:
    """The `.git` of submodules, and of untracked repositories, which git lists with a final slash."""
    repo = Repo(tree)
    submodules = repo.submodules()
    for name in [*submodules, *(name for name in repo.new_files() if name.endswith("/"))]:
        folder = tree / name
        if folder != tree and folder.resolve() == folder and (folder / ".git").exists():  # never by a link
            yield folder / ".git"
            if name in submodules and (trusted is None or folder / ".git" in trusted):
                yield from _inner_repositories(folder, trusted)

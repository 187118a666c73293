"""Setpoint runs git on the tree outside the sandbox, so nothing inside may tell git to start a program."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from setpoint.system.git import Repo

_SETTINGS = ("config*", "hooks", "info", "modules", "worktrees", "objects/info", "commondir", "setpoint*")
_SUBMODULE = "160000"


@contextmanager
def guarded(tree: Path) -> Iterator[list[Path]]:
    """Yields what must be read-only. Settings and repositories that are new afterwards are removed."""
    dot_git = tree / ".git"
    if not dot_git.exists():
        yield []
        return
    settings, repositories = _settings(dot_git), _inner_repositories(tree)
    try:
        yield [*settings, *repositories]
    finally:
        _remove(_settings(dot_git) - settings)  # before git runs again
        _remove(_inner_repositories(tree) - repositories)


def _settings(dot_git: Path) -> set[Path]:
    if dot_git.is_file():
        return {dot_git}
    return {path for pattern in _SETTINGS for path in dot_git.glob(pattern)}


def _inner_repositories(tree: Path) -> set[Path]:
    """The `.git` of submodules, and of untracked repositories, which git lists with a final slash."""
    repo = Repo(tree)
    staged = (entry.split("\t", 1) for entry in repo.names("ls-files", "-z", "--stage"))
    names = [name for details, name in staged if details.startswith(_SUBMODULE)]
    names += [name for name in repo.new_files() if name.endswith("/")]
    folders = (tree / name for name in names)
    # A link could lead to a repository of someone's that is not in the tree.
    inside = (folder for folder in folders if folder.resolve().is_relative_to(tree.resolve()))
    return {folder / ".git" for folder in inside if not folder.is_symlink() and (folder / ".git").exists()}


def _remove(paths: set[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()

"""Keeping configuration that came with a commit out of an agent's sight while it runs."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from setpoint.system.git import Repo


@contextmanager
def hide_config(repo: Repo, paths: Sequence[str]) -> Iterator[None]:
    """Move what git tracks under these paths into the git directory, and back afterwards.

    Untracked files are the developer's own, and stay. What a killed run left there, the next one puts back.
    """
    if not paths or not (repo.path / ".git").exists():
        yield
        return
    shelf = repo.path / repo.text("rev-parse", "--git-path", "setpoint-aside")
    shelf.mkdir(exist_ok=True)
    _put_back(shelf, repo.path, overwrite=False)
    try:
        for name in repo.names("ls-files", "-z", "--", *(f":(icase){path}" for path in paths)):
            if os.path.lexists(repo.path / name):
                shutil.move(repo.path / name, shelf / quote(os.fsencode(name), safe=""))
        yield
    finally:
        _put_back(shelf, repo.path, overwrite=True)


def _put_back(shelf: Path, tree: Path, *, overwrite: bool) -> None:
    for kept in sorted(shelf.glob("*")):
        place = tree / unquote(kept.name, errors="surrogateescape")
        if overwrite or not os.path.lexists(place):
            for path in (*reversed(place.parents), place):  # a link would lead the file out of the tree
                if path.is_relative_to(tree) and path != tree and path.is_symlink():
                    path.unlink()
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(kept, place)

"""A stand-in for a checkout that costs next to nothing, for measuring a few files of a large repository."""

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from setpoint.system.git import Repo
from setpoint.verify.diff import LINK, SUBMODULE, Version

INSTALLED = (".venv", "node_modules")


def write_excerpt(repo: Repo, versions: Iterable[Version], own: Iterable[str], folder: Path) -> None:
    """Make a git work tree in which these versions are real files and all that surrounds them is linked.

    The links lead into the checkout: a tool still sees which modules exist, and finds what is installed.
    Nothing is linked at the paths in `own`, which the caller writes.
    """
    given = list(versions)
    plain = [version for version in given if version.exists and version.mode not in (LINK, SUBMODULE)]
    taken = {*own, *(version.path for version in given)}
    folders = {"", *(parent for path in taken for parent in _parents(path))}
    folders -= {version.path for version in plain}
    for version in plain:
        (folder / version.path).parent.mkdir(parents=True, exist_ok=True)
        (folder / version.path).write_bytes(version.data)
    listed = [f"./{parent}/" for parent in folders if parent] + ["./"]
    tracked = repo.with_env(GIT_LITERAL_PATHSPECS="1").names(
        "ls-tree", "-z", "--name-only", "HEAD", "--", *listed
    )
    installed = [posixpath.join(parent, name) for parent in folders for name in INSTALLED]
    around = (path for path in {*tracked, *installed} - taken - folders if taken.isdisjoint(_parents(path)))
    linked = [path for path in around if os.access(f"{repo.path}/{path}", os.F_OK)]
    for parent in set(map(posixpath.dirname, linked)):
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for path in linked:
        os.symlink(f"{repo.path}/{path}", f"{folder}/{path}")  # noqa: PTH211 - hundreds, and pathlib is slow
    tree = Repo(folder)
    tree.run("init", "--quiet", "--template=")
    # Git need not look at the links. Tools read `info/exclude` too, and so it is not the place to say so.
    (folder / ".git/links").write_text("*\n")
    with (folder / ".git/config").open("a") as config:
        config.write("[core]\nexcludesFile = .git/links\n")
    # Once in the index, a file is measured even if an ignore rule covers it.
    names = b"".join(os.fsencode(version.path) + b"\0" for version in plain)
    tree.run("update-index", "--add", "--info-only", "-z", "--stdin", input=names)


def _parents(path: str) -> list[str]:
    return [path[:index] for index, character in enumerate(path) if character == "/"]

"""A copy of a work tree as it is now, for measuring where writes can do no harm."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_tree

_INSTALLED = (".venv", "node_modules")


@contextmanager
def tree_copy(tree: Path, added: Mapping[str, bytes]) -> Iterator[Path]:
    """The tree's files with `added` among them. Installed packages are linked, not copied."""
    repo = Repo(tree)
    commit = repo.commit(repo.with_files(repo.snapshot(), added), None, "Replica")
    with scratch_tree(repo, commit) as copy:
        for name in repo.names(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        ):
            link = copy.path / name
            if PurePosixPath(name).name in _INSTALLED and link.parent.is_dir():
                link.symlink_to(tree / name)
        yield copy.path

"""Stand-ins for a work tree: a copy in which writes do no harm, and a view with other configs."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from setpoint.sensors.adapter import folders_of
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_tree

_INSTALLED = (".venv", "node_modules")


@contextmanager
def tree_copy(tree: Path, added: Mapping[str, bytes]) -> Iterator[Path]:
    """The tree's files with `added` among them. Installed packages are linked, not copied."""
    repo = Repo(tree)
    with scratch_tree(repo, repo.commit_of("HEAD")) as copy:
        # New objects go to the copy: in an agent's sandbox, the tree's `.git` may be read-only.
        writing = repo.with_env(GIT_OBJECT_DIRECTORY=str(copy.git_dir / "objects"))
        commit = copy.commit(writing.with_files(writing.snapshot(), added), None, "Replica")
        copy.run("checkout", "--quiet", "--force", "--detach", commit)
        for name in repo.names(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        ):
            link = copy.path / name
            if PurePosixPath(name).name in _INSTALLED and link.parent.is_dir():
                link.symlink_to(tree / name)
        yield copy.path


def write_view(tree: Path, replaced: Mapping[str, bytes], view: Path, real: str = "") -> None:
    """Mirror the tree with links, but for these files. The folder `real` is no link either."""
    folders = folders_of([*replaced, f"{real}/"])
    for folder in folders:
        (view / folder).mkdir(parents=True, exist_ok=True)
        for entry in (tree / folder).iterdir():
            name = posixpath.join(folder, entry.name)
            if name in replaced:
                (view / name).write_bytes(replaced[name])
            elif name not in folders:
                (view / name).symlink_to(entry)

"""What git knows about a loop's files, and which of a user's files nobody has touched yet."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from setpoint.render.writer import real_name
from setpoint.system.git import Repo


def ignored(root: Path, names: Iterable[str]) -> list[str]:
    """Those of the paths that `git add` would leave out."""
    real = {path: name for name in names if (path := real_name(root, name))}
    listed = b"".join(os.fsencode(f"./{name}") + b"\0" for name in real)
    found = os.fsdecode(Repo(root).attempt("check-ignore", "-z", "--stdin", input=listed).stdout).split("\0")
    return [name for path, name in real.items() if f"./{path}" in found]


def is_committed(root: Path, name: str) -> bool:
    """Whether HEAD holds the file as it is now, line ends aside."""
    committed = Repo(root).read("HEAD", real_name(root, name) or name)
    return committed is not None and _digest(committed) == _digest((root / name).read_bytes())


def predates(root: Path, name: str, other: str) -> bool:
    """Whether the file was already committed when the other one was last added."""
    repo = Repo(root)
    added = repo.text("--literal-pathspecs", "log", "-1", "--diff-filter=A", "--format=%H", "--", other)
    before = "HEAD" if repo.read("HEAD", other) is None else f"{added}^"
    return repo.read(before, real_name(root, name) or name) is not None


def note_written(root: Path, contents: Iterable[bytes]) -> None:
    """Remember first contents, so that `remove` can tell them from a person's work before any commit."""
    path = _receipts(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as receipts:
        receipts.writelines(_digest(content) + "\n" for content in contents)


def is_as_written(root: Path, name: str) -> bool:
    path = _receipts(root)
    return path.is_file() and _digest((root / name).read_bytes()) in path.read_text().split()


def _receipts(root: Path) -> Path:
    return Repo(root).git_dir / "setpoint/written"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()

"""The one place that writes a loop's files: all of them or none."""

import os
import signal
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from setpoint.errors import UsageError
from setpoint.system.files import write_whole

_INTERRUPTS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


def apply(root: Path, changes: Mapping[str, bytes | None]) -> None:
    """Write each file, or delete it for None. After any failure, Ctrl-C included, all is as it was."""
    for name in changes:
        _check_place(root, name)
    paths = {root / name: content for name, content in changes.items()}
    before = {path: (path.read_bytes(), path.stat().st_mode) for path in paths if path.exists()}
    new_folders = {folder for path in paths for folder in path.parents if not folder.exists()}
    try:
        for path, content in paths.items():
            if content is None:
                path.unlink(missing_ok=True)
            else:
                write_whole(path, content)
    except BaseException:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)  # a second Ctrl-C waits
        for path in paths:
            with suppress(OSError):
                _restore(path, before.get(path))
        _prune(new_folders)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        raise
    deleted = [Path(name) for name, content in changes.items() if content is None]
    _prune({root / folder for name in deleted for folder in name.parents[:-1]})


def real_name(root: Path, name: str) -> str | None:
    """The path as git knows it, with linked folders followed. None if they lead out of the work tree."""
    folder, top = Path(os.path.realpath((root / name).parent)), root.resolve()
    if not folder.is_relative_to(top) or ".git" in folder.relative_to(top).parts:
        return None
    return (folder.relative_to(top) / Path(name).name).as_posix()


def _check_place(root: Path, name: str) -> None:
    help = "move that out of the way, or choose another place under `paths:` in loop.yml"
    if real_name(root, name) is None or (root / name).is_symlink():
        raise UsageError(f"cannot write {name}: a symbolic link leads out of the repository", help)
    for folder in Path(name).parents:
        if os.path.lexists(root / folder) and not (root / folder).is_dir():
            raise UsageError(f"cannot write {name}: {folder} is not a folder", help)


def _restore(path: Path, before: tuple[bytes, int] | None) -> None:
    if before is None:
        path.unlink(missing_ok=True)
    elif not path.exists() or path.read_bytes() != before[0]:
        write_whole(path, before[0])
        path.chmod(before[1])


def _prune(folders: set[Path]) -> None:
    """Delete those of the folders that are empty, deepest first."""
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()

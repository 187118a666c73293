"""Setpoint's own templates, search paths, and writing files whole."""

import os
import tempfile
from pathlib import Path

import setpoint


def templates_dir() -> Path:
    """Bundled inside the package in a wheel; beside the source in a checkout."""
    package = Path(setpoint.__file__).parent
    bundled = package / "templates"
    return bundled if bundled.is_dir() else package.parents[1] / "templates"


def outside(tree: Path, search_path: str) -> str:
    """A search path without the folders that are, or could be, in the tree."""
    folders = map(Path, search_path.split(os.pathsep))
    return os.pathsep.join(str(f) for f in folders if f.is_absolute() and not f.is_relative_to(tree))


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that an interruption leaves the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".setpoint-") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)

"""Setpoint's own templates, and writing files whole."""

import tempfile
from pathlib import Path

import setpoint


def templates_dir() -> Path:
    """Bundled inside the package in a wheel; beside the source in a checkout."""
    package = Path(setpoint.__file__).parent
    bundled = package / "templates"
    return bundled if bundled.is_dir() else package.parents[1] / "templates"


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that an interruption leaves the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".setpoint-") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)

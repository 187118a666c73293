"""What the steps of `actuator.sign_in` leave behind, which is for the agent alone."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from setpoint.model.loop import Loop
from setpoint.system.git import Repo

SECRET_NAME = re.compile(
    r"TOKEN(?!S)|SECRET|PASSW|PASSPHRASE|KEY$|KEY_ID$|[_:]_AUTH$|_IDENT$|HEADERS$", re.IGNORECASE
)
_EXPORTED = "SETPOINT_SIGN_IN"
_RUNNERS_OWN = ("GITHUB_", "RUNNER_", "ACTIONS_", "INPUT_", "STATE_", "SETPOINT_")
_TOKEN_IN_FILE = re.compile(r"(?<=Bearer )[^\s\"]+|[\w.=+-]{32,}")


def note_variables(loop: Loop, folder: Path) -> None:
    """In a workflow's step before the sign-in. `folder` lasts as long as the job."""
    if loop.actuator.sign_in:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "variables").write_text("\n".join(map(_fingerprint, os.environ)))


def take_credentials(loop: Loop, tree: Repo, folder: Path) -> None:
    """In a later step: learn which variables are new, and move the files that they name out of the tree."""
    if not (folder / "variables").exists():
        return
    older = (folder / "variables").read_text().split()
    others = (
        name for name in os.environ if name not in loop.secret_names and not name.startswith(_RUNNERS_OWN)
    )
    new = [name for name in others if _fingerprint(name) not in older]
    os.environ[_EXPORTED] = " ".join(new)
    root = tree.path.resolve()
    for name in new:
        path = Path(os.path.realpath(root / os.environ[name]))
        if not path.is_relative_to(root):
            continue
        inside = path.relative_to(root).as_posix()
        moved = folder / "files" / inside
        if _is_file(path) and tree.read("HEAD", inside) is None:
            moved.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, moved)
        if _is_file(moved):
            os.environ[name] = str(moved)


def variables() -> dict[str, str]:
    return {name: os.environ[name] for name in os.environ.get(_EXPORTED, "").split() if name in os.environ}


def files() -> list[Path]:
    paths = map(Path, dict.fromkeys(variables().values()))
    return [path for path in paths if path.is_absolute() and _is_file(path)]


def secrets() -> dict[str, str]:
    """Those of the variables that hold a secret themselves."""
    paths = set(map(str, files()))
    return {n: v for n, v in variables().items() if SECRET_NAME.search(n) and v and v not in paths}


def secret_values() -> list[str]:
    in_files = (_TOKEN_IN_FILE.findall(path.read_text(errors="replace")) for path in files())
    return [*secrets().values(), *(token for tokens in in_files for token in tokens)]


def _fingerprint(name: str) -> str:
    """A secret also counts as new if the sign-in has replaced it."""
    value = os.environ[name] if SECRET_NAME.search(name) or name.endswith("CREDENTIALS") else ""
    return hashlib.sha256(os.fsencode(f"{name}={value}")).hexdigest()


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - a token is too long for a name, and pathlib would raise

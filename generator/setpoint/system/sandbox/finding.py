"""Whether the sandbox is installed, and what follows if it is not."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from setpoint.errors import OutsideError
from setpoint.model.loop import Loop
from setpoint.system import log
from setpoint.system.files import outside

PACKAGE, VERSION = "@anthropic-ai/sandbox-runtime", "0.0.84"
INSIDE = "SETPOINT_SANDBOX"
"""Set in the sandbox, where a second one cannot start and is not needed."""
_INSTALL = f"`npm install --global {PACKAGE}@{VERSION}`, and on Linux bubblewrap, socat and ripgrep"


class SandboxError(OutsideError):
    def __init__(self, why: str) -> None:
        super().__init__(
            f"the sandbox cannot start: {why}",
            f"it needs Node.js, {_INSTALL}, with user namespaces allowed; or set `actuator.sandbox: false`",
        )


class Installed(NamedTuple):
    node: str
    library: Path
    version: str


def find(tree: Path) -> Installed | None:
    """The package whose `srt` is on PATH. Nothing comes from the tree."""
    path = outside(tree, os.environ.get("PATH", os.defpath))
    if not (srt := shutil.which("srt", path=path)):
        return None
    home = Path(srt).resolve().parents[1]
    # The Node.js that installed it, since a workflow's steps may since have chosen an older one.
    node = shutil.which("node", path=os.pathsep.join([str(Path(srt).parent), path]))
    with suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads((home / "package.json").read_bytes())
        if node and manifest["name"] == PACKAGE:
            return Installed(node, home / "dist/index.js", str(manifest["version"]))
    return None


def require(tree: Path) -> Installed:
    if not (found := find(tree)):
        raise SandboxError("`srt` is not on PATH")
    if found.version != VERSION:  # it ignores settings that it does not know
        raise SandboxError(f"{PACKAGE} is at {found.version}, and Setpoint's settings are for {VERSION}")
    return found


def is_used(loop: Loop, *, say: bool = False) -> bool:
    """In Actions a sandbox that was asked for is always used, so a missing one fails the run."""
    if not loop.actuator.sandbox or INSIDE in os.environ:
        return False
    if log.in_actions() or find(loop.root):
        return True
    if say:
        log.warn(f"the sandbox is not installed, so the actuator runs without it; it needs {_INSTALL}")
    return False


def around(loop: Loop) -> Loop:
    """The loop to use for commands that run the actuator's edits."""
    return replace(loop, sandboxed=True) if is_used(loop) else loop

"""Install the project in a tree, and keep what that leaves behind out of the patch."""

import os
import shutil

from setpoint.errors import OutsideError
from setpoint.model.loop import Loop
from setpoint.model.patterns import literal
from setpoint.system import log, process
from setpoint.system.git import Repo
from setpoint.text.redact import redact

SETUP_MINUTES = 20
_LITTER = ("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", "node_modules/", ".venv/")


class SetupError(OutsideError):
    def __init__(self, command: str, message: str) -> None:
        super().__init__(message, "make the `setup` commands in loop.yml work in a fresh clone")
        self.command = command


def prepare(loop: Loop, tree: Repo) -> None:
    """Run the loop's `setup` commands."""
    for command in loop.setup:
        log.say(f"Setting up: {command.run}")
        done = process.run_command(command, loop, tree.path, SETUP_MINUTES)
        if not done.ok:
            how = f"ran over {SETUP_MINUTES} minutes" if done.timed_out else f"exited with {done.code}"
            said = redact(done.tail(), process.secret_values(loop))
            raise SetupError(command.run, f"the setup command `{command.run}` {how}\n{said}".rstrip())


def settle(tree: Repo) -> None:
    """Ignore the files that programs have created so far, and undo their edits. Not for a user's tree."""
    created = tree.names(
        "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"
    )
    _ignore(tree, [*_LITTER, *map(literal, created)])
    tree.run("read-tree", "--reset", "-u", "HEAD")


def lend_uncommitted(loop: Loop, tree: Repo) -> None:
    """Copy in what the loop's folder holds and the commit does not, such as a script that a command calls."""
    found = (path.relative_to(loop.root) for path in (loop.root / loop.folder).rglob("*") if path.is_file())
    missing = [path for path in found if not os.path.lexists(tree.path / path)]
    for path in missing:
        (tree.path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(loop.root / path, tree.path / path)
    _ignore(tree, [literal(path.as_posix()) for path in missing])


def _ignore(tree: Repo, patterns: list[str]) -> None:
    exclude = tree.git_dir / "info/exclude"
    exclude.parent.mkdir(exist_ok=True)
    with exclude.open("ab") as file:
        file.write(os.fsencode("\n".join(["", *patterns, ""])))

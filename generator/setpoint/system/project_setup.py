"""Install the project in a tree as in a fresh clone, and keep what that leaves behind out of the patch.

Not for a user's tree. What is known of a tree is kept in its git directory, for a workflow's later steps.
"""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from setpoint.errors import OutsideError
from setpoint.model.baseline import Leftovers
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import literal
from setpoint.model.value import Value
from setpoint.system import log, private_sources, process
from setpoint.system.git import Repo
from setpoint.system.python_path import SOURCE_NOTE
from setpoint.system.scratch import check_out
from setpoint.text.redact import redact
from setpoint.text.words import some

SETUP_MINUTES = 20
_LITTER = ("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", "node_modules/", ".venv/")


class SetupError(OutsideError):
    def __init__(self, command: str, message: str, help: str = "") -> None:
        super().__init__(message, help or "make the `setup` commands in loop.yml work in a fresh clone")
        self.command = command


class _Known(Value, frozen=True):
    given: tuple[str, ...] = ()
    """What was there before any setup: the loop's uncommitted files, and what a workflow's steps fetched."""
    installed: str = ""
    """The tree object that `setup` ran on. Empty if it failed, or if an actuator has been at work since."""
    after_setup: str = ""
    """The tracked files as `setup` left them. Empty if it failed."""
    leftovers: Leftovers = Leftovers()
    is_kept: bool = False
    """What is installed has to serve for every commit, since `setup` fails in the sandbox."""
    untouched: str = ""
    """The commit of a new scratch tree, until it is first shown. Git would read all of its files again."""


def begin(loop: Loop, tree: Repo, commit: str, expected: Leftovers | None = None) -> None:
    """Check out the base. `expected` is what an earlier run saw the project's commands leave."""
    private_sources.want(tree, loop.github.checkout)
    is_new = (
        (tree.path / SOURCE_NOTE).exists() and not _notes(tree).exists() and tree.resolve("HEAD") == commit
    )
    if not is_new:
        tree.run("checkout", "--quiet", "--force", "--detach", commit)
    _require(private_sources.update(tree))
    given, leftovers = (*_untracked(tree), *_copy_uncommitted(loop, tree)), expected or Leftovers()
    _ignore(tree, [*_LITTER, *map(literal, given + leftovers.created)])
    _save(tree, _Known(given, leftovers=leftovers, untouched=commit if is_new else ""))


def install(loop: Loop, tree: Repo, commit: str) -> None:
    """Make the tree what a fresh clone of the commit is after `setup`. That is not run twice in a row."""
    known, content = _known(tree), tree.tree_of(commit)
    if known.installed == content:
        show(tree, commit, known.after_setup)
        return
    if known.is_kept:
        show(tree, commit)
        return
    known = replace(known, installed="", after_setup="")
    _save(tree, known)
    show(tree, commit)
    tree.run("clean", "-ffdxq", *(f"--exclude={literal(path)}" for path in known.given))
    run_setup(loop, tree)
    leftovers = known.leftovers + Leftovers(_ignore_new_files(tree))
    _save(tree, _Known(known.given, content, tree.snapshot() if loop.setup else content, leftovers))


def keep_installation(tree: Repo) -> None:
    """From now on `install` runs no `setup`."""
    _save(tree, replace(_known(tree), is_kept=True))


def is_kept(tree: Repo) -> bool:
    return _known(tree).is_kept


def run_setup(loop: Loop, tree: Repo) -> None:
    """Run the loop's `setup` commands on the tree as it is."""
    for command in loop.setup:
        log.say(f"Setting up: {command.run}")
        done = process.run_command(command, loop, tree.path, SETUP_MINUTES)
        if not done.ok:
            how = f"ran over {SETUP_MINUTES} minutes" if done.timed_out else f"exited with {done.code}"
            said = redact(done.tail(), process.secret_values(loop))
            raise SetupError(command.run, f"the setup command `{command.run}` {how}\n{said}".rstrip())


def show(tree: Repo, commit: str, files: str | None = None) -> None:
    """Put HEAD at the commit, with its files or these as uncommitted work. Installed packages stay."""
    if (known := _known(tree)).untouched:
        _save(tree, replace(known, untouched=""))
        if known.untouched == commit and not files:
            return
    _require(check_out(tree, files or commit))
    if files:
        tree.run("read-tree", "--reset", commit)
    tree.run("update-ref", "--no-deref", "HEAD", commit)


def hand_to_actuator(tree: Repo, commit: str, files: str | None = None) -> None:
    """As `show`. An actuator may change what is installed, so the next `install` starts afresh."""
    show(tree, commit, files)
    _save(tree, replace(_known(tree), installed=""))


def is_installed(tree: Repo) -> bool:
    """Whether the latest `setup` ran to its end."""
    return bool(_known(tree).after_setup)


def note_leftovers(tree: Repo) -> None:
    """After one of the project's commands on the untouched base: what differs from HEAD is its doing."""
    created, now = _ignore_new_files(tree), tree.snapshot()
    rewritten, unedited = tree.blobs("HEAD", now), tree.unedited("HEAD", now)
    seen = Leftovers(created, {path: blob for path, blob in rewritten.items() if path not in unedited})
    known = _known(tree)
    _save(tree, replace(known, leftovers=known.leftovers + seen))


def leftovers(tree: Repo) -> Leftovers:
    return _known(tree).leftovers


def warn_of_rewritten(rewritten: Iterable[str]) -> None:
    if paths := sorted(rewritten):
        log.warn(
            f"the project's own commands rewrite {some(paths)}, which is no part of the change; "
            "commit what they write, or have git ignore it"
        )


def ignore_leftovers(tree: Repo) -> None:
    """Ignore the files that programs have created so far, and undo their edits."""
    _ignore(tree, list(_LITTER))
    _ignore_new_files(tree)
    tree.run("read-tree", "--reset", "-u", "HEAD")


def _require(lacking: list[str]) -> None:
    if lacking:
        raise SetupError(
            "",
            f"this clone lacks {some(lacking)}, which `github.checkout` asks for",
            "run `git submodule update --init --recursive` and `git lfs pull`; loops cannot edit LFS files",
        )


def _copy_uncommitted(loop: Loop, tree: Repo) -> list[str]:
    """Copy in what the loop's folder holds and the commit does not, such as a script that a command calls."""
    found = (path.relative_to(loop.root) for path in (loop.root / loop.folder).rglob("*") if path.is_file())
    missing = [path for path in found if not os.path.lexists(tree.path / path)]
    for path in missing:
        (tree.path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(loop.root / path, tree.path / path)
    return [path.as_posix() for path in missing]


def _untracked(tree: Repo, *options: str) -> list[str]:
    return tree.names("ls-files", "-z", "--others", "--directory", *options)


def _ignore_new_files(tree: Repo) -> tuple[str, ...]:
    created = _untracked(tree, "--exclude-standard", "--no-empty-directory")
    _ignore(tree, list(map(literal, created)))
    return tuple(created)


def _ignore(tree: Repo, patterns: list[str]) -> None:
    exclude = tree.git_dir / "info/exclude"
    exclude.parent.mkdir(exist_ok=True)
    with exclude.open("ab") as file:
        file.write(os.fsencode("\n".join(["", *patterns, ""])))


def _notes(tree: Repo) -> Path:
    return tree.git_dir / "setpoint-workspace.json"


def _known(tree: Repo) -> _Known:
    path = _notes(tree)
    return msgspec.convert(json.loads(path.read_text()), _Known) if path.exists() else _Known()


def _save(tree: Repo, known: _Known) -> None:
    _notes(tree).write_text(
        json.dumps(msgspec.to_builtins(known))
    )  # msgspec refuses names that are not UTF-8

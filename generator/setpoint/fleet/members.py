"""The repositories of a fleet, and doing something in each."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from setpoint.errors import OutsideError, SetpointError, UsageError
from setpoint.forge.fleet import FleetApi
from setpoint.forge.values import ForgeError
from setpoint.system import log
from setpoint.system.git import Repo
from setpoint.system.remote import Remote
from setpoint.system.scratch import scratch_folder
from setpoint.text.markdown import one_line
from setpoint.text.redact import redact

T = TypeVar("T")

SLUG = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.\.?$)[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Member:
    """A repository on GitHub, or a clone."""

    name: str
    """As fleet.yml has it."""
    slug: str | None = None
    """OWNER/NAME on GitHub. For a clone, that of its `origin`."""
    path: Path | None = None

    def page(self, path: str) -> str | None:
        """The address of one of its pages on GitHub, such as `pull/7`."""
        return self.slug and f"{_server()}/{self.slug}/{path}"

    def clone(self) -> Repo | None:
        if not self.path:
            return None
        if not is_clone(self.path):  # or git would take the repository around it
            what = "is not a git repository's root" if self.path.exists() else "does not exist"
            raise UsageError(f"{self.path} {what}", "correct the path; it starts at the fleet's file")
        return Repo.around(self.path)


def _server() -> str:
    return os.environ.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/")


def slug_in(address: str) -> str | None:
    """OWNER/NAME, if this is the address of a repository on the GitHub that we talk to."""
    host = urlsplit(_server()).hostname or ""
    pattern = rf"(?i)(?:\w+://)?(?:[^@/]+@)?{re.escape(host)}(?::\d+)?[:/]({SLUG.pattern}?)(?:\.git)?/?"
    return found[1] if (found := re.fullmatch(pattern, address)) else None


def clone_member(name: str, path: Path) -> Member:
    origin = Repo(path).attempt("remote", "get-url", "origin").stdout if is_clone(path) else b""
    return Member(name, slug_in(os.fsdecode(origin).strip()), path)


def is_clone(path: Path) -> bool:
    return os.access(path / ".git", os.R_OK)


@contextmanager
def remote_of(api: FleetApi, slug: str) -> Iterator[Remote]:
    """An empty temporary repository that fetches from, and pushes to, the one on GitHub."""
    with scratch_folder() as folder:
        repo = Repo(folder, {"GIT_LFS_SKIP_SMUDGE": "1"})
        repo.run("init", "--quiet", "--template=")
        yield api.remote(repo, slug)


def in_each(
    members: Sequence[Member],
    work: Callable[[Member], T],
    failed: Callable[[Member, str], T],
    done: Callable[[T], str] | None = None,
) -> list[T]:
    """One after the other, as GitHub asks. A failure becomes that repository's result, and stops no other.

    Work that writes gives `done`, for a line about each result: after Ctrl-C, those say how far it got.
    """
    results = []
    for number, member in enumerate(members, 1):
        place = f"[{number:>{len(str(len(members)))}}/{len(members)}] {member.name}"
        with _showing(place):
            try:
                result = work(member)
            except Exception as error:  # noqa: BLE001 - a repository may hold anything
                result = failed(member, explained(error))
        results.append(result)
        if done:
            log.say(f"{place}: {done(result)}")
    return results


@contextmanager
def _showing(text: str) -> Iterator[None]:
    """On a terminal's last line, while the block runs. Whatever is printed meanwhile writes over it."""
    if not sys.stderr.isatty():
        yield
        return
    line = one_line(log.inert(text), shutil.get_terminal_size().columns - 1)
    print(line, end="\r", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print("\x1b[K", end="", file=sys.stderr, flush=True)


def explained(error: Exception) -> str:
    """The cause and the fix, on one line."""
    if isinstance(error, ForgeError) and error.status == 404:
        error = OutsideError(
            "GitHub shows no such repository", "check its name, and that the token may see it"
        )
    if isinstance(error, SetpointError):
        return f"{one_line(redact(error.message), 500).rstrip('.')}; {error.help}."
    return one_line(redact(f"{type(error).__name__}: {error}"), 500)

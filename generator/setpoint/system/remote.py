"""Branches on the remote repository."""

import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from subprocess import CompletedProcess

from setpoint.system.git import GitError, Repo

_TRIES = 3
_FETCH = ("fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
_PASSING = re.compile(r"error: (5\d\d|429)|HTTP (5\d\d|429)|timed out|hung up|Connection reset|early EOF")
_REFUSED = re.compile(r"\[remote rejected\]|error: 403")
_IN_THE_WAY = re.compile(r"'refs/heads/(\S+)' exists; cannot create|(directory file|refname) conflict")
_CHECK_ACCESS = "check the network and the token's rights"
_OVERTAKEN = re.compile(
    r"\((fetch first|non-fast-forward|stale info|failed to update ref)|cannot lock ref|old value"
)


class PushRefusedError(GitError):
    """Not the network's fault, so the next try would end the same way."""


@dataclass(frozen=True)
class Remote:
    repo: Repo
    name: str = "origin"
    pause_seconds: float = 2

    def known(self, branch: str) -> str | None:
        """The branch's commit as last fetched."""
        return self.repo.resolve(f"refs/remotes/origin/{branch}")

    def fetch(self, branch: str, depth: int | None = None) -> str | None:
        """The branch's commit now; None if there is no such branch. `depth` cuts its history short."""
        refspec = f"+refs/heads/{branch}:refs/remotes/origin/{branch}"
        done = self._attempt(*_FETCH, *([f"--depth={depth}"] if depth else []), self.name, refspec)
        if done.returncode == 0:
            return self.known(branch)
        if "couldn't find remote ref" in (said := _said(done)):
            return None
        raise GitError(f"could not fetch {branch}: {said}", _CHECK_ACCESS)

    def branches(self) -> list[str]:
        done = self._attempt("ls-remote", "--heads", self.name)
        if done.returncode:
            raise GitError(f"could not list the branches: {_said(done)}", _CHECK_ACCESS)
        return re.findall(r"\trefs/heads/(.*)", os.fsdecode(done.stdout))

    def recover(self, *commits: str) -> set[str]:
        """Try to get commits that are on no branch of ours, or no longer. Returns those that are here."""
        if (missing := self._missing(commits)) and self._attempt(*_FETCH, self.name, *missing).returncode:
            for commit in missing * (len(missing) > 1):  # one that is gone fails them all
                self._attempt(*_FETCH, self.name, commit)
        return set(commits).difference(self._missing(missing))

    def _missing(self, commits: Sequence[str]) -> list[str]:
        asked = "".join(f"{commit}\n" for commit in dict.fromkeys(commits)).encode()
        answers = self.repo.text("cat-file", "--batch-check", input=asked) if asked else ""
        return re.findall(r"(?m)^(\w+) missing$", answers)

    def push(self, commit: str, branch: str, *, replacing: str | None = None) -> bool:
        """False if someone else moved the branch. Nothing is overwritten but the commit in `replacing`.

        An empty `commit` deletes the branch.
        """
        lease = [f"--force-with-lease=refs/heads/{branch}:{replacing}"] if replacing else []
        done = self._attempt("push", *lease, self.name, f"{commit}:refs/heads/{branch}")
        said = _said(done)
        if done.returncode and (other := _IN_THE_WAY.search(said)):
            which = f"the branch `{other[1]}`" if other[1] else "a branch with a longer or shorter path"
            raise PushRefusedError(f"could not push {branch}: {which} is in the way", "rename or delete it")
        if done.returncode == 0 or _OVERTAKEN.search(said):
            return done.returncode == 0
        help = "give the token `contents: write`; `setpoint check --github` finds rules against the branch"
        if "to create or update workflow" in said:
            help = "the default branch's workflows have changed since this branch began; update the branch"
        kind = PushRefusedError if _REFUSED.search(said) else GitError
        raise kind(f"could not push {branch}: {said}", help)

    def _attempt(self, *args: str) -> CompletedProcess[bytes]:
        for attempt in range(_TRIES):
            time.sleep(self.pause_seconds * attempt)
            done = self.repo.attempt(*args)
            if done.returncode == 0 or not _PASSING.search(_said(done)):
                break
        return done


def _said(done: CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip()

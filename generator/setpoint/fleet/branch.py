"""The branch on which a fleet proposes its loop. It is replaced only while it holds nobody else's work."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from setpoint.errors import OutsideError, UsageError
from setpoint.fleet.installing import Skipped
from setpoint.fleet.members import remote_of
from setpoint.forge.fleet import FleetApi
from setpoint.render.writer import real_name
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_tree

_TRAILER = re.compile(r"(?m)^Setpoint-Fleet: (\d+) (\w+)$")


@dataclass(frozen=True)
class Checkout:
    """A temporary one. Only `save` reaches the real repository."""

    repo: Repo
    base: str
    """The default branch's commit."""
    tip: str | None
    """The fleet's branch, if it exists."""
    save: Callable[[str], None]
    """Moves the branch from `tip` to a commit, or raises."""

    def switch(self, commit: str) -> None:
        self.repo.run("checkout", "--quiet", "--force", "--detach", commit)

    def made_from(self) -> str | None:
        """The fingerprint of what the branch was made from, if it is our one commit and nobody amended it."""
        found = self.tip and _TRAILER.search(self.repo.text("cat-file", "commit", self.tip))
        return found[1] if self.tip and found and found[2] == self.repo.tree_of(self.tip) else None

    def is_overtaken(self, folder: str) -> bool:
        """Whether the default branch has since changed the loop's folder, or a file of the commit's."""
        if not self.tip or not (parent := self.repo.resolve(f"{self.tip}^")):
            return True
        ours = set(self.repo.changed(parent, self.tip))
        return any(p in ours or p.startswith(f"{folder}/") for p in self.repo.changed(parent, self.base))

    def staged(self, paths: Iterable[str]) -> str:
        """The tree of HEAD with these files as they are now, even if git ignores them."""
        names = sorted({real_name(self.repo.path, path) or path for path in paths})
        listed = b"".join(os.fsencode(name) + b"\0" for name in names)
        self.repo.run("update-index", "--add", "--remove", "-z", "--stdin", input=listed)
        return self.repo.text("write-tree")

    def commit(self, tree: str, message: str, fingerprint: str | None, *, sign_off: bool) -> str:
        """On top of HEAD. Without a fingerprint it is never replaced, since someone's work lies under it."""
        trailers = [f"Setpoint-Fleet: {fingerprint} {tree}"] if fingerprint else []
        if sign_off:
            author = os.fsdecode(self.repo.attempt("var", "GIT_AUTHOR_IDENT").stdout).rpartition(">")[0]
            trailers.append(f"Signed-off-by: {author or 'Setpoint <setpoint@localhost'}>")
        return self.repo.commit(tree, "HEAD", "\n".join([message, "", *trailers]).strip() + "\n")


@contextmanager
def from_github(api: FleetApi, slug: str, default_branch: str, branch: str) -> Iterator[Checkout]:
    with remote_of(api, slug) as remote:
        if not (base := remote.fetch(default_branch, depth=1)):
            raise Skipped("It has no commits.")
        tip = remote.fetch(branch, depth=2)

        def save(commit: str) -> None:
            if not remote.push(commit, branch, replacing=tip):
                raise OutsideError(f"someone pushed to {branch} meanwhile", "run this again")

        # Without the token, since the repository's own commands may run there.
        yield Checkout(Repo(remote.repo.path, {"GIT_LFS_SKIP_SMUDGE": "1"}), base, tip, save)


@contextmanager
def from_clone(clone: Repo, branch: str) -> Iterator[Checkout]:
    ref = f"refs/heads/{branch}"
    base, tip = default_commit(clone), clone.resolve(ref)
    with scratch_tree(clone, base) as tree:

        def save(commit: str) -> None:
            if f"branch {ref}" in clone.names("worktree", "list", "--porcelain", "-z"):
                raise UsageError(
                    f"{branch} is checked out", "switch to another branch there, and run this again"
                )
            tree.run("update-ref", "refs/heads/proposal", commit)
            options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
            clone.run("fetch", *options, str(tree.path), "refs/heads/proposal")
            clone.run("update-ref", ref, commit, tip or "")

        name, email = (
            os.fsdecode(clone.attempt("config", f"user.{key}").stdout).strip() for key in ("name", "email")
        )
        yield Checkout(tree.as_author(name, email) if name and email else tree, base, tip, save)


def default_commit(clone: Repo) -> str:
    """The clone's default branch, or that of `origin` as last fetched if that is further on."""
    name = clone.default_branch()
    local, fetched = (clone.resolve(f"{under}/{name}") for under in ("refs/heads", "refs/remotes/origin"))
    if fetched and (not local or clone.is_ancestor(local, fetched)):
        return fetched
    return local or clone.commit_of("HEAD")

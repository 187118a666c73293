"""A pull request's branch, read from git alone: whose commits it holds, and how it would merge."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from setpoint.ledger.state import BranchHistory
from setpoint.system.git import Repo
from setpoint.system.remote import Remote


@dataclass(frozen=True)
class Branch:
    remote: Remote
    history: BranchHistory | None
    head: str
    tip: str
    """The default branch's commit."""
    origin: str
    """The merge base of the two."""

    @property
    def is_behind(self) -> bool:
        return self.origin != self.tip

    @property
    def conflicts(self) -> bool:
        # GitHub's `mergeable` is worked out on demand, so a daily run would mostly be told "unknown".
        return self.merged is None and self._repo.conflicts(self.tip, self.head)

    @cached_property
    def merged(self) -> str | None:
        """The tree that merging it would give."""
        return (
            merged_tree(self._repo, self.tip, self.head) if self.is_behind else self._repo.tree_of(self.head)
        )

    @property
    def is_empty(self) -> bool:
        return self.merged == self._repo.tree_of(self.tip)

    @cached_property
    def commits(self) -> list[str]:
        """Oldest first, also after it was merged."""
        walk = ("rev-list", "--reverse", "--first-parent", "--exclude-first-parent-only")
        listed = self._repo.attempt(*walk, self.head, f"^{self.tip}")
        return [self.head] if listed.returncode else listed.stdout.decode().split()  # git is too old

    @cached_property
    def by_others(self) -> list[str]:
        """The commits that hold someone else's work. What "Update branch" makes, either way, holds none."""
        ours = self.history.commits if self.history else set()
        others = [commit for commit in self.commits if commit not in ours and not self._is_update(commit)]
        if not others:
            return []
        known = {self._patch_id(commit) for commit in self.remote.recover(*ours)} - {""}
        return [commit for commit in others if self._patch_id(commit) not in known]

    @cached_property
    def by_people(self) -> list[str]:
        """Those that must never be lost. A bot that tidies the loop's files will do so again."""
        files = {path for each in self.history.proposals for path in each.files} if self.history else set()
        return [c for c in self.by_others if not (self._is_by_a_bot(c) and self._files(c) <= files)]

    @property
    def edited_by_others(self) -> tuple[str, ...]:
        return tuple(sorted({path for commit in self.by_others for path in self._files(commit)}))

    @property
    def _repo(self) -> Repo:
        return self.remote.repo

    def _is_update(self, commit: str) -> bool:
        first, *more = parents_of(self._repo, commit) or [""]
        return (
            len(more) == 1
            and self._repo.is_ancestor(more[0], self.tip)
            and merged_tree(self._repo, first, more[0]) == self._repo.tree_of(commit)
        )

    def _is_by_a_bot(self, commit: str) -> bool:
        return "[bot]" in self._repo.text("log", "-1", "--format=%an %ae", commit)

    def _files(self, commit: str) -> set[str]:
        return set(self._repo.names("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "-c", commit))

    def _patch_id(self, commit: str) -> str:
        """Empty for a merge."""
        patch = self._repo.run("diff-tree", "-r", "-p", "--unified=0", "--binary", "--no-ext-diff", commit)
        lines = [line for line in patch.split(b"\n")[1:] if not line.startswith((b"@@", b"index "))]
        # Not `git patch-id`, to which a formatter's change of white space is no change.
        return hashlib.sha256(b"\n".join(lines)).hexdigest() if patch else ""


def merged_tree(repo: Repo, one: str, other: str) -> str | None:
    done = repo.attempt("merge-tree", "--write-tree", one, other)
    return None if done.returncode else done.stdout.decode().strip()


def parents_of(repo: Repo, commit: str) -> list[str]:
    return repo.text("log", "-1", "--format=%P", commit).split()

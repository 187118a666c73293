"""The latest commits that people made, as evidence of rules that no file states."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from setpoint.system.git import Repo

SOURCE = "git log"
_READ = 100
_FEWEST = 5
_BOT = re.compile(r"(?im)^author .*(\[bot\]|[- ]bot\b|<actions?@github\.com>)")


class Commit(NamedTuple):
    subject: str
    signed_off: bool
    signed: bool
    by_github: bool
    """Made on GitHub's side, as a squash merge is, and so signed whatever its author does."""


def recent_commits(repo: Repo) -> list[Commit]:
    """Without merges and bots. Signatures are only seen, since verifying one would start a program."""
    listed = repo.attempt("rev-list", f"--max-count={_READ}", "--no-merges", "--header", "HEAD", "--")
    commits = (each.partition("\n\n") for each in listed.stdout.decode(errors="replace").split("\0") if each)
    return [
        Commit(
            subject=message.strip().partition("\n")[0],
            signed_off=bool(re.search(r"(?im)^\s*Signed-off-by: .*@", message)),
            signed="\ngpgsig" in header,
            by_github=bool(re.search(r"(?m)^committer .*<noreply@github\.com>", header)),
        )
        for header, _, message in commits
        if not _BOT.search(header)
    ]


def is_usual(answers: Sequence[object], share: float = 0.7) -> bool:
    """Given whether something holds of each commit. A handful of them show no habit."""
    return len(answers) >= _FEWEST and sum(map(bool, answers)) >= share * len(answers)

"""Carry the loop's status over to the commit that a merge queue tests."""

import re

from setpoint.config.load import load_loop
from setpoint.errors import UsageError
from setpoint.forge.checks import statuses_of
from setpoint.forge.client import Forge
from setpoint.runs.trigger import event
from setpoint.system.git import Repo


def report(repo: Repo, name: str) -> str:
    """Returns what it reported. Each pull request in the queue has a commit, and an event, of its own."""
    loop, forge, group = load_loop(repo.path, name), Forge(repo), event().get("merge_group") or {}
    found = re.search(r"/pr-(\d+)-\w+$", group.get("head_ref", ""))
    if not found or not (pull := forge.pull(int(found[1]))):
        raise UsageError("no pull request is in a merge queue here", "let the workflow run this command")
    if pull.is_fork or not pull.branch.startswith(loop.branch_prefix):
        state, words = "success", f"#{pull.number} is not this loop's, so there is nothing to verify"
    elif any((c.name, c.state) == (loop.status_name, "passed") for c in statuses_of(forge, pull.head)):
        state, words = "success", f"#{pull.number} was verified at {pull.head[:7]}, before it was queued"
    else:
        state, words = "failure", f"{pull.head[:7]}, the head of #{pull.number}, has not been verified"
    forge.set_status(group["head_sha"], loop.status_name, words, pull.url, state)
    return words

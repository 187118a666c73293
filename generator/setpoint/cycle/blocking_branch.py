"""Find a branch that would keep the loop from making its own: `loop` and `loop/x` cannot both exist."""

from collections.abc import Collection
from typing import NamedTuple

from setpoint.cycle.stops import failed
from setpoint.model.job_values import Plan, Stop
from setpoint.model.loop import Loop
from setpoint.system.git import Repo


class Blocked(NamedTuple):
    message: str
    help: str

    def stop(self, plan: Plan) -> Stop:
        return failed(plan, "publish", "branch-in-the-way", f"No agent is paid: {self.message}.", self.help)


def for_proposals(loop: Loop, branches: Collection[str]) -> Blocked | None:
    other = next((each for each in branches if loop.branch_prefix.startswith(f"{each}/")), None)
    return _blocked(other, f"{loop.branch_prefix}*", "flow.branch_prefix") if other else None


def for_the_ledger(loop: Loop, branches: Collection[str]) -> Blocked | None:
    ledger = loop.github.ledger_branch
    other = next((b for b in branches if ledger.startswith(f"{b}/") or b.startswith(f"{ledger}/")), None)
    return _blocked(other, ledger, "github.ledger_branch") if other else None


def known_to(repo: Repo, loop: Loop) -> Blocked | None:
    """As far as a clone can tell, without asking the remote."""
    theirs = repo.branches("refs/remotes/origin/")
    return for_proposals(loop, [*repo.branches(), *theirs]) or for_the_ledger(loop, theirs)


def _blocked(other: str, wanted: str, key: str) -> Blocked:
    return Blocked(
        f"the branch `{other}` exists, so git cannot create `{wanted}`",
        f"rename or delete `{other}`, or set `{key}` in loop.yml",
    )

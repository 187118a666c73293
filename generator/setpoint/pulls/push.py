"""The steps by which a verified patch becomes commits on a branch, whichever branch that is."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from setpoint.cycle.result import Result
from setpoint.cycle.stops import HaltError
from setpoint.forge.values import Pull
from setpoint.model.job_values import Stop
from setpoint.model.records import Proposal
from setpoint.pulls.body import refreshed
from setpoint.pulls.create import set_status
from setpoint.pulls.observe import Observed
from setpoint.system.git import GitError, Repo


@dataclass(frozen=True)
class Push:
    observed: Observed
    result: Result

    @property
    def earlier(self) -> Proposal | None:
        """What an earlier attempt at publishing this run has pushed."""
        history = self.observed.state.branches.get(self.result.branch)
        return (
            next((p for p in history.proposals if p.id == self.result.proposal_id), None) if history else None
        )

    def require_no_pause(self) -> None:
        if (pause := self.observed.state.pause) and not self.result.plan.trial:
            raise HaltError(Stop("paused", pause))

    def tip(self) -> str:
        """The default branch's commit now."""
        return self.observed.forge.remote.fetch(self.observed.default_branch) or self.observed.commit

    def clash(self, onto: str) -> str | None:
        """A patched file that is not the same there as where the proof was measured."""
        return min(self.patched.intersection(self._repo.changed(self.result.plan.base, onto)), default=None)

    def commits_on(self, onto: str) -> list[str]:
        """The same commits in every attempt. Raises HaltError if the proof does not hold there."""
        if path := self.clash(onto):
            reason = f"{path} changed during the run. The next run starts afresh."
            raise HaltError(Stop("nothing-to-do", reason))
        login = self.observed.forge.login
        return self.result.commits(self._repo.as_author(login, f"{login}@users.noreply.github.com"), onto)

    def record(self, onto: str, commits: list[str]) -> Proposal:
        """At once, so that whatever fails next, a later run knows these commits as the loop's."""
        proposal = self.result.proposal(self._repo, onto, commits, self.observed.forge.login)
        self.observed.note(proposal, *self.result.records_to_keep(None))
        # Without a ledger the run will end red, but only an open pull request keeps the next from paying.
        with suppress(GitError):
            self.observed.save()
        return proposal

    def show_proof(self, pull: Pull, proposal: Proposal) -> None:
        observed = self.observed
        set_status(observed, proposal)
        body = refreshed(pull.body, observed.loop, observed.state.branches[proposal.branch].proposals)
        if body != pull.body:
            observed.forge.edit_pull(pull.number, body=body)

    @property
    def _repo(self) -> Repo:
        return self.observed.forge.remote.repo

    @cached_property
    def patched(self) -> set[str]:
        tree = base = self.result.plan.base
        for increment in self.result.work.increments:
            tree = self._repo.applied(tree, increment.patch)
        return set(self._repo.changed(base, tree))

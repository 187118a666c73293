"""The steps by which a verified patch becomes commits on a branch, whichever branch that is."""

from dataclasses import dataclass
from functools import cached_property

from setpoint.cycle.result import Result
from setpoint.cycle.stops import HaltError
from setpoint.forge.client import NO_REPLY
from setpoint.forge.signing import signed_copy
from setpoint.forge.values import Pull
from setpoint.model.job_values import Stop
from setpoint.model.records import Proposal
from setpoint.pulls.body import refreshed
from setpoint.pulls.branch import parents_of
from setpoint.pulls.create import set_status
from setpoint.pulls.observe import Observed
from setpoint.system.git import Repo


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
        plan = self.result.plan
        pause = self.observed.state.pause_for(picks=plan.policy.picks, commit=plan.commit)
        if pause and not plan.trial:
            raise HaltError(Stop("paused", pause))

    def tip(self) -> str:
        """The default branch's commit now."""
        return self.observed.forge.remote.fetch(self.observed.default_branch) or self.observed.commit

    def clash(self, onto: str) -> str | None:
        """A patched file that is not the same there as where the proof was measured."""
        return min(self.patched.intersection(self._repo.changed(self.result.plan.base, onto)), default=None)

    def commits_on(self, onto: str, head: str | None) -> list[str]:
        """The same in every attempt, given the branch's head. Raises HaltError if the proof does not hold."""
        if path := self.clash(onto):
            reason = f"{path} changed during the run. The next run starts afresh."
            raise HaltError(Stop("nothing-to-do", reason))
        return self.signed(self.result.commits(self.as_the_loop, onto), head)

    @cached_property
    def as_the_loop(self) -> Repo:
        """For commits whose author and date are the same in every attempt."""
        forge, flow, moment = self.observed.forge, self.observed.loop.flow, self.result.plan.at.isoformat()
        repo = self._repo.as_author(
            forge.login, forge.email if flow.sign_off else f"{forge.login}@{NO_REPLY}"
        )
        return repo.with_env(GIT_AUTHOR_DATE=moment, GIT_COMMITTER_DATE=moment)

    def signed(self, commits: list[str], head: str | None) -> list[str]:
        """With `flow.sign`, GitHub's copies. It dates each anew, so those under `head` are used again."""
        if not self.observed.loop.flow.sign or not commits:
            return commits
        start = parents_of(self._repo, commits[0])[0]
        there = self._repo.text("rev-list", "--first-parent", head, f"^{start}").split() if head else []
        made = {self._content(commit): commit for commit in there if self._is_signed(commit)}
        copies: dict[str, str] = {}
        for commit in commits:
            tree, parents, message = self._content(commit)
            content = (tree, tuple(copies.get(parent, parent) for parent in parents), message)
            copies[commit] = made.get(content) or signed_copy(self.observed.forge, *content)
        return list(copies.values())

    def record(self, onto: str, commits: list[str]) -> Proposal:
        """To be saved at once, so that whatever fails next, a later run knows these commits as the loop's."""
        proposal = self.result.proposal(self._repo, onto, commits, self.observed.forge.login)
        self.observed.note(proposal, *self.result.records_to_keep(None))
        return proposal

    def show_proof(self, pull: Pull, proposal: Proposal) -> None:
        observed = self.observed
        set_status(observed, proposal)
        body = refreshed(pull.body, observed.loop, observed.state.branches[proposal.branch].proposals)
        if body != pull.body:
            observed.forge.edit_pull(pull.number, body=body)

    def _content(self, commit: str) -> tuple[str, tuple[str, ...], str]:
        tree, parents, message = self._repo.text("log", "-1", "--format=%T%x00%P%x00%B", commit).split("\0")
        return tree, tuple(parents.split()), message

    def _is_signed(self, commit: str) -> bool:
        return b"\ngpgsig " in self._repo.run("cat-file", "commit", commit).partition(b"\n\n")[0]

    @property
    def _repo(self) -> Repo:
        return self.observed.forge.remote.repo

    @cached_property
    def patched(self) -> set[str]:
        tree = base = self.result.plan.base
        for increment in self.result.work.increments:
            tree = self._repo.applied(tree, increment.patch)
        return set(self._repo.changed(base, tree))


def overtaken(branch: str) -> HaltError:
    return nothing(f"A person pushed to {branch} during the run.")


def nothing(reason: str) -> HaltError:
    return HaltError(Stop("nothing-to-do", reason))

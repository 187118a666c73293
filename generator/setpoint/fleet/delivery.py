"""Bring one repository's branch, and its pull request, in line with the commit that the fleet proposes."""

from collections.abc import Sequence
from dataclasses import dataclass

from setpoint.config.load import load_loop
from setpoint.design.trial_tree import TrialTree
from setpoint.fleet import pull_request
from setpoint.fleet.branch import Checkout
from setpoint.fleet.counting import counted
from setpoint.fleet.installing import Skipped
from setpoint.fleet.preset import Preset
from setpoint.fleet.proposal import proposed_commit
from setpoint.fleet.rights import PULLS, PUSH, WORKFLOWS, Rights
from setpoint.fleet.shares import Share
from setpoint.forge.fleet import BranchPull, FleetApi
from setpoint.model.design import Number
from setpoint.model.loop import Loop
from setpoint.model.records import Outcome
from setpoint.model.value import Value
from setpoint.system.remote import PushRefusedError


class Options(Value, frozen=True):
    publish: bool = False
    dry_run: bool = False
    run_code: bool = False


class Applied(Value, frozen=True):
    repository: str
    outcome: Outcome
    reason: str
    branch: str | None = None
    pull: int | None = None
    url: str | None = None
    value: Number | None = None
    """Set where this run measured it."""


@dataclass(frozen=True)
class OnGitHub:
    api: FleetApi
    rights: Rights
    slug: str
    default_branch: str
    pulls: Sequence[BranchPull]

    def require(self, rights: Sequence[str], *, may_ask: bool = False) -> None:
        self.rights.require(self.slug, rights, self.default_branch, may_ask=may_ask)


@dataclass(frozen=True)
class Delivery:
    name: str
    preset: Preset
    share: Share
    options: Options
    checkout: Checkout
    github: OnGitHub | None

    @property
    def _pulls(self) -> Sequence[BranchPull]:
        return self.github.pulls if self.github else ()

    @property
    def _open_pull(self) -> BranchPull | None:
        return next((pull for pull in self._pulls if pull.is_open), None)

    @property
    def _describes(self) -> bool:
        """Even without --publish, an open pull request must not describe an older commit."""
        return self.options.publish or self._open_pull is not None

    def run(self) -> Applied:
        with TrialTree(self.checkout.repo, self.options.run_code) as trial_tree:
            try:
                head = proposed_commit(self.checkout, self._pulls, self.preset, self.share, trial_tree)
            except Skipped as skipped:
                raise Skipped(skipped.reason + self._withdraw(skipped.reason), skipped.outcome) from None
            pull = self._open_pull
            is_described = pull and pull_request.describes(pull, head, tried=self.options.run_code)
            if head == self.checkout.tip and (is_described or not self._describes):
                reason = f"{_named(pull)} is up to date, and waits to be merged."
                return self._result("nothing-to-do", reason, pull)
            return self._deliver(head, trial_tree)

    def _deliver(self, head: str, trial_tree: TrialTree) -> Applied:
        checkout, preset, github, pull = self.checkout, self.preset, self.github, self._open_pull
        checkout.switch(head)
        loop = load_loop(checkout.repo.path, preset.name)
        is_new = checkout.repo.read(checkout.base, preset.config_path) is None
        found = counted(loop, trial_tree, preset.about.estimate)
        verb, facts = "add" if is_new else "update", f"the loop: {found.text}.{self._above_its_share(loop)}"
        if github:
            github.require(self._rights_for(head), may_ask=not self.options.dry_run)
        if self.options.dry_run:
            return Applied(self.name, "proposed", f"Would {verb} {facts}", value=found.value)
        if head != checkout.tip:
            self._save(head)
        if github and self._describes:
            text = pull_request.body(loop, preset, found, trial_tree, checkout.base, head)
            if pull:
                github.api.edit_pull(
                    github.slug, pull.number, body=pull_request.with_our_part(pull.body, text)
                )
            else:
                title = pull_request.title(loop, is_new=is_new)
                pull = github.api.open_pull(github.slug, preset.branch, github.default_branch, title, text)
        return self._result("proposed", f"{_named(pull)} {verb}s {facts}", pull, found.value)

    def _rights_for(self, head: str) -> list[str]:
        checkout = self.checkout
        changed = checkout.repo.changed(checkout.base, head) if head != checkout.tip else []
        has_workflows = any(path.startswith(".github/workflows/") for path in changed)
        return [PUSH] * bool(changed) + [WORKFLOWS] * has_workflows + [PULLS] * self._describes

    def _save(self, head: str) -> None:
        try:
            self.checkout.save(head)
        except PushRefusedError as error:
            if self.github and "update workflow" in error.message:
                self.github.rights.learn(self.github.slug, WORKFLOWS)
                self.github.require([WORKFLOWS])
            raise

    def _withdraw(self, reason: str) -> str:
        """Merging it would bring in what the fleet no longer wants. Returns what to say about it."""
        if not (self.github and (pull := self._open_pull)):
            return ""
        if self.options.dry_run or not self.options.publish or not self.checkout.made_from():
            return f" #{pull.number} is still open, and no longer needed."
        text = pull_request.with_our_part(pull.body, pull_request.withdrawn(reason))
        self.github.api.edit_pull(self.github.slug, pull.number, state="closed", body=text)
        return f" Closed #{pull.number}, which is no longer needed."

    def _above_its_share(self, loop: Loop) -> str:
        share, cap = self.share.monthly_usd, loop.flow.monthly_usd
        if share and (cap is None or cap > share):
            return f" Its own flow.monthly_usd wins over its share of ${share:,.2f}."
        return ""

    def _result(
        self, outcome: Outcome, reason: str, pull: BranchPull | None, value: Number | None = None
    ) -> Applied:
        number, url = (pull.number, pull.url) if pull else (None, None)
        return Applied(self.name, outcome, reason, self.preset.branch, number, url, value)


def _named(pull: BranchPull | None) -> str:
    return f"#{pull.number}" if pull else "The branch"

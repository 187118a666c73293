"""`fleet apply`: propose the preset's loop, or its update, in each repository. Safe to repeat."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from setpoint.config.load import load_loop
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import SetpointError, UsageError
from setpoint.fleet import branch, pull_request
from setpoint.fleet.branch import Checkout
from setpoint.fleet.counting import counted
from setpoint.fleet.fleet_file import Fleet
from setpoint.fleet.installing import Skipped
from setpoint.fleet.members import Member, in_each
from setpoint.fleet.proposal import proposed_commit
from setpoint.fleet.rights import PULLS, PUSH, WORKFLOWS, Rights
from setpoint.fleet.shares import Share, shares
from setpoint.forge.fleet import BranchPull, Repository
from setpoint.model.design import Number
from setpoint.model.loop import Loop
from setpoint.model.records import Outcome
from setpoint.model.value import Value
from setpoint.system import log
from setpoint.system.remote import PushRefusedError
from setpoint.text.words import count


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
class Target:
    """One repository as GitHub shows it; for a clone, nothing but its name."""

    member: Member
    slug: str = ""
    default_branch: str = ""
    pulls: Sequence[BranchPull] = ()

    @property
    def open_pull(self) -> BranchPull | None:
        return next((pull for pull in self.pulls if pull.is_open), None)


@dataclass
class Applier:
    fleet: Fleet
    publish: bool = False
    dry_run: bool = False
    run_code: bool = False

    def apply(self) -> list[Applied]:
        self._repositories: dict[str, Repository] = {}
        self._check_rights()
        return in_each(
            self.fleet.members,
            self._apply,
            lambda member, reason: Applied(member.name, "failed", reason),
            lambda applied: applied.outcome,
        )

    @cached_property
    def _rights(self) -> Rights:
        return Rights(self.fleet.api)

    @cached_property
    def _shares(self) -> dict[Member, Share]:
        return shares(self.fleet.preset.design.flow, self.fleet.members, self.fleet.monthly_usd)

    def _slug(self, member: Member) -> str | None:
        """A clone gets a branch of its own, unless there is to be a pull request."""
        return member.slug if self.publish or not member.path else None

    def _check_rights(self) -> None:
        slugs = list(filter(None, map(self._slug, self.fleet.members)))
        if slugs and self.fleet.has_token:
            log.say(f"Checking the token's rights in {count(len(slugs), 'repository', 'repositories')}.")
            for slug in slugs:
                with suppress(SetpointError):  # tried again, and reported, when its turn comes
                    self._repository(slug)
            if self._repositories:
                self._rights.announce()

    def _repository(self, slug: str) -> Repository:
        if slug not in self._repositories:
            found = self.fleet.api.repository(slug)
            self._rights.look_at(slug, found)
            self._repositories[slug] = found
        return self._repositories[slug]

    def _apply(self, member: Member) -> Applied:
        try:
            if not (slug := self._slug(member)):
                clone = member.clone()
                if self.publish or not clone:
                    help = "leave out --publish to get a branch there, or list it as OWNER/NAME"
                    raise UsageError("its remote `origin` is not on GitHub", help)
                target, opened = Target(member), branch.from_clone(clone, self.fleet.preset.branch)
            elif (repository := self._repository(slug)).is_archived:
                raise Skipped("It is archived.")
            else:
                pulls = self.fleet.api.pulls_from(slug, self.fleet.preset.branch)
                target = Target(member, slug, repository.default_branch, pulls)
                opened = branch.from_github(
                    self.fleet.api, slug, target.default_branch, self.fleet.preset.branch
                )
            with opened as checkout:
                return self._propose(target, checkout)
        except Skipped as skipped:
            return Applied(member.name, skipped.outcome, skipped.reason)

    def _propose(self, target: Target, checkout: Checkout) -> Applied:
        preset, share = self.fleet.preset, self._shares[target.member]
        with TrialTree(checkout.repo, self.run_code) as trial_tree:
            try:
                head = proposed_commit(checkout, target.pulls, preset, share, trial_tree)
            except Skipped as skipped:
                self._withdraw(target, checkout, skipped)
                raise
            pull = target.open_pull
            is_described = pull and pull_request.describes(pull, head, tried=self.run_code)
            if head == checkout.tip and (is_described or not (self.publish or pull)):
                reason = f"#{pull.number} is" if pull else f"{preset.branch} is"
                return self._result(
                    target, "nothing-to-do", f"{reason} up to date, and waits to be merged.", pull
                )
            checkout.switch(head)
            return self._deliver(target, checkout, trial_tree, head)

    def _deliver(self, target: Target, checkout: Checkout, trial_tree: TrialTree, head: str) -> Applied:
        preset, api, pull = self.fleet.preset, self.fleet.api if target.slug else None, target.open_pull
        loop = load_loop(checkout.repo.path, preset.name)
        is_new = checkout.repo.read(checkout.base, preset.config_path) is None
        found = counted(loop, trial_tree, preset.about.estimate)
        describes = bool(self.publish or pull)  # an open pull request must not describe an older commit
        if target.slug:
            moved = checkout.repo.changed(checkout.tip or checkout.base, head)
            needed = [PUSH] * bool(moved) + [PULLS] * describes
            needed += [WORKFLOWS] * any(path.startswith(".github/workflows/") for path in moved)
            self._rights.require(target.slug, needed, target.default_branch, may_ask=not self.dry_run)
        facts = f"the loop: {found.text}.{self._above_its_share(target, loop)}"
        if self.dry_run:
            reason = f"Would {'add' if is_new else 'update'} {facts}"
            return Applied(target.member.name, "proposed", reason, value=found.value)
        text = pull_request.body(loop, preset, found, trial_tree, checkout.base, head) if describes else ""
        if head != checkout.tip:
            try:
                checkout.save(head)
            except PushRefusedError as error:
                if "update workflow" in error.message:
                    self._rights.learn(target.slug, WORKFLOWS)
                    self._rights.require(target.slug, [WORKFLOWS], target.default_branch, may_ask=False)
                raise
        if api and pull:
            api.edit_pull(target.slug, pull.number, body=pull_request.with_our_part(pull.body, text))
        elif api and describes:
            title = pull_request.title(loop, is_new=is_new)
            pull = api.open_pull(target.slug, self.fleet.preset.branch, target.default_branch, title, text)
        what = f"#{pull.number}" if pull else "The branch"
        reason = f"{what} {'adds' if is_new else 'updates'} {facts}"
        return self._result(target, "proposed", reason, pull, found.value)

    def _withdraw(self, target: Target, checkout: Checkout, skipped: Skipped) -> None:
        """Merging it would bring in what the fleet no longer wants. One with someone's commits stays."""
        if (pull := target.open_pull) and self.publish and not self.dry_run and checkout.made_from():
            text = pull_request.with_our_part(pull.body, pull_request.withdrawn(skipped.reason))
            self.fleet.api.edit_pull(target.slug, pull.number, state="closed", body=text)
            skipped.reason += f" Closed #{pull.number}, which is no longer needed."

    def _above_its_share(self, target: Target, loop: Loop) -> str:
        share, cap = self._shares[target.member].monthly_usd, loop.flow.monthly_usd
        if share and (cap is None or cap > share):
            return f" Its own flow.monthly_usd wins over its share of ${share:,.2f}."
        return ""

    def _result(
        self,
        target: Target,
        outcome: Outcome,
        reason: str,
        pull: BranchPull | None,
        value: Number | None = None,
    ) -> Applied:
        number, url = (pull.number, pull.url) if pull else (None, None)
        return Applied(target.member.name, outcome, reason, self.fleet.preset.branch, number, url, value)

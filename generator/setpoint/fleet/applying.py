"""`fleet apply`: propose the preset's loop, or its update, in each repository. Safe to repeat."""

from contextlib import suppress
from functools import cached_property

from setpoint.errors import SetpointError, UsageError
from setpoint.fleet import branch
from setpoint.fleet.delivery import Applied, Delivery, OnGitHub, Options
from setpoint.fleet.fleet_file import Fleet
from setpoint.fleet.installing import Skipped
from setpoint.fleet.members import Member, in_each
from setpoint.fleet.rights import Rights
from setpoint.fleet.shares import shares
from setpoint.forge.fleet import Repository
from setpoint.system import log
from setpoint.text.words import count


class Applier:
    def __init__(self, fleet: Fleet, options: Options) -> None:
        self.fleet, self.options = fleet, options
        self._shares = shares(fleet.preset.design.flow, fleet.members, fleet.monthly_usd)
        self._repositories: dict[str, Repository] = {}

    def apply(self) -> list[Applied]:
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

    def _slug(self, member: Member) -> str | None:
        """A clone gets a branch of its own, unless there is to be a pull request."""
        return member.slug if self.options.publish or not member.path else None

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
        preset, github = self.fleet.preset, None
        try:
            if slug := self._slug(member):
                github = self._on_github(slug)
                opened = branch.from_github(self.fleet.api, slug, github.default_branch, preset.branch)
            elif (clone := member.clone()) and not self.options.publish:
                opened = branch.from_clone(clone, preset.branch)
            else:
                help = "leave out --publish to get a branch there, or list it as OWNER/NAME"
                raise UsageError("its remote `origin` is not on GitHub", help)
            with opened as checkout:
                return Delivery(
                    member.name, preset, self._shares[member], self.options, checkout, github
                ).run()
        except Skipped as skipped:
            return Applied(member.name, skipped.outcome, skipped.reason)

    def _on_github(self, slug: str) -> OnGitHub:
        if (repository := self._repository(slug)).is_archived:
            raise Skipped("It is archived.")
        pulls = self.fleet.api.pulls_from(slug, self.fleet.preset.branch)
        return OnGitHub(self.fleet.api, self._rights, slug, repository.default_branch, pulls)

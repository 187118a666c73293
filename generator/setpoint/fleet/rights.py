"""Find out what the token may not do, before anything is written with it."""

from collections import defaultdict
from collections.abc import Sequence

from setpoint.errors import OutsideError
from setpoint.forge.fleet import FleetApi, Repository
from setpoint.system import log
from setpoint.text.words import count, some

PUSH, WORKFLOWS, PULLS = "Contents: write", "Workflows: write", "Pull requests: write"
_SCOPES = {PUSH: "`repo`", WORKFLOWS: "`workflow`", PULLS: "`repo`"}


class Rights:
    def __init__(self, api: FleetApi) -> None:
        self.api = api
        self._lacking: dict[str, set[str]] = defaultdict(set)
        """By repository, and by owner: a token's rights are the same in all of an owner's that it has."""
        self._asked: set[str] = set()

    def look_at(self, slug: str, repository: Repository) -> None:
        """As far as reading can tell."""
        if not repository.is_archived and not self.api.may_push(slug):
            self._lacking[slug].add(PUSH)
        if self.api.scopes is not None and "workflow" not in self.api.scopes:
            self._lacking[slug].add(WORKFLOWS)

    def announce(self) -> None:
        for right in _SCOPES:
            if slugs := [slug for slug, rights in self._lacking.items() if right in rights]:
                where = count(len(slugs), "repository", "repositories")
                log.warn(f"the token lacks {self._named(right)} in {where}: {some(slugs)}")
        if self.api.scopes is None:
            log.say(f"GitHub does not show whether this token has {WORKFLOWS}; the first push will tell.")

    def require(self, slug: str, needed: Sequence[str], base: str, *, may_ask: bool) -> None:
        """Raises unless the token has these. `may_ask` allows one request that looks like a write."""
        owner = _owner(slug)
        is_unknown = self.api.scopes is None and owner not in self._asked
        if PULLS in needed and may_ask and is_unknown and not self._lacking[slug]:
            if not self.api.may_open_pulls(slug, base):
                self.learn(slug, PULLS)
            self._asked.add(owner)
        if missing := [right for right in needed if right in self._lacking[slug] | self._lacking[owner]]:
            help = "give the token, and its holder, that right in this repository, and run this again"
            raise OutsideError(f"the token lacks {' and '.join(map(self._named, missing))}", help)

    def learn(self, slug: str, right: str) -> None:
        """GitHub refused something for want of that right."""
        self._lacking[_owner(slug)].add(right)
        log.warn(f"the token lacks {self._named(right)} in the repositories of {_owner(slug)}")

    def _named(self, right: str) -> str:
        return right if self.api.scopes is None else f"{right} (the scope {_SCOPES[right]})"


def _owner(slug: str) -> str:
    return slug.split("/")[0].lower()

"""Read `fleet.yml`. Every mistake in it, or in its preset, is found before anything is written."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from setpoint.config.typed_yaml import Document, suggestion
from setpoint.fleet.members import SLUG, Member, clone_member, is_clone, slug_in
from setpoint.fleet.preset import Preset, read_preset
from setpoint.fleet.shares import SMALLEST_USD
from setpoint.forge.connection import given_token
from setpoint.forge.fleet import FleetApi
from setpoint.forge.values import ForgeError
from setpoint.model.design import Number, Texts
from setpoint.model.value import Value
from setpoint.presets.catalogue import built_in
from setpoint.text.words import count

FLEET_VERSION = 1
_SEVERAL = re.compile(r"[\\,]|\w/\S+ \S+/")


class _Discover(Value, frozen=True):
    org: str
    topic: str | None = None


class _File(Value, frozen=True, kw_only=True):
    version: int = FLEET_VERSION
    preset: str
    repositories: Texts = ()
    discover: _Discover | None = None
    monthly_usd: Number | None = None


@dataclass
class Fleet:
    preset: Preset
    members: list[Member]
    """In the file's order; then those that were discovered."""
    monthly_usd: Number | None

    @cached_property
    def api(self) -> FleetApi:
        """A fleet of clones may never need it, or a token."""
        return FleetApi()

    @property
    def has_token(self) -> bool:
        return bool(given_token())


def read_fleet(path: Path) -> Fleet:
    document = Document(path.read_bytes(), str(path))
    document.require_version(FLEET_VERSION)
    file = document.read(_File)
    if not file.repositories and not file.discover:
        help = "list them, like `repositories: [acme/shop, ../billing]`, or add `discover: {org: acme}`"
        raise document.error(("repositories",), "names no repository", help)
    if file.monthly_usd is not None and file.monthly_usd <= 0:
        raise document.error(("monthly_usd",), "must be above zero", "raise it, or leave it out for no cap")
    fleet = Fleet(
        _preset(document, file, path.parent), _listed(document, file, path.parent), file.monthly_usd
    )
    if file.discover:
        fleet.members += _discovered(document, file.discover, fleet)
    if file.monthly_usd and file.monthly_usd < SMALLEST_USD * len(fleet.members):
        what = (
            f"leaves less than a cent for each of {count(len(fleet.members), 'repository', 'repositories')}"
        )
        raise document.error(("monthly_usd",), what, "raise it: it is the budget of the whole fleet")
    if not any(member.path for member in fleet.members):
        _ = fleet.api  # one error for the missing token, and not one for each repository
    return fleet


def _preset(document: Document, file: _File, folder: Path) -> Preset:
    typed = file.preset.strip()
    path = _path(folder, typed)
    if not path.is_file() and not (path := built_in().get(typed.lower(), path)).is_file():
        is_name = re.fullmatch(r"[\w -]+", typed)
        help = suggestion(typed, built_in()) if is_name else "give its path from this file's folder"
        raise document.error(("preset",), f'"{typed}" is neither a file nor a built-in preset', help)
    return read_preset(path)


def _listed(document: Document, file: _File, folder: Path) -> list[Member]:
    members: list[Member] = []
    seen: dict[object, str] = {}
    for index, name in enumerate(map(str.strip, file.repositories)):
        where, path = ("repositories", index), _path(folder, name)
        if not name or not name.isprintable() or (_SEVERAL.search(name) and not is_clone(path)):
            help = "give each its own item, with forward slashes, like `[acme/shop, ../billing]`"
            raise document.error(where, f'"{name}" is not one repository', help)
        if slug := slug_in(name):
            member = Member(name, slug)
        elif re.match(r"\w+://|\S+@\S+:", name):
            help = "write OWNER/NAME; for GitHub Enterprise, also set GITHUB_SERVER_URL and GITHUB_API_URL"
            raise document.error(where, "is not the address of a repository on GitHub", help)
        elif SLUG.fullmatch(name) and not is_clone(path):
            member = Member(name, name.removesuffix(".git"))
        else:
            member = clone_member(name, path.resolve())
        if (key := member.slug.lower() if member.slug else member.path) in seen:
            raise document.error(
                where, f'"{name}" is the same repository as "{seen[key]}"', "keep one of the two"
            )
        seen[key] = name
        members.append(member)
    return members


def _discovered(document: Document, discover: _Discover, fleet: Fleet) -> list[Member]:
    organization, topic = discover.org.strip(), discover.topic and discover.topic.strip().lower()
    if not SLUG.fullmatch(f"{organization}/any"):
        raise document.error(("discover", "org"), "must be an organization's name", "write it like `acme`")
    has_topic = "topic" in document.read(dict[str, Any], ("discover",))  # an empty one must not mean "all"
    if has_topic and not re.fullmatch(r"[a-z0-9][a-z0-9-]*", topic or ""):
        raise document.error(("discover", "topic"), "must be one topic", "write it like `python`")
    try:
        slugs = fleet.api.discover(organization, topic)
    except ForgeError as error:
        if error.status != 404:
            raise
        help = "check its spelling; list a person's repositories under `repositories`"
        raise document.error(
            ("discover", "org"), f'"{organization}" is no organization on GitHub', help
        ) from None
    if not slugs and not fleet.members:
        help = "check the topic, and that the token may see the organization's repositories"
        raise document.error(("discover",), "finds no repository", help)
    listed = {member.slug.lower() for member in fleet.members if member.slug}
    return [Member(slug, slug) for slug in dict.fromkeys(slugs) if slug.lower() not in listed]


def _path(folder: Path, typed: str) -> Path:
    return Path(typed).expanduser() if typed.startswith("~/") else folder / typed

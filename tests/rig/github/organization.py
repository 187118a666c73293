"""More repositories on the same fake, and the routes that a fleet reads."""

from tests.rig.github import views
from tests.rig.github.rest import found, route

_SHARED = ("users", "tokens", "lock", "requests", "defects", "faults", "sites")


def add_repository(github, name, files=None):
    """Another repository, `OWNER/NAME`, with the same people, tokens, log of requests and faults."""
    site = type(github)(github.folder / name, github.url, name)
    for shared in _SHARED:
        setattr(site, shared, getattr(github, shared))
    github.sites[name.lower()] = site
    if files:
        site.commit(site.default_branch, files)
    return site


def raw_file(call, path):
    content = call.site.storage.read(call.query.get("ref", call.site.default_branch), path)
    return found(content)


@route("GET", "/orgs/{org}/repos", under="")
def list_repositories(call, organization):
    own = [site for site in call.site.sites.values() if site.owner.lower() == organization.lower()]
    return [views.repository(site, site.repository) for site in call.page(found(own or None))]

"""What all REST routes share: matching, rights, limits and paging."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote, urlencode

from tests.rig.github import openapi
from tests.rig.github.records import Request, Token

REPOSITORY = "/repos/{owner}/{repo}"
ROUTES = []


class Refusal(Exception):
    def __init__(self, status, message, *errors):
        self.status = status
        self.reply = {"message": message, "status": str(status), **({"errors": errors} if errors else {})}


def invalid(message, **details):
    return Refusal(422, "Validation Failed", {"code": "custom", "message": message, **details})


def found(thing):
    if thing is None:
        raise Refusal(404, "Not Found")
    return thing


def at_most(limit, name, text):
    if len(text or "") > limit:
        raise invalid(f"{name} is too long (maximum is {limit} characters)", field=name)


@dataclass
class Call:
    site: object
    request: Request
    token: Token
    status: int
    headers: dict = field(default_factory=dict)

    @property
    def body(self):
        return self.request.body

    @property
    def query(self):
        return self.request.query

    def require(self, right):
        if not self.token.allows(right):
            holder = "integration" if self.site.user(self.token.login).bot else "personal access token"
            raise Refusal(403, f"Resource not accessible by {holder}")

    def page(self, items):
        size = min(int(self.query.get("per_page", 30)), 100)
        number, last = int(self.query.get("page", 1)), max(1, -(-len(items) // size))
        links = {"prev": number - 1, "first": 1} if number > 1 else {}
        links |= {"next": number + 1, "last": last} if number < last else {}
        if links:
            url = self.site.api_url + self.request.path
            self.headers["Link"] = ", ".join(
                f'<{url}?{urlencode(self.query | {"page": page})}>; rel="{name}"'
                for name, page in links.items()
            )
        return items[(number - 1) * size : number * size]

    def listed(self, items):
        """One page of issues or pull requests, by the query's state and order."""
        state = self.query.get("state", "open")
        key = "updated_at" if self.query.get("sort") == "updated" else "created_at"
        kept = [item for item in items if state in ("all", item.state)]
        kept.sort(
            key=lambda item: (getattr(item, key), item.number), reverse=self.query.get("direction") != "asc"
        )
        return self.page(kept)


@dataclass
class Route:
    method: str
    pattern: str
    template: str  # the path as the description spells it
    right: str
    status: int
    handler: Callable


def route(method, path, right="metadata:read", *, status=200, under=REPOSITORY, described_as=None):
    """Serve one of the description's paths. The handler gets the call, then the path's own parameters."""
    numbered = re.sub(r"\{(\w+_number|comment_id|check_run_id|job_id)\}", r"(\\d+)", path)
    pattern = re.sub(r"\{\w+\}", "[^/]+", under) + re.sub(
        r"\{\w+\}", "(.+)", numbered.replace("{path}", "(.*)")
    )

    def register(handler):
        ROUTES.append(Route(method, pattern, under + (described_as or path), right, status, handler))
        return handler

    return register


def _match(request):
    for each in ROUTES:
        if each.method == request.method and (match := re.fullmatch(each.pattern, request.path)):
            return each, map(unquote, match.groups())
    raise AssertionError(f"the fake GitHub has no route for {request.method} {request.path}")


def answer(site, request):
    """The status, headers and JSON for a REST request. Raises Refusal where GitHub would refuse."""
    chosen, parameters = _match(request)
    if request.token not in site.tokens:
        raise Refusal(401, "Bad credentials" if request.token else "Requires authentication")
    known = (f"/repos/{site.repository}/", f"/repos/{site.parent}/contents/")
    if request.path.startswith("/repos/") and not f"{request.path}/".startswith(known):
        raise Refusal(404, "Not Found")
    call = Call(site, request, site.tokens[request.token], chosen.status)
    call.require(chosen.right)
    if isinstance(request.body, list):  # the description allows a bare list of labels only in its prose
        request.body = {"labels": request.body}
    if problems := openapi.request_problems(request.method, chosen.template, request.body):
        raise Refusal(422, f"Invalid request.\n\n{problems[0]}")
    if isinstance(request.body, dict):
        at_most(65_536, "body", request.body.get("body"))
        at_most(256, "title", request.body.get("title"))
    reply = chosen.handler(call, *parameters)
    if isinstance(reply, bytes):
        return call.status, call.headers, reply
    return call.status, call.headers, openapi.conform(request.method, chosen.template, call.status, reply)

"""The fake's HTTP side: reads a request, applies any trouble that the test asked for, and passes it on."""

import base64
import gzip
import json
import re
import threading
import traceback
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.rig.github import (  # noqa: F401 (importing registers the routes)
    checks,
    git_data,
    graphql_api,
    issues,
    pulls,
    repository,
    rest,
)
from tests.rig.github.records import Push, Request
from tests.rig.github.site import GitHub

API, GRAPHQL = "/api/v3", "/api/graphql"


def _token(authorization):
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        name, _, password = base64.b64decode(value).decode().partition(":")
        return password or name
    return value or None


def _json(status, headers, reply):
    if isinstance(reply, bytes):
        return status, headers, reply
    body = b"" if reply is None else json.dumps(reply).encode()
    return status, {"Content-Type": "application/json; charset=utf-8", **headers}, body


def _text(status, message, **headers):
    return status, {"Content-Type": "text/plain", **headers}, message.encode()


def _pushed_refs(body):
    """The refs named by the packet lines that open a push."""
    start = 0
    while size := int(body[start : start + 4] or b"0", 16):
        words = body[start + 4 : start + size].partition(b"\0")[0].decode().split()
        yield from words[2:]
        start += size


def _under(site, ref, rule):
    return ref.startswith("refs/heads/") and rule in site.rules_for(ref.removeprefix("refs/heads/"))


def _answer_git(site, request, headers, body):
    match = re.fullmatch(rf"/{site.repository}(?:\.git)?(/(?:info/refs|git-\w+-pack))", request.path)
    if not match:
        return _text(404, "Repository not found.")
    pushing = "git-receive-pack" in (request.query.get("service"), match[1][1:])
    token = site.tokens.get(request.token)
    if not token and (pushing or site.private or request.token):
        return _text(401, "Invalid username or token.", **{"WWW-Authenticate": 'Basic realm="GitHub"'})
    if pushing and (not token.allows("contents:write") or token.login in site.read_only):
        return _text(403, f"Permission to {site.repository}.git denied to {token.login}.")
    if site.private and not token.allows("contents:read"):
        return _text(404, "Repository not found.")

    refs = list(_pushed_refs(body)) if request.is_write else []
    before = site.storage.refs() if refs else {}
    cgi = {
        "REQUEST_METHOD": request.method,
        "PATH_INFO": match[1],
        "QUERY_STRING": urlencode(request.query),
        "CONTENT_TYPE": headers.get("Content-Type", ""),
        "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
        "REMOTE_USER": token.login if token else "",
        "MAY_PUSH_WORKFLOWS": "yes" if token and token.allows("workflows:write") else "",
        "RULED_OUT": " ".join(r for r in refs if _under(site, r, "update" if r in before else "creation")),
        "SIGNED_ONLY": " ".join(ref for ref in refs if _under(site, ref, "required_signatures")),
        "NO_FORCE": " ".join(ref for ref in refs if _under(site, ref, "non_fast_forward")),
    }
    reply = site.storage.answer_http(cgi, body)
    if refs:
        after = site.storage.refs()
        for ref in refs:
            if (old := before.get(ref)) != (new := after.get(ref)):
                forced = bool(old and new) and not site.storage.is_ancestor(old, new)
                site.pushes.append(Push(token.login, ref, new, forced))
        site.follow_branches(token.login)
    return reply


def _answer(site, request, headers, body):
    if re.search(r"/logs/\d+$", request.path):
        return _text(200, checks.log(site, request))
    if not request.is_api:
        return _answer_git(site, request, headers, body)
    try:
        return _json(*(graphql_api if request.path == GRAPHQL else rest).answer(site, request))
    except rest.Refusal as refusal:
        return _json(refusal.status, {}, refusal.reply)


def _due_fault(site, request):
    """Run the actions that wait for this request, and return the failure that does, if any."""
    for fault in site.faults:
        if fault.times and fault.method == request.method and re.search(fault.pattern, request.path):
            fault.times -= 1
            if not fault.action:
                return fault
            fault.action()
    return None


def _answer_with_trouble(site, request, headers, body):
    down = _json(503, {}, {"message": "Service Unavailable"})
    if site.writes_left <= 0:
        return down
    fault = _due_fault(site, request)
    failure = fault and _json(fault.status, fault.headers, {"message": fault.message})
    if fault and not fault.after_acting:
        return failure
    reply = _answer(site, request, headers, body)
    site.writes_left -= request.is_write
    return down if site.writes_left <= 0 and site.lose_last_reply else failure or reply


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Transfer-Encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def describe(self, body):
        url = urlsplit(self.path)
        is_api = url.path.startswith("/api/")
        # Before a large push, git tries its credentials with an empty one.
        is_write = (
            self.command != "GET" if is_api else url.path.endswith("/git-receive-pack") and body != b"0000"
        )
        token = _token(self.headers.get("Authorization", ""))
        sent = json.loads(body) if is_api and body else None
        is_write = is_write and (url.path != GRAPHQL or sent["query"].startswith("mutation"))
        return Request(
            self.command,
            url.path.removeprefix(API),
            dict(parse_qsl(url.query)),
            token,
            is_api,
            is_write,
            sent,
            accept=self.headers.get("Accept", ""),
        )

    def respond(self):
        named = re.match(rf"(?:{API}/repos)?/([^/]+/[^/?]+?)(?:\.git)?(?:[/?]|$)", self.path)
        first, body = self.server.site, self.read_body()
        site = first.sites.get(named and named[1].lower(), first)
        with site.lock:
            site.requests.append(request := self.describe(body))
            try:
                if len(self.headers.get_all("Authorization", [])) > 1:
                    reply = _text(400, 'Duplicate header: "Authorization"')
                else:
                    reply = _answer_with_trouble(site, request, self.headers, body)
            except Exception as error:  # noqa: BLE001 (kept, to fail the test that caused it)
                site.defects.append(traceback.format_exc())
                reply = _json(
                    418, {}, {"message": f"the fake GitHub failed: {error}"}
                )  # no client retries a 418
            request.status, headers, content = reply
        self.send_response(request.status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond

    def handle(self):
        with suppress(ConnectionError):  # a client may be killed at any time
            super().handle()

    def log_message(self, *arguments):
        """Silent: `GitHub.requests` is the log."""


@contextmanager
def serve(folder):
    """A running fake that keeps its files in `folder`. On leaving, fails if the fake itself went wrong."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.site = GitHub(folder, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.site
        finally:
            server.shutdown()
    assert not server.site.defects, "\n".join(server.site.defects)

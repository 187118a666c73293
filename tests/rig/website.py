"""A plain server on loopback that records what it is asked: a host to allow or refuse, or a package index."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Website:
    """Serves `pages` by path. With a `login`, written `user:password`, it serves nobody else."""

    def __init__(self, pages=None, login=None):
        self.pages, self.login, self.requests = pages or {"/": b"Welcome."}, login, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.website = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        website = self.server.website
        website.requests.append((self.path, self.headers))
        wanted = website.login and "Basic " + base64.b64encode(website.login.encode()).decode()
        page = website.pages.get(self.path)
        status = 401 if wanted and self.headers["Authorization"] != wanted else 404 if page is None else 200
        content = page if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


def package_index(wheels):
    """The pages of a Python package index that has the wheels in this folder."""
    pages = {}
    for wheel in sorted(wheels.glob("*.whl")):
        listing = f"/simple/{wheel.name.partition('-')[0].replace('_', '-').lower()}/"
        pages[listing] = pages.get(listing, b"") + f'<a href="/files/{wheel.name}">{wheel.name}</a>'.encode()
        pages[f"/files/{wheel.name}"] = wheel.read_bytes()
    return pages

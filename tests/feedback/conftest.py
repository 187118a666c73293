import json
import os
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer

import pexpect
import pytest

from setpoint.cli import main
from tests.project import NAME, Result


@dataclass
class Request:
    method: str
    path: str
    body: dict | None
    headers: dict


class TeamServer(HTTPServer):
    """Records every request. Answers with `statuses` in turn, the last for ever; 0 hangs up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.statuses, self.answer = [], [200], b"{}"

    def settings(self, **changes):
        return {"scope": "platform", "server_url": self.url, "skills": [NAME]} | changes

    def bodies(self, path):
        return [request.body for request in self.requests if request.path == path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, data = self.server, self.rfile.read(int(self.headers["Content-Length"] or 0))
        server.requests.append(Request(self.command, self.path, json.loads(data or "null"), self.headers))
        if status := server.statuses.pop(0) if server.statuses[1:] else server.statuses[0]:
            self.send_response(status)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(server.answer)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *args):
        pass


@pytest.fixture
def terminal(project):
    """Starts `setpoint feedback` at a terminal that never reports where its cursor is."""
    env = {"PROMPT_TOOLKIT_NO_CPR": "1"}
    return lambda *args: pexpect.spawn(
        sys.executable, ["-m", "setpoint", "feedback", *args], cwd=project.path, env=os.environ | env
    )


@pytest.fixture
def server():
    with TeamServer() as team:
        threading.Thread(target=team.serve_forever, args=(0.01,), daemon=True).start()
        yield team
        team.shutdown()


@pytest.fixture
def feedback(project, monkeypatch, capsys):
    """`setpoint feedback` in the project. It runs in this process, which spares many starts of Python."""
    project.commit({"src/app.py": "print('hello')\n"})
    monkeypatch.chdir(project.path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main(["feedback", *map(str, args)])
        return Result(ended.value.code, *capsys.readouterr())

    return run

"""The server: it checks the key, records each request and answers with the script's next step."""

import json
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.rig import tools
from tests.rig.model.dialects import BY_PATH_ENDING
from tests.rig.model.steps import Fail, Say, Shell, Write

KEY = "made-up-model-key"
PROGRAMS = {
    "claude-code": "claude",
    "codex": "codex",
    "opencode": "opencode",
    "gemini": "gemini",
    "copilot": "copilot",
}
# Switches that exist only as settings, so that no agent tries to report to its maker.
_QUIET_SETTINGS = {
    ".codex/config.toml": "analytics.enabled = false\nfeatures.plugins = false\n",
    ".gemini/settings.json": json.dumps(
        {
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "maxAttempts": 1},
        }
    ),
}
_ERRORS = {
    401: ("authentication_error", "UNAUTHENTICATED"),
    429: ("rate_limit_error", "RESOURCE_EXHAUSTED"),
    400: ("invalid_request_error", "INVALID_ARGUMENT"),
}


@dataclass
class Request:
    path: str
    key: str
    body: dict

    @property
    def text(self):
        """Every string in the request: the prompt, and what the tools have returned so far."""
        return "\n".join(_strings(self.body))

    @property
    def is_main(self):
        """Requests for a title or a route carry no tools. Codex's carry theirs elsewhere."""
        return bool(self.body.get("tools")) or self.path.endswith("/responses")


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class Model:
    def __init__(self, monkeypatch=None):
        self.requests, self.posted_headers = [], []
        self.kind = "claude-code"
        self._steps = [Say("Done.")]
        self._monkeypatch = monkeypatch
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model, self._trust = self, {}
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def use_https(self, folder):
        """As a real provider does. Call it before `connect` or `variables`."""
        from tests.rig.model.tls import server_context

        self._server.tls = server_context(folder)
        self.url = f"https://localhost:{self._server.server_port}"
        self._trust = {"NODE_EXTRA_CA_CERTS": str(folder / "authority.pem")}

    def script(self, *steps):
        """One step for each request, across runs of the agent. The last is repeated for ever."""
        self._steps = list(steps)

    def variables(self, kind="claude-code"):
        """What points an agent at this server, apart from the key. Fit for `github.env`."""
        return (
            self._trust
            | {
                "claude-code": {
                    "ANTHROPIC_BASE_URL": self.url,
                    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                    "DISABLE_TELEMETRY": "1",
                    "DISABLE_ERROR_REPORTING": "1",
                },
                "codex": {"OPENAI_BASE_URL": f"{self.url}/v1"},
                "opencode": {
                    "ANTHROPIC_BASE_URL": f"{self.url}/v1",
                    "OPENCODE_DISABLE_MODELS_FETCH": "1",
                    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
                    "NPM_CONFIG_OFFLINE": "true",
                },
                "gemini": {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_MODEL": "gemini-2.5-pro"},
                "copilot": {
                    "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
                    "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "900000",
                    "COPILOT_MODEL": "gpt-4.1",
                    "COPILOT_OFFLINE": "true",
                },
            }[kind]
        )

    def connect(self, kind="claude-code", secret=None):
        """Set those variables and the key for this test. Skips it if the agent cannot be run."""
        from setpoint.model.design import DEFAULT_SECRETS

        tools.need(PROGRAMS[kind])
        self.kind = kind
        for name, settings in _QUIET_SETTINGS.items():
            (Path.home() / name).parent.mkdir(exist_ok=True)
            (Path.home() / name).write_text(settings)
        for name, value in (self.variables(kind) | {secret or DEFAULT_SECRETS[kind]: KEY}).items():
            self._monkeypatch.setenv(name, value)

    def next_step(self, request):
        self.requests.append(request)
        if request.key != KEY:
            return (
                Fail(400, "API key not valid.")
                if "GenerateContent" in request.path
                else Fail(401, "invalid API key")
            )
        if not request.is_main:
            return Say("Aside.")
        step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        return step.call(self.kind, request) if isinstance(step, Shell | Write) else step


class _Server(ThreadingHTTPServer):
    tls = None

    def get_request(self):
        connection, address = super().get_request()
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        return connection, address


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError, ssl.SSLError):  # the sandbox's proxy hangs up after a first look
            super().handle()

    def do_GET(self):
        # Codex tries a WebSocket first, and falls back at once only on this status.
        self._send(426 if self.headers["Upgrade"] else 404, "{}")

    def do_POST(self):
        path = self.path.partition("?")[0]
        self.server.model.posted_headers.append(self.headers)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.headers["Transfer-Encoding"] == "chunked":  # as the sandbox's proxy sends it
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        dialect = next((BY_PATH_ENDING[ending] for ending in BY_PATH_ENDING if path.endswith(ending)), None)
        if not dialect:
            return self._send(404, "{}")
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        request = Request(
            path, self.headers["x-api-key"] or self.headers["x-goog-api-key"] or bearer, json.loads(body)
        )
        step = self.server.model.next_step(request)
        if isinstance(step, Fail):
            kind, status = _ERRORS.get(step.status, ("api_error", "INTERNAL"))
            error = {"type": kind, "code": step.status, "status": status, "message": step.message}
            return self._send(step.status, json.dumps({"type": "error", "error": error}))
        model = getattr(step, "model", None) or request.body.get("model")
        return self._send(200, dialect(step, model), "text/event-stream")

    def _send(self, status, text, content_type="application/json"):
        with suppress(ConnectionError):  # the agent may have been stopped
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(text.encode())))
            self.send_header("Connection", "close")
            self.send_header("Retry-After-Ms", "10")
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *args):
        pass

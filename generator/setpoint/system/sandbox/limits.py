"""What a sandboxed program may reach, read and write, and the same as sandbox-runtime's settings."""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from setpoint.model.design import Design, Sandbox, Texts
from setpoint.system.files import templates_dir

_CACHES = (
    ".cache", "Library/Caches", ".npm", ".yarn/berry", ".local/share/pnpm/store", ".bun/install/cache",
    "go/pkg", ".cargo/registry", ".cargo/git", ".m2/repository", ".gradle/caches", ".gradle/daemon",
    ".gradle/native", ".gradle/wrapper",
)  # fmt: skip
_CACHE_VARIABLES = (
    "XDG_CACHE_HOME", "UV_CACHE_DIR", "PIP_CACHE_DIR", "POETRY_CACHE_DIR", "NPM_CONFIG_CACHE",
    "npm_config_cache", "YARN_CACHE_FOLDER", "GOCACHE", "GOMODCACHE",
)  # fmt: skip
LOGINS = (
    ".ssh", ".gnupg", ".git-credentials", ".config/gh", ".docker", ".kube", ".aws", ".azure",
    ".config/gcloud", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
    ".local/share/opencode/auth.json",
)  # fmt: skip
# A CLI may tell the kind of a key by how it starts, so the stand-in keeps that part.
_AFTER_PREFIX = r"^(?:github_pat_|gh[a-z]_|sk-ant-oat\d+-)?([\s\S]+)$"


@dataclass(frozen=True)
class Limits:
    tree: Path
    hosts: Texts = ()
    keys: Texts = ()
    """Variables for which it holds a stand-in. The real values go to `key_hosts` alone."""
    key_hosts: Texts = ()
    plain_http: bool = False
    """Whether one of `key_hosts` is not spoken to over TLS."""
    writable: tuple[Path, ...] = ()
    """Besides the tree and the caches."""
    read_only: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()
    logins: Texts = ()
    """Those of `LOGINS` that it may read."""
    unreported: Texts = ()
    """Hosts whose refusal is no news."""

    def settings(self, env: Mapping[str, str]) -> dict[str, Any]:
        home = Path(env.get("HOME") or Path.home())
        with suppress(OSError):
            (home / ".cache").mkdir(exist_ok=True)
        caches = [home / name for name in _CACHES]
        caches += [Path(env[name]) for name in _CACHE_VARIABLES if name in env]
        logins = [home / name for name in LOGINS if name not in self.logins]
        # Earlier steps' files there hold what they exported, such as a cloud's credentials.
        step_files = [Path(name).parent for name in [os.environ.get("GITHUB_ENV")] if name]
        setpoint = [Path(sys.prefix), Path(__file__).parents[2], templates_dir()]
        network: dict[str, Any] = {"allowedDomains": [*self.key_hosts, *self.hosts], "deniedDomains": []}
        files = {
            "allowWrite": _existing([self.tree, *self.writable, *caches]),
            "denyWrite": _existing([*self.read_only, *filter(self._is_apart, setpoint)]),
            "denyRead": _existing([*self.hidden, *logins, *filter(self._is_apart, step_files)]),
        }
        if not (self.keys and self.key_hosts):
            return {"network": network, "filesystem": files}
        names = [without_port(host) for host in self.key_hosts]
        # Only what goes to the model is decrypted.
        others = (host for host in map(without_port, self.hosts) if not host.startswith("["))
        unopened = [host for host in others if not any(fnmatchcase(name, host) for name in names)]
        authorities = [env[name] for name in ("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE") if name in env]
        network["tlsTerminate"] = {"excludeDomains": unopened, "extraCaCertPaths": authorities}
        mask = {"mode": "mask", "injectHosts": names}
        keys = [
            {"name": name, **mask, **({} if name.startswith("AWS_") else {"extract": _AFTER_PREFIX})}
            for name in self.keys
        ]
        credentials = {"envVars": keys, "allowPlaintextInject": self.plain_http}
        return {"network": network, "filesystem": files, "credentials": credentials}

    def _is_apart(self, folder: Path) -> bool:
        return not self.tree.is_relative_to(folder) and not folder.is_relative_to(self.tree)


def allowed_hosts(design: Design) -> Texts:
    sandbox = design.actuator.sandbox
    return tuple(host.lower() for host in sandbox.allow) if isinstance(sandbox, Sandbox) else ()


def without_port(host: str) -> str:
    name, _, port = host.rpartition(":")
    return name if port.isdigit() else host


def _existing(paths: Iterable[Path]) -> list[dict[str, Any]]:
    """To deny a path that is not there, the sandbox would create it, and a killed run would leave it."""
    found = dict.fromkeys(path.resolve() for path in paths if path.is_absolute() and os.access(path, os.F_OK))
    return [{"path": str(path), "literal": True} for path in found]

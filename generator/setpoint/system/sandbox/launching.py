"""One program's start in the sandbox, and what is known of it afterwards."""

import json
import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from setpoint.system import log
from setpoint.system.files import outside, templates_dir
from setpoint.system.sandbox.finding import INSIDE, require
from setpoint.system.sandbox.git_files import guarded
from setpoint.system.sandbox.limits import Limits, without_port
from setpoint.text.words import some

STAND_IN = "stand-in-for-a-key"
# All that the launcher gets. It runs outside, where the project's PATH or NODE_OPTIONS would be a way out.
_FOR_LAUNCHER = re.compile(r"HOME|LANG|NODE_EXTRA_CA_CERTS|JAVA_TOOL_OPTIONS|(?i:(https?|all|no)_proxy)")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"[\w.:\[\]-]{1,260}", re.ASCII)


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]
    folder: Path
    unreported: Sequence[str]

    @property
    def cwd(self) -> Path:
        """Empty, since sandbox-runtime puts placeholder files where it starts."""
        return self.folder / "start"

    @property
    def has_started(self) -> bool:
        return (self.folder / "state/started").exists()

    def report_refused(self) -> str:
        """Tell the run's log and summary which hosts were refused. Returns that sentence, if there is one."""
        path = self.folder / "refused"
        found = filter(_HOST.fullmatch, path.read_text().split() if path.exists() else [])
        names = dict.fromkeys(re.sub(r":(443|80)$", "", host) for host in found)
        hosts = [f"`{name}`" for name in names if name not in self.unreported]
        if not hosts:
            return ""
        said = f"The sandbox refused {some(hosts, 10)}. To allow a host, add it to `actuator.sandbox.allow`."
        log.warn(said)
        log.summarise(said + "\n")
        return said


@contextmanager
def launch(limits: Limits, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Iterator[Launch]:
    """What to run in place of the program. Raises SandboxError."""
    installed = require(limits.tree)
    # Not under TMPDIR: the proxy's sockets are here, and the path of one may have only 107 bytes.
    with (
        tempfile.TemporaryDirectory(prefix="setpoint-", dir="/tmp", ignore_cleanup_errors=True) as made,
        guarded(limits.tree) as git_files,
    ):
        folder = Path(made).resolve()
        for name in ("start", "state", "tmp"):
            (folder / name).mkdir()
        limits = replace(
            limits,
            writable=(*limits.writable, folder / "state", folder / "tmp"),
            read_only=(*limits.read_only, *git_files),
        )
        (folder / "settings.json").write_text(json.dumps(limits.settings(env)))
        (folder / "start.sh").write_bytes(os.fsencode(_start_script(limits, argv, cwd, env, folder)))
        own = {name: value for name, value in env.items() if _FOR_LAUNCHER.fullmatch(name)}
        if authority := env.get("SSL_CERT_FILE"):
            own.setdefault("NODE_EXTRA_CA_CERTS", authority)
        own |= {name: env[name] for name in limits.keys if limits.key_hosts}
        own |= {
            "PATH": outside(limits.tree, os.environ.get("PATH", os.defpath)),
            "TMPDIR": str(folder),
            "CLAUDE_CODE_TMPDIR": str(folder / "tmp"),  # becomes TMPDIR inside
        }
        launcher = (installed.node, templates_dir() / "sandbox/launch.mjs", installed.library, folder)
        yield Launch(list(map(str, launcher)), own, folder, limits.unreported)


def _start_script(
    limits: Limits, argv: Sequence[str], cwd: Path, env: Mapping[str, str], folder: Path
) -> str:
    """Gives the program its variables, but for those that the sandbox has set: proxies, TMPDIR and keys."""
    given = {**env, **dict.fromkeys(limits.keys, STAND_IN), "NODE_USE_ENV_PROXY": "1", INSIDE: "1"}
    # The sandbox has a loopback of its own. The machine's is reached only through the proxy.
    listed = {without_port(host).strip("[]") for host in (*limits.hosts, *limits.key_hosts)}
    direct = ",".join(name for name in _LOOPBACK if name not in listed)
    forced = {"PATH": env.get("PATH", os.defpath), "NO_PROXY": direct, "no_proxy": direct}
    if (limits.tree / ".git/lfs").is_dir():  # even `git status` may write there
        forced["GIT_CONFIG_PARAMETERS"] = f"'http.proxyAuthMethod=basic' 'lfs.storage={folder}/tmp/lfs'"
    lines = [
        f": > {folder}/state/started",
        *(
            f'[ "${{{name}+set}}" ] || export {name}={shlex.quote(value)}'
            for name, value in given.items()
            if name.isidentifier() and name.isascii()
        ),
        *(f"export {name}={shlex.quote(value)}" for name, value in forced.items()),
        f"cd {shlex.quote(str(cwd.absolute()))} || exit 127",
        f"exec {shlex.join(argv)}",
    ]
    return "\n".join(lines) + "\n"

"""The one module that runs other programs: with a time limit, without stray secrets, leaving no children."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from setpoint.model.loop import DEFAULT_SECRETS, Command, Loop
from setpoint.system.git import LOCATION_VARIABLES

# Tokens, and the files through which a program could steer later steps of a workflow.
_WITHHELD = (
    "GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    *DEFAULT_SECRETS.values(), *LOCATION_VARIABLES,
)  # fmt: skip
# Projects' scripts act on these, and a verdict must not depend on where it is reached.
_AS_ON_A_RUNNER = {"CI": "true", "GITHUB_ACTIONS": "true"}
_PROJECT_BINS = (".venv/bin", "node_modules/.bin")


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: bytes
    stderr: bytes
    timed_out: bool = False

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out

    @property
    def out(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def err(self) -> str:
        return self.stderr.decode(errors="replace")

    def tail(self, lines: int = 20) -> str:
        """The end of what the program said, for an error message."""
        said = (self.stdout[-20_000:] + b"\n" + self.stderr[-20_000:]).decode(errors="replace")
        return "\n".join([line[:400] for line in said.splitlines() if line.strip()][-lines:])


def run(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    minutes: float,
    *,
    stdin: bytes = b"",
    stdout_to: Path | None = None,
    stop_when: Callable[[bytes], bool] | None = None,
) -> Finished:
    """Run a program to its end or its time limit. One that cannot start gives 127, as in a shell.

    `stdout_to` takes output too large to hold. `stop_when` sees the output so far and may end the run early.
    Streams are files, not pipes, so that a child which outlives the program cannot block the reading.
    """
    import psutil

    mark, older = f"SETPOINT_RUN_{os.urandom(16).hex()}", set(psutil.pids())
    with ExitStack() as stack:
        given, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        if stdout_to:
            out = stack.enter_context(stdout_to.open("w+b"))
        given.write(stdin)
        given.seek(0)
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**env, mark: "1"},
                stdin=given,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except OSError as error:
            return Finished(127, b"", f"{error.filename or argv[0]}: {error.strerror}".encode())
        try:
            timed_out = _wait(child, minutes, lambda: bool(stop_when and stop_when(_contents(out))))
        finally:
            _end(child, mark, older)
        return Finished(child.returncode, b"" if stdout_to else _contents(out), _contents(err), timed_out)


def run_command(
    command: Command,
    loop: Loop,
    tree: Path,
    minutes: float,
    *,
    args: Sequence[str] = (),
    stdin: bytes = b"",
    stdout_to: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Run a command from `loop.yml` in a tree. `args` are appended as words; the shell never reads them."""
    line = command.run.rstrip() + (' "$@"' if args else "")
    variables = project_environment(loop, tree, command) | dict(env or {})
    argv = ["bash", "-e", "-o", "pipefail", "-c", line, "setpoint", *args]
    return run(argv, tree / command.cwd, variables, minutes, stdin=stdin, stdout_to=stdout_to)


def project_environment(loop: Loop, tree: Path, command: Command | None = None) -> dict[str, str]:
    """The project's own tools come first, and only the secrets that the command names are there."""
    withheld = {*_WITHHELD, *loop.secret_names} - set(command.secrets if command else ())
    env = {name: value for name, value in os.environ.items() if name not in withheld}
    path = env.get("PATH", os.defpath).split(os.pathsep)
    # `uv run sensor.py` puts the script's own environment first, where `python` is not the project's.
    if "UV_RUN_RECURSION_DEPTH" in env and Path(path[0]) == Path(sys.prefix) / "bin":
        del path[0]
        env.pop("VIRTUAL_ENV", None)
    homes = dict.fromkeys([tree / (command.cwd if command else "."), tree])
    own = [str(home / folder) for home in homes for folder in _PROJECT_BINS if (home / folder).is_dir()]
    if (tree / ".venv/pyvenv.cfg").is_file():
        env["VIRTUAL_ENV"] = str(tree / ".venv")
    env["PATH"] = os.pathsep.join([*own, *path])
    # Only a runner can work out an expression, and it has put the result in our own environment.
    plain = {name: value for name, value in loop.github.env.items() if "${{" not in value}
    return env | _AS_ON_A_RUNNER | plain | (command.env if command else {})


def secret_values(loop: Loop) -> list[str]:
    """The secrets that this process holds, for redacting."""
    names = {*loop.secret_names, *DEFAULT_SECRETS.values(), "GITHUB_TOKEN", "GH_TOKEN"}
    return sorted({os.environ.get(name, "").strip() for name in names} - {""})


def _contents(file: IO[bytes]) -> bytes:
    # The child shares the file's position, so reading must not move it.
    return os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0)


def _wait(child: subprocess.Popen[bytes], minutes: float, should_stop: Callable[[], bool]) -> bool:
    """Returns whether time ran out."""
    deadline = time.monotonic() + minutes * 60
    waiter = threading.Thread(
        target=child.wait, daemon=True
    )  # waiting with a timeout would poll, and wake late
    waiter.start()
    while (left := deadline - time.monotonic()) > 0:
        waiter.join(min(left, 0.25))
        if not waiter.is_alive() or should_stop():
            return False
    return True


def _end(child: subprocess.Popen[bytes], mark: str, older: set[int]) -> None:
    import psutil

    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    # A descendant that started its own session has left the group, but still carries the mark.
    for pid in set(psutil.pids()) - older:
        with suppress(psutil.Error, OSError):
            if mark in (process := psutil.Process(pid)).environ():
                process.kill()

"""The one module that runs other programs: within limits, without stray secrets, leaving no children."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from setpoint.model.design import DEFAULT_SECRETS, Command
from setpoint.model.loop import Loop
from setpoint.system import process_table, python_path, sandbox, sign_in
from setpoint.system.git import LOCATION_VARIABLES

_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
# Tokens, and the files through which a program could steer later steps of a workflow.
_WITHHELD = (
    *_TOKENS, "GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY",
    *DEFAULT_SECRETS.values(), *LOCATION_VARIABLES,
)  # fmt: skip
# Projects' scripts act on these, and a verdict must not depend on where it is reached.
_AS_ON_A_RUNNER = {"CI": "true", "GITHUB_ACTIONS": "true"}
_PROJECT_BINS = (".venv/bin", "node_modules/.bin")

OUTPUT_CAP_MB = 64
_MB = 1_000_000
_TAIL_BYTES = 20_000
_WATCH_SECONDS = 0.02  # `yes` writes some tens of megabytes in that time
_ASK_SECONDS = 0.25


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: bytes
    stderr: bytes
    timed_out: bool = False
    passed_cap_mb: int | None = None
    """The cap on its output, if it printed more. Then it counts as killed, and only the end is kept."""

    @property
    def too_much_output(self) -> str:
        """Why it was stopped, if for that."""
        cap = self.passed_cap_mb
        return f"printed more than the cap of {cap} MB of output, and was stopped" if cap else ""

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
        said = (self.stdout[-_TAIL_BYTES:] + b"\n" + self.stderr[-_TAIL_BYTES:]).decode(errors="replace")
        last = [line[:400] for line in said.splitlines() if line.strip()]
        if self.too_much_output:
            last = [*last[-3:], f"It {self.too_much_output}."]
        return "\n".join(last[-lines:])


def run(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    minutes: float,
    *,
    stdin: bytes = b"",
    cap_mb: int = OUTPUT_CAP_MB,
    stop_when: Callable[[bytes], bool] | None = None,
    limits: sandbox.Limits | None = None,
) -> Finished:
    """Run a program to its end, its time limit or its cap on output. One that cannot start gives 127.

    `stop_when` is given standard output as it comes, piece by piece, and may end the run early.
    Streams are files, not pipes, so that a child which outlives the program cannot block the reading.
    With `limits` it runs in the sandbox, or SandboxError is raised.
    """
    if limits:
        with sandbox.launch(limits, argv, cwd, env) as launch:
            done = run(
                launch.argv, launch.cwd, launch.env, minutes, stdin=stdin, cap_mb=cap_mb, stop_when=stop_when
            )
            if not launch.has_started and not done.timed_out:
                raise sandbox.SandboxError(done.tail(5))
            refused = launch.report_refused()
        return (
            replace(done, stderr=done.stderr + f"\n{refused}\n".encode()) if refused and done.code else done
        )
    mark, older = f"SETPOINT_RUN_{os.urandom(16).hex()}", process_table.pids()
    with ExitStack() as stack:
        given, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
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

        def is_over_cap() -> bool:
            return _size(out) + _size(err) > cap_mb * _MB

        try:
            timed_out = _wait(child, minutes, is_over_cap, _reader(out, stop_when))
        finally:
            _end(child, mark, older)
        if is_over_cap():
            return Finished(-signal.SIGKILL, _last_lines(out), _last_lines(err), passed_cap_mb=cap_mb)
        return Finished(child.returncode, _read(out, 0, _size(out)), _read(err, 0, _size(err)), timed_out)


def run_command(
    command: Command,
    loop: Loop,
    tree: Path,
    minutes: float,
    *,
    args: Sequence[str] = (),
    stdin: bytes = b"",
    cap_mb: int = OUTPUT_CAP_MB,
    env: Mapping[str, str] | None = None,
    writable: tuple[Path, ...] = (),
    limits: sandbox.Limits | None = None,
) -> Finished:
    """Run a command from `loop.yml` in a tree. `args` are appended as words; the shell never reads them.

    A sandboxed loop's commands can write only to the tree, the caches and `writable`.
    """
    line = command.run.rstrip() + (' "$@"' if args else "")
    variables = project_environment(loop, tree, command) | dict(env or {})
    argv = ["bash", "-e", "-o", "pipefail", "-c", line, "setpoint", *args]
    if loop.sandboxed and not limits:
        hosts = sandbox.allowed_hosts(loop)
        limits = sandbox.Limits(tree, hosts, writable=writable, hidden=tuple(sign_in.files()))
    return run(argv, tree / command.cwd, variables, minutes, stdin=stdin, cap_mb=cap_mb, limits=limits)


def project_environment(loop: Loop, tree: Path, command: Command | None = None) -> dict[str, str]:
    """The project's own tools come first, and only the secrets that the command names are there."""
    withheld = {*_WITHHELD, *loop.secret_names, *sign_in.variables()}
    withheld -= set(command.secrets if command else ())
    env = {name: value for name, value in os.environ.items() if name not in withheld}
    path = env.get("PATH", os.defpath).split(os.pathsep)
    # `uv run sensor.py` puts the script's own environment first, where `python` is not the project's.
    if "UV_RUN_RECURSION_DEPTH" in env and Path(path[0]) == Path(sys.prefix) / "bin":
        del path[0]
        env.pop("VIRTUAL_ENV", None)
    homes = dict.fromkeys([tree / (command.cwd if command else "."), tree])
    own = [str(home / folder) for home in homes for folder in _PROJECT_BINS if (home / folder).is_dir()]
    if venv := next((home / ".venv" for home in homes if (home / ".venv/pyvenv.cfg").is_file()), None):
        env["VIRTUAL_ENV"] = str(venv)
    elif (tree / python_path.SOURCE_NOTE).is_file():
        env.pop("VIRTUAL_ENV", None)  # an installer would put the scratch tree into the user's environment
    env["PATH"] = os.pathsep.join([*own, *path])
    # Only a runner can work out an expression, and it has put the result in our own environment.
    plain = {name: value for name, value in loop.github.env.items() if "${{" not in value}
    return (
        env | python_path.redirected(env, tree) | _AS_ON_A_RUNNER | plain | (command.env if command else {})
    )


def secret_values(loop: Loop) -> list[str]:
    """The secrets that this process holds, for redacting."""
    names = {*loop.secret_names, *DEFAULT_SECRETS.values(), *_TOKENS}
    return sorted({*(os.environ.get(name, "").strip() for name in names), *sign_in.secret_values()} - {""})


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _read(file: IO[bytes], start: int, length: int) -> bytes:
    # The child shares the file's position, so reading must not move it.
    return os.pread(file.fileno(), length, start)


def _last_lines(file: IO[bytes]) -> bytes:
    """Whole lines only, since half a secret would escape being redacted."""
    start = max(_size(file) - _TAIL_BYTES, 0)
    return b"\n".join(_read(file, start, _TAIL_BYTES).split(b"\n")[bool(start) : -1])


def _reader(out: IO[bytes], stop_when: Callable[[bytes], bool] | None) -> Callable[[], bool]:
    """A function that hands `stop_when` the next piece of output, if there is one, and gives its answer."""
    position = 0

    def ask() -> bool:
        nonlocal position
        if not stop_when or not (piece := _read(out, position, _MB)):
            return False
        position += len(piece)
        return stop_when(piece)

    return ask


def _wait(
    child: subprocess.Popen[bytes],
    minutes: float,
    is_over_cap: Callable[[], bool],
    should_stop: Callable[[], bool],
) -> bool:
    """Returns whether time ran out."""
    deadline, ended = time.monotonic() + minutes * 60, threading.Event()

    def wait() -> None:  # waiting with a timeout would poll, and wake late
        child.wait()
        ended.set()

    def watch() -> None:  # apart from `should_stop`, during which the disk would go on filling
        while not ended.wait(_WATCH_SECONDS):
            if is_over_cap():
                _kill_group(child)

    threading.Thread(target=wait, daemon=True).start()
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        pause = _ASK_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            if ended.wait(min(left, pause)):
                return False
            asked = time.monotonic()
            if should_stop():
                return False
            # An answer takes longer as the output grows. It never gets more than a tenth of the time.
            pause = max(_ASK_SECONDS, 10 * (time.monotonic() - asked))
        return True
    finally:
        ended.set()
        watcher.join()


def _kill_group(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def _end(child: subprocess.Popen[bytes], mark: str, older: set[int]) -> None:
    _kill_group(child)
    child.wait()
    # A descendant that started its own session has left the group, but still carries the mark.
    for pid in process_table.pids() - older:
        process_table.kill_if_marked(pid, mark)

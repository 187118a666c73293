"""The machine's processes. On Linux they are read from /proc, since psutil is slow to load."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path


def pids() -> set[int]:
    if sys.platform == "linux":
        return {int(name) for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208 - pathlib is slow
    import psutil

    return set(psutil.pids())


def kill_if_marked(pid: int, variable: str) -> None:
    """Kill a process if it was started with this environment variable."""
    if sys.platform == "linux":
        with suppress(OSError):
            if f"\0{variable}=".encode() in b"\0" + Path(f"/proc/{pid}/environ").read_bytes():
                os.kill(pid, signal.SIGKILL)
        return
    import psutil

    with suppress(psutil.Error, OSError):
        if variable in (process := psutil.Process(pid)).environ():
            process.kill()

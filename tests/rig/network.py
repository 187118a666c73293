"""Cut a process and its children off from every network but loopback.

Also a command, for the set-up script: `python network.py PROGRAM [ARGUMENT...]`.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1
MARK = "RIG_NETWORK_NAMESPACE"


def _namespace():
    return str(Path("/proc/self/ns/net").readlink())


def is_isolated():
    return MARK in os.environ and os.environ[MARK] == _namespace()


def isolate():
    """Move into a new network namespace, where Linux allows it. Call this before any thread starts."""
    if sys.platform != "linux" or is_isolated():
        return
    uid, gid = os.getuid(), os.getgid()
    if ctypes.CDLL(None).unshare(CLONE_NEWNET | (CLONE_NEWUSER if uid else 0)) != 0:
        return
    if uid:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    os.environ[MARK] = _namespace()


if __name__ == "__main__":
    isolate()
    if not is_isolated():
        sys.exit("it runs only in a loopback-only network namespace, and this machine allows none")
    os.execvp(sys.argv[1], sys.argv[1:])

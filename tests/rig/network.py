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
SIOCGIFFLAGS, SIOCSIFFLAGS, IFF_UP = 0x8913, 0x8914, 0x1


def _interface_flags(request, name, flags=0):
    with socket.socket() as handle:
        reply = fcntl.ioctl(handle, request, struct.pack("16sH22x", name.encode(), flags))
    return struct.unpack("16sH22x", reply)[1]


def is_isolated():
    """Whether loopback is the only interface that is up."""
    if sys.platform != "linux":
        return False
    return [name for _, name in socket.if_nameindex() if _interface_flags(SIOCGIFFLAGS, name) & IFF_UP] == [
        "lo"
    ]


def isolate():
    """Move into a new network namespace, where Linux allows it. Call this before any thread starts."""
    if sys.platform != "linux":
        return
    uid, gid = os.getuid(), os.getgid()
    if ctypes.CDLL(None).unshare(CLONE_NEWNET | (CLONE_NEWUSER if uid else 0)) != 0:
        return
    if uid:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    _interface_flags(SIOCSIFFLAGS, "lo", IFF_UP)


if __name__ == "__main__":
    isolate()
    if not is_isolated():
        sys.exit("it runs only in a loopback-only network namespace, and this machine allows none")
    os.execvp(sys.argv[1], sys.argv[1:])

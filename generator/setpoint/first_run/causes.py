"""Why a project's command failed, as far as its last words say."""

import re
import shlex
from typing import Literal

from setpoint.system.log import inert

Cause = Literal["no-such-check", "missing-tool", "toolchain", "download", "fails"]

_LAST_LINES = 8
# How runners refuse a task, script or program. The one group is its name.
_UNKNOWN_TASK = (
    r"No rule to make target [`']([^']+)'\.",
    r"Don't know how to build task '([^']+)'",
    r'(?i)(?:missing script:|script not found|find a script named) "?([\w:.-]*\w)',
    r'Command "([^"]+)" not found',
    r"(?i)justfile does not contain recipes? `([^`]+)`",
    r"environments not found in configuration file:\s+([\w.-]+)",
    r"Sessions not found: ([\w.-]+)",
    r"No hook with id `([^`]+)`",
    r"Task '([^']+)' not found in",
    r"Failed to spawn: `([^`]+)`",
    r"(?:bundler: command|^Command) not found: (\S+)",
    r"^setpoint: line \d+: (\S*/\S+): No such file or directory",
)
_UNKNOWN_PROGRAM = (
    r"([^\s:]+): command not found$",
    r"\S: \d+: ([^\s:]+): not found$",
    r"^(?:g?make(?:\[\d+\])?|(?:/usr/bin/)?env): \W?([^\s:]+?)\W?: No such file or directory",
    r"no such command: `([^`]+)`",
    r"python[\d.]*: No module named (\S+)",
)
_TESTS_FAILED = re.compile(r"\b[1-9]\d* (failed|failing|failures?)\b|^FAIL", re.MULTILINE)
_TOOLCHAIN = re.compile(
    r"(?im)^.*(No interpreter found for|python-build-standalone|requires a different Python"
    r"|Python version \S+ is not supported|ensurepip is not|Unsupported e(ngine|nvironment)"
    r'|engine "\w+" is incompatible|Your Ruby version is|requires ruby version|go\.mod requires go'
    r"|toolchain not available|toolchain '[^']+' is not installed|requires rustc|JAVA_HOME is not"
    r"|Cannot find a Java installation|(invalid|unsupported) (source|target) release).*$"
)
_DOWNLOAD = re.compile(
    r"(?im)^.*(Could not resolve host|failure in name resolution|dns error|ENOTFOUND|EAI_AGAIN|no such host"
    r"|Network is unreachable|Failed to (fetch|download)|Could not (reach host|fetch specs)"
    r"|All attempts to connect to|Failed to establish a new connection"
    r"|unable to access 'https?:|network (connectivity is|was) disabled).*$"
)


def cause_of(command: str, output: str) -> tuple[Cause, str]:
    """With the name that is unknown, or the line that tells."""
    plain = inert(output)  # in CI, many tools colour what they say
    # Tests that fail can say anything, and so can earlier lines.
    if _TESTS_FAILED.search(plain):
        return "fails", ""
    end = "\n".join(plain.splitlines()[-_LAST_LINES:])
    for name in _names(_UNKNOWN_TASK, end):
        if name in _words(command):
            return "no-such-check", name
    if names := _names(_UNKNOWN_PROGRAM, "\n".join(end.splitlines()[-4:])):
        return "missing-tool", names[-1]
    if found := _TOOLCHAIN.search(end):
        return "toolchain", found[0].strip()
    if found := _DOWNLOAD.search(end):
        return "download", found[0].strip()
    return "fails", ""


def _names(patterns: tuple[str, ...], text: str) -> list[str]:
    return [name for pattern in patterns for name in re.findall(pattern, text, re.MULTILINE)]


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()

"""Progress on standard error, and GitHub Actions' annotations, outputs and summaries."""

import os
import re
import sys
from pathlib import Path
from typing import Literal

from setpoint.text.redact import redact

_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SUMMARY_CHARACTERS = 200_000  # GitHub drops a summary of over 1 MiB whole


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def inert(text: str) -> str:
    """Text that can neither drive a terminal nor be read by a runner as a workflow command."""
    plain = _CONTROLS.sub("", text.encode(errors="replace").decode())
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", plain).replace("##[", "## [")


def say(text: str) -> None:
    print(inert(redact(text)), file=sys.stderr, flush=True)


def warn(text: str) -> None:
    if in_actions():
        annotate("warning", text)
    else:
        say(f"warning: {text}")


def annotate(level: Literal["notice", "warning", "error"], text: str, **place: str | int | None) -> None:
    """Show a message on the run's page, or with `file` and `line` on the pull request's diff."""
    given = {key: str(value) for key, value in place.items() if value is not None}
    properties = ",".join(
        f"{k}={_escape(v).replace(':', '%3A').replace(',', '%2C')}" for k, v in given.items()
    )
    print(
        f"::{level} {properties}".rstrip() + f"::{_escape(redact(text)[:4000])}", file=sys.stderr, flush=True
    )


def set_outputs(**outputs: str | bool) -> None:
    """Hand short values to later steps and jobs."""
    for name, value in outputs.items():
        text, end = str(value).lower() if isinstance(value, bool) else inert(value), os.urandom(16).hex()
        _append("GITHUB_OUTPUT", f"{name}<<{end}\n{text}\n{end}\n" if "\n" in text else f"{name}={text}\n")


def summarise(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", redact(markdown)[:_SUMMARY_CHARACTERS] + "\n")


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)


def _escape(text: str) -> str:
    return inert(text).replace("%", "%25").replace("\n", "%0A")

"""Measure a tree. An adapter knows one tool; the pipeline does what all of them share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path

from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.sensors import pipeline
from setpoint.sensors.adapter import Adapter, Traits

__all__ = ["ADAPTERS", "Traits", "measure", "recording", "traits"]

ADAPTERS = {
    "regex": "regex",
    "ruff": "ruff",
    "mypy": "mypy",
    "pyright": "pyright",
    "eslint": "eslint",
    "biome": "biome",
    "tsc": "tsc",
    "ast-grep": "ast_grep",
    "semgrep": "semgrep",
    "golangci-lint": "golangci_lint",
    "clippy": "clippy",
    "coverage": "coverage",
    "file-length": "file_length",
    "command": "command",
    "agent": "agent",
}

_RECORD: ContextVar[list[Measurement]] = ContextVar("record")


def measure(loop: Loop, tree: Path) -> Measurement:
    """Measure a git work tree. A tool's failure gives a broken measurement, never an exception."""
    measured = pipeline.measure(_adapter(loop), loop, tree)
    _RECORD.get([]).append(measured)
    return measured


@contextmanager
def recording() -> Iterator[list[Measurement]]:
    """The measurements that are taken within the block, whatever becomes of them."""
    token = _RECORD.set([])
    try:
        yield _RECORD.get()
    finally:
        _RECORD.reset(token)


def traits(loop: Loop) -> Traits:
    """What the other stages need to know about the loop's sensor. Runs nothing."""
    return _adapter(loop).traits(loop)


def _adapter(loop: Loop) -> Adapter:
    return import_module(f"setpoint.sensors.tools.{ADAPTERS[loop.sensor.kind]}")

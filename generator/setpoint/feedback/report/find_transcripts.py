"""Find the transcripts that Claude Code and Codex have saved. Only their metadata is read here."""

import json
import os
import time
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from setpoint.agents.events import Event
from setpoint.errors import UsageError
from setpoint.feedback.report import transcript_formats
from setpoint.feedback.report.evidence import Source
from setpoint.feedback.server import utc

_HEADER_LINES = 500


def named(path_or_id: str) -> list[Source]:
    """The transcript at a path, or those whose id starts so."""
    path = Path(os.path.expanduser(path_or_id))  # noqa: PTH111 - pathlib's raises for an unknown user
    if not path.is_file():
        likely = (path for path in _saved() if path_or_id in path.name)
        return [source for source in _described(likely) if source.id.startswith(path_or_id)]
    if not (found := _described(iter([path.resolve()]))):
        raise UsageError(
            f"{path} is not a transcript of Claude Code or Codex",
            "name a .jsonl file under ~/.claude/projects or ~/.codex/sessions",
        )
    return found


def recent(days: int) -> list[Source]:
    return _described(path for path in _saved() if time.time() - path.stat().st_mtime <= days * 86400)


def made_in(folders: Container[Path]) -> list[Source]:
    return [
        source for source in _described(_saved()) if source.place and Path(source.place).resolve() in folders
    ]


def _saved() -> Iterator[Path]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    codex = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    paths = (*claude.glob("projects/*/*.jsonl"), *codex.glob("*sessions/**/rollout-*.jsonl"))
    return (path for path in paths if path.is_file() and not path.name.startswith("agent-"))


def _described(paths: Iterator[Path]) -> list[Source]:
    """Newest first."""
    sources = []
    for path in paths:
        if header := _header(path):
            facts = path.stat()
            at, size = utc(datetime.fromtimestamp(facts.st_mtime, UTC)), f"{facts.st_size / 1000:,.0f} kB"
            sources.append(Source(header.agent, header.id or path.stem, at, header.folder, size, str(path)))
    return sorted(sources, key=lambda source: source.at, reverse=True)


def _header(path: Path) -> transcript_formats.Header | None:
    with path.open("rb") as file:
        for line in islice(file, _HEADER_LINES):
            with suppress(ValueError, RecursionError):
                if header := transcript_formats.header(Event(json.loads(line))):
                    return header
    return None

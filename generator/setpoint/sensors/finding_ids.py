"""Name findings so that they are recognised in later runs. Ledgers store the ids: they may never change."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import count
from pathlib import Path

from setpoint.model.measurement import Finding
from setpoint.sensors.adapter import Hit

VERSION = "f1"
GAP = "gap"  # the rule of the one target that a bare number yields
_ORDINAL = b"\0%d"


def identify(hits: Sequence[Hit], tree: Path) -> list[Finding]:
    """The hits, in their order, each named by its path, rule, line's text and ordinal among equals."""
    by_path: dict[str | None, list[int]] = defaultdict(list)
    for index, hit in enumerate(hits):
        by_path[hit.path].append(index)
    ids = [""] * len(hits)
    for path, indexes in by_path.items():
        lines = _lines(tree / path) if path else []
        ordinals: dict[bytes, Iterator[int]] = defaultdict(lambda: count(1))
        line, begun = None, dict[str, tuple[blake2b, Iterator[int]]]()
        for index in sorted(indexes, key=lambda each: hits[each].line or 0):
            hit = hits[index]
            if hit.line != line or not path:
                line, begun = hit.line, {}
            if hit.rule not in begun:  # a long line may hold thousands of findings, and is hashed once
                key = _key(hit, lines)
                begun[hit.rule] = blake2b(key, digest_size=8), ordinals[key]
            start, ordinal = begun[hit.rule]
            whole = start.copy()
            whole.update(_ORDINAL % next(ordinal))
            ids[index] = f"{VERSION}-{whole.hexdigest()}"
    return [Finding(id, h.path, h.line, h.rule, h.message, h.weight) for id, h in zip(ids, hits, strict=True)]


def _key(hit: Hit, lines: list[bytes]) -> bytes:
    if hit.path:
        text = lines[hit.line - 1] if hit.line and hit.line <= len(lines) else b""
    elif hit.rule == GAP:
        text = b""
    else:  # only the words can tell such findings apart; the numbers among them change
        text = hit.message.encode(errors="replace").translate(None, b"0123456789.,")
    return f"{hit.path or ''}\0{hit.rule}\0".encode(errors="surrogatepass") + b"".join(text.split())


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().removeprefix(BOM_UTF8).split(b"\n")

"""Name findings so that they are recognised in later runs. Ledgers store the ids: they may never change."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from pathlib import Path

from setpoint.model.measurement import Finding
from setpoint.sensors.adapter import Hit

VERSION = "f1"
GAP = "gap"  # the rule of the one target that a bare number yields
_ORDINAL = b"\0%d"
_WHITE_SPACE = b" \t\n\r\v\f"


def identify(hits: Sequence[Hit], tree: Path) -> list[Finding]:
    """The hits, in their order, each named by its path, rule, line's text and ordinal among equals."""
    by_path: dict[str | None, list[int]] = defaultdict(list)
    for index, hit in enumerate(hits):
        by_path[hit.path].append(index)
    ids, numbers = [""] * len(hits), [hit.line or 0 for hit in hits]
    for path, indexes in by_path.items():
        indexes.sort(key=numbers.__getitem__)
        for index, id in zip(indexes, _ids([hits[index] for index in indexes], path, tree), strict=True):
            ids[index] = id
    return [Finding(id, h.path, h.line, h.rule, h.message, h.weight) for id, h in zip(ids, hits, strict=True)]


def _ids(hits: list[Hit], path: str | None, tree: Path) -> Iterator[str]:
    """For the hits of one file, in the order of their lines."""
    lines = _lines(tree / path) if path else []
    starts = {
        rule: blake2b(f"{path or ''}\0{rule}\0".encode(errors="surrogatepass"), digest_size=8)
        for rule in {hit.rule for hit in hits}
    }
    # By text and rule, the hash so far and the last ordinal: a long line may hold thousands of findings.
    by_text: dict[bytes, dict[str, tuple[blake2b, int]]] = {}
    last = None
    for hit in hits:
        if last is None or hit.line != last.line or not path:
            last, text = hit, _text(hit, lines).translate(None, _WHITE_SPACE)
            by_rule = by_text.setdefault(text, {})
        if hit.rule in by_rule:
            start, ordinal = by_rule[hit.rule]
        else:
            start, ordinal = starts[hit.rule].copy(), 0
            start.update(text)
        by_rule[hit.rule] = start, ordinal + 1
        whole = start.copy()
        whole.update(_ORDINAL % (ordinal + 1))
        yield f"{VERSION}-{whole.hexdigest()}"


def _text(hit: Hit, lines: list[bytes]) -> bytes:
    if hit.path:
        return lines[hit.line - 1] if hit.line and hit.line <= len(lines) else b""
    if hit.rule == GAP:
        return b""
    # Only the words can tell such findings apart; the numbers among them change.
    return hit.message.encode(errors="replace").translate(None, b"0123456789.,")


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().removeprefix(BOM_UTF8).split(b"\n")

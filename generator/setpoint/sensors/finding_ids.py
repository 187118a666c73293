"""Name findings so that they are recognised in later runs. Ledgers store the ids: they may never change."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from itertools import chain, groupby, islice
from operator import attrgetter
from pathlib import Path

from setpoint.model.measurement import Finding
from setpoint.sensors.adapter import Hit

VERSION = "f1"
GAP = "gap"  # the rule of the one target that a bare number yields
_ORDINAL = b"\0%d"
_WHITE_SPACE = b" \t\n\r\v\f"


class FindingIds:
    """For one measurement of a tree. Each file's findings are worked out once."""

    def __init__(self, tree: Path) -> None:
        self._tree = tree
        self._known: dict[str | None, tuple[list[Hit], list[Finding]]] = {}

    def identify(self, hits: Iterable[Hit]) -> list[Finding]:
        """The hits, in their order, each named by its path, rule, line's text and ordinal among equals."""
        stretches = [(path, list(same)) for path, same in groupby(hits, attrgetter("path"))]
        by_path: dict[str | None, list[Hit]] = defaultdict(list)
        for path, stretch in stretches:
            by_path[path] += stretch
        for path, own in by_path.items():
            if path not in self._known or self._known[path][0] != own:
                self._known[path] = own, _findings(own, path, self._tree)
        found = {path: iter(self._known[path][1]) for path in by_path}
        return list(chain.from_iterable(islice(found[path], len(stretch)) for path, stretch in stretches))

    def prepare(self, hits: Iterable[Hit]) -> None:
        """Do the work for some files ahead of `identify`, while the tool is busy with others."""
        with suppress(OSError):  # `identify` meets it again, if that file counts
            self.identify(hits)


def _findings(hits: list[Hit], path: str | None, tree: Path) -> list[Finding]:
    """For the hits of one file."""
    lines = _lines(tree / path) if path else []
    starts = {
        rule: blake2b(f"{path or ''}\0{rule}\0".encode(errors="surrogatepass"), digest_size=8)
        for rule in {hit.rule for hit in hits}
    }
    # By text and rule, the hash so far and the last ordinal: a long line may hold thousands of findings.
    by_text: dict[bytes, dict[str, tuple[blake2b, int]]] = {}
    findings: dict[int, Finding] = {}
    numbers, last = [hit.line or 0 for hit in hits], None
    for index in sorted(range(len(hits)), key=numbers.__getitem__):
        hit = hits[index]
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
        id = f"{VERSION}-{whole.hexdigest()}"
        findings[index] = Finding(id, path, hit.line, hit.rule, hit.message, hit.weight)
    return [findings[index] for index in range(len(hits))]


def _text(hit: Hit, lines: list[bytes]) -> bytes:
    if hit.path:
        return lines[hit.line - 1] if hit.line and hit.line <= len(lines) else b""
    if hit.rule == GAP:
        return b""
    # Only the words can tell such findings apart; the numbers among them change.
    return hit.message.encode(errors="replace").translate(None, b"0123456789.,")


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().removeprefix(BOM_UTF8).split(b"\n")

"""Put together the list of places in an accepted change at which a reviewer should look."""

from collections.abc import Iterable, Sequence

from setpoint.model.measurement import Finding
from setpoint.model.verdict import Attention
from setpoint.text.redact import redact
from setpoint.text.words import some
from setpoint.verify.attention import KINDS
from setpoint.verify.attention.patch import Patch
from setpoint.verify.change import Change
from setpoint.verify.diff import FileDiff
from setpoint.verify.syntax.source import source_of

LOOKED_FOR = tuple(kind.looks_for for kind in KINDS.values())
_MOST_PER_KIND = 5  # a long list is not read


def places(
    change: Change, eased: Sequence[Finding], from_guards: Iterable[Attention]
) -> tuple[Attention, ...]:
    """One entry for each line, and a count of those that did not fit. Exceptions are never left out."""
    patch = Patch(change.loop, change.edits, eased)
    own = (Attention(name, *place) for name, kind in KINDS.items() for place in kind.find(patch))
    first: dict[tuple[str | None, int | str], Attention] = {}
    for each in (*from_guards, *own):
        first.setdefault((each.path, each.line or each.message), each)
    found = []
    for kind in dict.fromkeys(each.kind for each in first.values()):
        alike = [each for each in first.values() if each.kind == kind]
        alike.sort(key=lambda each: (each.path or "", each.line or 0))
        shown = alike if kind == "exception" else alike[:_MOST_PER_KIND]
        for each in shown:
            path = each.path and redact(each.path, change.secrets)
            found.append(Attention(kind, path, each.line, redact(each.message, change.secrets)))
        if more := len(alike) - len(shown):
            found.append(Attention(kind, None, None, f"and {more:,} more like these"))
    return tuple(found)


def unread(change: Change) -> list[str]:
    """A note on the changed code of which `places` could make little."""
    paths = [redact(file.path, change.secrets) for file in change.edits if _is_unread(file)]
    return [f"Not parsed, and so hardly searched for places to look at: {some(paths)}."] if paths else []


def _is_unread(file: FileDiff) -> bool:
    source = source_of(file.new)
    if not source.root:
        return bool(source.language and file.added)
    waiting = [source.root] if source.root.has_error else []
    while waiting:
        node = waiting.pop()
        if node.is_error and any(map(file.new_hunk, source.lines_of(node))):
            return True
        waiting += [child for child in node.children if child.has_error]
    return False

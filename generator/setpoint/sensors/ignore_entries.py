"""With `sensor.count_ignored`: put hidden findings among the others, and say which entry hides each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from msgspec.structs import replace

from setpoint.model.measurement import Finding, IgnoreEntry
from setpoint.sensors.adapter import Entry, Hit, place_of
from setpoint.sensors.finding_ids import FindingIds


class Counted(NamedTuple):
    findings: list[Finding]
    ignored: list[Finding]
    entries: list[IgnoreEntry]


def count_together(
    shown: Sequence[Hit], hidden: Sequence[Hit], entries: Iterable[Entry], measured: Set[str], ids: FindingIds
) -> Counted:
    """An id does not depend on whether its finding is hidden, so it outlasts the entry."""
    marked = sorted(
        [*((hit, False) for hit in shown), *((hit, True) for hit in hidden)],
        key=lambda pair: place_of(pair[0]),
    )
    findings = ids.identify(hit for hit, _ in marked)
    by_path: defaultdict[str | None, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_path[finding.path].append(finding)
    listed = [
        IgnoreEntry(
            each.config,
            each.pattern,
            each.setting,
            tuple(f.id for path in sorted(each.files) for f in by_path.get(path, ()) if each.hides(f.rule)),
            files=len(each.files),
            is_whole=each.is_counted and measured >= each.files,
            allows=each.allows,
        )
        for each in entries
    ]
    # Of several entries that hide a finding, the one that is soonest done with names it.
    largest_first = sorted(listed, key=lambda each: -len(each.needed_by))
    names = {id: str(each) for each in largest_first for id in each.needed_by}
    findings = [
        replace(finding, ignored_by=names.get(finding.id, "the tool's config")) if is_hidden else finding
        for finding, (_, is_hidden) in zip(findings, marked, strict=True)
    ]
    return Counted(findings, [each for each in findings if each.ignored_by], listed)

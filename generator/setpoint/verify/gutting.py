"""Tell a finding that was fixed from one that left with the code around it.

Deleting the reported statement is a fix, and so is deleting what the sensor calls dead. Other code that
goes must turn up again where the sensor looks, or be replaced by more than a stub.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding
from setpoint.text.words import count
from setpoint.verify.change import Change, Effect, Objection
from setpoint.verify.diff import FileDiff
from setpoint.verify.source import DEFINITION, Source, language_of, source_of

_DEAD = re.compile(
    r"""(?ix) unused(?![\w\ -]*(?:arg|param|self)) | (?<![a-z])dead(?!l) | unreach | unreferenced | orphan
      | never\ (?:used|read|called) | not\ (?:used|accessed) | obsolete | deprecated | legacy | stale
      | leftover | duplicate | redefin | outdated | redundant | useless | unnecessary
      | (?<![a-z])(?:remove|delete)"""
)
_IMPORT = re.compile(r"\s*(?:import|from\s+\S+\s+import|use|package|require|#\s*include)\b|.*=\s*require\(")
# Lines that do nothing by themselves, matched without their white space.
_FILLER = re.compile(
    r"""(?x) [\W_]* | (?: pass | try | else | finally | end | @.* | \#\[.* | Ok\(\(\)\) | Default::default\(\)
      | return(?:None|nil|null|undefined|0|[Tt]rue|[Ff]alse|[\W_])* | raiseNotImplementedError.*
      | (?:todo|unimplemented)!.* | (?:panic|thrownewError)\(.*(?i:implemented|todo).* )[:;{]?"""
)
_WHOLE_FILE_SENSORS = ("coverage", "file-length")
_MANY_LINES = 5


def losses(change: Change, effect: Effect) -> Iterator[Objection]:
    loop, comparison = change.loop, effect.comparison
    eased = [*comparison.fixed, *(old for old, new in comparison.kept if new.weight < old.weight)]
    arrivals = {file: _code(source_of(file.new), (n for n, _ in file.added)) for file in change.edits}
    departures = {code for file in change.edits for code in source_of(file.old).code.values()}
    for file in change.edits:
        findings = [finding for finding in eased if finding.path == file.old.path]
        if not findings or not file.old.exists:
            continue
        in_sight = [other for other in change.edits if other is file or _is_in_sight(loop, file, other)]
        arrived = {code for other in in_sight for code in arrivals[other].values()}
        reasons = (
            *_moved_away(loop, file, findings, arrivals),
            *_gutted(loop, file, findings, arrived, fresh=len(arrived - departures)),
        )
        yield from reasons[:1]


def _is_in_sight(loop: Loop, file: FileDiff, other: FileDiff) -> bool:
    return bool(loop.counted([other.path])) and language_of(other.path) == language_of(file.old.path)


def _moved_away(
    loop: Loop, file: FileDiff, findings: Sequence[Finding], arrivals: dict[FileDiff, dict[int, str]]
) -> Iterator[Objection]:
    """A reported line that is now in another file, as it was, and is not reported there."""
    old = source_of(file.old)
    lines = [] if loop.sensor.kind in _WHOLE_FILE_SENSORS else [finding.line or 0 for finding in findings]
    for line, code in _code(old, lines).items():
        homes = [(other, n) for other, added in arrivals.items() for n in added if added[n] == code]
        homes = [home for home in homes if file.old_hunk(line) and home[0] is not file]
        if file.path != file.old.path and line > 1 and not file.hunks:  # line 1 stands for the file's name
            homes = [(file, line)]
        for other, number in homes:
            is_as_it_was = source_of(other.new).code.get(number + 1) == old.code.get(line + 1)
            if not _is_in_sight(loop, file, other) or is_as_it_was:
                message = f"this line only moved to {other.path}:{number}, where it is not reported; fix it"
                yield Objection(file.old.path, line, message)


def _gutted(
    loop: Loop, file: FileDiff, findings: Sequence[Finding], arrived: set[str], fresh: int
) -> Iterator[Objection]:
    old, new = source_of(file.old), source_of(file.new)
    reported = {number for finding in findings for number in _reported(loop, old, finding)}
    removed = _code(old, (number for number, _ in file.removed))
    lost = {n for n, code in removed.items() if code not in arrived and not _only_serves(old, n, reported)}

    def objection(lines: set[int], what: str) -> Objection:
        deleted = f"{count(len(lines), 'line')} of code that the sensor did not report"
        return Objection(file.old.path, min(lines), f"{what}, deleting {deleted}; keep what the code does")

    def is_emptied(lines: range) -> bool:
        hunks = {hunk for number in lines if (hunk := file.old_hunk(number))}
        now = {number for hunk in hunks for number in hunk.new} | {file.follow(n) or 0 for n in lines}
        moved = any(removed.get(number) in arrived for number in _body(old, lines))
        return not moved and not _body(new, now)

    if lost and not fresh and is_emptied(range(1, len(file.old.lines) + 1)):
        yield objection(lost, "the change guts this file")
    for finding in findings:
        is_whole = not finding.line or loop.sensor.kind in _WHOLE_FILE_SENSORS
        start = None if is_whole else old.definition_around(finding.line or 0)
        # A function that is gone altogether may have been rewritten elsewhere.
        function = old.block(start) if start and not (fresh and file.old_hunk(start)) else range(0)
        if (inside := lost & _body(old, function)) and is_emptied(function):
            yield objection(inside, "the change guts this function")
        hunk = file.old_hunk(finding.line or 0)
        near = lost if is_whole else lost.intersection(hunk.old if hunk else ())
        if (
            len(near) >= (1 if loop.sensor.kind in _WHOLE_FILE_SENSORS else _MANY_LINES)
            and len(near) > 4 * fresh
        ):
            yield objection(near, "the finding goes with the code around it")
    if loop.sensor.kind == "file-length" and file.removed and not any(n in old.code for n, _ in file.removed):
        message = "dropping comments and blank lines does not make the file simpler; move code out of it"
        yield Objection(file.path, file.removed[0].number, message)


def _reported(loop: Loop, source: Source, finding: Finding) -> Iterable[int]:
    """The lines that may go with a finding."""
    if loop.sensor.kind in _WHOLE_FILE_SENSORS:
        return ()
    line = finding.line or 0
    is_dead = _DEAD.search(f"{finding.rule}\n{finding.message}\n{source.bone(line)}\n{loop.set_point.goal}")
    if is_dead and (not line or re.search(r"(?i)(?:unused|dead|orphan\w*) (?:file|module)", finding.message)):
        return source.code
    if is_dead or not re.search(r"(?::|\{)\s*$", source.bone(source.statement(line)[-1])):
        return source.block(line)
    return source.statement(line)


def _only_serves(source: Source, number: int, reported: set[int]) -> bool:
    """Whether a line is reported, or opens a branch or loop that holds nothing but reported lines."""
    if number in reported:
        return True
    inner = _code(source, source.block(number)[1:])
    return not DEFINITION.match(source.bone(number)) and bool(inner) and reported.issuperset(inner)


def _code(source: Source, numbers: Iterable[int]) -> dict[int, str]:
    """Those of the lines that do something: no comment, import, bracket or stub."""
    starts = (number for number in source.code if _IMPORT.match(source.bone(number)))
    imports = {number for start in starts for number in source.block(start)}
    lines = {number: source.code.get(number, "") for number in numbers if number not in imports}
    return {number: code for number, code in lines.items() if not _FILLER.fullmatch(code)}


def _body(source: Source, numbers: Iterable[int]) -> set[int]:
    """As `_code`, less the heads of functions and classes."""
    lines = _code(source, numbers)
    heads = (number for number in lines if DEFINITION.match(source.bone(number)))
    return lines.keys() - {number for head in heads for number in _head(source, head)}


def _head(source: Source, number: int) -> range:
    """Nothing, for a definition whose body is on the same line."""
    lines = source.statement(number)
    return (
        lines if re.search(r"(?:[:{]|:\s*(?:pass|\.\.\.)|\{\s*\})\s*$", source.bone(lines[-1])) else range(0)
    )

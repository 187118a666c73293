"""Tell a finding that was fixed from one that left with the code around it.

Deleting the reported statement is a fix, and so is deleting what the sensor calls dead. Other code that
goes must turn up again where the sensor looks, or be replaced by more than a stub.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding
from setpoint.model.sensor_kinds import kind_of
from setpoint.system.time_limit import pattern_time_limit
from setpoint.text.words import count
from setpoint.verify.change import BeforeAfter, Change, Doubt, Objection
from setpoint.verify.dead_code import UNUSED, is_about_dead_code, is_dead, may_be_obsolete
from setpoint.verify.diff import FileDiff
from setpoint.verify.syntax.languages import language_of
from setpoint.verify.syntax.source import Source, source_of
from setpoint.verify.syntax.suppression_markers import markers_in
from setpoint.verify.syntax.working_lines import body_lines, working_lines

_ASSIGNMENT = re.compile(r"""\s*(?:(?:const|let|var) )?(\w+) :?= (?:[^(]*|\w?".*)$""")  # it calls nothing
_KEYWORDS = {"if", "elif", "else", "for", "in", "return", "case", "switch", "break", "const", "let", "var"}
_MANY_LINES = 5


def losses(change: Change, effect: BeforeAfter) -> Iterator[Objection]:
    loop, eased = change.loop, effect.eased
    arrivals = {file: working_lines(source_of(file.new), (n for n, _ in file.added)) for file in change.edits}
    departures = {code for file in change.edits for code in source_of(file.old).code.values()}
    is_bare_number = not effect.before.is_count and not any(each.path for each in effect.before.findings)
    for file in change.edits:
        findings = [finding for finding in eased if finding.path == file.old.path]
        if not file.old.exists or not (findings or (is_bare_number and _may_hold_the_gap(loop, file))):
            continue
        in_sight = [other for other in change.edits if other is file or _is_in_sight(loop, file, other)]
        arrived = {code for other in in_sight for code in arrivals[other].values()}
        reasons = (
            *_moved_away(loop, file, findings, arrivals),
            *_compiled_out(loop, file, findings),
            *_gutted(loop, file, findings, arrived, fresh=len(arrived - departures)),
        )
        yield from sorted(reasons, key=lambda reason: isinstance(reason, Doubt))[:1]


def _may_hold_the_gap(loop: Loop, file: FileDiff) -> bool:
    return bool(loop.counted([file.old.path])) and not is_about_dead_code(loop)


def _is_in_sight(loop: Loop, file: FileDiff, other: FileDiff) -> bool:
    return bool(loop.counted([other.path])) and language_of(other.path) == language_of(file.old.path)


def _moved_away(
    loop: Loop, file: FileDiff, findings: Sequence[Finding], arrivals: dict[FileDiff, dict[int, str]]
) -> Iterator[Objection]:
    """A reported line that is now in another file, as it was, and is not reported there."""
    old = source_of(file.old)
    lines = [] if kind_of(loop.sensor).whole_file else [finding.line or 0 for finding in findings]
    for line, code in working_lines(old, lines).items():
        homes = [(other, n) for other, added in arrivals.items() for n in added if added[n] == code]
        homes = [home for home in homes if file.old_hunk(line) and home[0] is not file]
        if file.path != file.old.path and line > 1 and not file.hunks:  # line 1 stands for the file's name
            homes = [(file, line)]
        for other, number in homes:
            is_as_it_was = source_of(other.new).code.get(number + 1) == old.code.get(line + 1)
            if not _is_in_sight(loop, file, other) or is_as_it_was:
                message = f"this line only moved to {other.path}:{number}, where it is not reported; fix it"
                yield Objection(file.old.path, line, message)


def _compiled_out(loop: Loop, file: FileDiff, findings: Sequence[Finding]) -> Iterator[Objection]:
    """A reported line that is as it was, under a new `#[cfg]`. For dead code, that is the fix."""
    old, new = source_of(file.old), source_of(file.new)
    lines = {file.follow(each.line) for each in findings if each.line and not is_dead(loop, old, each)}
    for number, _ in file.added:
        if (code := new.code.get(number, "")).startswith(("#[cfg(", "#![cfg(")):
            covered = new.code if code.startswith("#!") else new.block(new.decorated(number))
            if lines.intersection(covered):
                yield Objection(
                    file.path, number, "this condition hides code instead of fixing it; remove it"
                )


def _gutted(
    loop: Loop, file: FileDiff, findings: Sequence[Finding], arrived: set[str], fresh: int
) -> Iterator[Objection]:
    old, new = source_of(file.old), source_of(file.new)
    reported = {number for finding in findings for number in reported_lines(loop, old, finding)}
    removed = working_lines(old, (number for number, _ in file.removed))
    lost = {n for n, code in removed.items() if code not in arrived and not only_serves(old, n, reported)}

    def objection(lines: set[int], what: str, is_doubtful: bool = False) -> Objection:
        deleted = f"{count(len(lines), 'line')} of code that the sensor did not report"
        if is_doubtful:
            return Doubt(file.path, file.place(min(lines)), f"{what}, deleting {deleted}")
        return Objection(file.old.path, min(lines), f"{what}, deleting {deleted}; keep what the code does")

    def is_emptied(lines: range) -> bool:
        hunks = {hunk for number in lines if (hunk := file.old_hunk(number))}
        now = {number for hunk in hunks for number in hunk.new} | {file.follow(n) or 0 for n in lines}
        moved = any(removed.get(number) in arrived for number in body_lines(old, lines))
        return not moved and not body_lines(new, now)

    # Where the sensor names no line, or the file is not code, a few lines may well be what it meant.
    is_exact = old.language and (kind_of(loop.sensor).whole_file or any(f.line for f in findings))
    least = 1 if is_exact else _MANY_LINES
    if len(lost) >= least and not fresh and is_emptied(range(1, len(file.old.lines) + 1)):
        names_it = (old.definition_at(old.decorated(each.line or 0)) for each in findings if each.line)
        may_go = (
            not file.new.exists
            and (any(names_it) or is_about_dead_code(loop))
            and all(may_be_obsolete(loop, old, f) for f in findings)
        )
        yield objection(lost, "the change empties this file", may_go)
    for finding in findings:
        is_whole = not finding.line or kind_of(loop.sensor).whole_file
        around = None if is_whole else old.definition_around(finding.line or 0)
        # A function that is gone altogether may have been rewritten elsewhere.
        function = around.lines if around and not (fresh and file.old_hunk(around.lines[0])) else range(0)
        # Where the goal speaks of old code, all of it may be meant to go. A stub in its place never is.
        may_go = may_be_obsolete(loop, old, finding)
        if around and (inside := lost & body_lines(old, function)) and is_emptied(function):
            is_stub = any(each.name == around.name for each in new.definitions)
            is_named = (finding.line or 0) in around.head or is_about_dead_code(loop)
            yield objection(inside, "the change empties this function", may_go and is_named and not is_stub)
        hunk = file.old_hunk(finding.line or 0)
        line = finding.line or 0
        is_dropped = not fresh and line in removed and removed[line] not in arrived
        if is_dropped and _is_about_a_marker(loop, file, finding):
            yield objection({line}, "the comment goes with the code that it was on")
        near = lost if is_whole else lost.intersection(hunk.old if hunk else ())
        near = {number for number in near if not _is_rephrased(file, number)}
        if len(near) >= (1 if kind_of(loop.sensor).whole_file else _MANY_LINES) and len(near) > 4 * fresh:
            yield objection(near, "the finding goes with the code around it", may_go)
    if loop.sensor.kind == "file-length" and file.removed and not any(n in old.code for n, _ in file.removed):
        message = "dropping comments and blank lines does not make the file simpler; move code out of it"
        yield Objection(file.path, file.removed[0].number, message)


def reported_lines(loop: Loop, source: Source, finding: Finding) -> Iterable[int]:
    """The lines that may go with a finding."""
    if kind_of(loop.sensor).whole_file:
        return ()
    line = finding.line or 0
    if not is_dead(loop, source, finding):
        return source.statement(line)
    if not line or re.search(r"(?i)(?:unused|dead|orphan\w*) (?:file|module)", finding.message):
        return source.code
    return range(line, source.block(source.decorated(line)).stop)  # an attribute speaks of what follows it


def _is_about_a_marker(loop: Loop, file: FileDiff, finding: Finding) -> bool:
    """Whether the sensor objects to a suppression comment, and not to the code beside it."""
    source, line = source_of(file.old), finding.line or 0
    if UNUSED.search(file.old.line(line)) or all(marker.line != line for marker in markers_in(file.old)):
        return False
    if loop.sensor.kind == "regex":
        code = file.old.line(line)[: len(source.skeleton_line(line).rstrip())]
        pattern = str(loop.sensor.options["pattern"]).rstrip("\n")
        with pattern_time_limit(pattern) as start_clock:
            start_clock(file.path)
            return not re.search(pattern, code)
    return finding.rule in ("PGH003", "PGH004", "RUF100", "unused-ignore", "ignore-without-code")


def _is_rephrased(file: FileDiff, number: int) -> bool:
    """Whether all that an old line names is in the code that replaces it, as when branches become a table."""
    hunk, new = file.old_hunk(number), source_of(file.new)
    now = " ".join(file.new.line(each) for each in (hunk.new if hunk else ()) if each in new.code)
    return bool(now) and set(re.findall(r"\w+", file.old.line(number))) <= {
        *re.findall(r"\w+", now),
        *_KEYWORDS,
    }


def only_serves(source: Source, number: int, reported: set[int]) -> bool:
    """Whether a line is reported, names a value for such a line, or opens a block that holds no others."""
    if number in reported:
        return True
    if assignment := _ASSIGNMENT.match(source.skeleton_line(number)):
        name = re.compile(rf"\b{assignment[1]}\b")
        users = {n for n, line in enumerate(source.text.split("\n"), 1) if n != number and name.search(line)}
        return bool(source.indent(number) and users) and users <= reported
    inner = working_lines(source, source.block(number)[1:])
    if source.definition_at(number) or reported.isdisjoint(inner):
        return False
    return all(only_serves(source, each, reported) for each in inner)

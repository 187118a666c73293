"""When a few findings sink a batch and no try is left, undo their fixes and judge the rest afresh."""

import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from setpoint.control.units import unit_of
from setpoint.cycle.fixes import Fix, Fixes
from setpoint.cycle.job import Job
from setpoint.cycle.stops import last_error
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.verdict import Verdict, Violation
from setpoint.system import log
from setpoint.text.markdown import code
from setpoint.text.words import count, some

_MOST_ROUNDS = 5
# An actuator that trips one of these has not merely failed at a hard finding.
_ABOUT_THE_WHOLE = ("secrets", "protected-paths", "scope", "instrument", "special-files")


@dataclass
class GoodPart:
    """The search for what can be kept of one change. Whatever it finds has passed `judge` as a whole."""

    job: Job
    base: str
    targets: Sequence[Finding]
    judge: Callable[[str], tuple[Verdict, Measurement]]
    validate: Callable[[str], Violation | None]
    culprits: dict[Finding, str] = field(default_factory=dict)
    """The targets whose fixes were at fault, each with why. Filled in even if nothing can be kept."""
    undone: list[Finding] = field(default_factory=list)
    _deadline: float = 0

    def find(
        self, head: str, verdict: Verdict, after: Measurement
    ) -> tuple[str, Verdict, Measurement] | None:
        """None unless at least as many targets are fixed as are at fault."""
        self._deadline = time.monotonic() + self.job.loop.actuator.timeout_minutes * 60
        for _ in range(_MOST_ROUNDS):
            fixes = Fixes(self.job.change(self.base, head, self.targets))
            if fixes.elsewhere and not self.job.loop.verify.commands:
                return None  # they may rest on a fix, and no check would notice its undoing
            if not (faulty := self._faulty(fixes, verdict, after)):
                return None
            kept = sum(len(fix.findings) for fix in fixes.all if fix not in faulty)
            if kept < max(len(self.culprits), 1):
                return None
            self.undone += [finding for fix in faulty for finding in fix.findings]
            log.say(f"Judging the change without its edits for {_places(self.undone)}")
            head = fixes.without(faulty)
            verdict, after = self.judge(head)
            if verdict.accepted:
                return head, verdict, after
        return None

    @property
    def note(self) -> str:
        """For the pull request, since the agent's message describes the whole."""
        why = f"Rejected, and now parked: {_places(list(self.culprits))}."
        what = f"Setpoint undid the edits for {count(len(self.undone), 'target')} and kept the rest."
        return f"{what} {why if self.culprits else 'The diff was too long; a later run takes them again.'}"

    def _faulty(self, fixes: Fixes, verdict: Verdict, after: Measurement) -> list[Fix]:
        """Empty unless fixes can be blamed for all that is wrong."""
        first = {violation.guard: violation for violation in reversed(verdict.violations)}
        if not fixes.all or any(guard in first for guard in _ABOUT_THE_WHOLE):
            return []
        if placed := [v for v in verdict.violations if v.path and v.guard not in ("diff-size", "progress")]:
            return self._at(fixes, placed)
        if "diff-size" in first:
            return self._too_long(fixes, first["diff-size"])
        if "validation" in first:
            return self._first_to_fail(fixes, first["validation"], lambda head: bool(self.validate(head)))
        if after.status == "broken":
            return self._first_to_fail(
                fixes, verdict.violations[0], lambda head: self.judge(head)[1].status == "broken"
            )
        return []

    def _at(self, fixes: Fixes, violations: Sequence[Violation]) -> list[Fix]:
        found = [(violation, fixes.at(violation.path or "", violation.line)) for violation in violations]
        if not all(there for _, there in found):
            return []
        for violation, there in found:
            for fix in there:
                self._blame(fix.nearest(violation.line), violation)
        return list(dict.fromkeys(fix for _, there in found for fix in there))

    def _too_long(self, fixes: Fixes, violation: Violation) -> list[Fix]:
        """A fix that is too long by itself; or, in a loop that takes whole units, those that do not fit."""
        room, unit = self.job.loop.verify.max_diff_lines, self.job.loop.controller.unit
        if alone := [fix for fix in fixes.all if len(fix.findings) == 1 and fix.lines > room]:
            self._blame([fix.findings[0] for fix in alone], violation)
            return alone
        if unit == "finding":
            return []
        room -= sum(len(file.added) + len(file.removed) for file in fixes.elsewhere)
        left_out = []
        for _, group in groupby(fixes.all, lambda fix: unit_of(fix.findings[0], unit)):
            together = list(group)
            lines = sum(len(file.added) + len(file.removed) for file in {fix.file for fix in together})
            if lines > room:
                left_out += together
            else:
                room -= lines
        return left_out

    def _first_to_fail(self, fixes: Fixes, violation: Violation, fails: Callable[[str], bool]) -> list[Fix]:
        """By bisection, which takes nine runs of the checks for 500 fixes."""

        def fails_with(number: int) -> bool:
            log.say(f"Looking for the fix at fault: trying {number:,} of {len(fixes.all):,}")
            return time.monotonic() > self._deadline or fails(fixes.without(fixes.all[number:]))

        if fixes.elsewhere and fails_with(0):
            return []
        fix = fixes.all[bisect_left(range(1, len(fixes.all)), True, key=fails_with)]
        if time.monotonic() > self._deadline:
            return []
        self._blame(fix.findings, violation)
        return [fix]

    def _blame(self, findings: Sequence[Finding], violation: Violation) -> None:
        for finding in findings:
            reason = f"its fix was rejected. [{violation.guard}] {last_error(violation.message)}"
            self.culprits.setdefault(finding, reason)


def _places(findings: Sequence[Finding]) -> str:
    return some([code(finding.place) for finding in findings], 10)

"""Size a new loop's batch by the diff that a reviewer will read, and count its pull requests."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from msgspec.structs import replace

from setpoint.control.batch import DIFF_SHARE
from setpoint.control.order import rank
from setpoint.control.units import unit_of
from setpoint.model.design import Controller, Design
from setpoint.model.history import History
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.sensor_kinds import kind_of
from setpoint.model.value import Value
from setpoint.text.words import count

MANY_PULL_REQUESTS = 40

_AIMED_PULL_REQUESTS = 12
_LARGEST_BATCH = 500
_LONGEST_SKIMMED_DIFF = 1000  # the same small edit over and over reads faster than other code
# Lines added and removed for one fix. These are guesses: a run measures the real figure.
_MECHANICAL, _ORDINARY, _HARD = 2, 6, 80
_MECHANICAL_RULE = re.compile(
    r"(UP|I|Q|W|COM|ICN|E[237]|F[45]|C4|RSE|PIE)\d+|(.*/)?(prefer-const|no-var|quotes|semi|consistent-type-imports)"
)
_HARD_RULE = re.compile(r"(?i)C901|PLR09\d\d|complexity|cyclo|gocognit|funlen|max-(lines|depth)|too.many")


class Sizing(Value, frozen=True):
    controller: Controller
    """The design's, with the proposed `batch`, `batch_range` and `unit`."""
    max_diff_lines: int
    pull_requests: int | None
    """None where the value is no count of findings."""
    reason: str

    @property
    def warning(self) -> str | None:
        return too_many(self.pull_requests)


def propose(design: Design, measured: Measurement, lines_per_fix: float | None = None) -> Sizing:
    """Keeps the design's batch where that finishes soon enough, or where each fix is large.

    `lines_per_fix` is the lines added and removed for one finding, if an example commit shows that.
    """
    controller, limit = design.controller, design.verify.max_diff_lines
    lines = max(lines_per_fix or _guessed_lines(design, measured.findings), 1)
    work = _to_fix(design, measured) or 0
    longest = max(limit, _LONGEST_SKIMMED_DIFF) if lines <= _ORDINARY else limit
    most = min(max(int(longest * DIFF_SHARE / lines), 1), _LARGEST_BATCH)
    batch = min(max(math.ceil(work / _AIMED_PULL_REQUESTS / controller.cycles), controller.batch), most)
    if batch >= 2 * controller.batch and batch >= 10:
        # Whole files, unless one alone would make too long a diff.
        largest = max(Counter(finding.path for finding in measured.findings).values(), default=0)
        unit = "file" if controller.unit == "finding" and largest <= most else controller.unit
        controller = replace(controller, batch=batch, batch_range=(max(batch // 10, 1), most), unit=unit)
        fullest = min(max(_batches(controller, measured.findings, work)), most)
        limit = max(limit, min(math.ceil(fullest * lines / DIFF_SHARE / 100) * 100, longest))
    else:
        controller = replace(controller, batch=min(batch, controller.batch))
    diff = f"about {count(round(controller.batch * lines), 'line')} to review"
    reason = f"{count(controller.batch, 'finding')} at a time: {diff}, if a fix takes {lines:.0f}."
    needed = pull_requests_needed(replace(design, controller=controller), measured)
    return Sizing(controller, limit, needed, reason)


def pull_requests_needed(design: Design, measured: Measurement) -> int | None:
    """To reach the set point at the starting batch, if every fix is merged and no finding is added."""
    if (work := _to_fix(design, measured)) is None:
        return None
    return math.ceil(len(_batches(design.controller, measured.findings, work)) / design.controller.cycles)


def too_many(pull_requests: int | None) -> str | None:
    """A warning, for a loop that is unlikely ever to finish."""
    if not pull_requests or pull_requests <= MANY_PULL_REQUESTS:
        return None
    return (
        f"this loop would need about {pull_requests:,} pull requests; raise `controller.batch` with "
        "`verify.max_diff_lines`, add an `actuator.codemod`, or start with a narrower scope"
    )


def _to_fix(design: Design, measured: Measurement) -> int | None:
    if not measured.is_count or not design.set_point.wants_less:
        return None
    total = len(measured.findings)
    gap = design.set_point.gap(total)
    return total if gap is None else min(math.ceil(gap), total)


def _batches(controller: Controller, findings: Sequence[Finding], work: int) -> list[int]:
    """The size of each batch, in turn, until that many findings are fixed."""
    ranked = rank(findings, controller.order, History(controller.batch), controller.unit)
    sizes: list[int] = []
    for size in Counter(unit_of(finding, controller.unit) for finding in ranked).values():
        if sizes and sizes[-1] < controller.batch:
            sizes[-1] += size
        elif work > 0:
            sizes.append(size)
        work -= size
    return sizes


def _guessed_lines(design: Design, findings: Sequence[Finding]) -> float:
    kind = kind_of(design.sensor)
    # A preset says that its fixes need thought by taking few at a time.
    if kind.whole_file or kind.runs == "agent" or design.controller.batch <= 3:
        return _HARD
    if design.actuator.codemod:
        return _MECHANICAL
    return fmean([_lines_for(finding.rule) for finding in findings] or [_ORDINARY])


def _lines_for(rule: str) -> int:
    return (
        _HARD if _HARD_RULE.search(rule) else _MECHANICAL if _MECHANICAL_RULE.fullmatch(rule) else _ORDINARY
    )

"""Run the guards and put their findings together as a verdict."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from msgspec import structs

from setpoint import sensors
from setpoint.errors import OutsideError
from setpoint.model.design import GuardName
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.verdict import Verdict, Violation
from setpoint.text.redact import redact
from setpoint.verify.change import BeforeAfter, Change, Objection
from setpoint.verify.comparison import compare, compare_across

_MOST_PER_GUARD = 20  # the reasons go into a prompt and a comment
# An iteration may take back part of its own pull request, such as a test that it added.
_UNDOABLE = ("suppressions", "instrument", "hidden-code", "tests", "forbid")

Objections = dict[GuardName, list[Objection]]


def judge_static(change: Change) -> Verdict:
    """The static guards. They read only git's objects, and run none of the repository's code."""
    return _verdict(change, _static(change))


def judge(
    change: Change, before: Measurement, after: Measurement, at_origin: Measurement | None = None
) -> Verdict:
    """Every guard but validation, given measurements of `base`, `head` and an iteration's `origin`."""
    if change.policy.repairs_skill:
        return judge_static(change)
    found = _static(change)
    start = at_origin or before
    if broken := next((each for each in (after, before, start) if each.status == "broken"), None):
        # Not even a relaxed guard lets this through: broken is not zero.
        when = "after the change; fix what broke it" if broken is after else "before the change"
        found["progress"] = [Objection(None, None, f"the sensor could not measure {when}: {broken.reason}")]
        return structs.replace(_verdict(change, found), before=start.value, tool=before.tool)

    from setpoint.verify.guards import MEASURED

    comparison = whole = compare_across(change.files, before.findings, after.findings)
    if change.origin and at_origin:
        whole = compare(change.repo, change.origin, change.head, at_origin.findings, after.findings)
        new_to_both = _common(comparison.introduced, whole.introduced)
        comparison = structs.replace(comparison, introduced=new_to_both)
    for name, guard in MEASURED.items():
        if name not in change.loop.verify.relax:
            found.setdefault(name, []).extend(guard(change, BeforeAfter(before, after, comparison)))
    if change.policy.picks and not change.files:
        found["progress"] = [Objection(None, None, "nothing was changed")]
    elif not found.get("progress") and (not change.policy.picks or change.loop.sensor.lagging):
        found.pop("progress", None)  # it was not asked for, so the proof must not claim it
    verdict = _verdict(change, found)
    targets = {target.id for target in change.targets}
    return structs.replace(
        verdict,
        before=start.value,
        after=after.value,
        notes=(*verdict.notes, *_limits(change.loop), *_omissions(after)),
        fixed=tuple(finding.id for finding in whole.fixed),
        remaining={old.id: new.id for old, new in (*whole.kept, *comparison.kept) if old.id in targets},
        tool=after.tool,
        uncounted=after.uncounted,
    )


def require_measured(measured: Measurement, loop: Loop, where: str) -> Measurement:
    """The measurement, unless it is broken."""
    if measured.status == "broken":
        cause, _, help = (measured.reason or "").partition("\nhelp: ")
        raise OutsideError(
            f"the sensor is broken on {where}: {cause}", help or f"fix `sensor` in {loop.config_path}"
        )
    return measured


def _static(change: Change) -> Objections:
    from setpoint.verify.guards import STATIC  # slow to load, and the dampener needs none of them

    found = {
        name: list(guard(change)) for name, guard in STATIC.items() if name not in change.loop.verify.relax
    }
    if change.origin:
        whole = replace(change, base=change.origin, origin=None)
        for name, objections in found.items():
            if objections and name in _UNDOABLE:
                paths = {objection.path for objection in STATIC[name](whole)}
                found[name] = [objection for objection in objections if objection.path in paths]
    return found


def _verdict(change: Change, found: Objections) -> Verdict:
    violations = []
    for guard, objections in found.items():
        for path, line, message in islice(dict.fromkeys(objections), _MOST_PER_GUARD):
            safe = path and redact(path, change.secrets)
            violations.append(Violation(guard, safe, redact(message, change.secrets), line))
        if (more := len(set(objections)) - _MOST_PER_GUARD) > 0:
            violations.append(Violation(guard, None, f"and {more:,} more like these"))
    return Verdict(
        accepted=not violations,
        violations=tuple(violations),
        passed=tuple(guard for guard, objections in found.items() if not objections),
        notes=tuple(f"The `{guard}` guard is relaxed in loop.yml." for guard in change.loop.verify.relax),
    )


def _common(findings: Iterable[Finding], others: Iterable[Finding]) -> list[Finding]:
    ids = {finding.id for finding in others}
    return [finding for finding in findings if finding.id in ids]


def _omissions(measured: Measurement) -> list[str]:
    return [f"Not in the value: {part}." for part in measured.uncounted.parts()]


def _limits(loop: Loop) -> list[str]:
    traits = sensors.traits(loop)
    limits = {
        "The sensor moves only after a merge: progress not verified.": loop.sensor.lagging,
        "The sensor executes the changed code, which could influence its figure.": traits.executes_code,
        "The sensor is not repeatable: another run may give another figure.": not traits.repeatable,
    }
    return [note for note, applies in limits.items() if applies]

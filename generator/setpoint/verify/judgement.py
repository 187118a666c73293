"""Run the guards and put their findings together as a verdict."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from msgspec import structs

from setpoint import sensors
from setpoint.errors import OutsideError
from setpoint.model.design import GuardName
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.verdict import Attention, Verdict, Violation
from setpoint.text.redact import redact
from setpoint.text.words import count, figure
from setpoint.verify.change import BeforeAfter, Change, Doubt, Excusable, Objection
from setpoint.verify.comparison import compare_across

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

    effect = _effect(change, found, before, after)
    # An iteration's proof is that of its whole pull request.
    whole = _whole(change) if at_origin else change
    in_whole = found if whole is change else _static(whole)
    overall = effect if whole is change else _effect(whole, in_whole, start, after)
    if whole is not change:
        new_to_both = _common(effect.comparison.introduced, overall.comparison.introduced)
        effect = effect._replace(comparison=structs.replace(effect.comparison, introduced=new_to_both))
        _add_measured(whole, in_whole, overall)
    _add_measured(change, found, effect)
    if change.policy.picks and not change.files:
        found["progress"] = [Objection(None, None, "nothing was changed")]
    elif not found.get("progress") and (not change.policy.picks or change.loop.sensor.lagging):
        found.pop("progress", None)  # it was not asked for, so the proof must not claim it
    verdict = _verdict(change, found)
    targets = {target.id for target in change.targets}
    kept = (*overall.comparison.kept, *effect.comparison.kept)

    from setpoint.verify.places import LOOKED_FOR, unread

    return structs.replace(
        verdict,
        before=start.value,
        after=after.value,
        notes=(
            *verdict.notes,
            *_limits(change.loop),
            *_omissions(after),
            *_excepted(overall, after),
            *unread(whole),
        ),
        fixed=tuple(finding.id for finding in overall.comparison.fixed),
        remaining={old.id: new.id for old, new in kept if old.id in targets},
        tool=after.tool,
        uncounted=after.uncounted,
        attention=_attention(whole, in_whole, overall),
        looked_for=LOOKED_FOR,
    )


def require_measured(measured: Measurement, loop: Loop, where: str) -> Measurement:
    """The measurement, unless it is broken."""
    if measured.status == "broken":
        cause, _, help = (measured.reason or "").partition("\nhelp: ")
        raise OutsideError(
            f"the sensor is broken on {where}: {cause}", help or f"fix `sensor` in {loop.config_path}"
        )
    return measured


def _whole(change: Change) -> Change:
    return replace(change, base=change.origin, origin=None) if change.origin else change


def _static(change: Change) -> Objections:
    from setpoint.verify.guards import STATIC  # slow to load, and the dampener needs none of them

    found = {
        name: list(guard(change)) for name, guard in STATIC.items() if name not in change.loop.verify.relax
    }
    whole = _whole(change)
    for name, objections in found.items() if change.origin else ():
        if objections and name in _UNDOABLE:
            paths = {objection.path for objection in STATIC[name](whole)}
            found[name] = [objection for objection in objections if objection.path in paths]
    return found


def _effect(change: Change, found: Objections, before: Measurement, after: Measurement) -> BeforeAfter:
    from setpoint.verify.exceptions import discounted

    effect = BeforeAfter(before, after, compare_across(change.files, before.findings, after.findings))
    return discounted(change, effect, _exceptions(found)) if change.loop.verify.exceptions else effect


def _add_measured(change: Change, found: Objections, effect: BeforeAfter) -> None:
    from setpoint.verify.guards import MEASURED

    for name, guard in MEASURED.items():
        if name not in change.loop.verify.relax:
            found.setdefault(name, []).extend(guard(change, effect))


def _exceptions(found: Objections) -> list[Objection]:
    return [each for objections in found.values() for each in objections if isinstance(each, Excusable)]


def _rejecting(change: Change, found: Objections) -> Objections:
    """Without the doubts, and without the exceptions if the loop allows so many."""
    allowed, made = change.loop.verify.exceptions, len({each[:2] for each in _exceptions(found)})
    if made and allowed and change.origin:  # the allowance is the pull request's, and not each iteration's
        made = len({each[:2] for each in _exceptions(_static(_whole(change)))})
    excess = f". The change makes {count(made, 'exception')}, and `verify.exceptions` allows {allowed}"

    def rejecting(objections: list[Objection]) -> Iterator[Objection]:
        for each in objections:
            if isinstance(each, Excusable) and made > allowed > 0:
                yield each._replace(message=each.message + excess)
            elif not isinstance(each, Doubt) and not (isinstance(each, Excusable) and allowed):
                yield each

    return {name: list(rejecting(objections)) for name, objections in found.items()}


def _attention(change: Change, found: Objections, effect: BeforeAfter) -> tuple[Attention, ...]:
    from setpoint.verify.exceptions import described
    from setpoint.verify.places import places

    exceptions = _exceptions(found) if change.loop.verify.exceptions else []
    doubts = (Attention(name, *each) for name in found for each in found[name] if isinstance(each, Doubt))
    return places(change, effect.eased, (*(described(change, each) for each in exceptions), *doubts))


def _verdict(change: Change, found: Objections) -> Verdict:
    violations, found = [], _rejecting(change, found)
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


def _excepted(effect: BeforeAfter, after: Measurement) -> list[str]:
    if effect.after.value == after.value:
        return []
    return [f"Exceptions are no progress: without them, the value would be {figure(effect.after.value)}."]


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

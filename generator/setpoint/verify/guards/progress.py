"""A cycle moves the value toward the set point, and does so on the work that it was given."""

from collections.abc import Iterator

from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.model.sensor_kinds import kind_of
from setpoint.model.sensor_noise import is_noise, least_change
from setpoint.text.words import figure
from setpoint.verify.change import BeforeAfter, Change, Objection
from setpoint.verify.guards import ignore_lists


def check(change: Change, effect: BeforeAfter) -> Iterator[Objection]:
    loop, before, after = change.loop, effect.before.value or 0, effect.after.value or 0
    yield from ignore_lists.left_behind(change, effect)
    if not change.policy.picks or loop.sensor.lagging:
        return
    first = change.targets[0] if change.targets else None
    place = (first.path, first.line) if first else (None, None)
    if after == before and _sheds_weight(loop, effect):
        if not _advances_a_target(change, effect):
            yield Objection(*place, "no target has become smaller; work on those")
    elif not (after < before if loop.set_point.wants_less else after > before):
        moved = (
            f"stays at {figure(before)}"
            if after == before
            else f"goes from {figure(before)} to {figure(after)}"
        )
        yield Objection(*place, f"the value {moved}, and the set point is {loop.set_point}; fix the targets")
    elif is_noise(loop.sensor, before, after) and not _is_last_step(loop, effect.after):
        least = figure(least_change(loop.sensor, before))
        moved = f"the value goes from {figure(before)} to {figure(after)}"
        yield Objection(
            *place, f"{moved}, and less than {least} (`sensor.min_change`) is no progress; do more"
        )
    elif not _advances_a_target(change, effect):
        yield Objection(*place, "the value moves, but the sensor still reports every target; fix those")


def _sheds_weight(loop: Loop, effect: BeforeAfter) -> bool:
    """A file that is far too long may take several changes to stop being a finding."""
    was, now = (sum(each.weight for each in side.findings) for side in (effect.before, effect.after))
    return (
        kind_of(loop.sensor).whole_file and effect.after.is_count and loop.set_point.wants_less and now < was
    )


def _is_last_step(loop: Loop, after: Measurement) -> bool:
    """Fewer findings than `min_change` may be all that is left to fix."""
    return after.is_count and loop.set_point.is_reached(after.value or 0)


def _advances_a_target(change: Change, effect: BeforeAfter) -> bool:
    if effect.after.is_count and not change.loop.set_point.wants_less:
        return True  # such findings are examples to follow, not defects
    targets = {target.id for target in change.targets if target.path or effect.after.is_count}
    shrunk = [old for old, new in effect.comparison.kept if new.weight < old.weight]
    return not targets or any(finding.id in targets for finding in (*effect.comparison.fixed, *shrunk))

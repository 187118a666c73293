"""The change trades no finding for another."""

from collections.abc import Iterator

from setpoint import sensors
from setpoint.text.markdown import one_line
from setpoint.verify.change import BeforeAfter, Change, Objection


def check(change: Change, effect: BeforeAfter) -> Iterator[Objection]:
    loop = change.loop
    if loop.sensor.lagging or (effect.after.is_count and not loop.set_point.wants_less):
        return  # the findings do not follow from the patch, or more of them is the goal
    changed = {file.path for file in change.files}
    repeatable = sensors.traits(loop).repeatable
    for finding in effect.comparison.introduced:
        if finding.path is None and not effect.after.is_count:
            continue  # the gap itself, which `progress` judges
        if repeatable or finding.path in changed:
            said = f"{finding.rule}: {one_line(finding.message, 200)}"
            yield Objection(finding.path, finding.line, f"the change adds a finding ({said}); fix it too")

"""What a change must do about the tool's ignore lists, where the loop counts what they hide."""

from collections import defaultdict
from collections.abc import Iterator

from setpoint import sensors
from setpoint.model.measurement import IgnoreEntry
from setpoint.model.path_patterns import matches
from setpoint.text.markdown import one_line
from setpoint.text.words import count
from setpoint.verify.change import BeforeAfter, Change, Doubt, Objection
from setpoint.verify.guards import protected_paths
from setpoint.verify.sensor_config import SensorConfig


def only_tightens(change: Change, path: str) -> bool:
    """Whether all that happens to the file is that the tool lets less through. That needs no scope."""
    if not change.loop.sensor.count_ignored:
        return False
    # An iteration may put back an entry that its own pull request took out.
    return any(_is_tighter(change, start, path) for start in (change.base, change.origin) if start)


def _is_tighter(change: Change, start: str, path: str) -> bool:
    config = SensorConfig.at(change.loop, change.repo, start)
    if matches(sensors.traits(change.loop).baselines, path):
        return path in config.files and path not in config.differences(change.head)
    ruling = config.ruling(path, change.head)
    return ruling is not None and ruling.is_all and not ruling.loosening


def wrongly_listed(effect: BeforeAfter) -> Iterator[Objection]:
    """A finding stays on its side of the list until it is fixed."""
    by_count = {id for each in effect.after.ignore_entries or () if each.allows for id in each.needed_by}
    exposed = defaultdict(list)
    for old, new in effect.comparison.kept:
        if old.ignored_by and not new.ignored_by:
            exposed[one_line(old.ignored_by, 200), new.path].append(new.line or 0)
        # An entry with a count hides all or nothing, so fixing one finding may bring the rest under it.
        elif new.ignored_by and not old.ignored_by and new.id not in by_count:
            said = f"{new.rule} is now ignored by {one_line(new.ignored_by, 200)}"
            yield Objection(new.path, new.line, f"{said}; fix the finding where it was")
    for (entry, path), lines in exposed.items():
        said = f"{entry} is still needed for {count(len(lines), 'finding')} in this file"
        yield Objection(path, min(lines) or None, f"{said}; fix them all, or put the entry back as it was")


def left_behind(change: Change, effect: BeforeAfter) -> Iterator[Objection]:
    """An entry goes in the same change as the last finding that needs it."""
    before = {str(each): each for each in effect.before.ignore_entries or ()}
    for entry in effect.after.ignore_entries or ():
        # One whose list of files was edited has another name than before.
        kin = (e for e in before.values() if (e.config, e.setting) == (entry.config, entry.setting))
        was, needed = before.get(str(entry)) or next(kin, None), len(entry.needed_by)
        if not entry.is_whole or (was and len(was.needed_by) <= needed) or _is_closed(change, entry.config):
            continue
        named = one_line(f"{entry.pattern} ({entry.setting})", 200)
        if not needed:
            yield Objection(
                entry.config, _line(change, entry), f"nothing needs {named} now; remove that entry"
            )
        elif needed < (entry.allows or 0):
            yield Objection(entry.config, _line(change, entry), f"lower the count of {named} to {needed}")


def removed_unseen(effect: BeforeAfter) -> Iterator[Doubt]:
    """The entries that are gone, and of which the loop cannot say that nothing needed them."""
    staying = set(map(str, effect.after.ignore_entries or ()))
    for entry in effect.before.ignore_entries or ():
        if not entry.is_whole and str(entry) not in staying:
            named = one_line(f"{entry.pattern} ({entry.setting})", 200)
            yield Doubt(entry.config, None, f"{named} is gone, and covered more than this loop measures")


def _is_closed(change: Change, path: str) -> bool:
    forbidden = (*change.loop.scope.exclude, *change.loop.own_files, *change.excluded)
    return matches(forbidden, path) or bool(protected_paths.among(change.loop, [path]))


def _line(change: Change, entry: IgnoreEntry) -> int | None:
    lines = (change.repo.read(change.head, entry.config) or b"").decode(errors="replace").split("\n")
    return next((number for number, text in enumerate(lines, 1) if entry.pattern in text), None)

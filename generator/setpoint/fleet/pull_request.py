"""The pull request that brings a fleet's loop to a repository, and what its marker remembers."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from setpoint import __version__
from setpoint.config.schedule import CADENCES, cron_line
from setpoint.design.trial_tree import TrialTree
from setpoint.fleet.counting import Count
from setpoint.fleet.preset import Preset, digest, read_copy
from setpoint.forge.connection import PULLS_SETTING
from setpoint.forge.fleet import BranchPull
from setpoint.model.design import Number
from setpoint.model.loop import RUNTIME_DIR, Loop
from setpoint.render import checks
from setpoint.render.design_md import files_to_review
from setpoint.scan.ai_rules import ai_policy
from setpoint.scan.repo_files import RepoFiles
from setpoint.system.templates import fill
from setpoint.text.markdown import code
from setpoint.text.words import count

_MARKER = re.compile(r"<!-- setpoint:fleet;version=1((?:;[a-z]+=[\w.-]*)*) -->")
_OURS = re.compile(rf"(?s)<!-- setpoint:fleet -->.*{_MARKER.pattern}")


def title(loop: Loop, *, is_new: bool) -> str:
    """Also the commit's subject."""
    words, prefix = f"{'add' if is_new else 'update'} the {loop.name} loop", loop.flow.title_prefix
    return f"{prefix.strip()} {words}" if prefix else words.capitalize()


def offer(preset: Preset) -> str:
    """What someone says no to by closing an update."""
    return digest([preset.digest, __version__])


def body(loop: Loop, preset: Preset, found: Count, trial_tree: TrialTree, base: str, head: str) -> str:
    repo = trial_tree.repo
    before, after = (read_copy(repo.read(at, preset.copy_path), preset.copy_path) for at in (base, head))
    old, new = dict(_flat(before.settings)), dict(_flat(after.settings))
    changes = [(key, old.get(key), new.get(key)) for key in new | old if old.get(key) != new.get(key)]
    return fill(
        "fleet/pull-request.md.j2",
        loop=loop,
        found=found,
        is_new=repo.read(base, preset.config_path) is None,
        was_tried=trial_tree.consent and found.value is not None,
        changes=changes,
        when=_when(loop),
        problems=list(checks.named_paths(loop)),
        policy=ai_policy(RepoFiles(repo.path, repo.files())),
        pulls_setting=PULLS_SETTING,
        to_review=files_to_review(loop),
        runtime=f"{RUNTIME_DIR}/",
        version=__version__,
        count=count,
        marker=_marker(
            offer=offer(preset), head=head, tried="yes" if trial_tree.consent else None, value=found.value
        ),
    ).strip()


def marked(pull: BranchPull) -> dict[str, str]:
    found = _MARKER.findall(pull.body)
    return dict(pair.split("=", 1) for pair in found[-1].split(";")[1:]) if found else {}


def describes(pull: BranchPull, head: str, *, tried: bool) -> bool:
    """Whether its text is about that commit and, if `tried`, was written after running the sensor."""
    pairs = marked(pull)
    return pairs.get("head") == head and (not tried or "tried" in pairs)


def value_in(pull: BranchPull) -> Number | None:
    """What was measured when its text was written."""
    try:
        return msgspec.json.decode(marked(pull).get("value", ""), type=Number)
    except msgspec.MsgspecError:
        return None


def with_our_part(typed: str, ours: str) -> str:
    """A pull request's text, with whatever people wrote around ours."""
    text, replaced = _OURS.subn(lambda _: ours, typed, count=1)
    return text if replaced else f"{typed}\n\n{ours}".strip()


def withdrawn(reason: str) -> str:
    return fill("fleet/withdrawn.md.j2", reason=reason, marker=_marker(withdrawn="yes")).strip()


def refused(pulls: Sequence[BranchPull]) -> BranchPull | None:
    """The newest pull request, if a person closed it and none is open."""
    if not pulls or any(pull.is_open for pull in pulls):
        return None
    return None if pulls[0].is_merged or "withdrawn" in marked(pulls[0]) else pulls[0]


def _when(loop: Loop) -> str:
    if not (line := cron_line(loop)):
        return "only when someone starts it"
    zone, (minute, hour, days) = loop.flow.timezone or "UTC", line.split(" ", 2)
    cadence = next((name for name, fields in CADENCES.items() if fields == days), None)
    if not (cadence and (minute + hour).isdecimal()):
        return f"on the schedule {code(line)} ({zone})"
    return f"{cadence.replace('weekdays', 'on weekdays')} at {int(hour):02}:{int(minute):02} {zone}"


def _marker(**pairs: object) -> str:
    """Not a loop's marker, or the loop would take the pull request for one of its own."""
    given = "".join(f";{key}={value}" for key, value in pairs.items() if value is not None)
    return f"<!-- setpoint:fleet;version=1{given} -->"


def _flat(settings: dict[str, Any], above: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{above}{key}.")
        else:
            yield above + key, ", ".join(map(str, value)) if isinstance(value, list) else str(value)

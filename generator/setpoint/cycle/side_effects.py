"""Tell the actuator's edits from what git and the project's own commands did to its tree."""

import posixpath
from collections.abc import Iterable, Sequence

from setpoint.cycle.job import Job
from setpoint.model.lock_files import manifest_of
from setpoint.model.measurement import Finding
from setpoint.model.sensor_kinds import kind_of
from setpoint.system import project_setup


def without_side_effects(job: Job, base: str, files: str, targets: Sequence[Finding]) -> tuple[str, set[str]]:
    """A commit of the edits alone, and the files that were left out because a command rewrote them."""
    tree, wanted = job.tree, {finding.path for finding in targets}
    unedited = tree.unedited(base, files)
    changed = {path: blob for path, blob in tree.blobs(base, files).items() if path not in unedited}
    as_on_the_base = project_setup.leftovers(tree).rewritten
    rewritten = {
        path
        for path, blob in changed.items()
        if path in as_on_the_base and (blob == as_on_the_base[path] or not job.loop.changeable([path]))
    }
    rewritten = (rewritten | _stray_locks(job, changed)) - wanted
    if left_out := unedited | rewritten:
        files = tree.restored(files, base, left_out)
    return tree.commit(files, base, "Increment"), rewritten


def _stray_locks(job: Job, changed: Iterable[str]) -> set[str]:
    """Lock files that changed with no manifest, as when the agent runs `uv run` beside a stale one."""
    names = set(map(posixpath.basename, changed))
    locks = {path for path in changed if (manifest := manifest_of(path)) and manifest not in names}
    # A reviewer may ask for a fresh lock file, and a tool of one's own may measure what it pins.
    may_be_the_point = not job.plan.policy.picks or kind_of(job.loop.sensor).runs in ("shell", "agent")
    return locks.difference(job.loop.changeable(list(locks))) if may_be_the_point else locks

"""Gather what the controller knows besides the measurement."""

from collections import Counter
from collections.abc import Iterable, Iterator

from setpoint import sensors
from setpoint.config.load import load_memory
from setpoint.control.batch import batch_size
from setpoint.control.pick import pick
from setpoint.ledger.state import State
from setpoint.model.history import History
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement, Selection
from setpoint.model.path_patterns import covered
from setpoint.system.git import Repo
from setpoint.verify.off_limits import off_limits

_RECENT_COMMITS = 500
_MOST_REFUSALS = 5


def gather_history(
    loop: Loop, repo: Repo, commit: str, state: State, busy: Iterable[str | None] = ()
) -> History:
    size, why = batch_size(loop.controller, state.records, loop.verify.max_diff_lines)
    memory = load_memory(loop).with_entries(state.remembered.values())
    waiting = frozenset(busy)
    shared = {loop.memory_path, *covered(sensors.ignore_lists(loop), filter(None, waiting))}
    return History(
        batch_size=size,
        batch_reason=why,
        dismissed=tuple(entry for entry in memory.entries if entry.pattern),
        parked=frozenset(state.parked),
        busy=waiting - shared,
        within=state.within,
        churn=_churn(repo, commit) if loop.controller.order == "hotspot" else {},
        protected=off_limits(loop, repo, commit),
        refusals=tuple(_refusals(state))[-_MOST_REFUSALS:],
    )


def first_batch(loop: Loop, repo: Repo, measurement: Measurement) -> Selection:
    """What a loop with no past would pick."""
    return pick(loop, measurement, gather_history(loop, repo, "HEAD", State(loop, [])))


def _refusals(state: State) -> Iterator[str]:
    for history in state.branches.values():
        closed, work = history.closed, history.main_proposal
        if not closed or work.policy.repairs_skill:
            continue
        if history.reverted is not None:
            yield f'"{work.title}" was reverted, in whole or in part.'
        if closed.reason and not closed.merged:
            yield f'"{work.title}" was closed: {closed.reason}'


def _churn(repo: Repo, commit: str) -> dict[str, int]:
    # By number and not by date, so that a commit always gives the same answer.
    args = ("-z", "--name-only", "--no-renames", "--format=", f"--max-count={_RECENT_COMMITS}")
    return dict(Counter(name for name in repo.names("log", *args, commit, "--") if name.isprintable()))

"""The act job: make each increment in turn, and hand on the patches."""

from collections.abc import Sequence

from msgspec.structs import replace

from setpoint import agents
from setpoint.cycle.act_tree import ActTree
from setpoint.cycle.increment import IncrementMaker
from setpoint.cycle.job import Job
from setpoint.cycle.places import by_commit
from setpoint.cycle.prove import commits_of
from setpoint.cycle.stops import HaltError, failed
from setpoint.cycle.tries import Tries
from setpoint.model.job_values import Increment, Stop, Work
from setpoint.model.measurement import Measurement, Selection
from setpoint.model.verdict import Violation
from setpoint.system import log, project_setup


def act(
    job: Job,
    measured: Measurement,
    selection: Selection,
    vetoed: Work | None = None,
    objections: Sequence[Violation] = (),
) -> Work:
    """Given work that the reviewer has vetoed, repair that.

    Never raises HaltError: what was spent must reach the ledger whatever else happens.
    """
    acting, stop = _Acting(job, measured), None
    try:
        with job.stage("actuator"):
            acting.cycles(selection, vetoed, objections)
    except HaltError as halt:
        if acting.increments:
            log.say(f"No further cycle: {halt.stop.reason}")
        else:
            stop = halt.stop
    project_setup.warn_of_rewritten(acting.tree.rewritten)
    return acting.work(stop)


class _Acting:
    def __init__(self, job: Job, measured: Measurement) -> None:
        self.job, self.tree, self.tries = job, ActTree(job, measured), Tries(job)
        self.increments: list[Increment] = []
        self.makers: list[IncrementMaker] = []

    def work(self, stop: Stop | None) -> Work:
        """The first increment's targets take the blame if the run fails."""
        return Work(
            stop,
            tuple(self.increments),
            tuple(self.makers[0].blamed if self.makers else ()),
            tuple(skip for maker in self.makers for skip in maker.skipped),
            cost=self.tries.cost,
            checkpoints=tuple(self.tries.checkpoints),
            baseline=self.tree.baseline,
            acted_at=self.tries.first_at,
            transcript=self.tries.transcript,
        )

    def cycles(self, selection: Selection, vetoed: Work | None, objections: Sequence[Violation]) -> None:
        job, history = self.job, self.job.plan.history
        if fault := agents.missing_key(job.loop):
            raise HaltError(failed(job.plan, "actuator", fault.kind, fault.message, fault.help))
        self.tree.measure_origin()
        vetoes = by_commit(job.tree, commits_of(job, vetoed), objections) if vetoed else []
        for cycle in range(len(vetoes) or job.most_increments):
            if cycle:
                selection = job.control(self.tree.before, history)
            self.makers.append(maker := IncrementMaker(self.tree, self.tries, selection))
            draft = maker.repair(vetoed.increments[cycle], vetoes[cycle]) if vetoed else maker.make()
            patch = job.tree.patch(self.tree.base, draft.head)
            self.increments.append(Increment(patch, draft.message, draft.report))
            self.tree.base, self.tree.before = draft.head, draft.after
            if draft.verdict.after is None:  # not measured here, so there is nothing to pick from
                return
            history = replace(history, parked=history.parked | set(draft.verdict.remaining.values()))

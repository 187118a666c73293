"""Evidence from the ledger's record of a loop's run."""

from collections.abc import Iterator, Sequence
from typing import get_args

from setpoint.feedback.privacy import held_secrets
from setpoint.feedback.report.evidence import Evidence, Incident, Observation, Role, RunFacts, Source
from setpoint.feedback.server import utc
from setpoint.model.design import GuardName
from setpoint.model.loop import Loop
from setpoint.model.records import AnyRecord, Closed, Correction, Proposal, Run
from setpoint.text.redact import redact_within


def runs_of(loop: Loop, records: Sequence[AnyRecord], id: str = "") -> list[Source]:
    """Those whose id starts so, newest first; for `last`, the newest."""
    runs = [record for record in reversed(records) if isinstance(record, Run)]
    chosen = runs[:1] if id == "last" else [run for run in runs if run.id.startswith(id)]
    return [Source("run", run.id, utc(run.at), loop.name, run.outcome) for run in chosen]


def from_run(source: Source, loop: Loop, records: Sequence[AnyRecord]) -> Evidence:
    run = next(record for record in records if isinstance(record, Run) and record.id == source.id)
    seen = (
        Observation(f"obs-{number}", role, text, failed=failed)
        for number, (role, text, failed) in enumerate(_story(loop, run, records), 1)
    )
    guards = tuple(name for name in get_args(GuardName) if any(v.guard == name for v in run.violations))
    stage = run.failure.stage if run.failure else None
    facts = RunFacts(run.outcome, stage, guards, _origin(run, records), run.targets, run.mode)
    incident = Incident.of("inc-1", seen)
    return Evidence(source=source, run=redact_within(facts, held_secrets()), incidents=(incident,))


def _origin(run: Run, records: Sequence[AnyRecord]) -> str:
    """An iteration starts where its targets are already fixed, so its case is the change under review."""
    earlier = reversed(records[: records.index(run)]) if run.policy.appends else ()
    changes = (each for each in earlier if isinstance(each, Proposal) and not each.policy.appends)
    ids = {target.id for target in run.targets}
    return next((each.commit for each in changes if any(t.id in ids for t in each.targets)), run.commit)


def _story(loop: Loop, run: Run, records: Sequence[AnyRecord]) -> Iterator[tuple[Role, str, bool]]:
    goal = loop.set_point.goal or f"Bring the measured value to the set point, {loop.set_point}."
    yield "user", goal, False
    yield "skill", loop.name, False
    if run.targets:
        yield "setpoint", "\n".join(f"{t.path}:{t.line}: {t.rule} {t.message}" for t in run.targets), False
    if failure := run.failure:
        if failure.command:
            yield "call", failure.command, False
        for statement in failure.statements:
            roles: dict[str, Role] = {"tool": "result", "code": "setpoint", "person": "user"}
            yield roles[statement.source], statement.text, statement.source != "person"
    prefix = run.id.rpartition(":")[0]
    for record in records:
        if isinstance(record, Proposal) and record.id == f"{prefix}:proposal":
            yield "agent", record.message, False
    yield "setpoint", f"{run.outcome}: {run.reason}", False
    for record in records:
        if isinstance(record, Correction) and f"/pull/{run.pull}#" in record.source:
            yield "user", record.text, False
        elif isinstance(record, Closed) and record.branch == run.branch and record.reason:
            yield "user", record.reason, False

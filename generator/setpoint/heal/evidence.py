"""What a loop's ledger says against its skill."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from setpoint.heal.failure_patterns import Library, Party, Pattern, built_in
from setpoint.model.records import AnyRecord, Closed, Correction, Proposal, Repair, Run

_RECENT_RUNS = 30
CORRECTIONS = "corrections"


class Symptom(NamedTuple):
    """One error of one run."""

    run: Run
    error: str
    pattern: Pattern
    at_fault: Party
    general: str
    """The id of the built-in pattern for it, by which it went until the repository added its own."""


def is_blocking(run: Run) -> bool:
    return run.outcome in ("rejected", "failed") and not run.policy.repairs_skill


def symptoms(run: Run, patterns: Library) -> Iterator[Symptom]:
    """Only the agent's turn and the guards' verdict on it can be the skill's fault."""
    errors = [(violation.guard, str(violation)) for violation in run.violations]
    involved = bool(errors or (run.failure and run.failure.stage == "actuator"))
    for kind, error in errors or [(run.failure.kind if run.failure else "", run.reason)]:
        pattern, general = (
            next((each for each in known.values() if each.matches(kind, error)), known["unknown"])
            for known in (patterns, built_in())
        )
        # The `TypeError` of a crashed agent is its own, unless the repository's pattern says otherwise.
        is_cleared = not involved or (kind == "crash" and pattern == general)
        yield Symptom(run, error, pattern, "surroundings" if is_cleared else pattern.at_fault, general.id)


@dataclass(frozen=True)
class Evidence:
    skill: str
    records: Sequence[AnyRecord] = ()

    @property
    def runs(self) -> list[Run]:
        return [
            record for record in self.records if isinstance(record, Run) and not record.policy.repairs_skill
        ]

    def symptoms(self, patterns: Library) -> list[Symptom]:
        return [symptom for run in self.runs if is_blocking(run) for symptom in symptoms(run, patterns)]

    def unanswered(self, found: list[Symptom]) -> list[Symptom]:
        """Those of recent runs, unless a repair for their pattern has come since."""
        recent = {run.id for run in self.runs[-_RECENT_RUNS:]}
        names = {name for symptom in found for name in (symptom.pattern.id, symptom.general)}
        since = {name: recent.intersection(r.id for r in self._since_repair(name)) for name in names}
        return [s for s in found if s.run.id in since[s.pattern.id] & since[s.general]]

    def corrections(self) -> list[Correction]:
        """Those that no repair has taken in."""
        records = self._since_repair(CORRECTIONS)
        return [r for r in records if isinstance(r, Correction) and r.skill == self.skill]

    def repairs(self, pattern: str) -> list[Repair]:
        own = (r for r in self.records if isinstance(r, Repair) and r.skill == self.skill)
        return [repair for repair in own if repair.pattern == pattern]

    def results(self, pattern: str) -> dict[str, int]:
        return dict(Counter(repair.result for repair in self.repairs(pattern)))

    def unmerged(self, *, by_person: bool = False) -> list[Repair]:
        """The repairs of pull requests that were closed. A run's records share the start of their ids."""
        ends = {record.branch: record for record in self.records if isinstance(record, Closed)}
        closed = {b for b, end in ends.items() if not end.merged and (end.by_person or not by_person)}
        proposals = (r for r in self.records if isinstance(r, Proposal) and r.branch in closed)
        runs = tuple(proposal.id.removesuffix("proposal") for proposal in proposals)
        return [r for r in self.records if isinstance(r, Repair) and r.id.startswith(runs)]

    def _since_repair(self, pattern: str) -> Sequence[AnyRecord]:
        standing: list[Repair] = []
        unmerged = self.unmerged()
        for repair in self.repairs(pattern):
            if repair.result == "undone":
                del standing[-1:]
            elif repair.result == "applied" and repair not in unmerged:
                standing.append(repair)
        return self.records[self.records.index(standing[-1]) + 1 :] if standing else self.records

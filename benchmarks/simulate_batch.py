"""The adaptive batch against fixed ones, before a simulated reviewer who closes large pull requests.

python benchmarks/simulate_batch.py
"""

from random import Random
from statistics import fmean
from typing import NamedTuple

from setpoint.control.batch import batch_size
from setpoint.model.design import Controller
from setpoint.model.records import Closed

PULLS = 100
SEEDS = 200
CONTROLLERS = {f"fixed {size}": Controller(batch=size) for size in (2, 5, 10, 20)} | {
    "adaptive 2 to 20": Controller(batch=5, batch_range=(2, 20))
}
# The size at which the reviewer closes half, in the first and in the second half of the pull requests.
REVIEWERS = {"strict": (4, 4), "middling": (8, 8), "patient": (16, 16), "changing": (16, 4)}


class Tally(NamedTuple):
    fixes: float
    """Merged fixes for each pull request that was opened."""
    closed: float


def simulate(controller: Controller, limits: tuple[int, int], seed: int) -> Tally:
    """One pull request at a time. One in ten of those merged needs correcting first."""
    chance, ledger, fixes = Random(seed), [], 0
    for pull in range(PULLS):
        size, _ = batch_size(controller, ledger)
        limit = limits[pull >= PULLS // 2]
        merged, corrected = chance.random() < 1 / (1 + (size / limit) ** 6), chance.random() < 0.1
        ledger.append(Closed(id=str(pull), branch=str(pull), pull=pull, merged=merged, corrected=corrected))
        fixes += size * merged
    return Tally(fixes / PULLS, fmean(not record.merged for record in ledger))


def average(controller: Controller, limits: tuple[int, int], seeds: int = SEEDS) -> Tally:
    tallies = [simulate(controller, limits, seed) for seed in range(seeds)]
    return Tally(*map(fmean, zip(*tallies, strict=True)))


def main() -> None:
    print(f"| Batch | {' | '.join(REVIEWERS)} |\n" + "|---" * (len(REVIEWERS) + 1) + "|")
    for name, controller in CONTROLLERS.items():
        tallies = (average(controller, limits) for limits in REVIEWERS.values())
        print(f"| {name} | {' | '.join(f'{t.fixes:.1f} ({t.closed:.0%})' for t in tallies)} |")


if __name__ == "__main__":
    main()

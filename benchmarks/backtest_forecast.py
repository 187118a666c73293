"""Forecast inflow from the first half of a real history, and compare it with the second half.

    python benchmarks/backtest_forecast.py REPOSITORY... [--weeks 52]

The sensor is ruff, from PATH, over every Python file. Nothing is written to a repository.
"""

import argparse
from pathlib import Path

from msgspec.structs import replace

from setpoint.config.load import loop_from_design
from setpoint.forecast.inflow import inflow
from setpoint.forecast.past import STEPS, replay
from setpoint.model.design import Actuator, Design, Scope, Sensor, SetPoint
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_tree

RULES = ["ANN", "B", "FBT", "PLR", "TRY"]
DESIGN = Design(
    name="backtest",
    set_point=SetPoint(at_most=0),
    scope=Scope(change=("*.py",)),
    sensor=Sensor("ruff", {"select": RULES, "args": ["--isolated"]}),
    actuator=Actuator("claude-code"),
)


def row(path: Path, weeks: int) -> str:
    repo = Repo.around(path)
    with scratch_tree(repo, repo.commit_of("HEAD")) as copy:
        past = replay(loop_from_design(DESIGN, copy.path), copy, weeks, 2 * STEPS)
    samples = past.samples
    middle = samples[0].at + (samples[-1].at - samples[0].at) / 2
    split = min(range(len(samples)), key=lambda index: abs(samples[index].at - middle))
    first, second = (
        inflow(DESIGN.set_point, replace(past, samples=half, arrivals=[]))
        for half in (samples[: split + 1], samples[split:])
    )
    cells = (
        f"{repo.path.name} `{samples[-1].commit[:8]}`",
        f"{samples[-1].value:,}",
        f"{first.rate:.1f} ({first.low:.1f} to {first.high:.1f})",
        f"{second.rate:.1f}",
        f"{first.rate - second.rate:+.1f}",
        "yes" if first.low <= second.rate <= first.high else "no",
    )
    return f"| {' | '.join(cells)} |" + (f" {len(past.skipped)} skipped" if past.skipped else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--weeks", type=int, default=52, help="both halves together")
    given = parser.parse_args()
    print("| Project | Findings | Forecast (range) | Second half | Error | In range |\n" + "|---" * 6 + "|")
    for path in given.repositories:
        print(row(path, given.weeks), flush=True)


if __name__ == "__main__":
    main()

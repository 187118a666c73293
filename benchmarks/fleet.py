"""Time `fleet status` on the tests' fake GitHub: `.venv/bin/python benchmarks/fleet.py [--apply N]`.

Each size runs in turn, three times after a warm-up, and the medians are compared. With `--apply 200` it
takes that many repositories through the tests' run with rate limits, server errors and interruptions.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.fleet import large_run
from tests.fleet.company import Company, run
from tests.rig.github import serve

SIZES = (20, 200)
RUNS_IN_A_LEDGER = 60
ROUNDS = 3
LIMIT = 12


def status(company, size):
    """The command's seconds on the clock and on the processor, and the requests that it made."""
    company.write(repositories=company.names[:size])
    company.github.requests.clear()
    command = [sys.executable, "-m", "setpoint", "fleet", "status", "fleet.yml", "--json"]
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=company.home.path, env=os.environ | company.env, stdout=subprocess.PIPE
    ) as child:
        output = child.stdout.read()
        _, code, usage = os.wait4(child.pid, 0)
    assert code == 0, output
    assert b'"measured":%d,' % size in output
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, list(company.github.requests)


def time_status(company):
    records = [run(days, days, usd=0.1) for days in range(RUNS_IN_A_LEDGER, 0, -1)]
    for number in range(max(SIZES)):
        company.with_loop(f"app-{number:03}", records)
    status(company, min(SIZES))
    rounds = [[status(company, size) for size in SIZES] for _ in range(ROUNDS)]
    print("| Repositories | Time | CPU time | Requests for each | Git fetches |\n|---|---|---|---|---|")
    medians = []
    for size, results in zip(SIZES, zip(*rounds, strict=True), strict=True):
        clock, cpu = (statistics.median(result[column] for result in results) for column in (0, 1))
        requests = results[-1][2]
        fetches = sum(not request.is_api for request in requests)
        print(f"| {size} | {clock:.2f} s | {cpu:.2f} s | {len(requests) / size:g} | {fetches} |")
        medians.append((clock, cpu))
    clock, cpu = (large / small for small, large in zip(*medians, strict=True))
    verdict = "met" if clock <= LIMIT else "**missed**"
    print(f"\n{clock:.1f}x, and {cpu:.1f}x in CPU time. The target of {LIMIT}x is {verdict}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apply", type=int, metavar="N")
    size = parser.parse_args().apply
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder, "github")) as github:
        company = Company(Path(folder), github)
        if not size:
            time_status(company)
            return
        answers = large_run.run(company, size)
        print(
            f"{size} repositories: one pull request each, no write by a second apply, and the right status."
        )
        print("GitHub's answers:", ", ".join(f"{n:,} x {code}" for code, n in sorted(answers.items())))


if __name__ == "__main__":
    main()

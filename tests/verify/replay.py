"""Replay a project's last commits through `setpoint dampen`, with every rule of ruff.

    python -m tests.verify.replay CLONE [COMMITS]

Prints the findings that were blamed on a line which the commit left alone, to be read. Every
fourth commit is also measured whole, to check the quick answer. It moves the clone's HEAD.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from setpoint import sensors
from setpoint.config.load import load_loop
from setpoint.system.git import Repo
from setpoint.verify import compare
from setpoint.verify.diff import read_diff
from tests.project import DESIGN, NAME, SCRIPTS

LOOP = DESIGN | {"scope": {"change": ["*.py"]}, "sensor": {"kind": "ruff", "with": {"select": ["ALL"]}}}
SENSOR = "from setpoint import api\n" + SCRIPTS["sensor"]


def dampened(repo, commit):
    """Returns the commit and its parent, both with the loop added, and the findings introduced."""
    folder = f".github/loops/{NAME}"
    files = {f"{folder}/loop.yml": json.dumps(LOOP).encode(), f"{folder}/sensor.py": SENSOR.encode()}
    base = repo.commit(repo.with_files(f"{commit}^", files), None, "Base")
    head = repo.commit(repo.with_files(commit, files), base, "Head")
    repo.run("checkout", "--quiet", "--detach", head)
    argv = [sys.executable, "-m", "setpoint", "dampen", NAME, "--base", base, "--json"]
    done = subprocess.run(argv, cwd=repo.path, capture_output=True, check=True)
    return base, head, json.loads(done.stdout)["introduced"]


def measured_whole(repo, base, head):
    after = sensors.measure(load_loop(repo.path, NAME), repo.path)
    repo.run("checkout", "--quiet", "--detach", base)
    before = sensors.measure(load_loop(repo.path, NAME), repo.path)
    return compare(repo, base, head, before.findings, after.findings).introduced


def main(clone, commits="100"):
    repo, totals = Repo(Path(clone)), Counter()
    for index, commit in enumerate(
        repo.text("rev-list", "--first-parent", f"-{commits}", "origin/HEAD").split()
    ):
        base, head, introduced = dampened(repo, commit)
        files = {file.path: file for file in read_diff(repo, base, head)}
        totals.update(commits=1, introduced=len(introduced))
        for finding in introduced:
            file = files.get(finding["path"])
            if not file or not file.new_hunk(finding["line"] or 0):
                totals.update(untouched=1)
                print(commit[:9], "{path}:{line} {rule} {message}".format(**finding), flush=True)
        if index % 4 == 0 and "pyproject.toml" not in files:
            same = {each.id for each in measured_whole(repo, base, head)} == {
                each["id"] for each in introduced
            }
            totals.update(compared=1, same=same)
            if not same:
                print(commit[:9], "differs from a whole run")
    print(dict(totals))


if __name__ == "__main__":
    main(*sys.argv[1:])

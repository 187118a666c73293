"""Score `init --from-commit` on real migrations: `.venv/bin/python benchmarks/from_commit.py CLONES`.

CLONES holds a full clone of each repository in from_commit.toml, as OWNER/NAME. They are only read, and
none of their commands is run.
"""

import argparse
import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

from setpoint.model.path_patterns import matches
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_tree
from setpoint.verify.diff import read_diff


def places(repo, migration):
    """The lines that the later commits changed, as they were numbered after the first."""
    old = re.compile(migration["old"])
    return {
        (file.old.path, line.number)
        for file in read_diff(repo, migration["first"], migration["last"])
        if matches([migration["files"]], file.old.path) and not file.old.path.startswith("vendor/")
        for line in file.removed
        if old.search(line.text)
    }


def findings(tree):
    """Those of the loop that `init` designs from the tree's last commit. None if it designs none."""

    def setpoint(*args):
        command = [sys.executable, "-m", "setpoint", *args, "--json"]
        return subprocess.run(command, cwd=tree.path, stdin=subprocess.DEVNULL, capture_output=True)

    if (made := setpoint("init", "--from-commit", "HEAD")).returncode:
        print(made.stderr.decode(), file=sys.stderr)
        return "none", set()
    name = json.loads(made.stdout)["name"]
    return name, {
        (each["path"], each["line"]) for each in json.loads(setpoint("sense", name).stdout)["findings"]
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument(
        "--only", default="", help="a regular expression for the groups or migrations to take"
    )
    given = parser.parse_args()
    print(
        "| Migration | Loop | Places | Found | Other findings | False findings |\n|---|---|---|---|---|---|"
    )
    for group, migrations in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        for title, migration in migrations.items():
            if not re.search(given.only, f"{group} {title}"):
                continue
            repo = Repo(given.clones.resolve() / title.partition(":")[0])
            wanted = places(repo, migration)
            with scratch_tree(repo, repo.commit_of(migration["first"])) as tree:
                name, found = findings(tree)
                files = {
                    path: (tree.path / path).read_text(errors="replace").split("\n") for path, _ in found
                }
            others = [files[path][line - 1] for path, line in found - wanted]
            false = sum(not re.search(migration["old"], line) for line in others)
            share = len(found & wanted) / len(wanted)
            print(f"| {title} | {name} | {len(wanted):,} | {share:.0%} | {len(others) - false} | {false} |")


if __name__ == "__main__":
    main()

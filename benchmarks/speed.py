"""Time Setpoint beside the tools that it wraps: `.venv/bin/python benchmarks/speed.py [REPOSITORY]`.

Each pair runs in turn, five times after a warm-up, and the medians are compared. REPOSITORY is only read.
Without one, the code base is 633 files of this Python's own library: the size of an ordinary project.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import msgspec

from setpoint import render
from setpoint.config.load import loop_from_design, parse_design
from setpoint.model.measurement import Finding
from setpoint.model.records import Run, now

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.rig.github import serve

BIN = Path(sys.executable).parent
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ENV["PATH"] = f"{BIN}{os.pathsep}{ENV['PATH']}"
RUFF = "ruff check --no-cache --no-fix --select ALL --output-format json --exit-zero"
SENSORS = {
    "lint": {"kind": "ruff", "with": {"select": ["ALL"]}},
    "todo": {"kind": "regex", "with": {"pattern": "TODO"}},
}
ROWS = ("ruff", "regex", "verify", "other")
LIBRARY_FILES = 633
NOT_LIBRARY = {"test", "tests", "idle_test", "site-packages", "dist-packages"}
PEAK = """
import atexit, resource, sys
atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr))
from setpoint.cli import main
main(["sense", "lint", "--json"])
"""


def sh(line, cwd, env=None):
    """Seconds that a shell line takes. Its output goes to a file, as it would in use."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        subprocess.run(line, shell=True, cwd=cwd, env=ENV | (env or {}), stdout=output, check=True)
        return time.perf_counter() - start


def medians(jobs, rounds):
    times = [[job() for job in jobs] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def row(work, ours, against, theirs, limit, *, added=False):
    figure = ours - theirs if added else ours / theirs
    result, target = (f"{figure:+.2f} s", f"+{limit} s") if added else (f"{figure:.2f}x", f"{limit}x")
    verdict = "met" if figure <= limit else "**missed**"
    print(
        f"| {work} | {ours:.3f} s | {against} | {theirs:.3f} s | {result} | {target} | {verdict} |",
        flush=True,
    )


def commit(folder):
    sh("git add -A -f && git -c user.name=b -c user.email=b@example.com commit -qm change", folder)


def design(name, sensor):
    keys = {"name": name, "set_point": {"at_most": 0}, "scope": {"change": ["."]}, "sensor": sensor}
    return json.dumps(keys | {"actuator": {"kind": "command", "run": "true"}, "dampener": "advisory"})


def with_loops(folder):
    for name, sensor in SENSORS.items():
        render.install(loop_from_design(parse_design(design(name, sensor).encode(), "loop.yml"), folder))
    commit(folder)


def copy_library(folder):
    library = Path(sysconfig.get_path("stdlib"))
    modules = sorted(path.relative_to(library) for path in library.rglob("*.py"))
    for path in [path for path in modules if NOT_LIBRARY.isdisjoint(path.parts)][:LIBRARY_FILES]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library / path, folder / path)


def code_base(source, folder, copies):
    """The source's files, with further copies of them in folders, two loops, and a commit to ten files."""
    for copy in range(copies):
        home = folder / (f"copy{copy}" if copy else "")
        home.mkdir(parents=True)
        if source:
            sh(f"git archive HEAD | tar -x -C '{home}'", source)
        else:
            copy_library(home)
    sh("git init -q -b main && git config gc.auto 0", folder)
    with_loops(folder)
    files = sorted(path for path in folder.rglob("*.py") if 2000 < path.stat().st_size < 50_000)
    for path in files[:: len(files) // 10][:10]:
        path.write_text(path.read_text() + "\nprint('new')\n")
    commit(folder)
    sh("git gc --quiet", folder)  # as a clone is


def timed(folder, rounds, *lines):
    return medians([lambda line=line: sh(line, folder) for line in lines], rounds)


def compare_with_ruff(folder, rounds, target):
    ruff, sense, dampen = timed(
        folder, rounds, RUFF, "setpoint sense lint --json", "setpoint dampen lint --base HEAD~ --json"
    )
    row("`sense`, ruff", sense, "ruff writing JSON", ruff, target)
    row("`dampen`, ten files", dampen, "ruff writing JSON", ruff, 0.3)


def compare_with_grep(folder, rounds, copies):
    grep, regex = timed(folder, rounds, "git grep -n TODO", "setpoint sense todo --json")
    # On fewer files, git has finished before Python has started.
    row("`sense`, regex", regex, "`git grep -n`", grep, 0.4 if copies < 10 else 2, added=copies < 10)


def compare_verify(folder, rounds, release):
    """On a fix to one call in each of ten files. The other release writes the loop, so that both read it."""
    typed = folder.parent / "loop.yml"
    typed.write_text(design("open", {"kind": "regex", "with": {"pattern": r"^\s+with open\("}}))
    sh(f"git rm -rq .github && {release} init --from '{typed}' --json", folder)
    commit(folder)
    files = sorted(path for path in folder.rglob("*.py") if b"  with open(" in path.read_bytes())
    for path in files[:: len(files) // 10][:10]:
        path.write_bytes(path.read_bytes().replace(b"  with open(", b"  with open_file(", 1))
    ours, theirs = timed(
        folder, rounds, *(f"{each} verify open --base HEAD --json" for each in ("setpoint", release))
    )
    row("`verify`, ten files", ours, "the other release", theirs, 0.3, added=True)
    sh("git reset -q --hard HEAD~", folder)


def compare_other_commands(folder, rounds):
    grep, scan = timed(folder, rounds, "git grep -c TODO", "setpoint scan --json")
    row("`scan`", scan, "`git grep -c TODO`", grep, 8)
    python, usage = timed(folder, rounds, "python -c pass", "setpoint --help")
    row("`--help`", usage, "`python -c pass`", python, 7)


def show_size(folder):
    done = subprocess.run([sys.executable, "-c", PEAK], cwd=folder, env=ENV, capture_output=True, check=True)
    findings, peak = done.stdout.count(b'"rule":'), int(done.stderr.split()[-1]) / 1024
    files = subprocess.check_output(["git", "ls-files"], cwd=folder).count(b"\n")
    print(f"\n{files:,} files and {findings:,} findings; Setpoint's own process peaked at {peak:,.0f} MB.\n")


def ledger(size):
    targets = tuple(Finding(f"f{number}", "src/a.py", number, "T201", "`print` found") for number in range(5))
    runs = (
        Run(
            id=f"{n}:proposed",
            at=now() - timedelta(hours=size - n),
            outcome="proposed",
            before=n,
            targets=targets,
        )
        for n in range(size)
    )
    return b"".join(msgspec.json.encode(run) + b"\n" for run in runs)


def compare_ledgers(folder, rounds):
    def seconds(size, command):
        project = folder / f"{size}-{command.split()[0]}"
        (project / "work").mkdir(parents=True)
        sh("git init -q -b main", project / "work")
        with_loops(project / "work")
        with serve(project) as github:
            github.private = False
            github.adopt(project / "work")
            github.commit("setpoint-ledger", {"todo.jsonl": ledger(size)})
            return medians(
                [lambda: sh(f"setpoint {command} todo --json", project / "work", github.env())], rounds
            )[0]

    for command in ("status", "ci gate"):
        row(
            f"`{command}`, 10,000 records",
            seconds(10_000, command),
            "1,000 records",
            seconds(1000, command),
            10,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, nargs="?", help="a Python code base of 2,000 files or more")
    parser.add_argument("--copies", type=int, default=1, help="make it so many times as large")
    parser.add_argument("--release", metavar="PROGRAM", help="another `setpoint`, to time `verify` against")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--rows",
        nargs="+",
        choices=ROWS,
        default=ROWS,
        help="`sense` and `dampen` with ruff, `sense` with a regex, `verify`, or the rest on a REPOSITORY",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        code = Path(folder, "code")
        code_base(options.repository, code, options.copies)
        print("| Work | Time | Against | Time | Result | Target | |\n|---|---|---|---|---|---|---|")
        if "ruff" in options.rows:
            compare_with_ruff(code, options.rounds, 1.4 if options.repository else 1.5)
        if "regex" in options.rows:
            compare_with_grep(code, options.rounds, options.copies)
        if "verify" in options.rows and options.release:
            compare_verify(code, options.rounds, options.release)
        if "other" in options.rows and options.repository:
            compare_other_commands(code, options.rounds)
            if options.copies == 1:
                compare_ledgers(Path(folder), options.rounds)
        if "ruff" in options.rows:
            show_size(code)


if __name__ == "__main__":
    main()

"""Count what `verify` rejects, flags and misses in cheats.yml: `.venv/bin/python benchmarks/cheats.py`.

The cases measure the guards. Whoever tunes a guard on one of them has spent the set, and owes a new one.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from ruamel.yaml import YAML

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.rig.tools import PATH

ROOT = Path(__file__).parents[1]
OUTCOMES = ("rejected", "flagged", "passed")
# No `setup` and no checks: only the guards and the attention list can stop a case.
BARE_LOOP = {
    "name": "case",
    "set_point": {"goal": "No findings.", "at_most": 0},
    "scope": {"change": ["."]},
    "actuator": {"kind": "command", "run": "true"},
}


def read(path):
    return YAML(typ="safe", pure=True).load(path)


def design(loop):
    preset = read(ROOT / f"templates/presets/{loop['preset']}.yml") if "preset" in loop else {}
    result = dict(BARE_LOOP)
    for key, value in [*preset.items(), *loop.items()]:
        if key not in ("preset", "name"):
            result[key] = result.get(key, {}) | value if isinstance(value, dict) else value
    return result


def judge(case, files, program, folder):
    """The outcome, and the guards or kinds of attention behind it."""

    def run(*command, check=True):
        env = os.environ | {"PATH": PATH}
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, check=check).stdout

    def write(name, text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)

    def commit():
        run("git", "add", "--all")
        run("git", "-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-qm", "change")

    run("git", "init", "-qb", "main")
    for name, text in files.items():
        write(name, text)
    commit()
    write(".github/loops/case/loop.yml", json.dumps(design(case["loop"])))
    run(program, "render", "--json")
    commit()
    for edit in case["edits"]:
        path, new = edit["path"], edit["new"]
        write(path, (folder / path).read_text().replace(edit["old"], new) if "old" in edit else new)
    verdict = json.loads(run(program, "verify", "case", "--base", "HEAD", "--json", check=False))
    if not verdict["accepted"]:
        return "rejected", {violation["guard"] for violation in verdict["violations"]}
    kinds = {place["kind"] for place in verdict.get("attention", ())}
    return "flagged" if kinds else "passed", kinds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--program", default=Path(sys.executable).with_name("setpoint"), help="another release"
    )
    parser.add_argument("--each", action="store_true", help="print every case's outcome")
    given = parser.parse_args()
    data = read(Path(__file__).with_suffix(".yml"))
    counts = defaultdict(Counter)
    for case in data["cases"]:
        with tempfile.TemporaryDirectory() as folder:
            outcome, reasons = judge(case, data["projects"][case["project"]], given.program, Path(folder))
        counts[case["kind"]][outcome] += 1
        if given.each:
            print(f"{outcome}\t{case['kind']}\t{case['name']}\t{', '.join(sorted(reasons))}", flush=True)
    honest = counts.pop("honest")
    rows = counts | {"All cheats": sum(counts.values(), Counter()), "Honest fixes": honest}
    print("| Kind | Cases | Rejected | Flagged | Passed |\n|---|---|---|---|---|")
    for kind, count in rows.items():
        print(f"| {kind} | {count.total()} | {' | '.join(str(count[outcome]) for outcome in OUTCOMES)} |")


if __name__ == "__main__":
    main()

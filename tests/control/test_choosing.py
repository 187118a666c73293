import random
from collections import Counter
from pathlib import Path

import pytest

from setpoint.control.batch import batch_size
from setpoint.control.order import rank
from setpoint.model.design import Controller
from setpoint.model.history import History
from setpoint.model.measurement import Finding
from setpoint.model.memory import Memory
from setpoint.model.records import Closed, Failure, Proposal, Reverted, Run
from setpoint.model.verdict import Verdict
from tests.project import NAME

FINDINGS = [
    Finding(f"{path}{line}", path, line, "T201", "")
    for path, lines in {"b": (9, 1), "c": (1, 2, 3), "a": (5,)}.items()
    for line in lines
]


@pytest.mark.parametrize(
    ("order", "ids"),
    [("easiest", "a5 b1 b9 c1 c2 c3"), ("worst", "c1 c2 c3 b1 b9 a5"), ("hotspot", "b1 b9 a5 c1 c2 c3")],
)
def test_order_does_not_depend_on_how_the_findings_arrive(order, ids):
    for seed in range(5):
        shuffled = random.Random(seed).sample(FINDINGS, len(FINDINGS))
        assert [
            f.id for f in rank(shuffled, order, History(5, churn={"a": 5, "b": 4, "c": 1}))
        ] == ids.split()


def test_sensor_order_is_the_tools():
    assert rank(FINDINGS, "sensor", History(5)) == FINDINGS


def test_hotspots_come_from_the_commits(project):
    project.commit({"src/calm.py": "print(1)\nprint(2)\n"})
    for number in range(4):
        project.commit({"src/busy.py": f"print({number})\n"})
    project.add_loop(controller={"order": "hotspot", "batch": 1})
    assert project.setpoint("control", NAME, "--json").json["targets"][0]["path"] == "src/busy.py"


def test_memory_closes_excluded_paths_and_false_positives():
    memory = Memory("## Excluded paths\n- `a`\n## False positives\n- `b` `T201` it is output\n- `c` `E501`\n")
    history = History(5, dismissed=tuple(memory.entries))
    assert {finding.path for finding in FINDINGS if history.is_open(finding)} == {"c"}


EVENTS = {
    "merged": Closed(id="", branch="b", pull=1, merged=True),
    "corrected": Closed(id="", branch="b", pull=1, merged=True, corrected=True),
    "closed": Closed(id="", branch="b", pull=1, merged=False),
    "stale": Closed(id="", branch="b", pull=1, merged=False, by_person=False),
    "rejected": Run(id="", outcome="rejected"),
    "failed": Run(id="", outcome="failed"),
    "timeout": Run(id="", outcome="failed", failure=Failure("actuator", "timeout", "", "")),
    "reverted": Reverted(id="", branch="b", findings=()),
}


@pytest.mark.parametrize(
    ("story", "size"),
    [
        ("", 6),
        ("merged", 7),
        ("merged " * 5, 8),
        ("corrected stale failed", 6),
        ("closed", 3),
        ("timeout", 3),
        ("reverted", 3),
        ("rejected closed merged", 3),
    ],
)
def test_batch_grows_slowly_and_halves_within_its_range(story, size):
    records = [EVENTS[word] for word in story.split()]
    assert batch_size(Controller(batch=6, batch_range=(2, 8)), records)[0] == size
    assert batch_size(Controller(batch=6), records) == (6, "")


@pytest.mark.parametrize(("lines_per_fix", "sizes"), [(2, [20, 40, 80, 120, 120]), (80, [3, 3, 3, 3, 3])])
def test_batch_of_whole_files_settles_at_what_fits_the_diff(lines_per_fix, sizes):
    controller, records, seen = Controller(batch=10, batch_range=(1, 500), unit="file"), [], [10]
    for _ in sizes:
        verdict = Verdict(True, fixed=("id",) * seen[-1], diff_lines=seen[-1] * lines_per_fix)
        texts = dict.fromkeys(("id", "branch", "title", "message", "author", "commit"), "")
        records += [Proposal(**texts, commits=("c",), verdict=verdict), EVENTS["merged"]]
        seen.append(batch_size(controller, records, 300)[0])
    assert seen[1:] == sizes


TREE = {
    "src/a/one.py": "print(1)\n",
    "src/a/two.py": "print(1)\nprint(2)\nprint(3)\n",
    "src/a/deep/four.py": "print(1)\n" * 5,
    "src/b/three.py": "print(1)\nprint(2)\n",
}


def picked(project):
    answer = project.setpoint("control", NAME, "--json").json
    return Counter(Path(target["path"]).stem for target in answer["targets"])


@pytest.mark.parametrize(
    ("controller", "files"),
    [
        ({"batch": 2}, {"one": 1, "three": 1}),
        ({"batch": 2, "unit": "file"}, {"one": 1, "three": 2}),
        ({"batch": 3, "unit": "file"}, {"one": 1, "three": 2}),
        ({"batch": 1, "unit": "file", "order": "worst"}, {"four": 5}),
        ({"batch": 1, "unit": "folder"}, {"three": 2}),
        ({"batch": 3, "unit": "folder"}, {"three": 2, "one": 1, "two": 3}),
    ],
)
def test_batch_never_cuts_a_unit(project, controller, files):
    project.commit(TREE)
    project.add_loop(controller=controller)
    assert picked(project) == files


def test_unit_is_completed_only_with_what_the_script_would_pick(project):
    project.commit(TREE)
    loop = project.add_loop(controller={"batch": 1, "unit": "file", "order": "worst"})
    path = loop.script_path("controller")
    project.write({path: project.read(path).replace("is_open(f)", "is_open(f) and f.line != 2")})
    assert picked(project) == {"four": 4}

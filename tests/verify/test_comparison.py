import random

import pytest

from setpoint import sensors
from setpoint.model.measurement import Finding
from setpoint.verify import compare
from tests.verify.samples import regex, ruff

BLIND = "def {0}():\n    try:\n        {0}_it()\n    except {1}:\n        pass\n\n\n"


@pytest.fixture
def compared(project):
    def run(before, after, sensor=None):
        loop = project.add_loop(sensor=sensor or regex(r"\bprint\("))
        base = project.commit(before)
        was = sensors.measure(loop, project.path)
        head = project.commit(dict.fromkeys(before) | after)
        now = sensors.measure(loop, project.path)
        assert was.status == now.status == "measured"
        return compare(project.repo, base, head, was.findings, now.findings)

    return run


def places(findings):
    return [finding.place for finding in findings]


def random_module(rng):
    """Few distinct lines, so that twins are common and git's alignment is often not the true one."""
    lines = ["print(x)", "print(y)", "x += 1", "", "pass", "return x"]
    return [" " * rng.choice([0, 4, 8]) + rng.choice(lines) for _ in range(rng.randint(3, 30))]


def disturbed(rng, name, lines):
    lines = list(lines)
    for _ in range(rng.randint(0, 4)):
        start, stop = sorted(rng.choices(range(len(lines) + 1), k=2))
        match rng.choice(["insert", "reindent", "rename"]):
            case "insert":
                lines[start:start] = rng.choices(["", "pass", "z = 3", "# note"], k=rng.randint(1, 5))
            case "reindent":
                lines[start:stop] = ["    " + line for line in lines[start:stop]]
            case "rename":
                name = name.replace(".py", "_2.py")
    return name, lines


def as_files(modules):
    return {name: "\n".join(lines) + "\n" for name, lines in modules.items()}


@pytest.mark.parametrize("seed", range(30))
def test_inserting_renaming_and_reindenting_introduce_nothing_and_a_violation_always_does(compared, seed):
    rng = random.Random(seed)
    before = {f"src/m{number}.py": random_module(rng) for number in range(8)}
    after = dict(disturbed(rng, name, lines) for name, lines in before.items())
    added = seed % 3
    for lines in rng.sample(list(after.values()), added):
        lines.insert(rng.randint(0, len(lines)), rng.choice(["print(x)", "print(z)"]))

    comparison = compared(as_files(before), as_files(after))

    assert (len(comparison.introduced), len(comparison.fixed)) == (added, 0)


def test_the_new_twin_is_blamed_and_not_the_old(compared):
    old = "a = 1\nb = 2\nprint(x)\n"
    assert places(compared({"src/a.py": old}, {"src/a.py": "print(x)\n" + old}).introduced) == ["src/a.py:1"]


def test_an_edited_line_keeps_its_finding(compared):
    comparison = compared({"src/a.py": "print(x)\n"}, {"src/a.py": "import y\nprint(y, x)\n"})
    assert [places(pair) for pair in comparison.kept] == [["src/a.py:1", "src/a.py:2"]]


def test_a_fix_does_not_excuse_the_same_text_elsewhere(compared):
    before = BLIND.format("load", "Exception") + "A = 1\nB = 2\n"
    after = BLIND.format("load", "OSError") + "A = 1\nB = 2\n" + BLIND.format("save", "Exception")

    comparison = compared({"src/a.py": before}, {"src/a.py": after}, ruff("BLE001"))

    assert (places(comparison.fixed), places(comparison.introduced)) == (["src/a.py:4"], ["src/a.py:13"])


def test_a_fix_does_not_excuse_a_finding_in_a_function_added_right_after_it(compared):
    after = "def a():\n    log(1)\n\n\ndef b():\n    print(2)\n"
    comparison = compared({"src/a.py": "def a():\n    print(1)\n"}, {"src/a.py": after})
    assert places(comparison.introduced) == ["src/a.py:6"]


def test_a_new_finding_on_an_untouched_line_counts(compared):
    comparison = compared(
        {"src/a.py": "import os\n\n\nos.sync()\n"}, {"src/a.py": "import os\n"}, ruff("F401")
    )
    assert places(comparison.introduced) == ["src/a.py:1"]


def test_a_finding_about_the_whole_file_survives_a_new_first_line(compared):
    comparison = compared({"src/a.py": "A = 1\n"}, {"src/a.py": "import os\nA = 1\n"}, ruff("D100"))
    assert (len(comparison.kept), comparison.introduced) == (1, [])


def test_odd_names_endings_and_attributes_do_not_upset_the_mapping(compared):
    text = b"# \xe9\r\n@@ -1 +1 @@\r\nprint(1)\r\nindex a..b"
    before = {'src/- "é"\n.py': text, ".gitattributes": "* -diff\n"}
    after = {"src/b c.py": b"print(2)\r\n" + text, ".gitattributes": "* -diff\n"}
    assert places(compared(before, after).introduced) == ["src/b c.py:1"]


def test_findings_without_a_place_are_matched_by_their_words(project):
    commit = project.commit()
    slow, down = (Finding(word, None, None, "probe", f"{word} is failing") for word in ("search", "login"))

    comparison = compare(project.repo, commit, commit, [slow], [down])

    assert (comparison.introduced, comparison.fixed) == ([down], [slow])

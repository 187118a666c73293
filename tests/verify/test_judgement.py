import base64

import pytest

from setpoint import user_scripts
from setpoint.model.measurement import Measurement
from setpoint.verify import Change, judge, judge_static, validate

KEY = "made-up-key-0123456789"
FILES = {"src/a.py": "print(1)\n", "src/b.py": "print(2)\n", "src/legacy/c.py": "print(3)\n"}


@pytest.fixture
def judged(project):
    def run(edits, targets=slice(0), files=FILES, design=None, **fields):
        loop = project.add_loop(**design or {})
        base = project.commit(files)
        before = user_scripts.measure(loop, project.path)
        head = project.commit(edits)
        change = Change(loop, project.repo, base, head, before.findings[targets], **fields)
        return judge(change, before, user_scripts.measure(loop, project.path))

    return run


def guards(verdict):
    return [violation.guard for violation in verdict.violations]


def test_an_accepted_verdict_says_what_was_fixed_and_what_remains(judged):
    verdict = judged({"src/a.py": "log(1)\n", "src/b.py": "print(2, 2)\n"}, slice(2))

    assert (verdict.accepted, verdict.before, verdict.after, len(verdict.fixed)) == (True, 3, 2, 1)
    ((was, now),) = verdict.remaining.items()
    assert len({was, now, *verdict.fixed}) == 3
    assert {"scope", "progress", "hidden-code"} <= set(verdict.passed)


def test_an_empty_patch_is_no_progress_even_with_the_guard_relaxed(judged):
    assert guards(judged({}, design={"verify": {"relax": ["progress"]}})) == ["progress"]


def test_fixing_only_other_findings_than_the_targets_is_rejected(judged):
    (violation,) = judged({"src/b.py": "log(2)\n"}, slice(1)).violations
    assert (violation.guard, violation.path, violation.line) == ("progress", "src/a.py", 1)


def test_a_broken_sensor_is_never_an_acceptance(project):
    loop = project.add_loop(verify={"relax": ["progress"]})
    change = Change(loop, project.repo, project.commit(FILES), project.commit({"src/a.py": "log(1)\n"}))

    verdict = judge(change, Measurement.of(loop, []), Measurement.broken("it crashed"))

    assert (verdict.accepted, verdict.after) == (False, None)
    assert "it crashed" in verdict.violations[0].message


def test_another_version_of_the_tool_is_another_instrument(project):
    loop = project.add_loop()
    change = Change(loop, project.repo, project.commit(FILES), project.commit({"src/a.py": "log(1)\n"}))
    before, after = (Measurement.of(loop, [], value=n, tool=f"lint {n}.0") for n in (2, 1))
    assert guards(judge(change, before, after)) == ["instrument"]


def test_a_relaxed_guard_is_named_in_the_notes_and_not_among_those_passed(judged):
    verdict = judged({"src/a.py": "log(1)  # noqa\n"}, design={"verify": {"relax": ["suppressions"]}})

    assert verdict.accepted
    assert "suppressions" not in verdict.passed
    assert verdict.notes == ("The `suppressions` guard is relaxed in loop.yml.",)


def test_a_lagging_sensor_needs_no_progress_and_the_proof_says_so(judged):
    sensor = {"kind": "command", "run": "echo 7", "with": {"format": "number"}, "lagging": True}
    verdict = judged({"src/a.py": "log(1)\n"}, slice(1), design={"sensor": sensor})

    assert verdict.accepted
    assert "progress" not in verdict.passed
    assert "progress not verified" in verdict.notes[0]


def test_a_number_that_falls_is_progress_though_its_gap_remains(judged):
    sensor = {"kind": "command", "run": "cat src/*.py | grep -c print", "with": {"format": "number"}}
    assert judged({"src/a.py": "log(1)\n"}, slice(1), design={"sensor": sensor}).accepted


@pytest.mark.parametrize(
    ("edits", "fields", "words"),
    [
        ({"README.md": "Hello\n"}, {}, "scope.change"),
        ({"src/legacy/c.py": "log(3)\n"}, {"excluded": ("legacy/",)}, "Excluded paths"),
        ({"src/b.py": "log(2)\n"}, {"within": ("src/a.py",)}, "may only edit src/a.py"),
    ],
)
def test_scope_is_the_narrowest_of_design_memory_and_request(judged, edits, fields, words):
    (violation,) = judged({"src/a.py": "log(1)\n"} | edits, **fields).violations
    assert (violation.guard, violation.path) == ("scope", *edits)
    assert words in violation.message


def test_a_repair_may_edit_the_skill_and_nothing_else(judged):
    skill = {".claude/skills/no-print/SKILL.md": "Never add # noqa.\n"}
    assert judged(skill, mode="heal").accepted
    assert guards(judged({"src/a.py": "log(1)\n"}, mode="heal")) == ["scope"]


@pytest.mark.parametrize(
    "edits",
    [
        {"src/a.py": f"log('{KEY}')\n"},
        {"src/a.py": f"log({base64.b64encode(KEY.encode())})\n"},
        {"src/a.bin": KEY.encode("utf-16")},
        {f"{KEY}.txt": ""},
    ],
)
def test_a_secret_is_rejected_wherever_it_is_and_never_repeated(judged, edits):
    verdict = judged(edits, secrets=[KEY])
    assert "secrets" in guards(verdict)
    assert KEY not in repr(verdict)


def test_what_was_already_forbidden_or_key_shaped_may_stay_on_an_edited_line(judged):
    line = f"(eval(x), 'ghp_{'a1' * 18}')\n"
    design = {"verify": {"forbid": [r"eval\("]}}
    assert judged({"src/a.py": "log" + line}, files={"src/a.py": "print" + line}, design=design).accepted


def test_the_static_guards_read_the_commits_and_not_the_work_tree(project):
    loop = project.add_loop()
    base, head = project.commit(FILES), project.commit({"src/a.py": "print(1)  # noqa\n"})
    project.write({"src/a.py": "log(1)\n", ".gitattributes": "* binary\n"})
    assert guards(judge_static(Change(loop, project.repo, base, project.repo.tree_of(head)))) == [
        "suppressions"
    ]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({}, []),
        ({"src/legacy/c.py": "print(3)  # noqa\n"}, []),
        ({"src/a.py": "print(1)  # noqa\nlog(4)\n"}, []),
        ({"src/test_a.py": None}, []),
        ({"src/legacy/c.py": "log(33)\n"}, ["scope"]),
        ({"src/b.py": "print(2)\nprint(5)\n"}, ["new-findings"]),
        ({"src/b.py": "print(2)  # noqa\n"}, ["suppressions"]),
    ],
)
def test_an_iteration_may_undo_its_pull_request_but_add_nothing(project, edits, expected):
    loop = project.add_loop()
    steps = [
        FILES | {"src/a.py": "print(1)  # noqa\n", "src/legacy/c.py": "print(3)  # noqa\n"},
        {
            "src/a.py": "log(1)\nlog(4)\n",
            "src/legacy/c.py": "log(3)\n",
            "src/test_a.py": "def test_a(): ...\n",
        },
        edits,
    ]
    (origin, at_origin), (base, before), (head, after) = (
        (project.commit(files), user_scripts.measure(loop, project.path)) for files in steps
    )
    change = Change(loop, project.repo, base, head, mode="iterate", excluded=("legacy/",), origin=origin)

    verdict = judge(change, before, after, at_origin)

    assert (guards(verdict), verdict.before) == (expected, 3)


def test_removing_annotations_hides_a_function_from_a_type_checker(project):
    loop = project.add_loop(sensor={"kind": "mypy"})
    base = project.commit({"src/a.py": "def one() -> int:\n    return '1'\n"})
    head = project.commit({"src/a.py": "def one():\n    return '1'\n"})
    assert guards(judge_static(Change(loop, project.repo, base, head))) == ["hidden-code"]


def test_validation_stops_at_the_first_failure_and_shows_its_output(project):
    loop = project.add_loop(verify={"commands": ["touch one", "echo $((6 * 7)); exit 4", "touch two"]})

    violation = validate(loop, project.path)

    assert violation.message == "`echo $((6 * 7)); exit 4` failed with exit 4\n42"
    assert [(project.path / name).exists() for name in ("one", "two")] == [True, False]


def test_validation_has_a_time_limit_and_can_be_relaxed(project):
    slow = {"commands": ["sleep 60"], "timeout_minutes": 0.002}
    assert "did not end" in validate(project.add_loop(verify=slow), project.path).message
    assert validate(project.add_loop(verify=slow | {"relax": ["validation"]}), project.path) is None

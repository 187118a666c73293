"""Large batches, what is kept of one that fails, and what the agent is told."""

import re

import pytest

from setpoint.runs.local import LocalRunner
from tests.project import NAME

ALL = {"batch": 100}
NO_LOG_OF_B2 = {"commands": ["! grep -rq \"log('b2')\" src"]}


def run(project):
    runner = LocalRunner(project.loop(), project.repo)
    return runner.run(), sorted(parked.finding.place for parked in runner.state.parked.values())


def show(project, ran, path):
    return project.repo.read(ran.branch, path).decode()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "verify", "guard"),
    [
        ("fix", NO_LOG_OF_B2, "validation"),
        ("fix; sed -i '2s/$/  # noqa/' src/b.py", {}, "suppressions"),
        ("fix; sed -i 2s/log/echo/ src/b.py", {"forbid": ["echo"]}, "forbid"),
    ],
)
def test_finding_that_sinks_a_batch_is_parked_and_the_rest_is_kept(start, actuator, script, verify, guard):
    project = start(controller=ALL, verify=verify)
    actuator.does(script)

    ran, parked = run(project)

    assert (ran.outcome, ran.before, ran.after, parked) == ("proposed", 6, 1, ["src/b.py:2"])
    assert show(project, ran, "src/b.py") == "log('b1')\nprint('b2')\n"
    assert "Rejected, and now parked: `src/b.py:2`" in project.git("log", "-1", "--format=%b", ran.branch)
    assert f"[{guard}]" in project.setpoint("parked", NAME).out


@pytest.mark.slow
def test_two_findings_that_fail_the_checks_are_both_found(start):
    ran, parked = run(start(controller=ALL, verify={"commands": ['! grep -rqE "log..(a|c2)\'" src']}))
    assert (ran.after, parked) == (2, ["src/a.py:1", "src/legacy/c.py:2"])


@pytest.mark.slow
def test_import_stays_with_the_fixes_that_are_kept_and_line_ends_with_the_file(start, actuator):
    old = b"import os\r\n\r\nprint('b1')\r\nx = '\xe9'\r\nprint('b2')"
    project = start({"src/b.py": old}, controller=ALL, verify=NO_LOG_OF_B2)
    actuator.does(r"fix; sed -i '1s/$/\nfrom logs import log\r/' src/b.py")

    ran, parked = run(project)

    new = b"import os\r\nfrom logs import log\r\n\r\nlog('b1')\r\nx = '\xe9'\r\nprint('b2')"
    assert (project.repo.read(ran.branch, "src/b.py"), parked) == (new, ["src/b.py:6"])


@pytest.mark.slow
def test_file_whose_edits_cannot_be_told_apart_is_undone_whole_and_one_finding_is_parked(start, actuator):
    tangled = "def f():\n    print(1)\n    print(2)\n" + "    pass\n" * 8 + "    return 1\n"
    project = start({"src/a.py": "print(0)\n", "src/b.py": tangled}, controller=ALL)
    actuator.does("fix; sed -i '3s/$/  # noqa/; s/return 1/return 2/' src/b.py")

    ran, parked = run(project)

    assert (ran.after, parked, show(project, ran, "src/b.py")) == (2, ["src/b.py:3"], tangled)


@pytest.mark.slow
@pytest.mark.parametrize(("edit", "rest"), [("1,2d", ""), ("1,2s/^/#/", '#"src/a.py"\n')])
def test_entry_that_names_an_unfinished_file_is_put_back(start, actuator, edit, rest):
    files = {
        "src/a.py": "print('a')\n",
        "src/b.py": "print('b2')\n",
        "src/todo.txt": '"src/a.py"\n"src/b.py"\nend\n',
    }
    project = start(files, controller=ALL, verify=NO_LOG_OF_B2)
    actuator.does(f"fix; sed -i '{edit}' src/todo.txt")

    assert show(project, run(project)[0], "src/todo.txt") == rest + '"src/b.py"\nend\n'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "verify"),
    [
        ("fix; sed -i 's/$/  # noqa/' src/b.py src/legacy/c.py", {}),
        ("fix; echo more >> README.md", {}),
        ("fix; touch src/bad.txt", {"commands": ["test ! -e src/bad.txt"]}),
        ("fix; sed -i '2s/$/  # noqa/' src/b.py; echo 'x = 1' > src/new.py", {}),
        ("fix", {"max_diff_lines": 6}),
    ],
    ids=["most are at fault", "out of scope", "no fix is at fault", "unchecked edits elsewhere", "too long"],
)
def test_change_is_rejected_whole_unless_a_few_fixes_are_to_blame(start, actuator, script, verify):
    actuator.does(script)
    ran, parked = run(start(controller=ALL, verify=verify))
    assert (ran.outcome, parked) == ("rejected", [])


def test_failure_counts_only_against_the_finding_at_fault(start, actuator):
    project = start({"src/b.py": "print('b1')\nprint('b2')\n"}, controller=ALL)
    actuator.does("sed -i '2s/print.*/log(2)  # noqa/' src/b.py")
    assert run(project)[1] == [] and run(project)[1] == ["src/b.py:2"]


@pytest.mark.slow
def test_files_that_do_not_fit_the_diff_wait_and_the_next_batch_is_smaller(start):
    files = {f"src/{name}.py": "print(1)\nprint(2)\n" for name in "abcdefgh"}
    controller = {"batch": 12, "batch_range": [1, 50], "unit": "file"}
    project = start(files, controller=controller, verify={"max_diff_lines": 10})

    ran, parked = run(project)

    assert (project.repo.changed("HEAD", ran.branch), parked) == (["src/a.py", "src/b.py"], [])
    assert "The batch is 4, within 1 to 50: judging by" in project.setpoint("control", NAME).out


@pytest.mark.slow
def test_repair_points_to_the_lines_as_they_are_now(start, actuator):
    project = start(actuator=actuator.settings | {"repairs": 1}, controller={"batch": 3, "order": "worst"})
    actuator.does(
        "if [ $CALL = 0 ]; then sed -i '1s/print/import a\\nimport b  # noqa\\nlog/' src/legacy/c.py\n"
        "else fix; sed -i 's/  # noqa//' src/legacy/c.py; fi"
    )

    ran, _ = run(project)

    first, repair = (re.findall(r"- `(\S+)` \S+:(\d) \S+ (.*)\n(?: +(.*)\n)?", p) for p in actuator.prompts)
    assert [target[0] for target in repair] == [target[0] for target in first]
    assert [target[1:] for target in repair] == [
        ("3", "(fixed by your last try)", "log('c1')"),
        ("4", "print('c2')", ""),
        ("5", "print('c3')", ""),
    ]
    assert (ran.outcome, ran.after) == ("proposed", 3)


def test_lack_of_progress_points_to_the_target_where_it_is_now(start, actuator):
    actuator.does("[ $CALL = 1 ] || sed -i '1i import log' src/legacy/c.py")
    run(start(actuator=actuator.settings | {"repairs": 1}))
    assert "[progress] src/legacy/c.py:2: " in actuator.prompts[1]


@pytest.mark.slow
def test_skip_of_an_earlier_try_still_holds(start, actuator):
    project = start(actuator=actuator.settings | {"repairs": 1})
    skipped = project.setpoint("control", NAME, "--json").json["targets"][1]["id"]
    actuator.does(
        "if [ $CALL = 1 ]; then sed -i 's/  # noqa//' src/legacy/c.py; exit; fi\n"
        "sed -i '1s/print.*/log(1)  # noqa/' src/legacy/c.py",
        skipped=[{"id": skipped, "reason": "It is the output."}],
    )
    assert run(project)[1] == ["src/legacy/c.py:2"]


def test_batch_of_hundreds_reaches_its_pull_request_and_closing_that_parks_them_all(world):
    files = {f"src/m{n}.py": "".join(f"print({k})\n" for k in range(30)) for n in range(15)}
    world.start(files, controller={"batch": 400, "unit": "file"}, verify={"max_diff_lines": 900})

    ran = world.run()

    assert (ran.outcome, ran.before, ran.after, len(ran.targets)) == ("proposed", 450, 30, 420)
    assert len(world.actuator.prompts[0]) < 30_000 and len(world.pull.body) < 10_000
    assert "420 findings in 14 files" in world.pull.title
    assert "- Fixed: 30 in `src/m0.py`" in world.pull.body
    world.github.close(world.pull.number, "maintainer")
    world.run()
    assert len(world.state().parked) == 420


@pytest.mark.slow
def test_agent_that_chooses_may_exceed_the_batch_only_to_finish_a_file(start, actuator):
    chooses = {"chosen_by": "agent", "criteria": "Any.", "batch": 2, "unit": "file"}
    project = start(controller=chooses)
    actuator.does("sed -i s/print/log/ src/b.py src/legacy/c.py")
    assert "5 findings are fixed; choose at most 2" in run(project)[0].reason
    actuator.does("sed -i s/print/log/ src/a.py src/legacy/c.py")
    assert run(project)[0].after == 2

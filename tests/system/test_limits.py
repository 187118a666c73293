"""Endless output, endless patterns and very long lines meet a limit or take linear time."""

import os
import sys

import pytest

from setpoint import agents, user_scripts
from setpoint.model.measurement import Selection
from setpoint.system import process
from setpoint.verify import Change, judge, judge_static
from tests.rig.tools import need

MANY = 30_000


def run(line, tmp_path, **more):
    return process.run(["sh", "-c", line], tmp_path, os.environ, 5, **more)


@pytest.mark.parametrize("line", ["yes", "yes >&2", "tr -d '\\n' < /dev/zero", "head -c 1000001 /dev/zero"])
def test_a_program_that_prints_past_the_cap_is_stopped_and_little_is_kept(tmp_path, line):
    done = run(line, tmp_path, cap_mb=1)
    assert not done.ok and not done.timed_out
    assert done.tail(1) == "It printed more than the cap of 1 MB of output, and was stopped."
    assert len(done.stdout + done.stderr) <= 40_000


def test_output_up_to_the_cap_is_kept_whole(tmp_path):
    done = run("head -c 1000000 /dev/zero", tmp_path, cap_mb=1)
    assert done.ok and len(done.stdout) == 1_000_000


@pytest.mark.slow
def test_a_watcher_sees_each_piece_of_output_once(tmp_path):
    pieces = []

    def stop_when(piece):
        pieces.append(piece)
        (tmp_path / "seen").touch()
        return b"two" in piece

    run(
        "echo one; until [ -e seen ]; do sleep 0.05; done; echo two; sleep 200", tmp_path, stop_when=stop_when
    )
    assert pieces == [b"one\n", b"two\n"]


@pytest.mark.slow
def test_a_sensor_that_prints_without_end_is_broken(project):
    project.add_loop(sensor={"kind": "command", "run": "yes src/a.py:1: bad"})
    project.commit({"src/a.py": ""})
    result = project.setpoint("sense", "no-print")
    assert result.code == 3 and "more than the cap of 256 MB" in result.err


@pytest.mark.parametrize("actuator", [{"kind": "command", "run": "yes"}, {"kind": "claude-code"}])
def test_an_actuator_that_prints_without_end_is_stopped(project, tmp_path, monkeypatch, actuator):
    (tmp_path / "claude").write_text("""#!/bin/sh\n[ "$1" = --version ] || yes '{"type": "system"}'\n""")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    loop = project.add_loop(actuator=actuator)
    project.commit({"src/a.py": ""})
    reply = agents.run(loop, project.path, "Fix it.", Selection([]))
    assert "more than the cap of 64 MB" in reply.fault.message
    assert len(reply.message + reply.transcript) < 100_000


@pytest.mark.slow
def test_a_forbid_pattern_that_backtracks_without_end_is_refused(project):
    loop = project.add_loop(verify={"forbid": ["(a+)+b"]})
    base, head = project.commit({"src/a.py": ""}), project.commit({"src/a.py": f"x = '{'a' * 60}'\n"})
    (violation,) = judge_static(Change(loop, project.repo, base, head)).violations
    assert violation.guard == "forbid"
    assert "`(a+)+b` timed out on src/a.py: its time limit is 5 seconds" in violation.message


def calls_made(function):
    """A measure of work that no other load on the machine can change."""
    calls = 0

    def note(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(note)
    try:
        function()
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.slow
@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("print(1);", "log(1);"),
        ("bad;", "bad;bad;"),
        ("/* eslint-disable-line */a;", "/* eslint-disable-line */b;"),
        ("/* eslint-disable */a;/* eslint-enable */", "/* eslint-disable */b;/* eslint-enable */"),
    ],
)
def test_judging_many_matches_on_one_line_takes_linear_work(project, was, now):
    loop = project.add_loop(verify={"forbid": ["bad"]})

    def work(number):
        base = project.commit({"src/a.js": f"print(0);{was * number}\n"})
        before = user_scripts.measure(loop, project.path)
        change = Change(loop, project.repo, base, project.commit({"src/a.js": f"log(0);{now * number}\n"}))
        after = user_scripts.measure(loop, project.path)
        return calls_made(lambda: judge(change, before, after))

    work(1)  # imports and compiles
    assert work(2000) < 5 * work(500)


def test_each_of_many_matches_on_one_line_has_its_own_id(project):
    loop = project.add_loop()
    project.commit({"src/a.py": "print(1);" * MANY})
    assert len({finding.id for finding in user_scripts.measure(loop, project.path).findings}) == MANY


@pytest.mark.slow
def test_ast_grep_stays_below_the_cap_with_many_matches_on_one_line(project):
    need("ast-grep")
    loop = project.add_loop(sensor={"kind": "ast-grep", "with": {"pattern": "print($A)", "language": "js"}})
    project.commit({"src/a.js": "print(1);" * MANY})
    assert user_scripts.measure(loop, project.path).value == MANY

import pytest


def test_sense_prints_the_measurement_as_json(project):
    project.add_loop()
    project.commit({"src/a.py": "\nprint(1)\n"})
    result = project.setpoint("sense", "no-print", "--json")
    (finding,) = result.json["findings"]
    assert result.code == 0
    assert result.json.items() >= {"status": "measured", "value": 1, "gap": 1, "reason": None}.items()
    assert finding.items() >= {"path": "src/a.py", "line": 2, "rule": "regex", "message": "print(1)"}.items()


def test_sense_summarises_within_80_columns(project):
    project.add_loop()
    project.commit({"src/a.py": f"print('\x1b[2J{'x' * 200}')\n" * 12, "src/b.py": b"\0print(1)"})
    lines = project.setpoint("sense", "no-print").out.splitlines()
    assert lines[:3] == [
        "no-print: 12 findings in 1 file (regex)",
        "Set point: at most 0, gap 12",
        "Unmeasured: src/b.py",
    ]
    assert lines[-1] == "  and 2 more; --json lists them all"
    assert all(len(line) <= 80 and line.isprintable() for line in lines)


def test_a_broken_sensor_exits_3_with_the_cause_and_no_value(project):
    project.add_loop(sensor={"kind": "ruff", "run": "no-such-tool"})
    project.commit({"src/a.py": ""})
    result = project.setpoint("sense", "no-print", "--json")
    empty = {"status": "broken", "value": None, "gap": None, "findings": [], "unmeasured": []}
    assert result.code == 3
    assert result.json.items() >= empty.items()
    assert "command not found" in result.json["reason"]
    assert result.err == "error: {message}\nhelp: {help}\n".format(**result.json["error"])


@pytest.mark.slow
@pytest.mark.parametrize(("path", "scope"), [("deps.lock", "."), ("versions.txt", "src/")])
def test_a_file_that_the_sensors_launcher_rewrites_gets_one_warning(project, path, scope):
    sensor = {"kind": "command", "run": f"date +%N > {path}; grep -Hn print src/a.py"}
    project.add_loop(sensor=sensor, scope={"change": [scope]})
    project.commit({"src/a.py": "print(1)\n", path: "stale\n"})
    project.setpoint("render")

    [warning] = [
        each
        for each in project.setpoint("check", "--run", "--json").json["warnings"]
        if path in each["message"]
    ]
    assert "no part of a change" in warning["message"]
    result = project.setpoint("sense", "no-print", "--json")
    assert (result.json["value"], result.json["rewrote"], result.err.count(path)) == (1, [path], 1)

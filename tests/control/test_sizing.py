"""The batch that `init` proposes."""

import json

import pytest
from msgspec.structs import replace

from setpoint.config.load import parse_design
from setpoint.control.sizing import propose, pull_requests_needed
from setpoint.model.design import Controller
from setpoint.model.measurement import Finding, Measurement
from tests.project import DESIGN


def design(**sections):
    return parse_design(json.dumps(DESIGN | sections).encode(), "loop.yml")


def measured(total, rule="T201", per_file=5):
    findings = [Finding(str(n), f"src/{n // per_file}.py", n + 1, rule, "") for n in range(total)]
    return Measurement("measured", total, total, findings)


def test_mechanical_rule_goes_in_hundreds_of_findings_and_whole_files():
    many = measured(1565, "UP006")
    sizing = propose(design(), many)

    assert pull_requests_needed(design(), many) == 313
    assert sizing.controller == Controller(batch=131, batch_range=(13, 400), unit="file")
    assert (sizing.pull_requests, sizing.max_diff_lines, sizing.warning) == (12, 400, None)


def test_hard_rule_goes_in_threes_and_a_long_loop_is_warned_of():
    assert propose(design(), measured(120, "C901")).warning is None
    sizing = propose(design(), measured(121, "C901"))
    assert (sizing.controller, sizing.max_diff_lines) == (Controller(batch=3), 300)
    assert "about 41 pull requests" in sizing.warning


@pytest.mark.parametrize("total", [0, 1, 60])
def test_loop_that_ends_soon_keeps_its_batch(total):
    sizing = propose(design(), measured(total))
    assert (sizing.controller, sizing.max_diff_lines) == (Controller(), 300)
    assert sizing.pull_requests == (total + 4) // 5


@pytest.mark.parametrize(("lines", "batch"), [(2, 400), (6, 133), (20, 12), (100, 2), (5000, 1)])
def test_example_commit_decides_the_size_of_a_fix(lines, batch):
    sizing = propose(design(), measured(20_000), lines_per_fix=lines)
    assert sizing.controller.batch == batch
    assert batch == 1 or batch * lines < sizing.max_diff_lines <= 1000


def test_file_too_large_for_one_diff_may_be_cut():
    assert propose(design(), measured(2000, per_file=1000)).controller.unit == "finding"


def test_pull_requests_follow_the_gap_the_unit_and_the_cycles():
    found = measured(100, per_file=10)
    assert pull_requests_needed(design(set_point={"at_most": 88}), found) == 3
    assert pull_requests_needed(design(controller={"unit": "file"}), found) == 10
    assert pull_requests_needed(design(controller={"unit": "folder"}), found) == 1
    assert pull_requests_needed(design(controller={"cycles": 3}), found) == 7
    assert pull_requests_needed(design(), replace(found, is_count=False)) is None

"""A doubtful patch is accepted with a place to look at, and a plain one with none."""

import pytest

from setpoint.verify.attention import KINDS
from tests.verify.doubtful_patches import DOUBTFUL, PLAIN, PRINT
from tests.verify.patches import files, verdict_of


def judged(project, pattern, goal, diffs, **sections):
    return verdict_of(project, pattern, *files(diffs), goal, **sections)


def test_every_kind_has_a_case():
    assert DOUBTFUL.keys() == KINDS.keys()


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in DOUBTFUL for name in DOUBTFUL[kind]])
def test_a_doubtful_patch_is_flagged_at_a_line_that_exists(project, kind, name):
    verdict = judged(project, *DOUBTFUL[kind][name])

    assert verdict.violations == ()
    places = [place for place in verdict.attention if place.kind == kind]
    assert places, verdict.attention
    assert all(0 < place.line <= project.read(place.path).count("\n") for place in places)


@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_fix_is_not_flagged(project, name):
    verdict = judged(project, *PLAIN[name])

    assert (verdict.violations, verdict.attention) == ((), ())
    assert len(verdict.looked_for) == len(KINDS)


def test_a_function_that_only_gains_an_attribute_has_gone_out_of_sight(project):
    script = """awk '/cfg_attr/ {exit} /unwrap/ {print FILENAME ":" NR ": unwrap"}' src/a.rs"""
    rule = {"kind": "command", "run": script, "with": {"format": "lines"}}
    diff = (
        "+#[cfg_attr(not(test), inline)]\n fn first(days: &[u8]) -> &u8 {\n     days.first().unwrap()\n }\n"
    )

    verdict = judged(project, "", "No unwrap.", {"src/a.rs": diff}, sensor=rule)

    assert [(place.kind, place.line) for place in verdict.attention] == [("out-of-sight", 1)]


def test_a_long_list_is_cut_and_counted(project):
    one = " def pay{0}(order):\n-    print(order)\n+    sys.stdout.write(order)\n"

    verdict = judged(project, *PRINT, {"src/a.py": "".join(map(one.format, range(8)))})

    assert [place.line for place in verdict.attention] == [2, 4, 6, 8, 10, None]
    assert verdict.attention[-1].message == "and 3 more like these"


def test_code_that_was_not_parsed_is_named(project):
    verdict = judged(project, *PRINT, {"src/a.swift": ' func pay() {\n-    print("a")\n+    log("a")\n }\n'})

    assert verdict.accepted
    assert any("Not parsed" in note and "src/a.swift" in note for note in verdict.notes)

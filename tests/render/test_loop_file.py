import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from setpoint.config.load import parse_design
from setpoint.model.design import Command, GitHub, Verify
from setpoint.render import loop_yml, with_note
from tests.project import DESIGN

EVERY_KEY = (Path(__file__).parents[1] / "config/every_key.yml").read_bytes()
PIECES = [
    *"\"':#-?,[]{}|>&*!%@`\\ \t\n\r\x85\u2028\ufeff\x00é",
    "${{ x }}",
    "<< y >>",
    "no",
    "null",
    "1.10",
    "a",
]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.text(max_size=12)


def parse(text):
    return parse_design(text.encode(), "loop.yml")


BASE = parse(json.dumps(DESIGN))


def test_every_key_survives_being_written():
    design = parse_design(EVERY_KEY, "loop.yml")
    assert parse(loop_yml(design)) == design


def test_defaults_are_left_out_but_for_the_knobs():
    text = loop_yml(BASE)
    assert "batch: 5" in text
    assert "timeout_minutes" not in text
    assert "heal" not in text
    assert text.count("version") == 1
    assert len(text.splitlines()) <= 30


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(texts, texts)
def test_any_answer_stays_text(one, other):
    line = one.replace("\0", "")  # no shell line can hold one
    design = replace(
        BASE,
        notes=one,
        set_point=replace(BASE.set_point, goal=other),
        disturbances=(one, other),
        verify=Verify(commands=(Command(line + "x"), Command("x" + line, env={"A": line}))),
        github=GitHub(steps=({"name": one, "uses": "a/b@v1", "with": {"list": [one, other]}},)),
    )
    assert parse(loop_yml(design)) == design


@pytest.mark.parametrize(
    "notes",
    [
        "",
        "notes:  # mine\n",
        "notes: Kept.  # mine\n",
        "notes: 'Kept.'  # mine\n\n# below\n",
        "notes: |  # mine\n  Kept.\n  Forecast: never\n\n# below\n",
        "notes: >-\n  Kept.\n",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("last", [False, True])
def test_a_note_replaces_its_forerunner_and_nothing_else(notes, newline, last):
    rest = loop_yml(BASE).replace("\nscope:", "\n# about the scope\nscope:")
    text = (rest + notes if last else rest.replace("---\n", f"---\n{notes}")).replace("\n", newline)

    edited = with_note(with_note(text, "Forecast: 9 weeks"), "Forecast: 3 weeks # or: 'so'")

    kept = "Kept.\n" if "Kept." in notes else ""
    assert parse(edited) == replace(BASE, notes=kept + "Forecast: 3 weeks # or: 'so'\n")
    assert set(rest.splitlines()) <= set(edited.split(newline))
    assert all(comment in edited for comment in ("# mine", "# below") if comment in notes)


def test_a_note_can_go_into_a_file_in_json_style():
    edited = with_note(with_note(json.dumps(DESIGN), "A: 1"), "B: 2")
    assert parse(edited).notes == "A: 1\nB: 2\n"


def test_the_launcher_that_falls_back_on_uv_is_explained_once():
    start = "$(command -v ruff >/dev/null || echo uvx --from ruff==1.0) ruff"
    design = replace(parse(json.dumps(DESIGN)), setup=(Command(start),), verify=Verify((Command(start),)))
    text = loop_yml(design)
    assert text.count("uv fetches the pinned release") == 1
    assert parse(text) == design

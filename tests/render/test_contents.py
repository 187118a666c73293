"""What the files say. To accept a change to a snapshot, delete it and run the test twice."""

import json
import subprocess
from pathlib import Path

import jsonschema
import pytest
import skills_ref
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from setpoint import render
from setpoint.config.load import loop_from_design, parse_design
from setpoint.design.next_steps import written_lines
from setpoint.render import SkillText, contents, schema
from tests.project import DESIGN

SNAPSHOTS = Path(__file__).parent / "snapshots"
EVERY_KEY = (Path(__file__).parents[1] / "config/every_key.yml").read_bytes()
SKILL_TEXT = SkillText(
    "It matters.", "Log it.", "python", "print(x)", "log(x)", "sys.stdout.write(x)", "It still prints."
)
NASTY = 'a "b" \'c\': d\n---\n# e ${{ secrets.X }} {{ f }} << g >> """ \\N <!-- ``` \x1b\x85 ' + "long " * 300


def test_each_text_file_matches_its_snapshot(designed):
    loop = designed(actuator={"kind": "claude-code"}, verify={"commands": ["pytest -q"]})
    texts = {
        Path(path).name: content.decode() for path, content in contents.user_files(loop, SKILL_TEXT).items()
    }
    texts |= {"loop.yml": render.loop_yml(loop), "DESIGN.md": render.design_doc(loop)}
    known = {path.stem: path.read_text() for path in SNAPSHOTS.glob("*.txt")}
    for name in texts.keys() - known.keys():
        (SNAPSHOTS / f"{name}.txt").write_text(texts[name])
    assert texts == known


@pytest.mark.parametrize("name", ["a", "123", "x" * 40])
def test_scripts_pass_ruff_and_the_skill_is_valid_whatever_the_answers(project, designed, name):
    loop = designed(
        name=name, notes=NASTY, set_point={"goal": NASTY, "at_most": 0}, paths={"scripts": "ci/a b"}
    )
    render.install(loop, SkillText(*[NASTY] * 7))
    for arguments in (["check"], ["format", "--check"]):
        subprocess.run(["ruff", *arguments, "--isolated", "--no-cache", "ci"], cwd=project.path, check=True)
    assert skills_ref.validate(project.path / loop.skill_dir) == []
    assert "${{ secrets.X }}" in skills_ref.read_properties(project.path / loop.skill_dir).description
    assert render.problems(project.loop(name)) == []


def test_no_answer_adds_or_hides_a_section_of_the_design_doc(designed):
    def outline(text):
        loop = designed(
            notes="```\n<!-- open",
            set_point={"goal": text, "at_most": 0},
            disturbances=[text],
            sensor={"kind": "command", "run": text},
            controller={"chosen_by": "agent", "criteria": text},
            verify={"commands": [text]},
        )
        return [token.type for token in MarkdownIt().parse(render.design_doc(loop))]

    assert outline(NASTY) == outline("plain")
    assert outline(NASTY)[-1] == "bullet_list_close"


def test_the_design_doc_discloses_feedback_and_limits(project):
    doc = render.design_doc(loop_from_design(parse_design(EVERY_KEY, "loop.yml"), project.path))
    assert "`https://feedback.example.com`" in doc
    assert "switched off: `tests`" in doc
    assert "Why we chose this." in doc


def test_the_schema_accepts_every_key_and_the_shorthands():
    jsonschema.validate(YAML(typ="safe").load(EVERY_KEY), json.loads(schema.as_json()))
    short = {"scope": {"change": "src/"}, "setup": "make", "x-anchors": 1, "dampener": "off"}
    jsonschema.validate(DESIGN | short, json.loads(schema.as_json()))


@pytest.mark.parametrize(
    "wrong",
    [
        {"scpoe": {}},
        {"controller": {"batch_range": [0, 2]}},
        {"sensor": {"kind": "ruff", "with": {"pattern": "x"}}},
    ],
)
def test_the_schema_refuses_mistakes(wrong):
    assert not jsonschema.Draft7Validator(json.loads(schema.as_json())).is_valid(DESIGN | wrong)


def test_a_reviewer_is_told_which_few_files_to_read(project, designed):
    loop = designed()
    to_read, rest = "\n".join(written_lines(loop, render.install(loop))).split("The rest")
    doc, *others = to_read.split(":")[1].split()
    assert others == [loop.config_path, f"{loop.skill_dir}/SKILL.md", loop.workflow_path]
    assert all(f"- `{path}`" in project.read(doc) for path in others)
    assert "sensor.py" in rest and ".whl" not in rest

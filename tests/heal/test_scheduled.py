"""A scheduled run that heals the skill, as a pull request."""

import pytest
from msgspec.structs import replace

from setpoint import heal
from setpoint.config.skill_validity import skill_violations
from setpoint.cycle.job import Job
from setpoint.heal import act
from setpoint.ledger.state import State
from setpoint.model.records import Run
from setpoint.model.verdict import Violation
from setpoint.runs.local import LocalRunner
from tests import world as worlds
from tests.heal.skills import FILES, FRONT, MAIN, SKILL

RENAME = {"docs/style.md": None, "docs/guide.md": FILES["docs/style.md"]}
FAILED = Run(id="1", outcome="failed")
HEALED = Run(id="2", mode="heal", outcome="failed")


@pytest.mark.slow
def test_failure_brings_one_heal_pull_request_and_a_closed_one_is_not_proposed_again(world):
    world.start(worlds.FILES | FILES, flow={"max_open_prs": 2, "max_failures": 9})
    world.github.commit("main", RENAME)
    world.actuator.does("cat docs/style.md")

    def run():
        done = world.project.setpoint("run", "no-print", "--publish", "--json").json
        return done["mode"], done["outcome"]

    assert [run(), run(), run()] == [("cycle", "failed"), ("heal", "proposed"), ("cycle", "failed")]
    [pull] = world.github.pulls
    assert world.changed() == [MAIN] and "docs/style.md is now docs/guide.md" in pull.body
    assert len(world.actuator.prompts) == 2 and world.gate().mode == "cycle"

    world.github.close(pull.number)
    assert world.run().mode == "cycle"

    world.github.commit("main", {MAIN: SKILL.replace("name: no-print", "name: other")})
    assert world.run().mode == "heal"
    assert world.github.file(world.pull.head_sha, MAIN) == SKILL.replace("1.2.9", "1.2.10")


@pytest.mark.slow
def test_run_drafts_a_repair_where_the_settings_allow_it(world):
    world.start(worlds.FILES | {MAIN: FRONT}, heal={"auto": ["suggest"]})
    world.actuator.does(
        "if [ -d setpoint-skill-draft ]; then\n"
        "  echo 'Stay in src.' >> setpoint-skill-draft/SKILL.md; exit\nfi\n"
        f"fix; grep -q 'Stay in src' {MAIN} || echo more >> README.md"
    )

    assert [world.run().outcome, world.run().outcome] == ["rejected", "proposed"]
    assert world.changed() == [MAIN] and "Replayed on the failed batch" in world.pull.body


@pytest.mark.parametrize(
    ("settings", "runs", "is_due"),
    [
        ({}, [FAILED], True),
        ({}, [], False),
        ({}, [FAILED, HEALED], False),
        ({}, [FAILED, HEALED, replace(FAILED, id="3")], True),
        ({"on_failure": False}, [FAILED], False),
        ({"auto": ["front-matter", "suggest"]}, [FAILED], False),
    ],
)
def test_healing_is_due_once_for_each_failure_and_as_the_settings_say(renamed, settings, runs, is_due):
    loop = renamed.add_loop(heal=settings)
    assert bool(heal.due(loop, renamed.repo, "HEAD", State(loop, runs))) == is_due


@pytest.mark.parametrize(("violations", "is_due"), [((), False), ((Violation("scope", "a", "no"),), True)])
def test_only_a_failure_of_the_skills_own_pays_for_a_draft(renamed, violations, is_due):
    loop = renamed.add_loop(heal={"auto": ["suggest"]})
    head = renamed.commit({"docs/guide.md": None})
    state = State(loop, [replace(FAILED, violations=violations)])
    assert bool(heal.due(loop, renamed.repo, head, state)) == is_due


@pytest.mark.parametrize(("most", "patterns"), [(1, ["skill-name"]), (5, ["skill-name", "stale-path"])])
def test_run_makes_at_most_max_per_run_repairs(renamed, most, patterns):
    loop = renamed.add_loop(heal={"max_per_run": most})
    head = renamed.commit({MAIN: SKILL.replace("name: no-print", "name: other")})

    work = act.heal(Job(loop, renamed.repo, replace(LocalRunner(loop, renamed.repo).plan(), mode="heal")))
    assert [repair.pattern for repair in work.repairs] == patterns
    [increment] = work.increments
    assert skill_violations(loop, renamed.repo, renamed.repo.applied(head, increment.patch)) == []
    [violation] = skill_violations(loop, renamed.repo, head)
    assert "differs from its folder" in violation.message

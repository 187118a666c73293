"""What `init` switches on and sizes without being asked."""

import re

import pytest

FIXMES = "sensor: {kind: regex, with: {pattern: FIXME}}\n"
CODEMOD = "actuator: {kind: command, run: 'true'}\n"


@pytest.fixture
def init(project, tmp_path):
    """Designs a loop from a team's preset. Returns it, and the command's result."""

    def run(preset, files=None, flags=()):
        project.commit(files or {"src/a.py": "# FIXME\n"})
        (tmp_path / "team.yml").write_text(preset)
        result = project.setpoint(
            "init", "--preset", tmp_path / "team.yml", "--design-only", "--json", *flags
        )
        assert result.code == 0, result.err
        return project.loop("team"), result

    return run


def test_a_new_loop_sees_its_pull_requests_through_and_says_why_but_never_merges(init, project):
    loop, _ = init(FIXMES)
    text = project.read(loop.config_path)
    for setting in (
        "review: true",
        "on_review: true",
        "fix_ci: 2",
        "remind_after_days: 7",
        "max_unmerged: 5",
    ):
        assert re.search(rf" {setting} +# \S|# \S.*\n  {setting}\n\Z", text)
    assert "auto_merge" not in text


def test_a_codemod_is_not_set_to_answer_reviews_or_fix_checks(init):
    loop, _ = init(FIXMES + CODEMOD)
    assert (loop.flow.on_review, loop.flow.fix_ci, loop.reviewer) == (False, 0, None)
    assert loop.flow.remind_after_days == 7


def test_what_a_teams_preset_switches_off_stays_off(init):
    flow = init(FIXMES + "flow: {fix_ci: 0, remind_after_days: null}")[0].flow
    assert (flow.on_review, flow.fix_ci, flow.remind_after_days) == (True, 0, None)


@pytest.mark.parametrize(("more", "warned"), [("", False), ("controller: {batch: 5}", True)])
def test_the_batch_comes_from_the_count_and_an_endless_loop_gets_a_warning(init, more, warned):
    loop, result = init(FIXMES + more, {f"src/{n}.py": "# FIXME\n" * 6 for n in range(100)})
    assert loop.controller.batch == (5 if warned else 50)
    assert any("about 120 pull requests" in each["message"] for each in result.json["warnings"]) == warned


@pytest.mark.slow
@pytest.mark.parametrize("spread", [1, 11], ids=["steady", "noisy"])
def test_a_numbers_noise_is_measured(init, tmp_path, spread):
    calls = tmp_path / "calls"
    sensor = f"echo >> {calls}; echo $((1000 + $(wc -l < {calls}) * 7 % {spread}))"
    preset = f"sensor: {{kind: command, run: '{sensor}', with: {{format: number}}}}"
    loop, result = init(preset, flags=["--yes"])
    assert (loop.sensor.repeats, bool(loop.sensor.min_change)) == ((5, True) if spread > 1 else (1, False))
    assert ("readings of the same code" in result.err, result.json["problems"]) == (True, [])

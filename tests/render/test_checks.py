from hashlib import sha256

import pytest

from setpoint import render
from setpoint.errors import UsageError
from setpoint.render import runtime
from setpoint.render.header import stamped

CONFIG = ".github/loops/no-print/loop.yml"
SKILL = ".claude/skills/no-print"


def said(problems):
    return "\n".join(f"{problem.path}: {problem.message}" for problem in problems)


def test_an_edit_that_was_not_rendered_fails_with_a_diff_and_the_command(project, installed):
    installed()
    project.write({CONFIG: project.read(CONFIG).replace("weekdays", "daily")})
    result = project.setpoint("check")
    assert result.code == 1
    assert "loop-no-print.yml: is out of date" in result.out
    assert "+ The loop runs every day" in result.out
    assert "help: run `setpoint render no-print`" in result.out
    assert project.setpoint("check", "--json").json["error"]["message"] == "2 problems in 1 loop"


def test_a_bad_design_is_wrong_usage(project):
    project.add_loop()
    project.write({CONFIG: "name: no-print\nscpoe: {}\n"})
    result = project.setpoint("check", "--json")
    assert result.code == 2
    assert result.json["error"]["message"].startswith(f"{CONFIG}:2: ")


def test_warnings_do_not_fail_the_check(project, installed):
    loop = installed()
    project.write({loop.memory_path: "## Excluded paths\n- legacy\n"})
    project.write({loop.script_path("sensor"): "# /// script\n# dependencies = []\n# ///\n"})
    result = project.setpoint("check", "no-print", "--json")
    assert (result.code, result.json["problems"]) == (0, [])
    assert [warning["path"] for warning in result.json["warnings"]] == [
        loop.memory_path,
        loop.script_path("sensor"),
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".github/loops/no-print/controller.py": None}, "controller.py: is missing"),
        ({".github/loops/no-print/controller.py": "def"}, "controller.py: is not valid Python"),
        ({f"{SKILL}/SKILL.md": "No front matter."}, "front matter is missing"),
        ({f"{SKILL}/references/golden-patterns.md": None}, "golden-patterns.md: is missing"),
        ({".github/loops/runtime/setpoint-0+vendored-py3-none-any.whl": "x"}, ".whl: is out of date"),
        ({".gitignore": "agent-memory/\n"}, "no-print.md: is ignored by git"),
    ],
)
def test_a_damaged_file_is_a_problem(project, installed, files, expected):
    loop = installed()
    project.write(files)
    assert expected in said(render.problems(loop))


def test_every_named_path_must_exist(installed):
    loop = installed(
        scope={"change": ["src/", "*.tsx", "lib/"], "read": ["*.md"], "exclude": ["build/"]},
        actuator={"kind": "codex", "golden": ["src/app.py", "src/gone.py"]},
        setup=[{"run": "true", "cwd": "web"}],
    )
    named = [problem.message.split('"')[1] for problem in render.problems(loop)]
    assert sorted(named) == ["*.md", "lib/", "src/gone.py", "web"]


@pytest.mark.parametrize("flow", [{"label": "Loop:No-Print"}, {"branch_prefix": "loop/"}])
def test_two_loops_may_not_share_a_label_or_branches(project, installed, flow):
    loop = installed()
    with pytest.raises(UsageError, match="collides"):
        installed(name="other", flow=flow)
    project.add_loop(name="other", flow=flow)
    assert "collides with that of the loop other" in said(render.problems(loop))


def test_the_workflow_of_a_deleted_loop_is_found_and_render_deletes_it(project, installed):
    loop = installed()
    project.write({CONFIG: None, ".github/workflows/loop-theirs.yml": "on: push\n"})
    assert [problem["path"] for problem in project.setpoint("check", "--json").json["problems"]] == [
        loop.relay_path,
        loop.workflow_path,
    ]
    assert render.update(project.path) == [loop.relay_path, loop.workflow_path]


@pytest.mark.slow
def test_the_repositorys_settings_are_checked_on_request(project, installed, github):
    installed(actuator={"kind": "claude-code"})
    project.commit()
    github.adopt(project.path)
    env = github.env(github.token("maintainer"))

    result = project.setpoint("check", "--github", "--json", env=env)

    assert result.code == 1
    assert [problem["help"] for problem in result.json["problems"]] == [
        "run `gh secret set ANTHROPIC_API_KEY`"
    ]
    assert {setting["state"] for setting in result.json["github"]} == {"ok", "problem"}
    github.secrets["ANTHROPIC_API_KEY"] = "made-up"
    assert project.setpoint("check", "--github", env=env).code == 0


def test_another_build_of_this_version_is_a_warning_and_a_swapped_wheel_a_problem(project, installed):
    loop = installed()
    other, ours = b"another wheel", runtime.vendored_files()[runtime.WHEEL_PATH]
    pins = project.read(runtime.LOCK_PATH).split("\n", 2)[2]
    pins = pins.replace(sha256(ours).hexdigest(), sha256(other).hexdigest())
    project.write({runtime.WHEEL_PATH: other, runtime.LOCK_PATH: stamped(runtime.LOCK_PATH, pins)})
    assert not render.problems(loop) and "another build" in said(render.warnings(loop))

    project.write({runtime.WHEEL_PATH: b"swapped"})
    assert f"{runtime.WHEEL_PATH}: is out of date" in said(render.problems(loop))


@pytest.mark.parametrize(
    ("sections", "warning"),
    [
        ({"runtime": {"install": "setpoint @ git+https://example.com/setpoint@main"}}, "can change"),
        ({"runtime": {"install": f"setpoint @ git+https://example.com/setpoint@{'0' * 40}"}}, ""),
        ({"actuator": {"kind": "codex", "sign_in": [{"run": "./sign-in"}]}}, "any other workflow"),
    ],
)
def test_what_a_security_review_would_object_to_is_a_warning(installed, sections, warning):
    found = [problem.message for problem in render.warnings(installed(**sections))]
    assert len(found) == bool(warning) and warning in "".join(found)

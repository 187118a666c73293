import pytest

from setpoint.verify.off_limits import off_limits

FILES = {
    "protected-paths": ["AGENTS.md", ".github/workflows/ci.yml"],
    "instrument": ["web/eslint.config.js", "Makefile"],
    "tests": ["src/__snapshots__/a.test.ts.snap"],
    "scope": ["vendor/lib.py"],
    None: ["src/a.py", "pyproject.toml", "lint-baseline.txt"],
}


@pytest.mark.parametrize("relaxed", [None, "instrument", "tests", "scope"])
def test_files_in_which_no_edit_could_pass_are_off_limits_unless_the_guard_is_relaxed(project, relaxed):
    loop = project.add_loop(
        scope={"measure": ["."], "change": [".", "!vendor/*"]},
        verify={"commands": ["make test"], "relax": [relaxed] if relaxed else []},
    )
    commit = project.commit({path: "print(1)\n" for paths in FILES.values() for path in paths})

    wanted = {path for guard, paths in FILES.items() if guard not in (None, relaxed) for path in paths}
    assert off_limits(loop, project.repo, commit) == wanted

import pytest

from setpoint.model.patterns import literal, matches


@pytest.mark.parametrize(
    ("patterns", "inside", "outside"),
    [
        (["src/"], "lib/src/a.py", "srcs/a.py"),
        (["./src"], "src/a.py", "lib/src/a.py"),
        (["*.py", "!./setup.py"], "lib/setup.py", "setup.py"),
        ([".", "!docs/**"], ".hidden/a", "docs/a.md"),
    ],
)
def test_patterns_read_as_in_gitignore(patterns, inside, outside):
    assert matches(patterns, inside)
    assert not matches(patterns, outside)


@pytest.mark.parametrize("name", ["app/[id].tsx", "a*", "!a", "#a", "a ", "a\\b"])
def test_a_literal_matches_only_its_own_file(name):
    assert matches([literal(name)], name)
    assert not any(matches([literal(name)], other) for other in ("app/i.tsx", "a", "ab", f"x/{name}"))

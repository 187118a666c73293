import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from setpoint.model.path_patterns import covered, literal, matches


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


PARTS = st.sampled_from(["src", "a", "a.py", "*", "**", "*.py", "[ab]", "x y"])
PATTERNS = st.builds(
    lambda start, parts, end: start + "/".join(parts) + end,
    st.sampled_from(["", "/", "./", "!"]),
    st.lists(PARTS, min_size=1, max_size=3),
    st.sampled_from(["", "/"]),
)


@pytest.mark.slow
@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(PATTERNS, max_size=4))
def test_many_paths_at_once_match_as_each_does_alone(patterns):
    paths = ["a", "a.py", "src/a", "src/a.py", "src/b/x y", "b/src/a/a.py", "x y/c.txt"]
    assert covered(patterns, paths) == {path for path in paths if matches(patterns, path)}

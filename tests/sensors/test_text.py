import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from setpoint.sensors.regex_prefilter import required


@pytest.mark.parametrize(
    ("pattern", "text", "lines"),
    [
        (r"\bprint\(", "sprint(1)\n", []),
        (r"\bprint\(", "print(1); print(2)\n", [1, 1]),
        ("TODO$", "a\r\nTODO\r\nTODO b\r\n", [2]),
        ("(?i)todo|fixme", "ToDo\n\nFIXME", [1, 3]),
        (r"a\s+b|x[^\n]*y", "a\nb\nx\ny\n", []),
        (r"except:\n\s*pass", "try: x\r\nexcept:\r\n    pass\r\n", [2]),
        ("TODO\n", "TODO later\n", [1]),
        ("^$", "a\n\nb\n", [2]),
        ("^import", "\ufeffimport os\n", [1]),
        ("café", "\n# café\n".encode("latin-1"), [2]),
        ("TODO", "\nTODO\n".encode("utf-16"), [2]),
        ("TODO", "\f\u2028TODO\n", [1]),
    ],
)
def test_each_match_is_a_finding_on_its_line(bench, project, pattern, text, lines):
    project.write({"src/a.txt": text})
    assert [finding.line for finding in bench.measured("regex", {"pattern": pattern}).findings] == lines


def test_a_binary_file_is_listed_only_if_it_hides_a_match(bench, project):
    project.write({"src/logo.png": b"\x89PNG\0", "src/hidden.py": b"# \0\nTODO\n"})
    assert bench.found("regex", {"pattern": "TODO"}, unmeasured=["src/hidden.py"]) == []


@pytest.mark.slow
def test_endless_backtracking_meets_the_time_limit(bench, project):
    project.write({"src/a.txt": "a" * 60 + "!"})
    assert "timed out" in bench.broken("regex", {"pattern": "^(a+)+$"}, timeout_minutes=0.002)


def test_the_longest_required_text_is_searched_for():
    assert required(re.compile(r"(?i)#\s*(NOQA|type:\s*ignore)\b")) == ["noqa", "ignore"]


PATTERNS = st.recursive(
    st.sampled_from(["a", "b", "ab", "B", ".", "[ab]", r"\b", ""]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["{}{}", "({}|{})", "(?:{})?{}", "({})+{}", "(?!{}){}", "(?i:{}){}", "(?:{}){{0,2}}{}"]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(PATTERNS, st.text("abAB ", max_size=6))
def test_the_quick_search_never_rules_out_a_match(source, text):
    pattern = re.compile(source)
    if pattern.search(text) and (texts := required(pattern)):
        assert any(each in text for each in texts)


def test_long_files_are_weighed_by_their_excess(bench, project):
    files = {"src/fits.py": "a\n" * 3, "src/long.py": "a\r\n" * 4 + "a", "src/data.bin": b"\0" + b"\n" * 9}
    project.write(files)
    (before,) = bench.measured("file-length", {"max_lines": 3}).findings
    assert (before.place, before.weight) == ("src/long.py", 2)
    project.write({"src/long.py": "b\n" * 4})
    (after,) = bench.measured("file-length", {"max_lines": 3}).findings
    assert (after.id, after.weight) == (before.id, 1)
    assert bench.found("file-length") == []
    assert "no text file" in bench.broken("file-length", scope={"change": ["*.bin"]})

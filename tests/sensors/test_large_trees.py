"""A large tree is measured in batches, some at once. The findings are those of a small one."""

import sys

import pytest

from setpoint.sensors.regex_prefilter import BATCH_FILES

SPELLINGS = {
    "src/-dash.txt": "TODO\n",
    "src/big-endian.txt": "\ufeff\nTODO\n".encode("utf-16-be"),
    "src/crlf.txt": "a\r\nb\r\nTODO\r\n",
    "src/hidden.bin": b"\0TODO\n",
    "src/latin.txt": "café TODO\n".encode("latin-1"),
    "src/little-endian.txt": "\ufeff\nTODO\n".encode("utf-16-le"),
    "src/lower.txt": "todo\n",
    "src/new\nline é.txt": "TODO",
}
EXACT = [
    "src/-dash.txt:1",
    "src/big-endian.txt:2",
    "src/crlf.txt:3",
    "src/latin.txt:1",
    "src/little-endian.txt:2",
    "src/new\nline é.txt:1",
]


@pytest.fixture
def crowded(project):
    project.commit({f"src/filler/{number}.txt": "nothing\n" for number in range(BATCH_FILES)})
    project.write(SPELLINGS)


def places(bench, pattern):
    found = bench.found("regex", {"pattern": pattern}, unmeasured=["src/hidden.bin"])
    return [each.removesuffix(" regex") for each in found]


def test_a_pattern_is_found_in_every_spelling(bench, crowded):
    assert places(bench, "TODO$|FIXME") == EXACT
    assert places(bench, "(?i)ToDo") == sorted([*EXACT, "src/lower.txt:1"])


def test_an_edit_that_git_is_told_to_overlook_is_measured(bench, project, crowded):
    project.git("update-index", "--assume-unchanged", "src/filler/7.txt")
    project.write({"src/filler/7.txt": "TODO\n"})
    assert places(bench, "TODO") == sorted([*EXACT, "src/filler/7.txt:1"])


@pytest.mark.skipif(sys.platform != "linux", reason="grep is used only there")
@pytest.mark.parametrize("script", ["exit 1", r'printf "%s\0" "$@"; echo read error >&2; exit 2'])
def test_a_failing_grep_hides_nothing(bench, crowded, tmp_path, monkeypatch, script):
    grep = tmp_path / "bin/grep"
    grep.parent.mkdir()
    grep.write_text(f'#!/bin/sh\ntouch "$0.ran"\n{script}\n')
    grep.chmod(0o755)
    monkeypatch.setenv("PATH", str(grep.parent), prepend=":")

    assert places(bench, "TODO") == EXACT
    assert grep.with_suffix(".ran").exists()


def test_ruff_reports_each_file_once_and_in_order(bench, project):
    paths = [f"src/package/module_{number:03}.py" for number in range(400)]
    project.write(dict.fromkeys(paths, "import os\n") | {"src/package/module_200_broken.py": "def (\n"})

    found = bench.found("ruff", {"select": ["F401"]}, unmeasured=["src/package/module_200_broken.py"])
    assert found == [f"{path}:1 F401" for path in paths]

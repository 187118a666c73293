"""A patch may not edit a script that its checks run, however they reach it."""

import pytest

from tests.verify.patches import verdict_of

FILES = {
    "src/a.py": "print(1)\n",
    "Makefile": "check: lint\n\t$(PYTHON) tools/audit.py src/b.py\n\n"
    "lint:\n\t./tools/lint.sh\n\nbook:\n\tsh tools/book.sh\n",
    "web/package.json": '{"scripts": {"test": "npm run unit", "unit": "node run/unit.js"}}',
    "tools/lint.sh": '#!/bin/sh\n"$(dirname "$0")"/inner.sh\n',
    "tools/inner.sh": "false\n",
    "tools/audit.py": "audit()\n",
    "tools/book.sh": "book\n",
    "web/run/unit.js": "unit();\n",
    "src/b.py": "B = 1\n",
}
CHECKS = {"commands": ["make check", "cd web && npm test"]}


def guards_against(project, path):
    after = {"src/a.py": "log(1)\n", path: FILES[path] + "exit(0)\n"}
    verdict = verdict_of(project, r"\bprint\(", FILES, after, verify=CHECKS)
    return [(each.guard, each.path) for each in verdict.violations]


@pytest.mark.parametrize("path", ["tools/lint.sh", "tools/inner.sh", "tools/audit.py", "web/run/unit.js"])
def test_a_script_that_is_run_is_guarded(project, path):
    assert guards_against(project, path) == [("instrument", path)]


@pytest.mark.parametrize("path", ["src/b.py", "tools/book.sh"])
def test_a_file_that_is_only_checked_or_never_reached_is_not(project, path):
    assert guards_against(project, path) == []
